"""Labels follow the recording's units, and claim none that it does not state."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from shepherdabm import InputError, Tracks, load_run, observe, plots, read_tracks
from shepherdabm.app import views
from shepherdabm.app.session import Session
from shepherdabm.core.tracks import Units
from shepherdabm.markers import MARKERS
from shepherdabm.plots.axes import blank
from shepherdabm.storage.saved import SavedRun

XY = 500 + np.random.default_rng(0).normal(size=(40, 3, 2)).cumsum(axis=0)
HALVES = np.arange(40) / 2
STAMPS = pd.date_range("2020-01-01 07:00", periods=40, freq="s")
WIDE = [f"{axis}_{animal}" for animal in "mfk" for axis in "xy"]
FILMED = Tracks(XY, dt=0.5, length_unit="px", time_unit="s")


def table(time="time", x="x", y="y", times=HALVES, xy=XY):
    columns = {time: np.repeat(times, 3), "id": np.tile([*"abc"], 40)}
    return pd.DataFrame(columns | {x: xy[..., 0].ravel(), y: xy[..., 1].ravel()})


@pytest.mark.parametrize(
    ("source", "options", "length", "time"),
    [
        (table(), {}, None, None),
        (table("time (s)", "x (m)", "y (m)"), {}, "m", "s"),
        (table("t_sec", "x_px", "y_px"), {}, "px", "s"),
        (table("Time [ms]", "X [cm]", "Y [cm]"), {}, "m", "s"),
        (table("seconds", "x (m)", "y (cm)"), {}, "m", "s"),
        (table("times", "x (raw)", "y (raw)"), {}, None, None),
        (table(x="lon", y="lat", xy=XY / 1e5 + 20), {}, "m", None),
        (table(xy=XY / 1e5 + 20), {"coordinates": "degrees"}, "m", None),
        (table(x="lon", y="lat"), {"coordinates": "plane"}, None, None),
        (table(times=STAMPS), {}, None, "s"),
        (table("time (h)", times=STAMPS.strftime("%H:%M:%S")), {}, None, "s"),
        (table(times=STAMPS - STAMPS[0]), {}, None, "s"),
        (table("time (ms)", times=1.6e12 + 1000 * HALVES), {}, None, "s"),
        (table("frame", times=np.arange(40)), {}, None, "frame"),
        (table("frame", times=np.arange(40)), {"fps": 25}, None, "s"),
        (XY, {}, None, "frame"),
        (table(), {"length_unit": "m", "time_unit": "s"}, "m", "s"),
        (table(), {"length_unit": "px"}, "px", None),
        (pd.DataFrame(XY.reshape(40, 6), columns=WIDE), {}, None, "frame"),
        ([table("time (s)", "x (m)", "y (m)")[::3], table()[1::3]], {}, None, None),
    ],
)  # fmt: skip
def test_the_reader_takes_only_the_units_that_are_stated(source, options, length, time):
    tracks = read_tracks(source, **options)
    assert (tracks.length_unit, tracks.time_unit) == (length, time)
    assert ("No unit of" in " ".join(tracks.notes)) == (None in (length, time))


def test_only_a_world_implies_metres(herded):
    assert herded.tracks.units == ("m", "step")
    assert Tracks(XY, dt=0.1).units == ("length unit", "time unit")
    with pytest.raises(InputError, match="time_unit must be text"):
        Tracks(XY, time_unit=1)


def test_a_markers_unit():
    units = {marker.unit: marker.unit_in(Units("mm", "min")) for marker in MARKERS}
    assert units["m²/step⁴"] == "mm²/min⁴" and units["rad/step"] == "rad/min"
    assert units["bit"] == "bit" and units[""] == ""


def test_plots_are_labelled_in_the_recordings_units(herded):
    for tracks, (length, time) in ((FILMED, ("px", "s")), (herded.tracks, ("m", "step"))):
        report = observe(replace(tracks, sheep=tracks.sheep[:40], dog=None))
        assert plots.plot_tracks(tracks, blank((4, 4))).get_xlabel() == f"x ({length})"
        field = plots.plot_field(report, 5, ax=blank((4, 4)))
        assert field.get_ylabel() == f"y ({length})"
        assert ("(2.5 s)" in field.get_title()) == (time == "s")
        speeds = plots.plot_markers(report, "speed_mean", ax=blank((4, 4)))
        assert speeds.images[0].colorbar.ax.get_ylabel() == f"speed mean ({length}/{time})"
        traits = plots.plot_traits(report, 0, ax=blank((4, 4), nrows=2, ncols=2))[1, 1]
        assert traits.get_title() == f"speed ({length}/{time})"
        for ax in (speeds, traits, plots.plot_situations(report, ax=blank((4, 4)))):
            assert ax.get_xlabel() == f"time since the start ({time})"
        lags = plots.plot_leaders(report, blank((4, 4))).images[0].colorbar.ax
        assert lags.get_ylabel().endswith(f"({time})")


@pytest.mark.parametrize(
    ("header", "units"),
    [(("time (s)", "x (m)", "y (m)"), ("m", "s")), ((), ("length unit", "time unit"))],
)
@pytest.mark.usefixtures("no_pictures")
def test_the_command_and_its_files_keep_the_units(command, tmp_path, header, units):
    table(*header).to_csv(tmp_path / "flock.csv", index=False)
    out = tmp_path / "out"
    output = command("observe", tmp_path / "flock.csv", "--out", out)[1]
    assert re.search(rf"spread [\d.]+ \({units[0]}\)", output)
    page = (out / "report.html").read_text("utf-8")
    assert "<td>{}/{}</td>".format(*units) in page and "/step" not in page
    assert load_run(out).tracks.units == units


def test_the_page_changes_its_units_with_the_run():
    def shown():
        session.advance(30)
        session.selected, session.tab, session.colour_by = 0, "sheep", "speed_mean"
        field, sheep = views.field_view(session), views.panels_view(session)["body"]
        speeds = (
            views.marker_words(session)[2]["tip"],
            *(trait["name"] for trait in sheep["traits"][3:]),
            sheep["markers"][2],
            field["legend"]["range"][1],
        )
        units = {re.search(r"\w+/\w+", speed)[0] for speed in speeds}
        return field["length_unit"], units, views.player_view(session)["clock"]

    session = Session()
    assert shown() == ("m", {"m/step"}, "Step 30")
    session.replay(SavedRun(FILMED, {}))
    assert shown() == ("px", {"px/s"}, "Replay · step 30 of 39 · 15 s")
    session.replay(SavedRun(Tracks(XY, dt=0.5), {}))
    assert views.player_view(session)["clock"].endswith("0 time units")
