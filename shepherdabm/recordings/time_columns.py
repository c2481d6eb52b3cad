"""Which columns say when. The row number is the clock only if none could."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError
from shepherdabm.core.reading import Reading
from shepherdabm.recordings import units
from shepherdabm.recordings.names import FRAMES, bare, best, candidates, lacking, rivals
from shepherdabm.recordings.patterns import share_starting
from shepherdabm.recordings.times import to_seconds

ROW = "row"  # as --time-column: the row number
SAMPLE = 2000  # rows
DATE = (
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{2,4}|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4})"
)
OF_DAY = r"\d\d?:\d\d"
TIME_LIKE = r"time|date|clock|stamp|epoch|elapsed|utc|gmt|frame|^(?:hour|minute|sec|ms$)"


class Timing(NamedTuple):
    time: Array  # of each row, in seconds if the unit is known
    dated: bool  # whether they are seconds since 1970
    unit: str | None  # that the file or an option states, or units.FRAME
    used: list[Any]  # the columns' names: none if the row number is the clock


def read_times(
    table: pd.DataFrame, taken: set[int], placed: Array, reading: Reading, notes: list[str]
) -> Timing:
    """`taken` are the places of the positions, and `placed` the rows that have one."""
    table = _with_parts_joined(table, reading)
    spare = [at for at in range(len(table.columns)) if at not in taken]
    at = _time_column(table, spare, reading, notes)
    if at is None:
        times, dates = pd.Series(np.arange(len(table)), name="frame"), None
    else:
        times, dates = table.iloc[:, at], _date_column(table, at, spare, reading)
    unit = units.time_unit(times, reading.time_unit)
    time, dated = to_seconds(times, dates, placed, unit, table.attrs.get("decimal"), reading, notes)

    counts_frames = re.fullmatch(FRAMES, bare(times.name)) or (
        reading.fps and not np.any(time % 1 > 0)
    )
    if unit is None and (dated or reading.fps or reading.time_format):
        time = time / reading.fps if reading.fps and counts_frames and not dated else time
        unit = "s"
    elif unit is None and counts_frames:
        unit = units.FRAME
        notes.append("Time is counted in frames (see --fps).")
    used = [] if at is None else [column.name for column in (times, dates) if column is not None]
    return Timing(time, dated, "s" if dated else unit, used)


def _time_column(
    table: pd.DataFrame, spare: list[int], reading: Reading, notes: list[str]
) -> int | None:
    names, head = list(table.columns), table.iloc[:SAMPLE]
    ranks = candidates(names, "time", reading)
    if reading.time_column is not None and not ranks:
        if reading.time_column == ROW:
            return None
        raise lacking("time", names, reading.time_column)
    if len(ranks) > 1:
        ranks = {at: rank for at, rank in ranks.items() if table.iloc[:, at].notna().any()}
    if ranks:
        return _one_of(head, best(ranks), spare, reading, notes)

    frames = best(candidates(names, "frame", reading))
    n_moments = max((head.iloc[:, at].nunique() for at in frames), default=2)
    stamps = [
        at
        for at in spare
        if _holds(head.iloc[:, at], f".*{OF_DAY}") and head.iloc[:, at].nunique() >= n_moments
    ]
    if stamps and not (frames and reading.fps):
        at = _one_of(head, stamps, spare, reading, notes)
        notes.append(f"Took the times from {names[at]!r} (see --time-column).")
        return at
    days = [at for at in candidates(names, "date", reading) if bare(names[at]) != "day"]
    if found := frames or days or [at for at in spare if _holds(head.iloc[:, at], DATE)]:
        return _one_of(head, found, spare, reading, notes)

    if suspects := [repr(names[at]) for at in spare if _could_be_times(head.iloc[:, at])]:
        raise InputError(
            f"column {' or '.join(suspects[:5])} may hold the times; name it with --time-column, "
            f"or give --time-column {ROW} if each row is a frame"
        )
    return None


def _one_of(
    head: pd.DataFrame, places: list[int], spare: list[int], reading: Reading, notes: list[str]
) -> int:
    """Rivals are no trouble if they are one clock, in different units or zones."""
    if len(places) == 1:
        return places[0]
    names, clocks, merits = [head.columns[at] for at in places], {}, {}
    everywhere, decimal = np.ones(len(head), bool), head.attrs.get("decimal")
    for at, name in zip(places, names, strict=True):
        times, dates = head.iloc[:, at], _date_column(head, at, spare, reading)
        unit = units.time_unit(times, None)
        try:
            clocks[at], dated = to_seconds(times, dates, everywhere, unit, decimal, reading, [])
        except InputError as error:
            raise InputError(f"{rivals('time', names)} (in {name!r}, {error})") from None
        universal = not re.search("local|lmt", str(name).lower())
        merits[at] = universal, dated, unit is not None, bare(name) == "time"
    chosen = max(places, key=merits.__getitem__)
    peers = [at for at in places if merits[at][0] == merits[chosen][0]]
    if not all(_agree(clocks[chosen], clocks[at]) for at in peers):
        raise rivals("time", names)
    rest = " or ".join(repr(head.columns[at]) for at in places if at != chosen)
    notes.append(f"Took the times from {head.columns[chosen]!r}, not {rest} (see --time-column).")
    return chosen


def _agree(one: Array, other: Array) -> bool:
    both = np.isfinite(one) & np.isfinite(other)
    one, other = one[both], other[both]
    if len(np.unique(one)) < 3 or not np.ptp(other):
        return False
    scaled = (other - other.min()) / np.ptp(other) * np.ptp(one) + one.min()
    return bool(np.abs(scaled - one).max() < 0.25 * np.median(np.diff(np.unique(one))))


def _date_column(
    table: pd.DataFrame, time: int, spare: list[int], reading: Reading
) -> pd.Series | None:
    """The dates that go with these times: UTC_Date for UTC_Time, or else the only ones."""
    names = list(table.columns)

    def holds(at: int, pattern: str) -> bool:
        return _holds(table.iloc[:SAMPLE, at], pattern)

    found = best(candidates(names, "date", reading))
    if reading.date_column is None:
        twin = str(names[time]).strip().lower().replace("time", "date")
        found = [at for at in spare if str(names[at]).strip().lower() == twin != "date"] or found
        if found in ([], [time]) and len(spare) > 1 and holds(time, OF_DAY):
            found = [at for at in spare if holds(at, DATE)]
    found = [at for at in found if at != time]
    if len(found) > 1 and not holds(time, DATE):
        raise rivals("date", [names[at] for at in found])
    return table.iloc[:, found[0]] if found else None


def _with_parts_joined(table: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """Columns of year, month and day as a date, and of hour, minute and second as a time."""
    places = {bare(name).removesuffix("s"): at for at, name in enumerate(table.columns)}

    def part(*names: str) -> Any:
        at = next((places[name] for name in names if name in places), None)
        return 0 if at is None else pd.to_numeric(table.iloc[:, at], errors="coerce")

    joined = {}
    if {"year", "month", "day"} <= set(places) and "date" not in places:
        parts = pd.DataFrame({name: part(name) for name in ("year", "month", "day")})
        joined["date"] = pd.to_datetime(parts, errors="coerce")
    named = [bare(table.columns[at]) for at in candidates(list(table.columns), "time", reading)]
    if (
        "hour" in places
        and (joined or {"minute", "min"} & set(places))
        and named in ([], ["seconds"])
    ):
        seconds = 3600 * part("hour") + 60 * part("minute", "min") + part("second", "sec")
        joined["time"] = pd.to_timedelta(seconds, unit="s")
    if not joined:
        return table
    spent = ["day"] if "time" not in joined else ["day", "seconds"]
    return table.rename(columns=lambda name: "" if bare(name) in spent else name).assign(**joined)


def _holds(column: pd.Series, pattern: str) -> bool:
    """Whether most of its cells start so."""
    if pd.api.types.is_numeric_dtype(column):
        return False
    return share_starting(column.dropna().iloc[:50], pattern) > 0.5


def _could_be_times(column: pd.Series) -> bool:
    """By its name, or because it rises steadily and is not just the row number."""
    if re.search(TIME_LIKE, bare(column.name)):
        return column.astype("str").nunique() > 1
    if not bare(column.name) or not pd.api.types.is_any_real_numeric_dtype(column):
        return False
    values = column.dropna().to_numpy(float)
    steps = np.diff(values)
    if len(steps) < 2 or (steps <= 0).any() or (values[0] in (0, 1) and (steps == 1).all()):
        return False
    return bool(np.isclose(steps, np.median(steps), rtol=0.1).mean() > 0.8)
