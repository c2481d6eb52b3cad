import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from pyproj import Geod, Transformer

from shepherdabm import InputError, Layout, ShepherdModel, batch, load_run, plots, read_tracks
from shepherdabm.core.arrays import to_xy
from shepherdabm.core.layouts import LAYOUTS, as_layout, box

FARM = {
    "fence": [(0, 0), (200, 0), (220, 150), (0, 120)],
    "obstacles": [box(60, 30, 70, 60)],
    "goal": (20, 20),
    "sheep_start": box(100, 40, 140, 80),
    "dog_start": (170, 90),
}
BOW_TIE = [(0, 0), (100, 100), (100, 0), (0, 100)]
WELLINGTON = 174.7762, -41.2865


def circle(n, radius=200):
    return to_xy(radius * np.exp(2j * np.pi * np.arange(n) / n))


def feature(kind, coordinates, **properties):
    geometry = {"type": kind, "coordinates": np.array(coordinates).tolist()}
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def ring(corners):
    return [*corners, corners[0]]


def farm_features(place=np.array):
    return [
        feature("Polygon", [place(ring(FARM["fence"]))], role="fence"),
        feature("MultiPolygon", [[place(ring(FARM["obstacles"][0]))]], role="obstacle"),
        feature("Point", place([FARM["goal"]] * 2)[0], role="pen", radius=15),
        feature("Polygon", [place(ring(FARM["sheep_start"]))], role="sheep_start"),
        feature("Point", place([FARM["dog_start"]] * 2)[0], role="dog_start"),
    ]


def write(path, features, crs=None):
    named = {"crs": {"type": "name", "properties": {"name": crs}}} if crs else {}
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features} | named))
    return path


@pytest.fixture
def farm(tmp_path):
    return write(tmp_path / "farm.geojson", farm_features())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"fence": BOW_TIE}, r"the fence crosses itself at \(50, 50\)"),
        ({"obstacles": [box(1, 1, 2, 2), BOW_TIE]}, "obstacle 2 crosses itself"),
        ({"obstacles": [[(1, 1), (2, 2)]]}, "a wall is a thin polygon"),
        ({"obstacles": box(1, 1, 2, 2)}, "obstacle 1"),
        ({"fence": [(0, 0), (1, np.nan), (1, 1)]}, "must be a list of"),
        ({"goal": (65, 40)}, "the goal is inside an obstacle"),
        ({"goal": (-5, 40)}, "the goal is outside the fence"),
        ({"obstacles": [box(-1, -1, 300, 300)]}, "the goal is inside an obstacle"),
        ({"dog_start": (65, 40)}, "dog_start is inside an obstacle"),
        ({"sheep_start": box(61, 31, 69, 59)}, "sheep_start is inside an obstacle"),
        ({"sheep_start": box(-9, -9, -1, -1)}, "sheep_start is outside the fence"),
        ({"obstacles": [box(60, 0, 60.001, 200)]}, "cannot be reached"),
        ({"obstacles": [box(50, 0, 60, 50), box(60, 50, 70, 200)]}, "cannot be reached"),
        ({"fence": None, "dog_start": None}, "needs a dog_start"),
        ({"pen_radius": 5, "goal_radius": 5}, "not both"),
        ({"fence": circle(1997)}, "at most 2,000 corners"),
        ({"fence": circle(10**5)}, "at most 2,000 corners"),
        ({"obstacles": [circle(1000)] * 1000}, "at most 2,000 corners"),
    ],
)
def test_a_layout_is_refused_with_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        Layout(**FARM | change)


def test_a_layout_may_have_as_many_corners_as_the_limit():
    assert len(Layout(**FARM | {"fence": ring([*circle(1996)])}).fence) == 1996


def test_starts_are_spread_evenly_over_the_free_ground():
    layout = Layout(**FARM | {"sheep_start": box(50, 30, 90, 60)})
    x = layout.scatter("sheep_start", 3000, np.random.default_rng(0)).real
    assert np.histogram(x, [50, 60, 70, 80, 90])[0] == pytest.approx([1000, 0, 1000, 1000], rel=0.1)


@pytest.mark.parametrize("name", LAYOUTS)
def test_one_dog_brings_a_flock_home_in_each_named_layout(name):
    model = ShepherdModel(layout=name, scenario="S7", run_seed=0, observed=False)
    model.run_model()
    assert model.succeeded


def test_geojson_in_metres(farm):
    assert as_layout(farm) == Layout(**FARM)


@pytest.mark.parametrize(
    "crs",
    [None, "urn:ogc:def:crs:OGC:1.3:CRS84", "EPSG:4326", "urn:ogc:def:crs:EPSG::2193", "EPSG:3857"],
)
def test_geojson_on_the_globe_keeps_its_distances(crs, tmp_path):
    geod = Geod(ellps="WGS84")

    def degrees(xy):
        (x, y), start = np.transpose(xy), np.tile(WELLINGTON, (len(xy), 1)).T
        return geod.fwd(*start, np.degrees(np.arctan2(x, y)), np.hypot(x, y))[:2]

    project = Transformer.from_crs(4326, crs or 4326, always_xy=True).transform
    features = farm_features(lambda xy: np.transpose(project(*degrees(xy))))
    layout = as_layout(write(tmp_path / "farm.geojson", features, crs))
    longitude, latitude = degrees(ring(FARM["fence"]))
    sides = np.hypot(*np.diff(ring(layout.fence), axis=0).T)
    assert sides == pytest.approx(geod.line_lengths(longitude, latitude), abs=0.001)
    assert np.subtract(layout.goal, layout.fence[0]) == pytest.approx(FARM["goal"], abs=0.01)


def test_a_drawing_with_no_roles(tmp_path):
    features = [each | {"properties": None} for each in farm_features()[2::-1]]
    features += [{"type": "Feature", "properties": {}, "geometry": None}]
    layout = as_layout(write(tmp_path / "drawn.geojson", features))
    assert layout == Layout(**FARM | {"sheep_start": None, "dog_start": None})


def test_lines_are_walls_holes_are_obstacles_and_a_pen_may_be_a_polygon(tmp_path):
    features = [
        feature("Polygon", [ring(box(0, 0, 99, 99)), ring(box(70, 70, 80, 80))], Name="Paddock"),
        feature("LineString", [(50, 0, 7), (50, 60, 7)]),
        feature("Polygon", [ring(box(10, 10, 30, 30))], role="pen"),
    ]
    layout = as_layout(write(tmp_path / "drawn.geojson", features))
    assert (*layout.goal, layout.pen_radius) == pytest.approx((20, 20, 10), abs=0.1)
    start = np.array([40 + 30j, 60 + 75j, 40 + 90j])
    stop = layout.world().ground.slide(start, start + 20)
    assert stop.real == pytest.approx([49.95, 70, 60], abs=0.01)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        ("", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[1, 2]", "no GeoJSON"),
        ([], "no shapes"),
        (farm_features()[:2], "0 shapes for the pen or goal"),
        (farm_features() * 2, "2 shapes for the fence"),
        ([feature("Point", (1, 1), role="lake")], "role must be one of"),
        ([*farm_features(), feature("Point", (1, 1), role="wall")], "not a point"),
        ([*farm_features(), feature("Polygon", [ring(BOW_TIE)])], "crosses itself"),
        (
            [*farm_features(), feature("Polygon", [ring(BOW_TIE), ring(box(1, 40, 2, 50))])],
            "crosses",
        ),
        ([*farm_features(), feature("LineString", [(1, 1), (np.nan, 2)])], "not finite"),
        ([*farm_features(), feature("LineString", circle(3000))], "at most 2,000 corners"),
        ([*farm_features()[:2], feature("Point", (9, 9), radius="wide")], "pen_radius"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_in_one_line(content, cause, tmp_path):
    path = tmp_path / "bad.geojson"
    if content is not None:
        path.write_text(content) if isinstance(content, str) else write(path, content)
    with pytest.raises(InputError, match=f"^cannot read bad.geojson as a layout: .*{cause}.*$"):
        as_layout(path)


def test_an_unknown_crs_is_refused(tmp_path):
    with pytest.raises(InputError, match="EPSG:1"):
        as_layout(write(tmp_path / "bad.geojson", farm_features(), "EPSG:1"))


def test_a_saved_run_needs_its_file_no_more(command, farm, tmp_path):
    out, flags = tmp_path / "run", ["--n-dogs", 3, "--max-steps", 60, "--run-seed", 1]
    status, first, _ = command("run", "--layout", farm, *flags, "--out", out)
    assert status == 0
    assert "3 dogs, farm" in first
    saved = load_run(out)
    assert saved.world.obstacles == as_layout(farm).obstacles

    recording = read_tracks(out / "tracks.csv")
    assert np.array_equal(recording.dogs, saved.tracks.dogs)
    here, elsewhere = (
        command("observe", out / "tracks.csv", "--assume-world", layout)[1]
        for layout in (
            farm,
            write(tmp_path / "far.geojson", farm_features(lambda xy: np.add(xy, 999))),
        )
    )
    assert "Assumed the layout farm" in here
    assert "positions are outside" not in here
    assert "100% of the sheep's positions are outside" in elsewhere

    farm.unlink()
    status, again, _ = command("run", "--repeat", out)
    assert status == 0
    assert first.startswith(again)
    record = json.loads((out / "run.json").read_text())
    record["recipe"]["layout"]["dog_start"] = [[171, 90]]
    (out / "run.json").write_text(json.dumps(record))
    assert "differs" in command("run", "--repeat", out)[2]


def test_a_sweep_of_names_files_and_objects_resumes_while_they_are_the_same(farm, tmp_path):
    own = Layout(**FARM | {"dog_start": (180, 20)})
    layouts = ["gate", farm, own, replace(own, goal=(30, 30))]
    sweep = {"layout": layouts, "n_dogs": [1, 3], "max_steps": 30, "observed": False}
    run = partial(batch, sweep, seeds=1, workers=1, out=tmp_path / "sweep")
    runs = run().runs
    assert [*runs["layout"].unique()][:2] == ["gate", "farm"]
    assert (runs["layout"].nunique(), runs["distance_to_goal"].nunique()) == (4, 8)
    assert run().runs.equals(runs)
    write(farm, [*farm_features(), feature("LineString", [(5, 90), (9, 90)])])
    with pytest.raises(InputError, match="the layout farm"):
        run()


@pytest.mark.parametrize(("layout", "n_outlines"), [("gate", 3), ("open_field", 0)])
def test_plots_draw_the_walls(simulate, layout, n_outlines, tmp_path):
    model = simulate(30, layout=layout, n_dogs=3)
    report = model.observer.report()
    for plot, shown in ((plots.plot_tracks, model.tracks), (plots.plot_field, report)):
        ax = plot(shown, ax=Figure().subplots())
        fences = [each for each in ax.patches if isinstance(each, Polygon)]
        (obstacles,) = (each for each in ax.collections if isinstance(each, PolyCollection))
        assert len(fences + obstacles.get_paths()) == n_outlines
    plots.animate(report, tmp_path / "run.gif", model.truth, n_pictures=2)
