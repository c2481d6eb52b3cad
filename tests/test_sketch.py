"""Drawing a layout, and writing it as GeoJSON."""

import json

import pytest

from shepherdabm import InputError, Layout
from shepherdabm.app.sketch import Sketch
from shepherdabm.core.geojson import from_geojson, to_geojson
from shepherdabm.core.layouts import LAYOUTS, as_layout, box

TANK = Layout(fence=box(0, 0, 0.6, 0.4), goal=(0.1, 1 / 7), pen_radius=0.05)


@pytest.mark.parametrize("layout", [*LAYOUTS, TANK])
def test_geojson_reads_back_to_an_equal_layout(layout, tmp_path):
    (path := tmp_path / "mine.geojson").write_text(to_geojson(as_layout(layout)))
    assert as_layout(path) == as_layout(layout)


def test_a_small_layout_that_does_not_say_metres_is_in_degrees():
    document = json.loads(to_geojson(TANK))
    del document["units"]
    assert from_geojson(json.dumps(document).encode(), "tank.json").goal[0] > 10_000


def test_edits_and_undoing_them():
    sketch = Sketch(paddock := as_layout("paddock"))
    sketch.move_pen([200, 30])
    sketch.add_wall([100, 10], [100, 50])
    sketch.add_wall([10, 100], [50, 100])
    sketch.remove_wall([105, 30], reach=2)
    assert (sketch.layout.goal, len(sketch.layout.obstacles)) == ((200, 30), 2)
    sketch.remove_wall([102, 30], reach=2)
    assert [set(wall) for wall in sketch.layout.obstacles] == [set(box(9.5, 99.5, 50.5, 100.5))]
    for _ in range(6):
        sketch.undo()
    assert sketch.layout is paddock


@pytest.mark.parametrize(
    ("edit", "given", "cause"),
    [
        ("move_pen", [(300, 10)], "outside the fence"),
        ("move_pen", [(100, 30)], "inside an obstacle"),
        ("move_pen", [(None, 30)], "a point must be"),
        ("move_pen", [box(0, 0, 9, 9)], "a point must be"),
        ("add_wall", [(-5, 40), (260, 40)], "walls cut it off"),
        ("add_wall", [(5, 40), (5, 40)], "two different ends"),
        ("remove_wall", [(100, 30), "far"], "the reach must be"),
        ("open", [b"<kml>", "farm.kml"], "cannot read farm.kml as a layout: it is not JSON"),
        ("open", [b" " * 10_000_001, "big.json"], "larger than 10 MB"),
    ],
)
def test_a_refused_edit_has_its_cause_and_loses_nothing(edit, given, cause):
    sketch = Sketch(as_layout("paddock"))
    sketch.add_wall([100, 10], [100, 50])
    before = sketch.layout
    with pytest.raises(InputError, match=cause):
        getattr(sketch, edit)(*given)
    assert sketch.layout is before
