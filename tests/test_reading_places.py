"""Collars and a field, both on Earth."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pyproj import Transformer

from shepherdabm import InputError, Tracks, load_run, observe, read_tracks, survey
from shepherdabm.recordings.assuming import in_world

FENCE = np.array([[-3.9, 52.4], [-3.896, 52.4], [-3.896, 52.402], [-3.9, 52.402], [-3.9, 52.4]])
PEN = np.array([-3.8965, 52.4015])


def fixes(n_fixes=30, seed=0):
    """Every five minutes, near the pen. Ewe a starts at its centre."""
    steps = np.random.default_rng(seed).normal(0, 1e-5, (n_fixes, 4, 2))
    steps[0, 0] = 0
    lon, lat = (PEN + steps.cumsum(axis=0)).reshape(-1, 2).T
    times = pd.date_range("2024-05-14", periods=n_fixes, freq="300s").repeat(4)
    return pd.DataFrame({"time": times, "id": [*"abcd"] * n_fixes, "lon": lon, "lat": lat})


def field(folder, place=np.array, **about):
    shapes = [("Polygon", [place(FENCE).tolist()]), ("Point", place(PEN).tolist())]
    features = [{"geometry": {"type": kind, "coordinates": xy}} for kind, xy in shapes]
    (folder / "field.geojson").write_text(json.dumps({"features": features} | about))
    return folder / "field.geojson"


def in_utm(degrees):
    to_utm = Transformer.from_crs("OGC:CRS84", "EPSG:32630", always_xy=True)
    return np.transpose(to_utm.transform(*degrees.T))


@pytest.mark.parametrize(
    "form", [{}, {"place": in_utm, "crs": {"properties": {"name": "EPSG:32630"}}}]
)
def test_a_layout_is_aligned_with_the_collars(tmp_path, form):
    tracks, path = read_tracks(fixes()), field(tmp_path, **form)
    placed = in_world(tracks, path)
    for world in (placed.world, observe(tracks, path).world):
        assert_allclose(world.pen[:2], tracks.sheep[0, 0], atol=0.001)
    assert "outside" not in " ".join(placed.notes)
    assert "100% of the sheep's positions" in in_world(Tracks(tracks.sheep - 9), path).notes[-1]


def test_a_layout_from_nowhere_is_refused_beside_collars(tmp_path):
    with pytest.raises(InputError, match="does not say where on Earth"):
        in_world(read_tracks(fixes()), field(tmp_path, in_utm))


def test_a_flock_far_from_a_layout_with_no_fence_is_noted():
    xy = np.full((5, 1, 2), 50.0)
    assert "outside" not in in_world(Tracks(xy), "open_field").notes[-1]
    assert "outside" in in_world(Tracks(xy + 5e5), "open_field").notes[-1]


@pytest.mark.usefixtures("no_pictures")
def test_a_saved_run_keeps_its_place_on_earth(command, tmp_path):
    fixes(5).to_csv(tmp_path / "collars.csv")
    assert command("observe", tmp_path / "collars.csv", "--out", tmp_path / "run")[0] == 0
    assert load_run(tmp_path / "run").tracks.origin == pytest.approx(PEN, abs=1e-3)


def test_fixes_that_are_minutes_apart_need_no_horizon(command, tmp_path):
    fixes(150).to_csv(tmp_path / "collars.csv")
    status, out, _ = command("fit", tmp_path / "collars.csv")
    assert status == 0 and "300 s ahead" in out
    assert "horizon" not in survey([fixes()]).summary
    assert "horizon must be at least" in survey([fixes()], horizon=1).summary


def test_collars_that_share_a_fault_give_it_once_and_not_that_of_their_list(tmp_path):
    for name, rows in fixes().groupby("id"):
        rows.to_csv(tmp_path / f"ewe_{name}.csv", date_format="03/04/2024 %H:%M")
    (tmp_path / "animals.csv").write_text("collar,breed\n1,mule\n")
    with pytest.raises(InputError, match=r"^cannot read ewe_a.*--date-order"):
        survey(tmp_path)
    with pytest.raises(InputError, match=r"animals.*give the folder"):
        read_tracks(tmp_path / "*.csv")
