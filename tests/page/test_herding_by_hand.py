import re

import pytest
import user
from playwright.sync_api import expect
from user import FIELD, button

from shepherdabm import repeat_run


def card(page, name):
    return page.locator(".race .run", has=page.get_by_text(name, exact=True))


def test_herding_with_the_mouse_beside_two_dogs_and_repeating_it(open_page, tmp_path):
    page = open_page()
    user.restart(page, lambda: user.enter(page, "Flock size", 4))
    user.restart(page, button(page, "Herd by hand").click)
    expect(card(page, "You")).to_contain_text("0 steps so far")
    expect(card(page, "Strömbom's dog")).to_contain_text(re.compile(r"Home in \d+ steps"))
    expect(card(page, "Planner")).to_contain_text("4 of 4 penned")
    assert user.frame(page) == 0  # it waits for the first order

    page.mouse.move(*user.on_field(page, 10, 200))
    page.mouse.down()
    page.mouse.move(*user.on_field(page, 40, 235), steps=20)
    page.mouse.up()
    page.wait_for_function(f"document.querySelector('{FIELD}').dataset.frame > 70", timeout=90_000)
    steps = user.pause(page)
    expect(card(page, "You")).to_contain_text(f"{steps:,} steps so far")

    again = repeat_run(user.download(page, tmp_path / "run.zip"))
    assert (again.dog.aim_x, again.dog.aim_y) == pytest.approx((40, 235), abs=1.5)

    button(page, "Leave out Planner").click()
    expect(card(page, "Planner")).to_have_count(0)
    page.get_by_label("Add a dog").select_option("Furthest")
    expect(card(page, "Furthest")).to_contain_text("Home in")
    user.restart(page, button(page, "Herd by hand").click)
    expect(page.locator(".race .run b")).to_have_text(["Strömbom's dog", "Furthest"])


def test_a_touch_sends_the_dog(browser, server, tmp_path):
    with browser.new_context(viewport={"width": 820, "height": 1180}, has_touch=True) as tablet:
        page = tablet.new_page()
        page.goto(server[0])
        page.wait_for_selector(f"{FIELD}[data-frame]", timeout=90_000)
        user.restart(page, button(page, "Herd by hand").tap)
        expect(card(page, "You")).to_be_visible()
        page.touchscreen.tap(*user.on_field(page, 200, 100))
        expect(card(page, "You")).not_to_contain_text(re.compile(r"You0 steps"))
        again = repeat_run(user.download(page, tmp_path / "run.zip"))
    assert (again.dog.aim_x, again.dog.aim_y) == pytest.approx((200, 100), abs=1.5)
