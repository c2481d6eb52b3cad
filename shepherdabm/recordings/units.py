"""The units that a table states. One that nothing states is None, and is never guessed."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from shepherdabm.core.checks import InputError
from shepherdabm.core.reading import METRES, SECONDS, Reading
from shepherdabm.recordings.patterns import share_starting

LENGTHS = {
    "m": "m|met(?:re|er)s?",
    "cm": "cm|centimet(?:re|er)s?",
    "mm": "mm|millimet(?:re|er)s?",
    "um": "[uµμ]m|microns?",
    "km": "km|kilomet(?:re|er)s?",
    "in": "in|inch|inches",
    "ft": "ft|feet|foot",
    "yd": "yd|yards?",
    "px": "px|pix|pixels?",
}
TIMES = {
    "s": "s|secs?|seconds?",
    "ms": "ms|msecs?|millis|milliseconds?",
    "us": "[uµμ]s|usecs?|micros|microseconds?",
    "ns": "ns|nanoseconds?",
    "min": "mins?|minutes?",
    "h": "h|hrs?|hours?",
    "d": "d|days?",
}
LENGTH_WORDS, TIME_WORDS = "|".join(LENGTHS.values()), "|".join(TIMES.values())
QUANTITIES = r"(?:x|y|pos|position|coord|easting|northing|t|time|stamp|elapsed|epoch|unix)"
FRAME = "frame"


def length_units(names: list[Any], given: str | None) -> list[str | None]:
    """For each column of positions, such as "x (m)" or "x_px". One header may speak for all."""
    stated = [_agreed(_stated(name, LENGTHS), given, "length") for name in names]
    known = {unit for unit in stated if unit}
    if len(known) > 1 and not set(stated) <= set(METRES):
        raise InputError(
            f"the positions are in {' and '.join(sorted(known))}; pick with --x-column and --y-column"
        )
    return [unit or min(known, default=None) for unit in stated]


def time_unit(times: pd.Series, given: str | None) -> str | None:
    """From a column's name, unless it holds clock times or durations, which are read as seconds."""
    if times.dtype.kind in "mM" or (
        not pd.api.types.is_numeric_dtype(times) and share_starting(times.iloc[:200], ".*:") > 0.5
    ):
        return _agreed("s", given, "time")
    return _agreed(_stated(times.name, TIMES), given, "time")


def shared(stated: Iterable[str | None], sizes: dict[str, float], what: str) -> str | None:
    """The one unit of several columns or files. Different ones meet in metres or seconds."""
    found = set(stated)
    if len(found) == 1:
        return found.pop()
    if found <= set(sizes):
        return next(iter(sizes))
    if any(sizes.get(unit or "", 1) != 1 for unit in found):
        listed = " and ".join(sorted(unit or "no stated unit" for unit in found))
        raise InputError(f"the files have {what}s in {listed}; see --{what}-unit")
    return None


def converted(reading: Reading, length: str | None, time: str | None) -> Reading:
    """The options, which are in the file's own units, in metres and seconds."""
    metres, seconds = METRES.get(length or "", 1), SECONDS.get(time or "", 1)
    scales = dict.fromkeys(("resample", "max_gap"), seconds) | {"max_speed": metres / seconds}
    changes: dict[str, Any] = {
        name: value * scale
        for name, scale in scales.items()
        if (value := getattr(reading, name)) is not None
    }
    for name in ("goal", "wrap"):
        if isinstance(lengths := getattr(reading, name), list):
            changes[name] = [metres * value for value in lengths]
    return replace(reading, **changes)


def describe(length: str | None, time: str | None, notes: list[str]) -> list[str | None]:
    """The units of the result. Notes say which were converted, and which are unknown."""
    final, unknown = [], []
    for what, unit, sizes in (("length", length, METRES), ("time", time, SECONDS)):
        final.append(next(iter(sizes)) if unit in sizes else unit)
        if unit is None:
            unknown.append(what)
        elif unit != final[-1]:
            notes.append(f"Converted {what}s from {unit} to {final[-1]}.")
    if unknown:
        options = " and ".join(f"--{what}-unit" for what in unknown)
        notes.append(f"No unit of {' or '.join(unknown)} is stated (see {options}).")
    return final


def _agreed(stated: str | None, given: str | None, what: str) -> str | None:
    if stated and given and stated != given:
        raise InputError(f"its {what}s are in {stated}, and --{what}-unit says {given}")
    return stated or given


def _stated(name: Any, spellings: dict[str, str]) -> str | None:
    """A unit is in brackets, or ends the name after the quantity: "m_x" and "x_m1" name animals."""
    for unit, spelt in spellings.items():
        bracketed = rf".*[(\[]\s*(?:in )?(?:{spelt})\s*[)\]]"
        suffixed = rf"(?:.*{QUANTITIES}\d*(?:[\W_]+(?:in[\W_])?|(?=..)))?(?:{spelt})\.?"
        if re.fullmatch(f"{bracketed}|{suffixed}", str(name).strip(), re.I):
            return unit
    return None
