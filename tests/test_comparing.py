"""Paired comparisons, and the benchmark that is made of them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from shepherdabm import Furthest, InputError, ShepherdModel, batch, benchmark
from shepherdabm.core.kinds import KINDS
from shepherdabm.experiments.batches.comparison import compare, differences
from shepherdabm.experiments.batches.intervals import (
    mean,
    ratio_of_means,
    success_difference,
    tango,
)
from shepherdabm.experiments.batches.sweep import Sweep
from shepherdabm.experiments.benchmark.parts import CHANGE_STEP, PARTS, ChangingFlock
from shepherdabm.experiments.benchmark.planners import PlannerAssumingClassic, PlannerToldTruth
from shepherdabm.experiments.benchmark.runs import Plan, Staggered
from shepherdabm.experiments.benchmark.tables import make_tables
from shepherdabm.herding.dog import DOG_TYPES
from shepherdabm.storage import resumable

MINE = """
from shepherdabm import Furthest

class Twin(Furthest):
    pass

class Asleep(Furthest):
    speed = 0

class Broken(Furthest):
    def aim(self, flock):
        raise KeyError("no idea")
"""


@pytest.fixture
def mine(tmp_path):
    before = dict(DOG_TYPES)
    (tmp_path / "mine.py").write_text(MINE)
    yield tmp_path / "mine.py"
    DOG_TYPES.clear()
    DOG_TYPES.update(before)


def outcomes(steps, limit=100):
    steps = np.array(steps, float)
    success = np.where(np.isnan(steps), np.nan, steps < limit)
    return pd.DataFrame(
        {"seed": range(len(steps)), "success": success, "steps": steps, "limit": limit}
    )


def test_the_interval_for_success_has_the_values_known_by_hand():
    z2 = 1.959964**2
    assert tango(0, 0, 20) == pytest.approx((0, -z2 / (20 + z2), z2 / (20 + z2)))
    assert tango(1, 0, 10) == pytest.approx((1, (10 - z2) / (10 + z2), 1))
    # If every pair differs, it is Wilson's interval for the share that go one way.
    low, high = stats.binomtest(7, 10).proportion_ci(method="wilson")
    assert tango(0.7, 0.3, 10) == pytest.approx((0.4, 2 * low - 1, 2 * high - 1))
    # It leaves out 0 just where McNemar's test does: 4 > 3.84 > 3.
    assert tango(4 / 50, 0, 50).low > 0 > tango(3 / 50, 0, 50).low


@pytest.mark.parametrize("chances", [(0.01, 0), (0.05, 0.01), (0.02, 0.02), (0.3, 0.1)])
def test_it_covers_the_truth_even_when_nearly_all_succeed(chances):
    n, truth = 30, chances[0] - chances[1]
    tables = np.array([(a, b, n - a - b) for a in range(n + 1) for b in range(n + 1 - a)])
    weights = stats.multinomial.pmf(tables, n, [*chances, 1 - sum(chances)])
    _, low, high = np.transpose([tango(a / n, b / n, n) for a, b, _ in tables])
    assert weights[(low <= truth) & (truth <= high)].sum() > 0.94
    assert weights[(low <= truth + 0.4) & (truth + 0.4 <= high)].sum() < 0.05


def test_the_ratio_covers_the_truth_for_skewed_steps():
    rng = np.random.default_rng(0)
    luck = rng.normal(0, 0.4, (600, 1, 30)) + rng.normal(0, 0.3, (600, 2, 30))
    _, low, high = np.transpose(
        [ratio_of_means(0.8 * a, b, np.arange(30)) for a, b in np.exp(luck)]
    )
    assert 0.92 < np.mean((low < 0.8) & (high > 0.8)) < 0.98
    assert np.mean(high > 1) < 0.35


def test_a_seed_that_is_used_again_adds_no_precision():
    values, seeds = np.array([3.0, -1, 4, 9, 0]), np.arange(5)
    once, thrice = mean(values, seeds), np.tile(values, 3)
    assert once[1:] == pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))
    assert mean(thrice, np.tile(seeds, 3)) == pytest.approx(once)
    assert mean(thrice, np.arange(15)).low > once.low
    alone = success_difference(values > 0, values > 3, seeds)
    assert success_difference(thrice > 0, thrice > 3, np.tile(seeds, 3)) == pytest.approx(alone)
    assert success_difference(thrice > 0, thrice > 3, np.arange(15)).low > alone.low


def test_runs_at_the_limit_are_unfinished_and_failed_runs_are_only_counted():
    found = differences(outcomes([10, 20, 100, 100, np.nan]), outcomes([30, 50, 40, 100, 10]))
    assert (found["pairs"], found["failed"], found["both_finished"]) == (4, 1, 2)
    assert found["success_difference"] == -0.25
    assert found["finished_steps_difference"] == -25
    assert found["finished_steps_difference_high"] == pytest.approx(-25 + 12.7062 * 5)
    assert found["restricted_steps_difference"] == 2.5
    assert found["restricted_steps_ratio"] == pytest.approx(230 / 220)
    nothing = differences(outcomes([np.nan]), outcomes([5]))
    assert nothing["pairs"] == 0 and np.isnan(nothing["success_difference"])


def test_a_longer_limit_does_not_make_a_dog_look_slower():
    found = differences(outcomes([50, 150, 200], limit=200), outcomes([50, 100, 100]))
    assert found["restricted_steps_ratio"] == 1
    assert found["success_difference"] == pytest.approx(1 / 3)


def test_what_is_compared_with_what(tmp_path):
    def compared(**parameters):
        sweep = Sweep(parameters, 2)
        runs = pd.DataFrame(map(sweep.row, range(len(sweep))))
        steps = runs["n_sheep"] * (1 + (runs.get("dog") == "Furthest") * runs.get("n_dogs", 1))
        runs.assign(success=True, steps=steps).to_csv(tmp_path / "runs.csv")
        return compare(tmp_path, sweep)

    table = compared(dog=["Dog", "Furthest"], n_sheep=[5, 10], n_dogs=[1, 3])
    assert table[["n_sheep", "n_dogs", "finished_steps_difference"]].to_numpy().tolist() == [
        [5, 1, 5], [5, 3, 15], [10, 1, 10], [10, 3, 30], ["all", "all", 15],
    ]  # fmt: skip
    table = compared(n_sheep=[10, 5, 20])
    assert table["against"].tolist() == [10, 10]
    assert table["restricted_steps_ratio"].tolist() == [0.5, 2]
    assert compared(n_sheep=[5, 10], n_dogs=[1, 3]) is None
    assert compared(n_sheep=5) is None


def test_a_batch_finds_no_difference_between_twins_and_one_from_a_sleeper(command, mine, tmp_path):
    words = "--dog Furthest Twin Asleep Broken --n-sheep 4 --max-steps 900 --seeds 4 --unobserved"
    out = tmp_path / "sweep"
    status, printed, _ = command(
        "batch", "--file", mine, *words.split(), "--workers", 1, "--out", out
    )
    table = pd.read_csv(out / "comparison.csv", index_col="dog")
    twin, asleep = table.loc["Twin"], table.loc["Asleep"]
    assert twin["both_finished"] == 4 and not twin.filter(like="steps_difference").any()
    assert twin["success_difference_low"] < 0 < twin["success_difference_high"]
    assert asleep["success_difference"] == -1 and asleep["restricted_steps_ratio_low"] > 1
    assert asleep["both_finished"] == 0 and np.isnan(asleep["finished_steps_difference"])
    assert status == 1 and table["failed"].tolist() == [0, 0, 4]
    assert "1.00 (1.00 to 1.00)" in printed and (out / "comparison.png").exists()


@pytest.mark.slow
def test_other_parameters_give_a_pooled_row_that_survives_the_file(tmp_path):
    parameters = {"dog": ["Dog", "Furthest"], "n_sheep": [3, 4], "max_steps": 5, "observed": False}
    result = batch(parameters, seeds=2, out=tmp_path, workers=1)
    assert result.comparison["pairs"].tolist() == [2, 2, 4]
    assert pd.read_csv(tmp_path / "comparison.csv")["n_sheep"].tolist() == ["3", "4", "all"]


def test_each_combination_has_seeds_of_its_own_unless_it_is_paired():
    def rows(n_seeds, paired):
        parameters = {"scenario": ["S2", "S3"], "n_dogs": [1, 3]}
        sweep = Staggered(parameters, range(5000, 5000 + n_seeds), paired)
        assert sweep.options(3)["run_seed"] == sweep.row(3)["seed"]
        return pd.DataFrame(map(sweep.row, range(len(sweep)))).drop(columns="run")

    assert sorted(rows(3, None)["seed"]) == list(range(5000, 5012))
    assert len(rows(2, None).merge(rows(3, None))) == 8
    seeds = rows(3, "n_dogs").groupby("seed").nunique()
    assert seeds[["scenario", "n_dogs"]].to_numpy().tolist() == [[1, 2]] * 6


def test_the_planners_that_are_controls_know_what_they_should():
    told, classic = (
        ShepherdModel(dog=dog, scenario="S2", run_seed=1, observed=False)
        for dog in (PlannerToldTruth, PlannerAssumingClassic)
    )
    for model in told, classic:
        model.state.penned[:3] = True
    assert np.array_equal(np.transpose(told.dog.assumed_weights()), told.truth.birth_weights[3:])
    assert np.array_equal(np.transpose(classic.dog.assumed_weights()), [KINDS["A7"]] * 17)
    with pytest.raises(InputError, match="dog must be one of"):
        ShepherdModel(dog="PlannerToldTruth")


def test_the_flock_changes_in_mid_run():
    model = ChangingFlock(scenario="S5", dog=Furthest, run_seed=1, observed=False)
    for _ in range(CHANGE_STEP - 1):
        model.step()
    assert set(zip(*model.weights, strict=True)) == {KINDS["A7"]}
    model.step()
    assert set(zip(*model.weights, strict=True)) == {KINDS["A2"], KINDS["A4"]}


def test_the_tables_pair_the_right_runs():
    def runs(part, dog, steps, **columns):
        usual = {"part": part, "dog": dog, "layout": part, "scenario": "S2", "n_dogs": 1}
        return outcomes(steps).assign(**usual | columns)

    made_up = [
        runs("paddock", "Furthest", [10, 20, 30, 99]),
        runs("paddock", "Planner", [8, 16, 24]).iloc[::-1],
        runs("paddock", "Slow", [30, 60, 100], scenario=["S2", "S2", "S3"]),
        runs("paddock", "PlannerToldTruth", [4, 8]),
        runs("paddock", "PlannerAssumingClassic", [16, 32]),
        *(
            runs("scattered", "Furthest", [steps, 2 * steps], n_dogs=n_dogs)
            for n_dogs, steps in {1: 40, 2: 30, 3: 20, 6: 25}.items()
        ),
    ]
    tables = make_tables(pd.concat(made_up), Plan([*PARTS], [], 1, 0, None))
    ratios = {name: table.get("restricted_steps_ratio") for name, table in tables.items()}
    assert ratios["teams"].tolist() == pytest.approx([0.5, 0.75, 2 / 3, 1.25])
    assert ratios["recognition"].tolist() == pytest.approx([0.5, np.nan, 2], nan_ok=True)
    assert tables["recognition"]["restricted_steps"].tolist() == [6, 12, 24]
    overview = tables["overview"]
    assert overview["where"].tolist() == ["all"] * 3 + [f"team of {n}" for n in (1, 2, 3, 6)]
    assert overview["restricted_steps"][:3].tolist() == pytest.approx([39.75, 16, 190 / 3])
    assert ratios["overview"][:3].tolist() == pytest.approx([np.nan, 0.8, 19 / 6], nan_ok=True)


def test_a_dog_from_a_file_joins_a_benchmark_that_has_been_run(
    command, mine, tmp_path, monkeypatch
):
    out = tmp_path / "bench"
    words = [
        "benchmark",
        "--without",
        "Dog",
        "Planner",
        "--parts=change",
        "--quick",
        "--workers=1",
        "--out",
    ]
    assert command(*words, out)[0] == 0
    earlier = out / "sweeps/Furthest/change/runs.csv"
    written = earlier.stat().st_mtime_ns
    status, printed, errors = command(*words, out, "--file", mine, "--dog", "Twin", "Broken")
    assert earlier.stat().st_mtime_ns == written
    assert status == 1 and "2 runs failed" in errors
    assert "| change | all | Twin | Furthest | 2 | 0 | +0.0%" in printed
    overview = pd.read_csv(out / "overview.csv", index_col="dog")
    assert overview["failed"].to_dict() == {"Furthest": 0, "Twin": 0, "Broken": 2}
    assert overview["restricted_steps_ratio"].dropna().to_dict() == {"Twin": 1}
    assert "Twin" in (out / "report.html").read_text("utf-8")
    mine.write_text(MINE.replace("pass", "speed = 2"))
    status, _, errors = command(*words, out, "--file", mine, "--dog", "Twin")
    assert status == 2 and "Twin" in errors and "has changed" in errors
    monkeypatch.setattr(resumable, "source_digest", lambda: "of an edited Furthest")
    status, _, errors = command(*words, out, "--file", mine, "--dog", "Asleep")
    assert status == 2 and "different versions" in errors and not (out / "sweeps/Asleep").exists()


@pytest.mark.slow
def test_every_part_runs(tmp_path):
    result = benchmark(out=tmp_path, seeds=1, max_steps=2, workers=1, progress=False)
    assert result.n_failed == 0
    assert set(result.tables["results"]["part"]) == set(PARTS)
    assert result.tables["recognition"]["layout"].nunique() == 7
    assert result.tables["runs"]["seed"].min() == 5000
    assert {path.stem for path in tmp_path.glob("*.csv")} == set(result.tables)
    assert result.tables["cost"]["steps"].tolist() == [6, 6, 6]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"parts": "padock"}, "did you mean paddock"),
        ({"parts": []}, "at least one part"),
        ({"parts": "recognition", "without": "Planner"}, "left out"),
        ({"without": "Furthest"}, "a dog to leave out"),
        ({"dogs": "Nobody"}, "dog must be"),
        ({"dogs": "Dog, Planner"}, "one kind of dog"),
        ({"seeds": 0}, "seeds must be"),
        ({"max_steps": 0}, "max_steps must be"),
        ({"workers": 0}, "workers must be"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(options, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        benchmark(out=tmp_path / "bench", **{"parts": "change"} | options)
    assert not any(tmp_path.iterdir())
