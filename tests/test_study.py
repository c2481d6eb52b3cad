import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from shepherdabm import InputError
from shepherdabm.experiments.study import QUICK, run_study
from shepherdabm.experiments.study.data import Dataset, flock_vectors
from shepherdabm.experiments.study.learning import Protocols

TINY = replace(QUICK, n_steps=180, n_trials=1, n_folds=2, flock_sizes=(40,), n_map_seeds=1)


@pytest.mark.slow
def test_the_study_writes_its_report_and_resumes(tmp_path):
    page = run_study(tmp_path, TINY, progress=False).read_text("utf-8")
    assert len(re.findall("<h2>", page)) == 6
    assert set(re.findall(r'(?:src|href)="(\w+):', page)) == {"data"}
    windows = pd.read_csv(tmp_path / "windows.csv")
    assert windows.groupby("task").size().tolist() == [15, 15, 15]
    assert windows.loc[0, ["task", "window", "overlap", "paper"]].tolist() == [
        "type",
        20,
        0.75,
        88.7,
    ]
    tree = pd.read_csv(tmp_path / "tuned_tree.csv").set_index("markers").loc[42]
    assert tree["shuffled"] > tree["unseen"]
    ablation = pd.read_csv(tmp_path / "ablation.csv").query("markers == 42")
    assert len(ablation) == 2 * (42 + 4)
    assert_allclose(ablation.query("removed == 'nothing'")["unseen"], tree["unseen"])

    # As if it had been stopped during one experiment.
    (tmp_path / "parts/footprints.done").unlink()
    (tmp_path / "parts/footprints/footprints.parquet").write_bytes(b"half")
    kept = (tmp_path / "parts/tree-42.done").stat().st_mtime_ns
    assert run_study(tmp_path, TINY, progress=False).read_text("utf-8") == page
    assert (tmp_path / "parts/tree-42.done").stat().st_mtime_ns == kept
    with pytest.raises(InputError, match="a different study"):
        run_study(tmp_path, QUICK)


def test_no_test_row_is_trained_on():
    rows = np.arange(200)
    labels = np.where(rows % 4, "a", "b")
    split = Protocols(Dataset(rows[:, None], labels, labels, unseen=rows >= 100))
    assert sorted([*split.features[:, 0], *split.tests["shuffled"]]) == list(range(100))
    assert split.tests["unseen"].tolist() == list(range(100, 200))
    scores = split.scores(lambda features: np.full(len(features), "b"))
    assert (scores["unseen"], scores["unseen_majority"], scores["unseen_built_in"]) == (25, 75, 100)


def test_flock_vectors_against_scipy():
    markers = np.random.default_rng(0).random((2, 9, 3))
    markers[0, 4] = np.nan
    functions = (
        np.nanmean,
        np.nanmedian,
        np.nanstd,
        lambda x, axis: stats.skew(x, axis, nan_policy="omit"),
        np.nanmin,
        np.nanmax,
    )
    assert_allclose(flock_vectors(markers), np.hstack([f(markers, axis=1) for f in functions]))
