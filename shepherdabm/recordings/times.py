"""A column of times as numbers."""

import numpy as np
import pandas as pd

from shepherdabm.arrays import Array
from shepherdabm.checks import InputError, count, number
from shepherdabm.reading import Reading
from shepherdabm.recordings.cells import plain_text, to_numbers
from shepherdabm.recordings.dates import DAY, from_dates, since_1970

SERIALS, SERIAL_OF_1970 = (30_000, 60_000), 25_569  # a spreadsheet's days, from 1982 to 2064
COMPACT = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}  # by the number of digits
NUMBER = r"[-+]?[\d\s'’]*[\d.,]+(?:[eE][-+]?\d+)?"
CLOCK = r"(?i)^(\d{1,3}):(\d\d)(?::(\d\d))?([.,]\d+)?\s*([ap])?(?:\.?m\.?)?$"


def to_seconds(rows: pd.DataFrame, reading: Reading, notes: list[str]) -> tuple[Array, bool]:
    """Each row's time, or NaN, and whether they are timestamps, in seconds since 1970 (UTC)."""
    times, has_dates = rows["time"], "date" in rows
    if pd.api.types.is_datetime64_any_dtype(times):
        found, dated = since_1970(times), True
    elif pd.api.types.is_timedelta64_dtype(times):
        found, dated = times.dt.total_seconds().to_numpy(), False
    elif pd.api.types.is_numeric_dtype(times) and not reading.time_format:
        found, dated = _from_numbers(times.to_numpy(float, na_value=np.nan), has_dates, notes)
    else:
        codes, text = _distinct(times)  # animals share their times, so each is parsed once
        seconds, dated = _from_text(text, has_dates, rows.attrs.get("decimal"), reading, notes)
        found = np.append(seconds, np.nan)[codes]

    shown = [times]
    if has_dates and not dated:
        codes, text = _distinct(rows["date"])
        days = np.append(_from_days(text, reading, notes), np.nan)[codes]
        if not _runs_on(found, days):
            found, dated, shown = found + days, True, [rows["date"], times]
    if np.isnan(found).any():
        bad = np.flatnonzero(np.isnan(found) & (rows["x"].notna() | times.notna()).to_numpy())
        examples = {" ".join(str(column.iloc[at])[:40] for column in shown) for at in bad[:3]}
        listed = ", ".join(map(repr, sorted(examples)))
        if 2 * len(bad) > len(found):
            raise InputError(
                f"most times cannot be read, such as {listed}; see --time-column and --time-format"
            )
        notes += [f"Dropped {count(len(bad), 'row')} whose time cannot be read: {listed}."] * bool(
            len(bad)
        )
    return found, dated


def read_moment(name: str, reading: Reading, first: float, dated: bool) -> float:
    """The option `start` or `end`, for a recording whose first time is `first`."""
    value = number(str(getattr(reading, name)))
    if not isinstance(value, str):
        return value + first * (dated and value < first / 2)  # a small number counts from the start
    text = pd.Series([value])
    if text.str.match(CLOCK).all():
        seconds = _of_day(text)[0] + first // DAY * DAY
        seconds += DAY * (seconds < first - DAY / 4)  # a night's recording
    else:
        seconds = from_dates(text, reading, [])[0] if dated else np.nan
    if np.isnan(seconds):
        raise InputError(
            f"{name} must be a number or a time of day{' or a timestamp' * dated}, not {value!r}"
        )
    return seconds


def _distinct(column: pd.Series) -> tuple[Array, pd.Series]:
    codes, values = pd.factorize(column)
    return codes, plain_text(pd.Series(values)).str.strip()


def _from_text(
    text: pd.Series, has_dates: bool, decimal: str | None, reading: Reading, notes: list[str]
) -> tuple[Array, bool]:
    if form := reading.time_format:
        seconds = since_1970(pd.to_datetime(text, format=form, errors="coerce", utc=True))
        dated = "%y" in form.lower()
        return seconds if dated else seconds % DAY, dated

    sample = text[:: len(text) // 200 + 1]
    if sample.str.fullmatch(NUMBER).mean() >= 0.5:
        numbers = to_numbers(text.where(text.str.fullmatch(NUMBER)), reading.decimal or decimal, [])
        return _from_numbers(numbers, has_dates, notes)
    if sample.str.match(CLOCK).mean() >= 0.5:
        return _of_day(text) if has_dates else _from_clock(text, notes), False
    if sample.str.match(r"\d+ days? ").mean() >= 0.5:
        return pd.to_timedelta(text, errors="coerce").dt.total_seconds().to_numpy(), False
    return from_dates(text, reading, notes), True


def _from_numbers(values: Array, has_dates: bool, notes: list[str]) -> tuple[Array, bool]:
    """Most numbers are what they seem. Some can only be dates in disguise."""
    values = np.where(np.isfinite(values), values, np.nan) if np.isinf(values).any() else values
    sample = np.unique(values[:20_000][~np.isnan(values[:20_000])])
    if len(sample) < 2:
        return values, False
    typical, step, whole = (
        sample[len(sample) // 2],
        np.median(np.diff(sample)),
        not (sample % 1).any(),
    )

    if whole and (form := COMPACT.get(len(str(int(typical))))) and str(typical)[:2] in ("19", "20"):
        text = pd.Series(values).astype("Int64").astype("str")
        seconds = since_1970(pd.to_datetime(text, format=form, errors="coerce", utc=True))
        if np.isnan(seconds).mean() < 0.01:
            notes.append(f"Took times such as {typical:.0f} as dates without punctuation.")
            return seconds, True
    if has_dates and whole and np.ptp(sample) > 100 and step < 40 and (sample % 100 < 60).all():
        notes.append(f"Took times such as {typical:.0f} as hours, minutes and seconds.")
        return values // 10_000 * 3600 + values // 100 % 100 * 60 + values % 100, False
    for unit, scale in (("milliseconds", 1e3), ("microseconds", 1e6), ("nanoseconds", 1e9)):
        if 5e8 < typical / scale < 5e9:  # no other reading puts it between 1985 and 2128
            notes.append(f"Took the times as {unit} since 1970.")
            return values / scale, True
    if SERIALS[0] < typical < SERIALS[1] and np.ptp(sample) < 0.0009 * len(sample):
        notes.append("Took the times as a spreadsheet's count of days.")
        return ((values - SERIAL_OF_1970) * DAY).round(2), True
    return values, bool(5e8 < typical < 5e9)


def _from_days(text: pd.Series, reading: Reading, notes: list[str]) -> Array:
    """A column of dates, or of numbered days."""
    if not text.str.fullmatch(r"\d{1,5}(?:\.0)?").all():
        return from_dates(text, reading, notes)
    days = text.astype(float).to_numpy()
    return DAY * (days - SERIAL_OF_1970 * (days > SERIALS[0]))


def _runs_on(seconds: Array, days: Array) -> bool:
    """Whether the times count on across a change of date, and so need no date added."""
    spans = pd.Series(seconds).groupby(days).agg(["min", "max", "nunique"])
    pauses = spans["min"].to_numpy()[1:] - spans["max"].to_numpy()[:-1]
    step = ((spans["max"] - spans["min"]) / (spans["nunique"] - 1).clip(1)).max()
    return len(spans) > 1 and bool(((pauses > 0) & (pauses <= 10 * step)).all())


def _of_day(text: pd.Series, most_hours: int = 23) -> Array:
    parts = text.str.extract(CLOCK)
    hours, minutes, seconds = (parts[at].astype(float) for at in range(3))
    fraction, half = parts[3].str.replace(",", ".").astype(float), parts[4].str.lower()
    hours = hours.where(half.isna(), hours % 12 + 12 * (half == "p"))
    found = 3600 * hours + 60 * minutes + seconds.fillna(0)
    found = found.where((hours <= most_hours) & (minutes < 60) & ~(seconds > 60))
    if seconds.isna().all() and fraction.notna().any():  # 12:34.5 is minutes and seconds
        found = 60 * hours + minutes
    return (found + fraction.fillna(0)).to_numpy()


def _from_clock(text: pd.Series, notes: list[str]) -> Array:
    """Clock times with no date, in the order in which the file first has them."""
    if text.str.fullmatch(r"\d+:\d\d").all() and text.str.match("00?:").iloc[0]:
        raise InputError(
            f"{text.iloc[-1]} could be hours or minutes; say which with --time-format %H:%M or %M:%S"
        )
    elapsed = text.str.match("23:").any() and text.str.match("24:").any()  # it counts on past a day
    found = _of_day(text, most_hours=999 if elapsed else 23)
    known = found[~np.isnan(found)]
    ordered = np.sort(known)
    pause = np.diff(ordered).max(initial=0)
    # The recording starts after the longest pause around the clock, if the file's order agrees.
    wraps = pause and pause > DAY - np.ptp(known) and (known[0] > known[-1] or pause > 0.75 * DAY)
    if wraps and not elapsed:
        notes.append("The times have no dates, and were taken to run past midnight.")
        return found + DAY * (found <= ordered[np.diff(ordered).argmax()])
    return found
