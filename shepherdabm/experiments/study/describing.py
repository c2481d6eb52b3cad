"""The experiments that describe: footprints, who matters, and the success map."""

from math import ceil

import numpy as np
import pandas as pd
from scipy import stats

from shepherdabm.core.arrays import Array, divide
from shepherdabm.experiments.batches.job import run_once
from shepherdabm.experiments.study import paper
from shepherdabm.experiments.study.data import FIRST_SEED, Plan, Tables, runs
from shepherdabm.markers import MARKER_NAMES
from shepherdabm.observation import observe
from shepherdabm.recognition.association import association_scores

FIRST_STUDY = 23  # markers


def footprints(plan: Plan) -> Tables:
    """Do the sheep of one S1 run differ in each marker, and each sheep's markers from one another?"""
    run = runs(plan)[0]
    report = observe(run.tracks)
    markers = report.frame_markers
    low, high = np.fmin.reduce(markers, axis=(0, 1)), np.fmax.reduce(markers, axis=(0, 1))
    scaled = divide(markers - low, high - low)  # or their units alone would tell them apart
    by_marker = [
        {"marker": f"M{i + 1}", "name": name}
        | _kruskal(markers[..., i])
        | {"paper_H": paper.H_ACROSS_SHEEP.get(i + 1)}
        for i, name in enumerate(MARKER_NAMES)
    ]
    by_sheep = [
        {"sheep": i, "kind": kind}
        | _kruskal(scaled[:, i, :FIRST_STUDY])
        | {"paper_H": paper.H_ACROSS_MARKERS.get(i)}
        for i, kind in enumerate(run.kinds)
    ]
    values = report.markers.drop(columns="time")
    values.insert(2, "kind", np.tile(run.kinds, len(markers)))
    return {
        "footprints": values,
        "across_sheep": pd.DataFrame(by_marker),
        "across_markers": pd.DataFrame(by_sheep),
    }


def _kruskal(columns: Array) -> dict[str, float]:
    groups = [column[~np.isnan(column)] for column in columns.T if not np.isnan(column).all()]
    varied = len(groups) > 1 and np.ptp(np.concatenate(groups)) > 0
    statistic, p = stats.kruskal(*groups) if varied else (np.nan, np.nan)
    return {"H": statistic, "degrees": len(groups) - 1, "p": p}


def interaction(plan: Plan) -> Tables:
    """Association and attention for each sheep of every run, and the paper's ANOVAs on them."""
    parts = []
    for run in runs(plan):
        report, n_kinds = observe(run.tracks), len(set(run.kinds))
        columns = {
            "repeat": run.repeat,
            "scenario": run.scenario,
            "mixed": n_kinds > 1,
            "place": np.argsort(np.argsort(run.kinds, kind="stable")),  # the paper numbers by type
            "kind": run.kinds,
            "association": 100 * association_scores(report.association(n_clusters=max(n_kinds, 2))),
            "attention": 100 * report.attention.mean(axis=0),
        }
        parts.append(pd.DataFrame(columns))
    sheep = pd.concat(parts, ignore_index=True)

    tests = {
        "association, by sheep": (sheep[sheep["mixed"]], "association", "place"),
        "association, by type": (sheep[sheep["mixed"]], "association", "kind"),
        "attention, by scenario": (sheep, "attention", "scenario"),
        "attention, by type": (sheep, "attention", "kind"),
    }
    table = []
    for name, (data, value, by) in tests.items():
        repeats = [
            [group[value] for _, group in part.groupby(by)] for _, part in data.groupby("repeat")
        ]
        results = [stats.f_oneway(*groups) for groups in repeats]
        degrees = len(repeats[0]) - 1, sum(map(len, repeats[0])) - len(repeats[0])
        theirs = paper.ANOVAS.get(name, (None, None, None))
        table.append(
            {
                "test": name,
                "F": results[0].statistic,
                "degrees": "{}, {}".format(*degrees),
                "p": results[0].pvalue,
            }
            | {
                "repeats_significant": f"{sum(result.pvalue < 0.05 for result in results)} of {len(results)}"
            }
            | dict(zip(("paper_F", "paper_degrees", "paper_significant"), theirs, strict=True))
        )
    return {"interaction": sheep, "anovas": pd.DataFrame(table)}


def success_map(plan: Plan, n_sheep: int) -> Tables:
    """One flock size of Strömbom's map: classic sheep in the open field."""
    table = []
    for share in plan.neighbour_shares:
        size = {"n_sheep": n_sheep, "n_neighbours": min(ceil(share * n_sheep), n_sheep - 1)}
        fixed = size | {"scenario": "S5", "layout": "open_field", "observed": False}
        seeds = range(FIRST_SEED, FIRST_SEED + plan.n_map_seeds)
        wins = [run_once(fixed | {"run_seed": seed}).values["success"] for seed in seeds]
        table.append(size | {"runs": len(wins), "successes": sum(wins)})
    return {"success_map": pd.DataFrame(table)}
