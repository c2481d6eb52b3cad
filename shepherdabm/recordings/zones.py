"""The names of time zones at the end of timestamps, which pandas does not read."""

import numpy as np
import pandas as pd

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError
from shepherdabm.recordings.patterns import groups, share_starting

NAMED = (
    r"(?P<time>:\d\d(?:\.\d+)?(?: ?[AP]M)?) +(?P<zone>[A-Z]{3,5}|[A-Z]\w+/[\w/]+)(?P<year> \d{4})?$"
)
BY_HOURS = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "CST MDT", -5: "EST CDT",
    -4: "AST EDT CLT", -3.5: "NST", -3: "ADT ART BRT CLST", -2.5: "NDT", -2: "BRST",
    0: "UTC GMT WET", 1: "CET MEZ BST WEST WAT", 2: "CEST MESZ EET SAST CAT", 3: "EEST EAT MSK",
    8: "AWST HKT SGT", 9: "JST KST", 9.5: "ACST", 10: "AEST", 10.5: "ACDT", 11: "AEDT",
    12: "NZST", 13: "NZDT",
}  # fmt: skip
HOURS = {name: hours for hours, names in BY_HOURS.items() for name in names.split()}


def split_zones(text: pd.Series) -> tuple[pd.Series, pd.Series | None]:
    """The timestamps without their zones' names, and those names, if they have any."""
    if not share_starting(text.iloc[:: len(text) // 5 + 1], f".*{NAMED}"):
        return text, None
    _, zones, _ = groups(text, NAMED)
    return text.str.replace(NAMED, r"\1\3", regex=True), pd.Series(zones, dtype="str")


def to_utc(seconds: Array, zones: pd.Series, notes: list[str]) -> Array:
    """`seconds` are local times, counted as if they were UTC."""
    seconds, names = seconds.copy(), zones.dropna().unique().tolist()
    for name in names:
        own = (zones == name).to_numpy(bool)
        if name in HOURS:
            seconds[own] -= 3600 * HOURS[name]
            if HOURS[name]:
                notes.append(f"Took {name} as UTC{HOURS[name]:+g}.")
        elif "/" in name:
            seconds[own] = _from_place(seconds[own], name)
        elif len(names) == 1:
            notes.append(f"Took {name}, which names no one zone, as UTC.")
        else:
            raise InputError(
                f"its times are in {' and '.join(names[:5])}, and {name} names no one zone; "
                "write them in UTC, or with offsets such as +01:00"
            )
    return seconds


def _from_place(seconds: Array, name: str) -> Array:
    """The hour that comes twice when the clocks go back is unreadable."""
    try:
        stamps = pd.to_datetime(seconds, unit="s").tz_localize(name, "NaT", "NaT")
    except LookupError:
        raise InputError(f"there is no time zone {name}") from None
    return np.round((stamps - pd.Timestamp(0, tz="UTC")).total_seconds().to_numpy(), 6)
