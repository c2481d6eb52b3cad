"""Tables that hold several runs or trials, of which one is observed at a time."""

import numpy as np
import pandas as pd

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError
from shepherdabm.core.reading import Reading
from shepherdabm.recordings.cells import tidy_id
from shepherdabm.recordings.names import candidates, lacking
from shepherdabm.recordings.wording import listed

ALL = "all"


def find_runs(table: pd.DataFrame, reading: Reading) -> pd.Series | None:
    """The column that tells the most runs apart."""
    columns = [
        table.iloc[:, at]
        for at in candidates(list(table.columns), "run", reading)
        if str(table.columns[at]) not in (str(reading.id_column), str(reading.time_column))
    ]
    return max(columns, key=pd.Series.nunique, default=None)


def run_names(table: pd.DataFrame, reading: Reading) -> list[str]:
    """Each run as `--run` would name it. There are none without a column of runs."""
    runs = find_runs(table, reading)
    return [] if runs is None else _named(runs)[1]


def chosen_run(table: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    if reading.run in (None, ALL):
        return table
    runs = find_runs(table, reading)
    if runs is None:
        raise lacking("run", list(table.columns))
    codes, names = _named(runs)
    if str(reading.run) not in names:
        raise InputError(f"run must be one of {listed(names, 10)}, not {reading.run!r}")
    return table[codes == names.index(str(reading.run))]


def check_one_run(table: pd.DataFrame, time: Array, reading: Reading, notes: list[str]) -> None:
    """Runs that share a clock are no one flock. Those that follow each other may be."""
    if reading.run is not None or (runs := find_runs(table, reading)) is None:
        return
    codes, names = _named(runs)
    if len(names) < 2:
        return
    spans = pd.Series(time)[codes >= 0].groupby(codes[codes >= 0]).agg(["min", "max"])
    found = f"column {runs.name!r} numbers {len(names):,} runs"
    if (np.sort(spans["min"])[1:] <= np.sort(spans["max"])[:-1]).any():
        raise InputError(
            f"{found} ({listed(names, 10)}); pick one with --run, or give --run {ALL} if they are one"
        )
    notes.append(f"Read all rows as one recording, although {found} (see --run).")


def _named(runs: pd.Series) -> tuple[Array, list[str]]:
    codes, values = pd.factorize(runs)
    return codes, [str(tidy_id(value)) for value in values.tolist()]
