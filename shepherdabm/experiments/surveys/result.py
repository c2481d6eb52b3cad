"""A survey's tables, and what they come to in words."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from shepherdabm.core.checks import count
from shepherdabm.recognition.rules import RULE_TRAITS
from shepherdabm.recordings.wording import listed

TABLES = ("recordings", "animals", "repeatability", "failures")
ALPHA = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class Survey:
    """What `survey` found.

    Attributes:
        recordings: A row for each recording: its size, the flock's shape, and the situations.
        animals: A row for each recording and animal: its traits, and each marker's mean.
        repeatability: A row for each trait and marker, across recordings and across groups.
        failures: A row for each recording that was left out, with the cause.
        notes: What was left out, assumed, or changed to make the recordings comparable.
        files: Every file that was read.
    """

    recordings: pd.DataFrame
    animals: pd.DataFrame
    repeatability: pd.DataFrame
    failures: pd.DataFrame
    notes: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()

    def __repr__(self) -> str:
        return self.summary

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in TABLES}

    @property
    def summary(self) -> str:
        """The findings in a few lines."""
        size = count(len(self.recordings), "recording")
        if "group" in self.recordings:
            size += f" in {count(self.recordings['group'].nunique(), 'group')}"
        opening = f"Surveyed {size}, with {count(self.animals['animal'].nunique(), 'id')}."
        return "\n".join([opening, *self.notes, *self._findings()])

    def _findings(self) -> list[str]:
        ids = self.animals["animal"]
        n_recurring = (ids.value_counts() > 1).sum()
        if len(self.recordings) == 1:
            return ["There is no repeatability: that needs at least two recordings."]
        if not n_recurring:
            return ["There is no repeatability: no id is in more than one recording."]
        lines = [f"Ids in several recordings: {n_recurring:,}. Each is taken as one animal."]
        if ids.eq(self.animals.groupby("recording").cumcount().astype("str")).all():
            lines.append(
                "The ids only count from 0, as a tracker's or a simulation's do. Unless they are the "
                "same animals in the same order, repeatability means nothing."
            )
        for across, rows in self.repeatability.groupby("across", sort=False):
            lines += _across(str(across), rows.dropna(subset="repeatability"))
        if "group" not in self.recordings:
            lines.append("Recordings of one day or trial are not independent (see --group).")
        return lines


def _across(across: str, rows: pd.DataFrame) -> list[str]:
    if rows.empty:
        return [f"Across {across} there is no repeatability: too few animals are in two of them."]
    clear = rows[rows["p_adjusted"] <= ALPHA].sort_values("repeatability", ascending=False)
    which = f": {listed(list(clear['measure']))}" if len(clear) else ""
    line = (
        f"Across {across}, the animals differ repeatably in {len(clear) or 'none'} of "
        f"{len(rows)} measures, allowing for the number tried{which}."
    )
    traits = ", ".join(
        f"{row.measure} {row.repeatability:.2f} ({row.low:.2f} to {row.high:.2f})"
        for row in rows[rows["measure"].isin(RULE_TRAITS)].itertuples()
    )
    return [line, f"Traits across {across}, with 95% intervals: {traits}."] if traits else [line]
