"""Which column says who is who. Where names leave a doubt, the tracks that it gives decide."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError
from shepherdabm.core.reading import Reading
from shepherdabm.recordings.names import candidates, rivals

NO_NAME = ["", "n/a", "none", "null", "unknown", "unassigned", "-", "?"]
SAMPLE = 5000  # rows
SMOOTHER = 1.5  # times, for one column's tracks to be clearly better than another's
FEW = 0.02  # of the rows
MOVEBANK, VAGUE = 0, 3  # ranks of names: the first is never doubted, and "id" could be anything


class Grouping(NamedTuple):
    """The tracks that one column makes of a sample of the rows."""

    groups: Array  # -1 where it names nobody
    faults: float  # the share of rows with no name, or with the name and time of another
    steps: Array  # their lengths
    speed: float  # the median, or infinite if most rows follow no other

    @property
    def n_groups(self) -> int:
        return int(self.groups.max(initial=-1)) + 1

    def is_smoother_than(self, other: "Grouping") -> bool:
        """Mixing animals can shorten steps, and skipping rows can lower speeds, but not both."""
        slower = SMOOTHER * self.speed < other.speed < np.inf
        return slower and bool(0 < SMOOTHER * self.steps.mean() < np.median(other.steps))

    def nests(self, other: "Grouping") -> bool:
        """Whether one only divides the tracks of the other, as tags do an animal's."""
        both = (self.groups >= 0) & (other.groups >= 0)
        n_pairs = len(np.unique(self.groups[both] * (other.n_groups + 1) + other.groups[both]))
        return n_pairs <= max(self.n_groups, other.n_groups)


class Sample:
    """The earliest rows that have a position, in order of time."""

    def __init__(self, time: Array, point: Array) -> None:
        rows = np.flatnonzero(np.isfinite(time) & np.isfinite(point))
        if len(rows) > SAMPLE:
            rows = np.sort(rows[np.argpartition(time[rows], SAMPLE)[:SAMPLE]])
        self.rows = rows[np.argsort(time[rows], kind="stable")]
        self.time, self.point = time[self.rows], point[self.rows]

    def grouped_by(self, column: pd.Series | None) -> Grouping:
        groups = np.zeros(len(self.rows), int) if column is None else _codes(column.iloc[self.rows])
        order = np.argsort(groups, kind="stable")
        follows = (np.diff(groups[order]) == 0) & (groups[order][1:] >= 0)
        steps = np.abs(np.diff(self.point[order]))[follows]
        waits = np.diff(self.time[order])[follows]
        n_faults = np.count_nonzero((waits == 0) & (steps > 0)) + np.count_nonzero(groups < 0)
        speeds = steps[waits > 0] / waits[waits > 0]
        speed = np.median(speeds) if 2 * len(speeds) >= len(groups) > 0 else np.inf
        return Grouping(groups, n_faults / max(len(groups), 1), steps, float(speed))


def find_id(
    table: pd.DataFrame, time: Array, point: Array, reading: Reading, notes: list[str]
) -> int | None:
    """The place of the column of ids, or None if the table has none that names anybody."""
    names = list(table.columns)
    ranks = candidates(names, "id", reading)
    if reading.id_column is None:
        ranks = {at: rank for at, rank in ranks.items() if _is_used(table.iloc[:, at], time)}
    first = next(iter(ranks), None)
    if first is None or len(ranks) == 1 or (ranks[first] == MOVEBANK and not reading.id_column):
        return first

    sample = Sample(time, point)
    tried = {at: sample.grouped_by(table.iloc[:, at]) for at in ranks}
    fewest = min(each.faults for each in tried.values())
    tried = {at: each for at, each in tried.items() if each.faults <= fewest + FEW}
    slowest = min(each.speed for each in tried.values())
    chosen, *others = (at for at, each in tried.items() if each.speed <= SMOOTHER * slowest)
    peers = [at for at in others if min(ranks[at], VAGUE) == min(ranks[chosen], VAGUE)]
    for at in peers:
        unproven = slowest == np.inf and ranks[at] == ranks[chosen]
        if unproven or not tried[chosen].nests(tried[at]):
            raise rivals("id", [names[chosen], names[at]])
    rest = " or ".join(repr(names[at]) for at in ranks if at != chosen)
    notes.append(f"Took the ids from {names[chosen]!r}, not {rest} (see --id-column).")
    return chosen


def check_unused(
    unused: Iterable[pd.Series], ids: pd.Series | None, time: Array, point: Array
) -> None:
    """Refuse a table if a column that was not used sorts its positions into better tracks."""
    sample = Sample(time, point)
    present = sample.grouped_by(ids)
    for column in unused:
        other = sample.grouped_by(column)
        if other.faults > FEW or other.speed == np.inf:
            continue
        if present.faults > 0.2 and present.n_groups > 1:
            raise InputError(
                f"an animal has several positions at one time, which column {column.name!r} tells "
                "apart; name it with --run-column if it numbers runs, or else with --id-column"
            )
        comparable = ids is None or other.n_groups <= 2 * max(present.n_groups, 10)
        if present.faults > 0.2 or (comparable and other.is_smoother_than(present)):
            raise InputError(
                f"column {column.name!r} seems to name several animals; say so with --id-column"
            )


def _is_used(column: pd.Series, time: Array) -> bool:
    """Whether it names anybody, and does not just number the rows."""
    if len(column) > 2 and column.iloc[:SAMPLE].is_unique and len(np.unique(time[:SAMPLE])) > 2:
        return False
    return bool((_codes(column.iloc[:SAMPLE]) >= 0).any() or (_codes(column) >= 0).any())


def _codes(column: pd.Series) -> Array:
    try:
        codes, values = pd.factorize(column)
    except TypeError:  # cells that are lists or arrays
        codes, values = pd.factorize(column.astype("str"))
    if pd.api.types.is_numeric_dtype(column):
        return codes
    blank = [str(value).strip().lower() in NO_NAME for value in values.tolist()]
    return np.where(np.array([*blank, True])[codes], -1, codes)
