"""A column of times as numbers."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from shepherdabm.arrays import Array
from shepherdabm.checks import InputError, count, number
from shepherdabm.reading import Reading
from shepherdabm.recordings.columns import plain_text, to_numbers

DAY = 86_400
SERIALS, SERIAL_OF_1970 = (30_000, 60_000), 25_569  # a spreadsheet's days, from 1982 to 2064
CLOCK = r"(?i)^(\d{1,2}):(\d\d)(?::(\d\d))?([.,]\d+)?\s*([ap])?(?:\.?m\.?)?$"
SHORT_DATE = r"^(\d{1,2})([./-])(\d{1,2})[./-](?:\d{4}|\d\d)\b"


def to_seconds(rows: pd.DataFrame, reading: Reading, notes: list[str]) -> tuple[Array, bool]:
    """Each row's time, or NaN, and whether they are timestamps, in seconds since 1970 (UTC)."""
    times = rows["time"]
    if pd.api.types.is_numeric_dtype(times):
        return _from_numbers(times.to_numpy(float, na_value=np.nan), notes)
    if pd.api.types.is_datetime64_any_dtype(times):
        return _since_1970(times), True
    if pd.api.types.is_timedelta64_dtype(times):
        return times.dt.total_seconds().to_numpy(), False

    codes, text = _distinct(times)  # animals share their times, so each is parsed once
    sample = text.sample(min(len(text), 200), random_state=0)
    if sample.str.fullmatch(r"[-+]?[\d\s'’\u00a0\u202f]*[\d.,]+(?:[eE][-+]?\d+)?").mean() >= 0.5:
        seconds, dated = _from_numbers(
            to_numbers(text, reading.decimal or rows.attrs.get("decimal"), []), notes
        )
    elif sample.str.match(CLOCK).mean() >= 0.5:
        seconds, dated = _from_clock(text, "date" in rows, notes), False
    else:
        seconds, dated = _from_dates(text, reading, notes), True
    found, shown = np.append(seconds, np.nan)[codes], [times]

    if "date" in rows and not dated and sample.str.contains(":").any():
        codes, text = _distinct(rows["date"])
        days = _from_days(text, reading, notes)
        found, dated, shown = found + np.append(days, np.nan)[codes], True, [rows["date"], times]
    bad = np.flatnonzero(np.isnan(found) & (rows["x"].notna() | times.notna()).to_numpy())
    if len(bad):
        examples = {" ".join(str(column.iloc[at])[:40] for column in shown) for at in bad[:3]}
        listed = ", ".join(map(repr, sorted(examples)))
        if 2 * len(bad) > len(found):
            raise InputError(
                f"most times cannot be read, such as {listed}; is --time-column right?"
            )
        notes.append(f"Dropped {count(len(bad), 'row')} whose time cannot be read: {listed}.")
    return found, dated


def read_moment(name: str, value: Any, reading: Reading) -> float:
    """The value of `start` or `end`."""
    value = number(str(value))
    seconds = _from_dates(pd.Series([value]), reading, [])[0] if isinstance(value, str) else value
    if np.isnan(seconds):
        raise InputError(
            f"{name} must be a number or a timestamp such as 2020-03-04 07:00, not {value!r}"
        )
    return seconds


def spell_time(seconds: float, dated: bool) -> str:
    in_range = dated and abs(seconds) < 2e11
    return (
        str(np.datetime64(round(seconds), "s")).replace("T", " ") if in_range else f"{seconds:.10g}"
    )


def _distinct(column: pd.Series) -> tuple[Array, pd.Series]:
    codes, values = pd.factorize(column)
    return codes, plain_text(pd.Series(values)).str.strip()


def _from_numbers(values: Array, notes: list[str]) -> tuple[Array, bool]:
    values = np.where(np.isfinite(values), values, np.nan)
    typical = values[len(values) // 2] if len(values) else 0
    for unit, scale in (("milliseconds", 1e3), ("microseconds", 1e6), ("nanoseconds", 1e9)):
        if 5e8 < typical / scale < 5e9:  # no other reading puts it between 1985 and 2128
            notes.append(f"Took the times as {unit} since 1970.")
            return values / scale, True
    if (
        SERIALS[0] < typical < SERIALS[1]
        and 0 < np.diff(np.unique(values[:20_000])).min(initial=1) < 0.001
    ):
        notes.append("Took the times as a spreadsheet's count of days.")
        return ((values - SERIAL_OF_1970) * DAY).round(2), True
    return values, bool(5e8 < typical < 5e9)


def _from_days(text: pd.Series, reading: Reading, notes: list[str]) -> Array:
    """A column of dates, or of numbered days."""
    if not text.str.fullmatch(r"\d{1,5}(?:\.0)?").all():
        return _from_dates(text, reading, notes)
    days = text.astype(float).to_numpy()
    return DAY * (days - SERIAL_OF_1970 * (days > SERIALS[0]))


def _from_clock(text: pd.Series, has_dates: bool, notes: list[str]) -> Array:
    parts = text.str.extract(CLOCK)
    hours, minutes, seconds = (parts[at].astype(float) for at in range(3))
    fraction, half = parts[3].str.replace(",", ".").astype(float), parts[4].str.lower()
    hours = hours.where(half.isna(), hours % 12 + 12 * (half == "p"))
    of_day = (3600 * hours + 60 * minutes + seconds.fillna(0)).where(
        (hours < 24) & (minutes < 60) & ~(seconds > 60)
    )
    if seconds.isna().all() and fraction.notna().any():  # 12:34.5 is minutes and seconds
        of_day = 60 * hours + minutes
    found = (of_day + fraction.fillna(0)).to_numpy()
    ordered = np.sort(found[~np.isnan(found)])
    if not has_dates and (np.diff(ordered) > 0.75 * DAY).any():
        notes.append("The times have no dates, and were taken to run past midnight.")
        return found + DAY * (found < DAY / 2)
    return found


def _from_dates(text: pd.Series, reading: Reading, notes: list[str]) -> Array:
    if text.str.contains(",", regex=False).any():
        text = text.str.replace(r"(:\d\d),(\d)", r"\1.\2", regex=True)
    short = text.str.match(SHORT_DATE)
    day_first = bool(short.any()) and _day_comes_first(text[short], reading, notes)
    seconds = _since_1970(
        pd.to_datetime(text.mask(short), format="ISO8601", errors="coerce", utc=True, cache=False)
    )
    if not np.isnan(seconds).any():
        return seconds
    # What is left has the form of its first value, or failing that is read a value at a time.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        for form in (None, "mixed"):
            for group, first in ((short, day_first), (~short, False)):
                left = np.isnan(seconds) & (group & text.str.contains(r"\d.*[\W_].*\d")).to_numpy(
                    bool
                )
                how: dict[str, Any] = {
                    "format": form,
                    "dayfirst": first,
                    "errors": "coerce",
                    "utc": True,
                }
                if left.any() and pd.to_datetime(text[left][:50], **how).notna().any():
                    seconds[left] = _since_1970(pd.to_datetime(text[left], **how))
    return seconds


def _day_comes_first(dates: pd.Series, reading: Reading, notes: list[str]) -> bool:
    parts = dates.str.slice(0, 10).drop_duplicates().str.extract(SHORT_DATE)
    first, second = parts[0].astype(int), parts[2].astype(int)
    possible = {"day_first": (second <= 12).all(), "month_first": (first <= 12).all()}
    if reading.date_order and not possible[reading.date_order]:
        raise InputError(
            f"some dates cannot be {reading.date_order}, as --date-order says they are"
        )
    if not any(possible.values()):
        raise InputError("some dates have the day first and some the month; write them one way")
    if reading.date_order or not all(possible.values()) or (first == second).all():
        return bool(possible["day_first"]) and reading.date_order != "month_first"
    if (parts[1] == ".").all():
        notes.append(f"Took dates with dots, such as {dates.iloc[0]}, to have the day first.")
        return True
    raise InputError(
        f"{dates.iloc[0]!r} could have the day or the month first; "
        "say which with --date-order day_first or month_first"
    )


def _since_1970(stamps: pd.Series) -> Array:
    return np.array(
        pd.to_datetime(stamps, utc=True).dt.tz_localize(None).to_numpy() - np.datetime64(0, "s")
    ) / np.timedelta64(1, "s")
