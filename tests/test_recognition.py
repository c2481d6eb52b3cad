"""Accuracy here is on a few short runs. `shepherdabm evaluate` gives the full figures."""

import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans

from shepherdabm import InputError, ShepherdModel, Tracks, World, observe
from shepherdabm.core.kinds import APPROACHING, KINDS, TRAITS, UNSEEN, describe
from shepherdabm.herding.scoring import Scores, balanced_accuracy, reacted
from shepherdabm.recognition import attention_points, interaction_shares, recognise_flocks
from shepherdabm.recognition.association import association_scores, association_weights, cluster
from shepherdabm.recognition.recogniser import BUILT_IN
from shepherdabm.recognition.scenarios import SCENARIO_LABELS
from shepherdabm.training.examples import with_noise

EVERY_KIND = ", ".join(KINDS)


def latest(report):
    return report.sheep.tail(report.tracks.n_sheep)


def type_accuracy(report, model):
    scores = Scores(report, model.truth, model.tracks)
    return scores.right[scores.scored].mean()


@pytest.fixture(scope="module")
def varied(simulate):
    return simulate(700, scenario=EVERY_KIND, n_sheep=21, layout="open_field")


def test_types_and_traits_of_a_varied_flock(varied):
    report = varied.observer.report()
    assert type_accuracy(report, varied) > 0.98
    rows, true = latest(report), varied.truth.birth_weights
    assert (rows[list(TRAITS)] / true - 1).abs().fillna(1).median().max() < 0.05
    errors = np.abs(rows[list(TRAITS)] - true).to_numpy() / rows.filter(like="_se").to_numpy().clip(
        1e-9
    )
    assert np.mean(errors[:, :3] < 2) > 0.85 and np.nanmedian(errors[:, :3]) > 0.3
    assert_allclose(rows.filter(regex="^p_").sum(axis=1), 1)
    assert report.scenarios.iloc[-1][["scenario", "mixed"]].tolist() == ["none", True]


def test_nothing_is_said_before_there_is_evidence(herded):
    report = herded.observer.report()
    early = report.sheep.query("n_reacted == 0")
    assert len(early) > 20
    assert set(early["kind"]) == {"unknown"}
    assert early[["confidence", "p_A7", *TRAITS]].isna().all(axis=None)
    assert report.scenarios["scenario"].iloc[[0, -1]].tolist() == ["unknown", "S4"]
    assert report.scenarios["mixed"].iloc[0] is pd.NA


def test_penned_sheep_are_remembered(simulate):
    model = simulate(5000, scenario="S5")
    assert model.succeeded
    labels = model.observer.labels()
    assert (set(labels.kinds), labels.scenario, labels.mixed) == ({"A7"}, "S5", False)
    assert labels.situation == "finished"
    assert min(model.scores.values()) > 0.97


def test_renumbering_the_sheep_changes_no_label(herded):
    order = np.random.default_rng(0).permutation(20)
    shuffled = observe(replace(herded.tracks, sheep=herded.tracks.sheep[:, order]))
    report = herded.observer.report()
    assert_array_equal(shuffled.kinds, report.kinds[:, order])
    assert_allclose(shuffled.findings.traits, report.findings.traits[:, order], atol=1e-6)
    assert_array_equal(shuffled.findings.situation, report.findings.situation)


def test_a_change_is_followed_and_logged(simulate):
    model = simulate(200, scenario="S5", layout="open_field", max_steps=350)
    model.sheep[0].cohesion, model.sheep[0].dog_repulsion = 0.5, 1.9
    model.run_model()
    report = model.observer.report()
    assert latest(report)["kind"].tolist() == ["A4"] + ["A7"] * 19
    assert latest(report)["dog_repulsion"].iloc[0] == pytest.approx(1.9, abs=0.25)
    event = report.events.query("event == 'kind' and after == 'A4' and frame > 200").iloc[0]
    assert event["sheep"] == 0 and event["frame"] < 260
    assert "nomad (A4)" in report.why("kind", sheep=0)
    assert "flees the dog more" in report.why("kind", sheep=0)
    assert "Its type is classic (A7)" in report.why("kind", 200, sheep=0)


def test_a_strange_type_is_unfamiliar_and_its_weights_are_read(simulate):
    model = simulate(500, scenario="odd(2.5, 1, 2.5, 1):1, A7:3", layout="open_field")
    rows = latest(model.observer.report())[np.array(model.truth.birth_kinds) == "odd"]
    assert set(rows["kind"]) == {"unfamiliar"}
    assert_allclose(rows[list(TRAITS)].median(), [2.5, 1, 2.5, 1], rtol=0.1)
    assert "No known type fits" in model.observer.report().why("kind", sheep=rows["sheep"].iloc[0])


@pytest.mark.parametrize("window", [6, 40, 100, 500])
def test_other_windows_are_right_too(varied, window):
    assert type_accuracy(observe(varied.tracks, window=window), varied) > 0.97


def test_noise_keeps_the_types_and_withholds_the_traits(herded):
    report = observe(with_noise(herded.tracks, 0.1, np.random.default_rng(0)))
    assert type_accuracy(report, herded) > 0.85
    assert report.sheep[list(TRAITS)].isna().all(axis=None)


@pytest.mark.parametrize(
    "options", [{"noise": 0}, {"noise": 0.6}, {"inertia": 1.5}, {"scenario": "x(6, 9, 7, 1)"}]
)
def test_weights_are_read_in_other_worlds(simulate, options):
    model = simulate(500, **{"scenario": "S2", "layout": "open_field"} | options)
    errors = latest(model.observer.report())[list(TRAITS)] / model.truth.birth_weights - 1
    assert errors.abs().fillna(1).median().max() < 0.07


def test_nothing_is_read_through_overwhelming_noise(simulate):
    report = simulate(200, noise=2).observer.report()
    assert set(report.sheep["kind"]) == {"unknown"}
    assert "noise above 1" in report.why("kind", sheep=0)


def test_with_no_world_no_type_is_named(herded):
    report = observe(Tracks(herded.tracks.sheep, herded.tracks.dog))
    assert set(report.sheep["kind"]) == {"unknown"}
    assert "not known" in report.why("kind", sheep=0)
    assert balanced_accuracy(report.findings.situation, herded.truth.situation_codes) > 0.85


@pytest.mark.parametrize("speed", [0.15, 0.75, 1, 1.5])
def test_smooth_wanderers_are_no_known_type(speed):
    rng = np.random.default_rng(0)
    paces = speed * np.exp(0.3 * np.sin(np.arange(300)[:, None] / 7 + rng.uniform(0, 6, 15)))
    steps = paces * np.exp(1j * (0.7 + 0.4 * np.sin(rng.normal(0, 0.2, (300, 15)).cumsum(0))))
    points = steps.cumsum(0) + rng.normal(size=15) + 1j * rng.normal(size=15)
    xy = np.stack([points.real, points.imag], axis=-1)
    rows = observe(Tracks(xy[:, 1:], xy[:, 0] - 5), World(fence=None, pen=None)).sheep
    assert rows["kind"].isin(KINDS).mean() < 0.05
    assert rows[list(TRAITS)].isna().all(axis=None)


@pytest.mark.parametrize("factor", [0.7, 1, 1.5])
def test_collecting_is_told_from_driving(simulate, factor):
    models = [simulate(900, scenario=s, flock_radius_factor=factor) for s in ("S1", "S5", "S7")]
    found = np.concatenate([model.observer.report().findings.situation for model in models])
    true = np.concatenate([model.truth.situation_codes for model in models])
    assert balanced_accuracy(found, true) > 0.96
    assert_array_equal(
        (found == APPROACHING)[found != UNSEEN], true[found != UNSEEN] == APPROACHING
    )
    assert (found == UNSEEN).sum() == 3  # each first frame


@pytest.mark.parametrize(
    ("counts", "scenario", "mixed"),
    [
        ({"A1": 4, "A7": 16}, "S1", 1),
        ({"A1": 4, "A7": 13, None: 3}, "S1", 1),
        ({"A4": 20}, "S9", 0),
        ({"A1": 6, "A7": 14}, "none", 1),
        ({"A7": 19, "unfamiliar": 1}, "none", 1),
        ({"unfamiliar": 20}, "none", np.nan),
        ({"A7": 5, None: 15}, "unknown", np.nan),
        ({"A7": 1}, "S5", 0),
    ],
)
def test_scenarios_from_counts(counts, scenario, mixed):
    rows = dict(zip([*KINDS, "unfamiliar"], np.eye(8), strict=True))
    beliefs = [rows.get(kind, np.full(8, np.nan)) for kind, n in counts.items() for _ in range(n)]
    flock = recognise_flocks(np.array([beliefs]), tuple(KINDS))
    assert SCENARIO_LABELS[flock.scenario[0]] == scenario
    assert_array_equal(flock.mixed, [mixed])


def test_shares_and_attention_by_hand():
    markers = np.full((4, 42), np.nan)
    markers[:3, 0] = 1  # the fourth sheep is absent
    markers[:3, 14], markers[:3, 22] = [1, 1, np.nan], [-3, 0, 1]
    shares = interaction_shares(markers)
    assert_allclose(shares, [5 / 8, 2 / 8, 1 / 8, np.nan])
    for eta, count in [(0.1, 1), (0.625, 1), (0.63, 2), (1, 3)]:
        assert attention_points(shares, eta).tolist() == [True] * count + [False] * (4 - count)


def test_eta_applies_to_the_whole_run_whenever_it_is_set(simulate):
    model = simulate(100)
    before = model.observer.report()
    model.observer.eta = 0.9
    after = model.observer.report()
    assert after.attention.sum() > 1.5 * before.attention.sum()
    assert_array_equal(after.attention, observe(model.tracks, eta=0.9).attention)


def test_clusters_are_at_least_as_tight_as_scikit_learns():
    values, k = np.random.default_rng(0).random((12, 15)), np.arange(12) % 4 + 2

    def scatter(row, labels):
        return sum(((row[labels == c] - row[labels == c].mean()) ** 2).sum() for c in set(labels))

    for row, labels, n in zip(values, cluster(values, k), k, strict=True):
        best = KMeans(n, n_init=30, random_state=0).fit(row[:, None]).inertia_
        assert len(set(labels)) == n
        assert scatter(row, labels) <= best + 1e-12


def test_association_by_hand():
    shares = np.array([[0.1, 0.1, 0.8], [0.1, 0.45, 0.45], [0.2, 0.21, 0.59], [np.nan] * 3])
    weights = association_weights(shares, np.full(4, 2))
    assert weights.tolist() == [[0, 2, 0], [2, 0, 1], [0, 1, 0]]
    assert_allclose(association_scores(weights), [2 / 6, 3 / 6, 1 / 6])


def test_the_graph_grows_with_the_run(herded):
    report = herded.observer.report()
    graph = report.graph()
    assert list(graph) == list(range(20))
    assert sum(score for _, score in graph.nodes(data="score")) == pytest.approx(1)
    assert (
        0
        == report.graph(5).size("weight")
        < report.graph(200).size("weight")
        < graph.size("weight")
    )
    assert report.graph(n_clusters=1)[0][1]["weight"] == len(report.scenarios)


def test_the_event_log_replays_into_the_tables(herded):
    report = herded.observer.report()
    events = report.events
    situations = events.query("event == 'situation'").set_index("frame")["after"]
    assert (
        situations.reindex(range(501)).ffill().fillna("unknown").tolist()
        == report.flock["situation"].tolist()
    )
    kinds = events.query("event == 'kind'").groupby("sheep")["after"].last()
    assert kinds.tolist() == latest(report)["kind"].tolist()
    points = events.query("event == 'attention'").merge(report.sheep, on=["frame", "sheep"])
    assert len(points) > 50 and points["attention"].all()


def test_every_label_has_a_reason(herded):
    report = herded.observer.report()
    for frame in range(0, 501, 25):
        labels = report.at(frame)
        assert labels.kinds[3] in report.why("kind", frame, sheep=3)
        for kind, n in Counter(labels.kinds).items():
            assert f"{n} {describe(kind)}" in report.why("scenario", frame)
    assert "dispersed search (S4)" in report.why("scenario")
    with pytest.raises(InputError, match="sheep must be an id"):
        report.why("kind")


def test_reacting_by_hand():
    x = np.array([[100, 101, 101, 102], [248, 249, 250, 249], [10, 11, 12, 13]]).T
    tracks = Tracks(
        np.stack([x, x * 0 + 100], -1), np.tile([170, 100], (4, 1)), world=World(sensing_radius=99)
    )
    assert reacted(tracks).T.tolist() == [[0, 1, 0, 1], [0, 1, 0, 0], [0, 0, 0, 0]]


def test_the_built_in_recogniser_is_small_plain_data():
    assert BUILT_IN.stat().st_size < 2_000_000
    assert list(json.loads(BUILT_IN.read_text())["kinds"]) == list(KINDS)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda plain: plain | {"format": 99}, "format 99"),
        (lambda plain: plain | {"sheep": plain["situations"]}, "damaged"),
        (lambda plain: [], "cannot read"),
    ],
)
def test_a_damaged_recogniser_is_refused(tmp_path, damage, cause):
    (tmp_path / "r.json").write_text(json.dumps(damage(json.loads(BUILT_IN.read_text()))))
    with pytest.raises(InputError, match=cause):
        ShepherdModel(recogniser=tmp_path / "r.json")
