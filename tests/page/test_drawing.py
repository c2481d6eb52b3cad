import pytest
import user
from playwright.sync_api import expect
from user import button

from shepherdabm import Layout, repeat_run
from shepherdabm.core.geojson import to_geojson
from shepherdabm.core.layouts import as_layout, box


def stroke(page, start, end):
    page.mouse.move(*user.on_field(page, *start))
    page.mouse.down()
    page.mouse.move(*user.on_field(page, *end), steps=3)
    page.mouse.up()


def saved(page, path):
    with page.expect_download() as pending:
        button(page, "Save GeoJSON").click()
    pending.value.save_as(path)
    return as_layout(path)


def choose_file(page, path):
    with page.expect_file_chooser() as pending:
        button(page, "Open GeoJSON…").click()
    pending.value.set_files(path)


def test_drawing_saving_using_and_opening_a_layout(open_page, tmp_path):
    page = open_page()
    status = page.get_by_role("status").first
    button(page, "Draw layout").click()
    expect(button(page, "Undo")).to_be_disabled()
    stroke(page, (15, 15), (220, 30))
    stroke(page, (100, 10), (100, 40))
    stroke(page, (20, 100), (50, 100))
    page.mouse.click(*user.on_field(page, 100, 20))
    stroke(page, (-8, 55), (258, 55))
    expect(status).to_contain_text("walls cut it off")
    drawn = saved(page, tmp_path / "drawn.geojson")
    assert drawn.goal == pytest.approx((220, 30), abs=1.5)
    [wall] = drawn.obstacles
    assert [y for _, y in wall] == pytest.approx([100] * 4, abs=2)

    user.restart(page, button(page, "Use this layout").click)
    expect(button(page, "Undo")).to_be_hidden()
    assert repeat_run(user.download(page, tmp_path / "run.zip")).layout == drawn

    button(page, "Draw layout").click()
    (bad := tmp_path / "<b>bad.geojson").write_text("[")
    choose_file(page, bad)
    expect(status).to_contain_text("cannot read <b>bad.geojson as a layout: it is not JSON")
    assert saved(page, tmp_path / "kept.geojson") == drawn
    tank = Layout(fence=box(0, 0, 0.6, 0.4), goal=(0.1, 0.1), pen_radius=0.05)
    (good := tmp_path / "tank.geojson").write_text(to_geojson(tank))
    choose_file(page, good)
    expect(button(page, "Undo")).to_be_enabled()
    assert saved(page, tmp_path / "opened.geojson") == tank
