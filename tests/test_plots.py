from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.collections import PathCollection
from PIL import Image

from shepherdabm import Tracks, observe, plots
from shepherdabm.app.session import Session
from shepherdabm.herding.scoring import Scores
from shepherdabm.plots.axes import plain_text
from shepherdabm.plots.film import _steadied

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def draw_and_close():
    yield
    for number in pyplot.get_fignums():
        pyplot.figure(number).canvas.draw()
    pyplot.close("all")


def test_plots_show_the_reports_values(herded):
    report, truth = herded.observer.report(), herded.truth
    drawn = plots.plot_field(report, 300, truth).collections
    dots, halos, *_ = (each for each in drawn if isinstance(each, PathCollection))
    assert np.array_equal(dots.get_offsets(), herded.tracks.sheep[300])
    assert np.array_equal(halos.get_offsets(), herded.tracks.sheep[300, report.at(300).attention])
    ribbons = plots.plot_situations(report, truth).images[0].get_array()
    assert np.array_equal(ribbons, [truth.situation_codes, report.findings.situation])
    speeds = plots.plot_markers(report, "speed mean").images[0].get_array()
    assert np.array_equal(speeds.T.ravel(), report.markers["speed_mean"])
    line = plots.plot_traits(report, 4, truth)[1, 0].lines[0]
    assert line.get_ydata()[-1] == report.sheep.query("sheep == 4")["dog_repulsion"].iloc[-1]
    assert len(plots.plot_association(report).lines) >= 30
    assert len(plots.plot_tracks(herded.tracks).collections[1].get_segments()) == 20


def test_names_are_not_read_as_formulas(herded):
    ids = [f"$\\nonsense{i}$" for i in range(20)]
    report = observe(replace(herded.tracks, ids=ids))
    assert [
        label.get_text() for label in plots.plot_markers(report, "speed_mean").get_yticklabels()
    ] == ids
    assert [text.get_text() for text in plots.plot_association(report).texts] == ids


def test_a_plot_restores_only_the_setting_that_it_changed():
    with matplotlib.rc_context():
        with plain_text():
            matplotlib.interactive(True)  # as a notebook does, when its first figure is made
        assert matplotlib.is_interactive() and matplotlib.rcParams["text.parse_math"]


def test_a_run_with_no_window_and_no_dog_can_be_drawn():
    report = observe(Tracks(np.zeros((3, 1, 2))))
    assert plots.plot_markers(report).images[0].get_array().mask.all()
    assert plots.plot_field(report).get_title() == "Step 2: unknown"
    assert not plots.plot_association(report).lines


def test_the_command_draws_a_gif(command, tmp_path):
    film = tmp_path / "run.gif"
    assert command("run", "--max-steps", 8, "--animate", film)[0] == 0
    with Image.open(film) as gif:
        assert gif.n_frames == 9
    assert "exists" in command("run", "--animate", film)[2]
    assert ".gif" in command("run", "--animate", tmp_path / "run.mp4")[2]


def test_the_films_close_view_moves_evenly_and_loses_nobody():
    views = np.random.default_rng(0).normal([0, 0, 20, 20], size=(200, 4))
    steady = _steadied(views)
    assert ((steady - views) * [-1, -1, 1, 1] > -1e-9).all()
    assert np.diff(steady, axis=0).std() < 0.1 * np.diff(views, axis=0).std()


def test_the_pages_running_totals_equal_the_reports():
    session = Session()
    while session.frame < 400:
        session.advance(13)
    saved, report = session.keep()
    accuracy = Scores(report, saved.truth).shares()["type_accuracy"]
    assert session.totals.type_accuracy(session.moment.window + 1) == pytest.approx(accuracy)
    events = report.events.query("event == 'kind'")[["frame", "sheep"]]
    assert np.array_equal(session.totals.relabelled.array[:, :2], events.to_numpy(int))
    for frame in (300, 100, 350):
        weights = session.totals.association(session.settings.n_windows(frame + 1))
        assert np.array_equal(weights, report.association(frame))
