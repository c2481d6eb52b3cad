"""The headline: what a good dog should reach, and what each did."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from shepherdabm.experiments.batches.comparison import POOLED
from shepherdabm.experiments.benchmark.parts import HARD


class Target(NamedTuple):
    """A bound on one measure in some rows of a table. A dog's worst row is the one judged."""

    task: str
    table: str
    rows: str  # as a pandas query
    measure: str
    bound: float
    beyond_chance: bool = False  # missed only if all of the interval is on the wrong side

    @property
    def sign(self) -> int:
        """1 if more is better."""
        return 1 if "success" in self.measure else -1


def _never_worse(task: str, table: str, rows: str) -> list[Target]:
    return [
        Target(task, table, rows, "success_difference", 0, beyond_chance=True),
        Target(task, table, rows, "restricted_steps_ratio", 1, beyond_chance=True),
    ]


def _at(part: str, where: str = POOLED) -> str:
    return f"part == {part!r} and where == {where!r}"


TARGETS = [
    Target(
        "paddock, worst scenario",
        "results",
        f"part == 'paddock' and where != {POOLED!r}",
        "success",
        0.99,
    ),
    Target(
        "paddock, against Furthest", "comparison", _at("paddock"), "restricted_steps_ratio", 0.85
    ),
    Target("walls, one dog", "results", _at("walls", "team of 1"), "success", 0.9),
    Target("walls, three dogs", "results", _at("walls", "team of 3"), "success", 0.9),
    Target(
        "scattered, three dogs against one",
        "teams",
        "n_dogs == 3 and against == 1",
        "restricted_steps_ratio",
        0.7,
    ),
    *_never_worse("scattered, worst step up in team size", "teams", "n_dogs != 3 or against != 1"),
    Target("open field", "results", _at("open_field"), "success", 0.9),
    *(
        target
        for part in HARD
        for target in _never_worse(
            f"{part.replace('_', ' ')}, against Furthest", "comparison", _at(part)
        )
    ),
]


def targets(tables: Mapping[str, pd.DataFrame]) -> Iterator[dict[str, Any]]:
    """A row for each target and dog. A dog with failed runs there does not meet it."""
    for target in (each for each in TARGETS if each.table in tables):
        name, sign = target.measure, target.sign
        judged = name + (("_high" if sign > 0 else "_low") if target.beyond_chance else "")
        words = (
            f"{'at least' if sign > 0 else 'at most'} {target.bound:{'.0%' if sign > 0 else ''}}"
        )
        for dog, rows in tables[target.table].query(target.rows).groupby("dog", sort=False):
            margins = sign * (rows[judged] - target.bound)
            worst = rows.loc[margins.sort_values().index[0]]
            yield {
                "task": target.task,
                "dog": dog,
                "measure": name,
                "n": worst["runs" if target.table == "results" else "pairs"],
                "value": worst[name],
                "value_low": worst[f"{name}_low"],
                "value_high": worst[f"{name}_high"],
                "target": "not worse beyond chance" if target.beyond_chance else words,
                "met": bool((margins >= 0).all() and not rows["failed"].any()),
            }
