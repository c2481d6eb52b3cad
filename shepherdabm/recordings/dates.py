"""Dates, in the many ways that people write them."""

import warnings
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError
from shepherdabm.core.reading import Reading
from shepherdabm.recordings.zones import split_zones, to_utc

DAY = 86_400
SHORT_DATE = r"^(\d{1,2})([./-])(\d{1,2})[./-](?:\d{4}|\d\d)\b"
YEAR_LAST = r"^(\d{1,2})[./-](\d{1,2})[./-](\d{4})\b"


def spell_time(seconds: float, dated: bool) -> str:
    in_range = dated and abs(seconds) < 2e11
    return (
        str(np.datetime64(round(seconds), "s")).replace("T", " ") if in_range else f"{seconds:.10g}"
    )


def from_dates(text: pd.Series, reading: Reading, notes: list[str]) -> Array:
    for zone in (None, "UTC"):  # most are strictly ISO 8601, which Arrow reads many times as fast
        with suppress(pa.ArrowInvalid):
            strict = pa.timestamp("us", zone)
            pa.array(text.iloc[:1]).cast(strict)  # as it is slow to fail
            return _seconds(pa.array(text).cast(strict).to_numpy(zero_copy_only=False))
    if text.str.contains(",", regex=False).any():
        text = text.str.replace(r"(:\d\d),(\d)", r"\1.\2", regex=True)
    text, zones = split_zones(text)
    seconds = _from_stamps(text, reading, notes)
    return seconds if zones is None else to_utc(seconds, zones, notes)


def _from_stamps(text: pd.Series, reading: Reading, notes: list[str]) -> Array:
    short = text.str.match(SHORT_DATE)
    day_first = bool(short.any()) and _day_comes_first(text[short], reading, notes)
    iso = text
    if short.any():
        iso = text.str.replace(YEAR_LAST, r"\3-\2-\1" if day_first else r"\3-\1-\2", regex=True)
        iso = iso.mask(iso.str.match(SHORT_DATE))
    seconds = since_1970(
        pd.to_datetime(iso, format="ISO8601", errors="coerce", utc=True, cache=False)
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
                    seconds[left] = since_1970(pd.to_datetime(text[left], **how))
    return seconds


def _day_comes_first(dates: pd.Series, reading: Reading, notes: list[str]) -> bool:
    parts = dates.str.slice(0, 10).drop_duplicates().str.extract(SHORT_DATE)
    if not dates.str.contains(r"^\S*\d{4}").all():
        notes.append(f"Took the year to come last in {dates.iloc[0]} (see --time-format).")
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


def since_1970(stamps: pd.Series) -> Array:
    return _seconds(pd.to_datetime(stamps, utc=True, cache=False).dt.tz_localize(None).to_numpy())


def _seconds(stamps: Array) -> Array:
    return (stamps - np.datetime64(0, "s")) / np.timedelta64(1, "s")
