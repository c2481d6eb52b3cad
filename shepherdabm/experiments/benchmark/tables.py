"""From the benchmark's runs to its tables."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pandas as pd

from shepherdabm.experiments.batches.comparison import POOLED, differences
from shepherdabm.experiments.batches.intervals import Estimate, mean, wilson
from shepherdabm.experiments.benchmark.parts import PARTS
from shepherdabm.experiments.benchmark.runs import CONTROLS, Plan

REFERENCE = "Furthest"
TOLD, CLASSIC = (dog.__name__ for dog in CONTROLS)
KNOWING = {TOLD: "the truth", "Planner": "what is recognised", CLASSIC: "nothing: all classic"}
SPLITS = {
    "paddock": ["scenario"],
    "walls": ["layout", "scenario", "n_dogs"],
    "scattered": ["n_dogs"],
}
Rows = Iterator[dict[str, Any]]


def make_tables(runs: pd.DataFrame, plan: Plan) -> dict[str, pd.DataFrame]:
    """Those that have any rows."""
    if runs.empty:
        return {}
    asked = runs[runs["part"].isin(plan.parts) & ~runs["dog"].isin([TOLD, CLASSIC])]
    rows = {
        "results": _results(asked),
        "comparison": _comparison(asked),
        "teams": _teams(asked[asked["part"] == "scattered"]),
        "recognition": _recognition(runs),
    }
    tables = {name: pd.DataFrame(each) for name, each in rows.items()}
    tables = {name: table for name, table in tables.items() if len(table)}
    return ({"overview": _overview(tables)} if "results" in tables else {}) | tables


def whole_parts(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that sum a part up: its pooled ones or, as teams share their seeds, each team's."""
    paired = [name for name, part in PARTS.items() if part.paired]
    return table[(table["where"] == POOLED) | table["part"].isin(paired)]


def _overview(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    rows = whole_parts(tables["results"]).reset_index(drop=True)
    if "comparison" not in tables:
        return rows
    ratios = tables["comparison"].filter(regex="^(part|where|dog|restricted_steps_ratio.*)$")
    return rows.merge(ratios, how="left")


def _results(runs: pd.DataFrame) -> Rows:
    for place, here in _places(runs):
        for dog, own in here.groupby("dog", sort=False):
            yield place | {"dog": dog} | _outcomes(own)


def _comparison(runs: pd.DataFrame) -> Rows:
    for place, here in _places(runs):
        for dog, own in here[here["dog"] != REFERENCE].groupby("dog", sort=False):
            reference = here[here["dog"] == REFERENCE]
            yield place | {"dog": dog, "against": REFERENCE} | _paired(own, reference)


def _teams(runs: pd.DataFrame) -> Rows:
    for dog, own in runs.groupby("dog", sort=False):
        teams = dict(list(own.groupby("n_dogs")))
        for fewer, more in [(1, 3), *pairwise(teams)]:
            names = {"dog": dog, "n_dogs": more, "against": fewer}
            yield names | _paired(teams[more], teams[fewer], ["seed"])


def _recognition(runs: pd.DataFrame) -> Rows:
    """The three on the seeds that all have, each against the one that recognises."""
    shared = runs.merge(runs.loc[runs["dog"] == TOLD, ["part", "seed"]])
    layouts = list(shared.groupby("layout", sort=False))
    if len(walled := shared[shared["part"] == "walls"]):
        layouts.append(("all with walls", walled))
    for layout, here in layouts:
        for dog, knowing in KNOWING.items():
            own, planner = here[here["dog"] == dog], here[here["dog"] == "Planner"]
            against = {} if dog == "Planner" else _paired(own, planner)
            yield {"layout": layout, "knowing": knowing} | _outcomes(own) | against


def _places(runs: pd.DataFrame) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    """Each part, whole and in pieces."""
    for part, whole in runs.groupby("part", sort=False):
        if not PARTS[part].paired:
            yield {"part": part, "where": POOLED}, whole
        for column in SPLITS.get(part, ()):
            for value, piece in whole.groupby(column, sort=False):
                where = f"team of {value}" if column == "n_dogs" else value
                yield {"part": part, "where": where}, piece


def _outcomes(runs: pd.DataFrame) -> dict[str, float]:
    ran = runs.dropna(subset="steps")
    success = Estimate(ran["success"].mean(), *wilson(ran["success"].sum(), len(ran)))
    steps = mean(ran["steps"].to_numpy(), ran["seed"].to_numpy())
    return (
        {"runs": len(ran), "failed": len(runs) - len(ran)}
        | success.named("success")
        | steps._replace(low=max(steps.low, 0)).named("restricted_steps")
    )


def _paired(
    runs: pd.DataFrame, baseline: pd.DataFrame, on: list[str] | None = None
) -> dict[str, float]:
    """On the seeds that both have."""
    on = on or ["seed", "n_dogs"]
    shared = runs[on].merge(baseline[on])
    return differences(shared.merge(runs), shared.merge(baseline))
