"""Sizes of screen, the camera, and what is said about a run."""

import pytest
import user
from playwright.sync_api import expect
from user import FIELD, button

# Every part whose box sticks out of its card, or out of the sides of the screen
CLIPPED = """() => [...document.querySelectorAll(
    ".card, header button, .tools button, .player button, .clock, .player .key span, nav button"
)].filter(part => {
    const box = part.getBoundingClientRect();
    const card = (part.closest(".card") ?? part).getBoundingClientRect();
    return box.width && (box.right > Math.min(card.right, innerWidth) + 1 || box.bottom > card.bottom + 1);
}).map(part => part.textContent.slice(0, 30))"""
OVERFLOW = "e => Math.max(e.scrollHeight - e.clientHeight, e.scrollWidth - e.clientWidth)"


def scale(page):
    return float(page.locator(FIELD).get_attribute("data-scale"))


def test_a_tablet_shows_everything_and_pinches(open_page):
    page = open_page(has_touch=True, is_mobile=True, viewport={"width": 768, "height": 1024})
    user.pause(page)
    for width, height in [(390, 800), (1024, 768), (768, 1024)]:
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function(f"innerWidth == {width}")
        assert page.evaluate(CLIPPED) == []
    for part in (FIELD, ".player", ".situation"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert "user-scalable=no" not in page.locator("meta[name=viewport]").get_attribute("content")

    user.look(page, "Whole field")
    box, (x, y) = page.locator(FIELD).bounding_box(), user.places(page)[3]
    page.touchscreen.tap(box["x"] + x, box["y"] + y)
    expect(page.locator(".inspector h2")).to_have_text("Sheep 3")

    before, screen = scale(page), page.context.new_cdp_session(page)
    for kind, gap in [("touchStart", 30), ("touchMove", 60), ("touchMove", 90), ("touchEnd", 0)]:
        fingers = [{"x": box["x"] + x + side, "y": box["y"] + y} for side in (-gap, gap) if gap]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    page.wait_for_function(f"document.querySelector('{FIELD}').dataset.scale > {2.9 * before}")
    assert user.places(page)[3] == pytest.approx([x, y], abs=3)


def test_a_laptop_and_a_projector_show_everything_and_scroll_only_the_markers(open_page):
    page = open_page()
    user.pause(page)
    expect(page.locator(".heat")).to_be_in_viewport(ratio=1)
    for width, height in [(1366, 768), (1280, 650)]:
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function(f"innerWidth == {width}")
        for part in (".bench", ".controls", "html"):
            assert page.locator(part).evaluate(OVERFLOW) <= 0
        for part in (FIELD, ".situation", ".player"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert page.locator(".heat").bounding_box()["height"] >= 42 * 10
    page.locator(".map").evaluate("map => map.scrollTop = 1000")
    expect(page.locator(".map .head")).to_be_in_viewport(ratio=1)
    head = page.locator(".map .head")
    head.click(position={"x": head.bounding_box()["width"] - 3, "y": 5})
    expect(page.locator(".inspector h2")).to_have_text("Sheep 19")

    button(page, "Back").focus()
    page.keyboard.press("Tab")
    expect(button(page, "Step")).to_have_css("outline-style", "solid")
    expect(button(page, "Back")).to_have_css("outline-style", "none")


def test_the_opening_run_plays_to_the_goal_and_the_camera_loses_no_sheep(open_page):
    page = open_page()
    page.locator(FIELD).evaluate("""canvas => {
        const legend = document.querySelector(".legend");
        window.lost = window.looks = 0;
        new MutationObserver(() => {
            const bottom = canvas.clientHeight - legend.offsetHeight;
            looks++;
            lost += canvas.places.some(([x, y]) => x < 0 || x > canvas.clientWidth || y < 0 || y > bottom);
        }).observe(canvas, { attributeFilter: ["data-frame"] });
    }""")
    expect(page.locator(".penned")).to_have_text("0 of 20 penned")
    expect(page.locator(".ending")).to_be_hidden()
    expect(page.locator(".situation")).to_have_text("collecting")
    page.get_by_label("Playing speed").select_option("1000")
    expect(page.locator(".ending")).to_contain_text("The flock is home after", timeout=180_000)
    expect(page.locator(".penned")).to_have_text("20 of 20 penned")
    expect(page.locator(".clock")).to_contain_text("the flock is home")
    expect(page.locator(".situation")).to_have_text("finished")
    expect(page.locator("b.flock")).to_have_text("dispersed search (S4), mixed")
    expect(page.locator(".accuracy")).to_contain_text("20 of 20 types now")
    expect(button(page, "Play")).to_be_visible()
    expect(page.get_by_label("Change", exact=True)).to_be_disabled()
    expect(page.locator(".controls")).to_contain_text("press Reset to change")
    page.keyboard.press("Home")
    expect(page.locator(".ending")).to_be_hidden()
    assert page.evaluate("looks") > 5 and page.evaluate("lost") == 0
