import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.tree import DecisionTreeClassifier

from shepherdabm import InputError, load_run, observe, save_run, train
from shepherdabm.experiments.evaluation import runner as evaluation
from shepherdabm.herding.scoring import Scores
from shepherdabm.training.rows import FIRST_SEED

TIMID = "timid(2.5, 1, 2.5, 1)"


@pytest.mark.slow
def test_a_recogniser_for_ones_own_type_and_window(command, simulate, tmp_path):
    file = tmp_path / "mine.json"
    assert command("train", "--types", TIMID, "--window", 30, "--runs", 40, "--out", file)[0] == 0
    assert "exists" in command("train", "--out", file)[2]

    flags = [
        "--scenario",
        f"{TIMID}:1, A7:1",
        "--seed",
        1,
        "--max-steps",
        400,
        "--recogniser",
        file,
    ]
    assert "trained for window 30, not 20" in command("run", *flags)[2]
    status, out, _ = command("run", *flags, "--window", 30, "--out", tmp_path / "run")
    assert status == 0 and "timid" in out

    file.unlink()  # the saved run has its own copy
    saved = load_run(tmp_path / "run")
    scores = Scores(saved.report(), saved.truth)
    assert set(scores.true[-1]) == {"timid", "A7"}
    assert scores.shares()["type_accuracy"] > 0.9


@pytest.mark.slow
@pytest.mark.parametrize(
    ("classifier", "features", "floor"),
    [(DecisionTreeClassifier(random_state=0), "markers", 0.25), (RidgeClassifier(), "all", 0.7)],
)
def test_any_scikit_learn_classifier(simulate, tmp_path, classifier, features, floor):
    recogniser = train(classifier=classifier, features=features, n_runs=24)
    model = simulate(400, scenario="S2", recogniser=recogniser)
    report = model.observer.report()
    scores = Scores(report, model.truth)
    likeliest = np.array(recogniser.labels)[report.findings.probabilities.argmax(axis=-1)]
    assert np.mean((likeliest == scores.true)[scores.scored]) > floor

    with pytest.raises(InputError, match="can be saved as plain data"):
        recogniser.save(tmp_path / "tree.json")
    save_run(model, tmp_path)
    saved = load_run(tmp_path)
    with pytest.raises(InputError, match="could not be saved"):
        saved.report()
    assert observe(saved.tracks, recogniser=recogniser).sheep.equals(report.sheep)


@pytest.mark.slow
def test_evaluation_gives_every_measure_on_unseen_seeds(command, monkeypatch):
    assert evaluation.FIRST_SEED + 1000 * 100 < FIRST_SEED
    monkeypatch.setattr(evaluation, "SCENARIOS", ["S5"])
    monkeypatch.setattr(evaluation, "OTHER_MIXES", evaluation.OTHER_MIXES[2:3])
    status, out, _ = command("evaluate", "--seeds", 1)
    rows = [line.split(" | ") for line in out.splitlines()[2 : 2 + len(evaluation.MEASURES)]]
    assert status == 0
    for measure, better, result, *_ in rows:
        if not result:  # a share of no labels, where abstaining is right
            assert measure.endswith("0.9 or more, with half the flock untracked")
            continue
        share = float(result.removesuffix("%"))
        # Some rows count the time before there is evidence as wrong.
        floor = 50 if measure.startswith(("| the same", "| type, in every window")) else 80
        assert share < 10 if better == "lower" else share > floor, measure
