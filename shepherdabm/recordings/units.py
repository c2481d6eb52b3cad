"""The units that a table states. One that nothing states is None, and is never guessed."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

LENGTHS = {
    "m": "m|metres?|meters?",
    "cm": "cm",
    "mm": "mm",
    "km": "km",
    "ft": "ft|feet",
    "px": "px|pixels?",
}
TIMES = {
    "s": "s|secs?|seconds?",
    "ms": "ms|msec|milliseconds?",
    "min": "mins?|minutes?",
    "h": "h|hr|hours?",
}
QUANTITIES = "x|y|pos|position|easting|northing|t|time|timestamp|elapsed"
FRAME = "frame"


def length_unit(names: Iterable[Any]) -> str | None:
    """From the names of the columns of positions, such as "x (m)" or "x_px"."""
    return shared(_stated(name, LENGTHS) for name in names)


def time_unit(times: pd.Series) -> str | None:
    """From a column's name, unless it holds clock times or durations, which are read as seconds."""
    some = times.iloc[:200].dropna().astype("str")
    is_clock = pd.api.types.is_timedelta64_dtype(times) or some.str.contains(":").mean() > 0.5
    return "s" if is_clock else _stated(times.name, TIMES)


def shared(units: Iterable[str | None]) -> str | None:
    """The unit of several columns or files, if all of them state the same."""
    found = set(units)
    return found.pop() if len(found) == 1 else None


def unstated(length: str | None, time: str | None) -> list[str]:
    """A note, if either unit is unknown."""
    examples = {"length": "'x (m)'"} if length is None else {}
    examples |= {"time": "'time (s)'"} if time is None else {}
    kinds, headers = " or ".join(examples), " or ".join(examples.values())
    return [f"No unit of {kinds} is stated, as a header such as {headers} would."] * bool(examples)


def _stated(name: Any, spellings: dict[str, str]) -> str | None:
    """A unit is in brackets, or ends the name after the quantity: "m_x" and "x_m1" name animals."""
    for unit, spelt in spellings.items():
        bracketed = rf".*[(\[]\s*(?:{spelt})\s*[)\]]"
        suffixed = rf"(?:(?:.*[\W_])?(?:{QUANTITIES})[\W_]+)?(?:{spelt})"
        if re.fullmatch(f"{bracketed}|{suffixed}", str(name).strip(), re.I):
            return unit
    return None
