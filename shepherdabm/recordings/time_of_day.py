"""Times on a clock, such as 14:05:30 or 2:05 pm, with no date."""

import numpy as np
import pandas as pd

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError
from shepherdabm.recordings.dates import DAY
from shepherdabm.recordings.patterns import mostly, numbers_in

HOUR = 3600
CLOCK = (
    r"(?i)^(?P<hours>\d{1,3}):(?P<minutes>\d\d)(?::(?P<seconds>\d\d))?(?P<fraction>[.,]\d+)?"
    r"\s*[ap]?(?:\.?m\.?)?$"
)


def of_day(text: pd.Series, most_hours: int = 23) -> Array:
    """Seconds since midnight."""
    hours, minutes, seconds, fraction = numbers_in(text, CLOCK)
    if np.isnan(seconds).all() and not np.isnan(fraction).all():  # 12:34.5 is minutes and seconds
        return 60 * hours + minutes + np.nan_to_num(fraction)
    if (has_half := text.str.contains("[aApP]")).any():
        afternoon = text.str.contains("[pP]").to_numpy(bool)
        hours = np.where(has_half, hours % 12 + 12 * afternoon, hours)
    found = HOUR * hours + 60 * minutes + np.nan_to_num(seconds) + np.nan_to_num(fraction)
    return np.where((hours <= most_hours) & (minutes < 60) & ~(seconds > 60), found, np.nan)


def from_clock(text: pd.Series, notes: list[str]) -> Array:
    """Clock times with no date, in the order in which the file first has them."""
    if text.str.fullmatch(r"\d+:\d\d").all() and text.str.match("00?:").iloc[0]:
        raise InputError(
            f"{text.iloc[-1]} could be hours or minutes; say which with --time-format %H:%M or %M:%S"
        )
    if mostly(text, r"\d+:\d\d[.,]\d+$"):  # how a spreadsheet shows timestamps with fractions
        return run_on(of_day(text), HOUR, notes)
    if text.str.match("23:").any() and text.str.match("24:").any():  # it counts on past a day
        return of_day(text, most_hours=999)
    return run_on(of_day(text), DAY, notes)


def run_on(found: Array, period: int, notes: list[str]) -> Array:
    """Times on a clock that starts again each day or hour, as times that run on."""
    known = found[~np.isnan(found)]
    if len(known) < 2 or known.max() >= period:
        return found
    ordered = np.sort(known)
    pauses = np.diff(ordered)
    turns_back = known[0] > known[-1] or (np.diff(known) < -0.9 * period).any()
    if period == HOUR and turns_back and max(pauses.max(), period - np.ptp(known)) < 0.02 * period:
        raise InputError(
            "the times have no hour, and run for an hour or more; save them with their hours"
        )
    # The recording starts after the longest pause around the clock, if the file's order agrees.
    if pauses.max() > period - np.ptp(known) and (turns_back or pauses.max() > 0.75 * period):
        lacks, passes = ("dates", "midnight") if period == DAY else ("hours", "the hour")
        notes.append(f"The times have no {lacks}, and were taken to run past {passes}.")
        return np.where(found <= ordered[pauses.argmax()], found + period, found)
    return found
