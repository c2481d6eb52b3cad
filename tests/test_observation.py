from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from shepherdabm import InputError, ShepherdModel, Tracks, World, observe
from shepherdabm.core.arrays import to_xy
from shepherdabm.core.settings import Settings
from shepherdabm.markers import MARKER_NAMES, sliding_markers, window_markers
from shepherdabm.recognition import SheepReader, TeamReader
from shepherdabm.recognition.vetting import beyond_doubt


def assert_same(ours, theirs):
    pd.testing.assert_frame_equal(ours, theirs, check_exact=False, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize(
    "settings", [{}, {"window": 33, "overlap": 0.1}, {"window": 6, "overlap": 0.9}]
)
def test_live_and_recorded_observation_agree(settings):
    model = ShepherdModel(scenario="S5", run_seed=2, max_steps=800, **settings)
    seen = []
    while model.running:
        model.step()
        if model.tick % 7 != 3:
            labels = model.observer.labels()
            seen.append((labels.frame, labels.situation, labels.kinds[0], labels.scenario))
        if model.tick == 300:
            model.sheep[0].dog_repulsion = 1.9
    live, recorded = model.observer.report(), observe(model.tracks, **settings)
    for name, table in live.tables.items():
        assert_same(table, recorded.tables[name])
    later = (recorded.at(frame) for frame, *_ in seen)
    assert seen == [(then.frame, then.situation, then.kinds[0], then.scenario) for then in later]


def test_only_what_is_read_is_worked_out_and_only_once(monkeypatch):
    measured, frames = [], []

    def measure(*given):
        measured.extend(given[-1].tolist())
        return sliding_markers(*given)

    def see(self, sheep, dogs, see=TeamReader.see):
        frames.append(len(sheep) - 1)
        return see(self, sheep, dogs)

    monkeypatch.setattr("shepherdabm.observation.measures.sliding_markers", measure)
    monkeypatch.setattr(TeamReader, "see", see)
    model = ShepherdModel(scenario="S2", run_seed=1, n_sheep=8)
    for _ in range(899):
        model.step()
    assert "unknown" not in model.observer.labels().kinds
    assert 0 < len(measured) < 120
    assert frames == []
    assert len(model.observer.report().tables["markers"]) == 8 * 177
    assert (sorted(measured), sum(frames)) == (list(range(177)), 900)


def test_a_sheep_beyond_doubt_gets_the_answer_that_the_classifier_would_give(simulate, monkeypatch):
    model = simulate(700, scenario="A1:3, A5:3, A7:3, odd(2.5, 1, 2.5, 1):1", n_sheep=10)
    usual, spared = model.observer.report(), []

    def always_doubt(evidence, recogniser):
        spared.append(beyond_doubt(evidence, recogniser)[-1].any(axis=-1))
        return 0

    monkeypatch.setattr("shepherdabm.observation.logs.beyond_doubt", always_doubt)
    asking = observe(model.tracks)
    assert spared[-1].tolist() == [kind != "odd" for kind in model.truth.birth_kinds]
    np.testing.assert_array_equal(usual.kinds, asking.kinds)
    found, expected = usual.findings.probabilities, asking.findings.probabilities
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("reader", [TeamReader, SheepReader])
def test_a_run_that_is_interrupted_as_it_is_scored_carries_on(reader, monkeypatch):
    whole, stopped = (ShepherdModel(run_seed=1, n_sheep=6, max_steps=300) for _ in range(2))
    whole.run_model()

    def see(*given, see=reader.see):
        see(*given)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(reader, "see", see)
        stopped.run_model()
    stopped.run_model()
    assert_same(*(each.datacollector.get_model_vars_dataframe() for each in (whole, stopped)))
    for name, table in whole.observer.report().tables.items():
        assert_same(table, stopped.observer.report().tables[name])


def test_no_row_depends_on_a_later_frame(herded):
    tracks = herded.tracks
    early = observe(replace(tracks, sheep=tracks.sheep[:263], dog=tracks.dog[:263]))
    for name, table in herded.observer.report().tables.items():
        assert_same(early.tables[name], table[table["frame"] < 263])


def test_tables_hold_the_kernels_values_under_the_sheeps_ids(herded):
    ids = [f"ewe {i}" for i in range(20)]
    tracks = replace(herded.tracks, ids=ids, dt=0.5, start=100)
    rows = observe(tracks).markers.query("frame == 219")
    assert rows["sheep"].tolist() == ids
    assert set(rows["time"]) == {209.5}
    expected = window_markers(tracks.sheep[200:220], tracks.dog[200:220], tracks.goal, dt=0.5)
    np.testing.assert_allclose(rows[list(MARKER_NAMES)], expected, atol=1e-9)


@pytest.mark.parametrize(
    ("window", "overlap", "stride"),
    [(20, 0.75, 5), (10, 0.75, 3), (15, 0.9, 2), (6, 0.99, 1), (8, 0, 8)],
)
def test_strides(window, overlap, stride):
    assert Settings(window=window, overlap=overlap).stride == stride


def awkward_flocks():
    rng = np.random.default_rng(0)
    t = np.arange(45.0)[:, None]
    wander = 100 + 100j + np.exp(2j * np.pi * rng.random((45, 25))).cumsum(0)
    gaps = np.where(rng.random(wander.shape) < 0.02, np.nan, wander)
    yield from (wander[:, :1], wander[:, :2], wander[:, :3], wander[:1], wander[:19], gaps)
    yield from (np.repeat(wander[:, :1], 25, 1), np.zeros((45, 25), complex), wander[[0] * 45])
    yield from (t + np.arange(5) + 0j, t % 2 + np.arange(5) * 1j, t * np.array([1, -1 + 0j]))
    yield from (wander * np.nan, np.where(t == 22, np.inf, wander), wander * 1e9, wander * 1e-12)


@pytest.mark.parametrize("sheep", list(awkward_flocks()))
@pytest.mark.parametrize("estimator", ["binned", "kraskov"])
def test_awkward_flocks_give_values_or_nan(sheep, estimator):
    xy = to_xy(sheep)
    for dog, goal, world in [
        (None, None, None),
        (xy[:, 0], (0, 0), World()),
        (np.zeros((len(xy), 2)), None, World(fence=None, pen=None, noise=0, inertia=0)),
        (xy[:, -1] + 7, (0, 0), None),
    ]:
        report = observe(Tracks(xy, dog, goal), world, estimator=estimator)
        assert len(report.flock) == len(xy)
        for table in report.tables.values():
            assert not np.isinf(table.select_dtypes("number").to_numpy(float)).any()


def test_with_no_dog_the_situation_is_unknown(herded):
    assert set(observe(Tracks(herded.tracks.sheep)).flock["situation"]) == {"unknown"}


def test_an_unobserved_run_says_so(simulate):
    with pytest.raises(InputError, match="observed=False"):
        simulate(1, observed=False).observer.report()
