"""A column of times as numbers."""

import re

import numpy as np
import pandas as pd

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError, count, number
from shepherdabm.core.reading import SECONDS, Reading
from shepherdabm.recordings.cells import plain_text, to_numbers
from shepherdabm.recordings.dates import DAY, from_dates, since_1970
from shepherdabm.recordings.patterns import mostly
from shepherdabm.recordings.time_of_day import CLOCK, HOUR, from_clock, of_day, run_on

SERIALS, SERIAL_OF_1970 = (30_000, 60_000), 25_569  # a spreadsheet's days, from 1982 to 2064
COMPACT = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}  # by the number of digits
NUMBER = r"[-+]?[\d\s'’]*[\d.,]+(?:[eE][-+]?\d+)?"


def to_seconds(
    times: pd.Series,
    dates: pd.Series | None,
    placed: Array,
    unit: str | None,
    decimal: str | None,
    reading: Reading,
    notes: list[str],
) -> tuple[Array, bool]:
    """Each row's time, or NaN, and whether they are timestamps, in seconds since 1970 (UTC).

    `unit` is that of plain numbers, if it is stated. `placed` are the rows that have a position.
    """
    has_dates = dates is not None
    if pd.api.types.is_datetime64_any_dtype(times):
        found, dated = since_1970(times), True
    elif pd.api.types.is_timedelta64_dtype(times):
        found, dated = times.dt.total_seconds().to_numpy(), False
    elif pd.api.types.is_numeric_dtype(times) and not reading.time_format:
        numbers = times.to_numpy(float, na_value=np.nan)
        found, dated = _from_numbers(numbers, str(times.name), unit, has_dates, notes)
    else:
        codes, text = _distinct(times)  # animals share their times, so each is parsed once
        if not reading.time_format and mostly(text, f"{NUMBER}$"):
            text = text.where(text.str.fullmatch(NUMBER))
            numbers = to_numbers(text, reading.decimal or decimal, [])
            seconds, dated = _from_numbers(numbers, str(times.name), unit, has_dates, notes)
        else:
            seconds, dated = _from_text(text, has_dates, reading, notes)
        found = np.append(seconds, np.nan)[codes]

    shown = [times]
    if dates is not None and not dated:
        codes, text = _distinct(dates)
        days = np.append(_from_days(text, reading, notes), np.nan)[codes]
        if len(text) == 1 or not _runs_on(found, days):
            found, dated, shown = found + days, True, [dates, times]
    if np.isnan(found).any():
        _report_unread(np.isnan(found) & (placed | times.notna().to_numpy()), shown, notes)
    return found, dated


def _report_unread(unread: Array, columns: list[pd.Series], notes: list[str]) -> None:
    rows = np.flatnonzero(unread)
    examples = {" ".join(str(column.iloc[at])[:40] for column in columns) for at in rows[:3]}
    listed = ", ".join(map(repr, sorted(examples)))
    if 2 * len(rows) > len(unread):
        raise InputError(
            f"most times cannot be read, such as {listed}; see --time-column and --time-format"
        )
    if len(rows):
        notes.append(f"Dropped {count(len(rows), 'row')} whose time cannot be read: {listed}.")


def read_moment(name: str, reading: Reading, first: float, unit: float, dated: bool) -> float:
    """The option `start` or `end`, for a recording that starts at `first` and counts in `unit`s."""
    value = number(str(getattr(reading, name)))
    if not isinstance(value, str):
        counts_from_start = dated and value < first / 2
        return value + first if counts_from_start else value * unit
    text = pd.Series([value])
    if text.str.match(CLOCK).all():
        seconds = of_day(text)[0] + first // DAY * DAY
        if seconds < first - DAY / 4:  # a night's recording
            seconds += DAY
    else:
        seconds = from_dates(text, reading, [])[0] if dated else np.nan
    if np.isnan(seconds):
        forms = "a number, a time of day or a timestamp" if dated else "a number or a time of day"
        raise InputError(f"{name} must be {forms}, not {value!r}")
    return seconds


def _distinct(column: pd.Series) -> tuple[Array, pd.Series]:
    codes, values = pd.factorize(column)
    return codes, plain_text(pd.Series(values)).str.strip()


def _from_text(
    text: pd.Series, has_dates: bool, reading: Reading, notes: list[str]
) -> tuple[Array, bool]:
    if form := reading.time_format:
        seconds = since_1970(pd.to_datetime(text, format=form, errors="coerce", utc=True))
        if "%y" in form.lower():
            return seconds, True
        period = DAY if re.search("%[HIX]", form) else HOUR
        return seconds % DAY if has_dates else run_on(seconds % DAY, period, notes), False
    if mostly(text, CLOCK):
        return of_day(text) if has_dates else from_clock(text, notes), False
    if mostly(text, r"\d+ days? "):
        return pd.to_timedelta(text, errors="coerce").dt.total_seconds().to_numpy(), False
    return from_dates(text, reading, notes), True


def _from_numbers(
    values: Array, name: str, unit: str | None, has_dates: bool, notes: list[str]
) -> tuple[Array, bool]:
    """Most numbers are what they seem. Some can only be dates in disguise."""
    values = np.where(np.isfinite(values), values, np.nan) if np.isinf(values).any() else values
    sample = np.unique(values[:20_000][~np.isnan(values[:20_000])])
    size = SECONDS[unit or "s"]
    if len(sample) < 2:
        return values * size, False
    typical, step = sample[len(sample) // 2], np.median(np.diff(sample))
    whole = not (sample % 1).any()

    if SERIALS[0] < typical < SERIALS[1] and (
        unit == "d" or (unit is None and _count_days(sample, name, has_dates))
    ):
        notes.append("Took the times as a spreadsheet's count of days.")
        return ((values - SERIAL_OF_1970) * DAY).round(2), True
    if unit is not None:
        return values * size, bool(5e8 < typical * size < 5e9)
    if whole and (form := COMPACT.get(len(str(int(typical))))) and str(typical)[:2] in ("19", "20"):
        text = pd.Series(values).astype("Int64").astype("str")
        seconds = since_1970(pd.to_datetime(text, format=form, errors="coerce", utc=True))
        if np.isnan(seconds).mean() < 0.01:
            notes.append(f"Took times such as {typical:.0f} as dates without punctuation.")
            return seconds, True
    if has_dates and whole and np.ptp(sample) > 100 and step < 40 and (sample % 100 < 60).all():
        notes.append(f"Took times such as {typical:.0f} as hours, minutes and seconds.")
        return values // 10_000 * 3600 + values // 100 % 100 * 60 + values % 100, False
    for word, scale in (("milliseconds", 1e3), ("microseconds", 1e6), ("nanoseconds", 1e9)):
        if 5e8 < typical / scale < 5e9:  # no other reading puts it between 1985 and 2128
            notes.append(f"Took the times as {word} since 1970.")
            return values / scale, True
    return values, bool(5e8 < typical < 5e9)


def _count_days(sample: Array, name: str, has_dates: bool) -> bool:
    """Whether numbers such as 45426.375 are a spreadsheet's days, and not seconds of the day."""
    if np.ptp(sample) < 0.0009 * len(sample):  # no recording has over 1,000 frames a second
        return True
    if has_dates or not (sample % 1).any():
        return False
    if "date" in name.lower():
        return True
    step = np.median(np.diff(sample))
    minutes = step * DAY / 60
    as_collars_do = abs(minutes - round(minutes)) < 0.03 and (
        minutes < 7 or round(minutes) % 5 == 0
    )
    if not as_collars_do or abs(1000 * step - round(1000 * step)) < 1e-4:
        return False
    if minutes > 45:  # hourly fixes, or 24 frames a second
        raise InputError(
            f"times such as {sample[1]:.10g} could be a spreadsheet's days or seconds; "
            "say which with --time-unit d or s"
        )
    return True


def _from_days(text: pd.Series, reading: Reading, notes: list[str]) -> Array:
    """A column of dates, or of numbered days."""
    if not text.str.fullmatch(r"\d{1,5}(?:\.0)?").all():
        return from_dates(text, reading, notes)
    days = text.astype(float).to_numpy()
    return DAY * np.where(days > SERIALS[0], days - SERIAL_OF_1970, days)


def _runs_on(seconds: Array, days: Array) -> bool:
    """Whether the times count on across a change of date, and so need no date added."""
    spans = pd.Series(seconds).groupby(days).agg(["min", "max", "nunique"])
    pauses = spans["min"].to_numpy()[1:] - spans["max"].to_numpy()[:-1]
    step = ((spans["max"] - spans["min"]) / (spans["nunique"] - 1).clip(1)).max()
    return len(spans) > 1 and bool(((pauses > 0) & (pauses <= 10 * step)).all())
