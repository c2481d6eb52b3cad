"""Users' own markers, windows in seconds, data sets, kept runs and `--file`."""

import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from shepherdabm import (
    InputError,
    Sheep,
    ShepherdModel,
    Tracks,
    batch,
    load_run,
    make_dataset,
    observe,
    plots,
    read_tracks,
    repeat_run,
    save_run,
    train,
)
from shepherdabm.app import views
from shepherdabm.app.session import Session
from shepherdabm.cli import main
from shepherdabm.markers import MARKER_NAMES, MARKERS, window_markers
from shepherdabm.plots.axes import blank
from shepherdabm.recognition import load_recogniser

RELEASED = Path(__file__).with_name("released")
SMALL = {"scenario": "S4", "n_sheep": 6, "max_steps": 80}
OWN_FILE = '''
import numpy as np
from shepherdabm import Dog, Sheep

with open(__file__ + ".loads", "a") as log:
    log.write("x")
SCALE = 1.0

class Swerver(Sheep):
    @staticmethod
    def steer(senses, weights):
        return Sheep.steer(senses, weights) + 0.8j * senses.from_dog

class Hasty(Dog):
    speed = 2.5

def east(window):
    """How far <b>east</b> it is."""
    return SCALE * window.sheep[-1, :, 0]
'''


def pace(window):
    """The longest step that it takes."""
    return np.linalg.norm(np.diff(window.sheep, axis=0), axis=-1).max(axis=0) / window.dt


def dog_gap(window):
    return np.linalg.norm(window.sheep - window.dog[:, None], axis=-1).mean(axis=0)


pace.unit = "m/step"


def simulate(**options):
    model = ShepherdModel(**SMALL | {"run_seed": 1} | options)
    model.run_model()
    return model


def command(*words):
    return main([*map(str, words)])


@pytest.fixture(scope="module")
def model():
    return simulate(markers=[pace, dog_gap])


@pytest.fixture
def walk():
    sheep = np.random.default_rng(0).normal(size=(90, 4, 2)).cumsum(axis=0)
    return Tracks(sheep, dt=0.1, length_unit="px", time_unit="s")


@pytest.fixture
def own_file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "mine.py").write_text(OWN_FILE)
    return tmp_path / "mine.py"


def test_an_own_marker_is_in_the_tracks_units_and_undefined_for_an_absent_sheep(walk):
    def mean_speed(window):
        return np.linalg.norm(np.diff(window.sheep, axis=0), axis=-1).mean(axis=0) / window.dt

    walk.sheep[30, 2] = np.nan
    markers = {"mine": mean_speed, "last": lambda window: [window.frame] * 4, "gap": dog_gap}
    table = observe(walk, markers=markers).markers
    assert_allclose(table["mine"], table["speed_mean"])
    present = table["speed_mean"].notna()
    assert not present.all()
    assert_array_equal(table["last"], table["frame"].where(present))
    assert table["gap"].isna().all()  # there is no dog


def test_live_equals_offline_and_nothing_else_changes(model):
    stepped = ShepherdModel(**SMALL, run_seed=1, markers=[pace, dog_gap])
    seen = []
    while stepped.running:
        stepped.step()
        seen.append(stepped.observer.labels().markers)
    offline, plain = observe(model.tracks, markers=[pace, dog_gap]), simulate().observer.report()
    for frame, markers in enumerate(seen, start=1):
        assert_allclose(markers[:, 42:], offline.at(frame).markers[:, 42:], rtol=0)
    assert offline.markers["dog_gap"].nunique() == len(offline.markers)
    for name, table in model.observer.report().tables.items():
        pd.testing.assert_frame_equal(table[plain.tables[name].columns], plain.tables[name])


def divides(window):
    return 1 / 0


def writes(window):
    window.sheep[0] = 0


@pytest.mark.parametrize(
    ("markers", "message"),
    [
        (divides, r"divides failed; at frame 19 .*ZeroDivision.*test_own_measures.py, line \d+"),
        (writes, "writes must not change its window"),
        ({"m": lambda window: window.sheep[0]}, r"shape \(4,\), not shape \(4, 2\)"),
        ({"m": lambda window: 1.0}, "not one number"),
        ({"m": lambda window: None}, "not None"),
        ({"m": lambda window: np.ones(4) * 1j}, "complex"),
        ({"m": lambda window: [[1], [1, 2]]}, "unequal"),
        ({"speed_mean": pace}, "a built-in marker"),
        ({"frame": pace}, "taken"),
        ([pace, pace], "two markers are called pace"),
        ([lambda window: 0], "needs a name"),
        ("pace", "must be a function"),
    ],
)
def test_a_bad_marker_is_refused(walk, markers, message):
    before = walk.sheep.copy()
    with pytest.raises(InputError, match=message):
        observe(walk, markers=markers)
    assert_array_equal(walk.sheep, before)


def test_no_marker_can_take_a_features_name(walk):
    for name in load_recogniser().feature_names:
        with pytest.raises(InputError, match="a marker"):
            observe(walk, markers={name: pace})


def test_a_marker_that_fails_once_leaves_the_observer_whole(model):
    failures = [OSError("busy")]

    def flaky(window):
        if failures and window.frame > 30:
            raise failures.pop()
        return pace(window)

    live = ShepherdModel(**SMALL, run_seed=1, markers={"pace": flaky, "dog_gap": dog_gap})
    for _ in range(50):
        live.step()
    with pytest.raises(InputError, match="busy"):
        assert live.observer.labels().markers.size
    live.run_model()
    for name, table in model.observer.report().tables.items():
        pd.testing.assert_frame_equal(live.observer.report().tables[name], table)


def test_a_saved_run_keeps_the_values_and_names_no_code(model, tmp_path):
    save_run(model, tmp_path)
    assert json.loads((tmp_path / "run.json").read_text())["settings"]["markers"][0] == {
        "name": "pace",
        "unit": "m/step",
        "meaning": "The longest step that it takes",
    }
    saved, wanted = load_run(tmp_path), model.observer.report().markers
    pd.testing.assert_frame_equal(saved.report().markers, wanted)
    pd.testing.assert_frame_equal(repeat_run(saved).observer.report().markers, wanted)
    other = simulate(run_seed=2).tracks
    for tracks, changed in ((other, {}), (saved.tracks, {"window": 25, "overlap": 0.8})):
        with pytest.raises(InputError, match="pace was saved as values"):
            observe(tracks, **saved.settings | changed)


def test_plots_and_the_page_show_an_own_marker(model, walk, tmp_path):
    report = observe(walk, markers=[pace])
    one = plots.plot_markers(report, "pace", ax=blank((9, 4)))
    assert_array_equal(one.images[0].get_array().T.ravel(), report.markers["pace"])
    assert one.figure.axes[-1].get_ylabel() == "pace (px/s)"
    every = plots.plot_markers(report, ax=blank((9, 7)))
    assert [label.get_text() for label in every.get_yticklabels()][41:] == [
        "heading entropy",
        "pace",
    ]

    save_run(model, tmp_path)
    live, replayed = Session(**SMALL, run_seed=1, markers=[pace, dog_gap]), Session()
    assert "dog_gap" not in dict(views.colourings(replayed))
    replayed.replay(load_run(tmp_path))
    for session in (live, replayed):
        session.advance(60)
        session.colour_by = "dog_gap"
        assert "dog_gap" in dict(views.colourings(session))
        levels = np.frombuffer(views.field_view(session)["levels"], np.uint8)
        gaps = model.observer.report().at(60).markers[:, 43]
        assert np.corrcoef(levels, gaps)[0, 1] > 0.99
        assert views.panels_view(session)["body"]["levels"][-6:] == levels.tobytes()


@pytest.mark.parametrize(("window", "frames"), [("2 s", 20), ("1.26s", 13), ("900 ms", 9)])
def test_a_window_in_seconds(walk, window, frames):
    wanted = observe(walk, window=frames).markers
    pd.testing.assert_frame_equal(observe(walk, window=window).markers, wanted)
    in_ms = replace(walk, dt=100, time_unit="ms")
    assert observe(in_ms, window=window).settings.window == frames


def test_a_window_in_seconds_needs_seconds_and_frames(walk):
    for act, message in (
        (lambda: observe(replace(walk, time_unit=None), window="2 s"), "not timed in seconds"),
        (lambda: observe(walk, window="0.3 s"), "is 3 of these frames.*0.6 s to 100 s"),
        (lambda: observe(walk, window="2 furlongs"), "or a time such as '2 s'"),
        (lambda: ShepherdModel(window="2 s"), "steps and no seconds"),
        (lambda: train(window="2 s"), "steps and no seconds"),
    ):
        with pytest.raises(InputError, match=message):
            act()


def test_the_table_says_which_markers_depend_on_the_rate():
    def measured(seed, rate):
        rng, time = np.random.default_rng(seed), np.arange(8 * rate)[:, None, None] / rate
        waves = np.sin(rng.uniform(0.4, 1.2, (9, 2)) * time + rng.uniform(0, 6, (9, 2)))
        xy = 3 * rng.normal(size=(9, 2)) + time * [2, 1] + waves * [1, 2]
        return window_markers(xy[:, :8], xy[:, 8] - [15, 0], (100, 5), 1 / rate)

    slow, fast = (np.concatenate([measured(seed, rate) for seed in range(4)]) for rate in (10, 40))
    change = np.abs(slow - fast).mean(axis=0) / np.abs([slow, fast]).mean(axis=(0, 1))
    assert dict(zip(MARKER_NAMES, change > 0.05, strict=True)) == {
        marker.name: marker.depends_on_rate for marker in MARKERS
    }


class Sprinter(Sheep, listed=False):
    speed = 2.0


@pytest.fixture(scope="module")
def data():
    herd = {"scenario": {"A2": 1, Sprinter: 1}, "n_sheep": 8, "max_steps": 300}
    layouts = {"layout": ["paddock", "open_field"]}
    return make_dataset(herd | layouts, n_runs=3, markers=[pace, dog_gap], workers=1)


def test_a_data_set_is_ready_for_grouped_cross_validation(data):
    assert data.runs["seed"].nunique() == data.groups.nunique() == 6
    assert list(data.X.columns[-2:]) == ["pace", "dog_gap"]
    run = data.runs.iloc[4]
    again = simulate(
        scenario={"A2": 1, Sprinter: 1},
        n_sheep=8,
        max_steps=300,
        layout=run["layout"],
        run_seed=run["seed"],
        markers=[pace],
    )
    rows = again.observer.report().markers.set_index(["frame", "sheep"]).loc[data.X.loc[4].index]
    assert_allclose(data.X.loc[4, "pace"], rows["pace"])
    assert_array_equal(data.y[4], [again.sheep[sheep].kind for _, sheep in rows.index])

    def score(y):
        classifier = make_pipeline(StandardScaler(), RidgeClassifier())
        return cross_val_score(classifier, data.X, y, groups=data.groups, cv=GroupKFold(3)).mean()

    assert score(data.y) > 0.95
    assert 0.4 < score(np.random.default_rng(0).permutation(data.y)) < 0.6


def test_a_fitted_classifier_is_the_recogniser_and_shuffled_labels_score_at_chance(data):
    unseen = simulate(scenario={"A2": 1, Sprinter: 1}, n_sheep=20, max_steps=400, observed=False)

    def accuracy(classifier):
        sheep = observe(unseen.tracks, recogniser=data.recogniser(classifier), markers=pace).sheep
        sheep = sheep[sheep["kind"] != "unknown"]
        assert len(sheep) > 500
        return np.mean(sheep["kind"] == np.array(unseen.truth.birth_kinds)[sheep["sheep"]])

    columns, shuffled = (
        data.X[["pace", "distance_mean"]],
        np.random.default_rng(0).permutation(data.y),
    )
    tree = DecisionTreeClassifier(random_state=0)
    assert 0.4 < accuracy(tree.fit(columns, shuffled)) < 0.6
    assert accuracy(tree.fit(columns, data.y)) > 0.95
    assert accuracy(make_pipeline(StandardScaler(), RidgeClassifier()).fit(columns, data.y)) > 0.95
    for act, message in (
        (lambda: observe(unseen.tracks, recogniser=data.recogniser(tree)), r"markers=\[pace\]"),
        (lambda: observe(unseen.tracks, recogniser=tree), r"data.recogniser\(classifier\)"),
        (lambda: data.recogniser(RidgeClassifier()), "call its fit"),
        (lambda: data.recogniser(tree.fit(columns, data.y == "A2")), "answers False"),
        (lambda: data.recogniser(tree.fit(columns.to_numpy(), data.y)), "2 unnamed columns"),
        (lambda: data.recogniser(tree.fit(columns.add_suffix("2"), data.y)), "reads 'pace2'"),
        (lambda: make_dataset({"max_steps": 5}, n_runs=1, workers=1), "no sheep was seen"),
    ):
        with pytest.raises(InputError, match=message):
            act()


def test_what_release_one_kept_opens_with_its_truth_and_recipe(tmp_path):
    shutil.copytree(RELEASED / "sweep", tmp_path / "sweep")
    for run, scenario, seed in ((1, "S5", 1), (5, "S7", 2)):
        saved = load_run(tmp_path / f"sweep/runs/{run}")
        model = simulate(scenario=scenario, run_seed=seed, max_steps=120)
        assert_array_equal(repeat_run(saved).tracks.sheep, model.tracks.sheep)
        assert_array_equal(read_tracks(tmp_path / f"sweep/runs/{run}").dog, model.tracks.dog)
        assert_array_equal(saved.truth.kinds, model.truth.kinds)
        pd.testing.assert_frame_equal(saved.report().sheep, model.observer.report().sheep)
    with pytest.raises(InputError, match="runs/RUN"):
        load_run(tmp_path / "sweep")


def test_a_batch_takes_a_users_file_keeps_runs_that_open_and_notices_an_edit(
    own_file, tmp_path, capsys
):
    out = tmp_path / "sweep"
    herd = ["--scenario", "Swerver:1, A7:1", "--dog", "Hasty, Dog", "--layout", "gate"]
    words = ["batch", "--file", own_file, "--markers", "east", *herd, "--max-steps", 40]
    words += ["--seeds", 2, "--keep", "tracks", "--workers", 1, "--out", out]
    assert command(*words) == 0
    assert own_file.with_suffix(".py.loads").read_text() == "x"  # and not again in the worker

    saved = load_run(out / "runs/1")
    assert (saved.recipe["run_seed"], saved.truth.own_rule) == (1, ("Swerver",))
    east = saved.report().markers["east"]
    assert_array_equal(east, saved.tracks.sheep[19::5, :, 0].ravel())
    assert pd.read_csv(out / "runs.csv")["mean_east"][1] == pytest.approx(east.mean())
    assert command("run", "--file", own_file, "--repeat", out / "runs/1") == 0

    assert command(*words) == 0
    own_file.write_text(OWN_FILE.replace("SCALE = 1.0", "SCALE = 2.25"))
    assert command(*words) == 2
    assert "the marker east has changed" in capsys.readouterr().err


def test_a_batch_is_refused_if_its_recogniser_lacks_a_marker(data, tmp_path):
    recogniser = data.recogniser(DecisionTreeClassifier().fit(data.X[["pace"]], data.y))
    with pytest.raises(InputError, match=r"markers=\[pace\]"):
        batch({"recogniser": recogniser}, markers=[dog_gap], out=tmp_path)


def test_the_observe_command_takes_seconds_and_a_marker(own_file, walk, tmp_path):
    np.save(tmp_path / "walk.npy", walk.sheep)
    words = ["--fps", 10, "--window", "3s", "--file", own_file, "--markers", "east"]
    assert command("observe", tmp_path / "walk.npy", *words, "--out", tmp_path / "out") == 0
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "Windows are 30 frames" in page
    assert "&lt;b&gt;east" in page
    assert "<b>east" not in page
    assert_array_equal(
        load_run(tmp_path / "out").report().markers["east"][:4], walk.sheep[29, :, 0]
    )
    assert command("observe", tmp_path / "out", "--window", "2s") == 2
    assert command("observe", tmp_path / "out", "--window", "2s", "--markers") == 0


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\ndef f(:\n", "SyntaxError: invalid syntax (mine.py, line 2)"),
        ("import json\n\njson.loads('{')\n", "(mine.py, line 3)"),
        ("raise SystemExit(3)", "SystemExit: 3 (mine.py, line 1)"),
        ("def eats(window): ...", "must be one of eats, not 'east'"),
        ("east = 3", "defines no function"),
    ],
)
@pytest.mark.parametrize("name", ["run", "train", "app"])
def test_a_bad_file_gets_one_line(own_file, capsys, name, source, message):
    own_file.write_text(source)
    assert command(name, "--file", own_file, "--markers", "east") == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.slow
def test_a_trained_recogniser_reads_and_needs_its_marker(own_file, tmp_path):
    out = tmp_path / "mine.json"
    words = ["--file", own_file, "--markers", "east", "--types", "Swerver", "--runs", 12]
    assert command("train", *words, "--out", out) == 0
    tracks = simulate(max_steps=200).tracks
    with pytest.raises(InputError, match="--markers east"):
        observe(tracks, recogniser=out)

    def beliefs(**markers):
        return observe(tracks, recogniser=out, markers=markers).sheep["p_Swerver"].dropna()

    assert_array_equal(beliefs(east=pace), beliefs(other=dog_gap, east=pace))
    assert not np.array_equal(beliefs(east=pace), beliefs(other=pace, east=dog_gap))
