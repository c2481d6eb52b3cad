"""Which column is which, and a table's rows in one long form."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd

from shepherdabm.arrays import Array
from shepherdabm.checks import InputError, count
from shepherdabm.reading import Reading
from shepherdabm.recordings import units
from shepherdabm.recordings.cells import to_numbers

# Usual names, without case, units or punctuation. An earlier pattern wins over a later one.
LONGITUDE, LATITUDE = (
    "(?:location|gps)?(?:longitude|long|lon|lng)",
    "(?:location|gps)?(?:latitude|lat)",
)
AXIS = (
    "(?:pos|position|coord|centroid)?{0}(?:pos|position|coord|coordinate|m|cm|mm|px)?|(?:utm)?{1}"
)
FRAMES = "(?:frame|step|tick)s?(?:index|idx|number|num|no|id)?"
USUAL = {
    "x": [LONGITUDE, AXIS.format("x", "easting")],
    "y": [LATITUDE, AXIS.format("y", "northing")],
    "position": ["position|pos"],
    "time": ["(?:timestamp|datetime|times?|t)(?:s|sec|seconds|utc|gmt)?|seconds", FRAMES, "date"],
    "date": ["date(?:utc|gmt)?|day"],
    "id": [
        "individuallocalidentifier",
        "(?:animal|individual|agent|sheep|unique|subject|track)?(?:id|name)|animal|individual|sheep|subject",
        "track|particle|(?:ewe|cow|fish|goat|tag|collar|device)(?:id)?|taglocalidentifier",
    ],
    "role": ["role"],
    "visible": ["visible"],  # Movebank's mark of an outlier
}
PAIR = r"[(\[]\s*([^\s,()\[\]]+)\)?[\s,]+(?:\S+\()?([^\s,()\[\]]+)"
PARTNERS = {"x": "y", "lon": "lat", "long": "lat", "longitude": "latitude"}


class Long(NamedTuple):
    """A row for each position."""

    rows: pd.DataFrame  # id, x, y, time, and perhaps date and role
    degrees: bool  # whether the columns' names say longitude and latitude
    counts_frames: bool
    spare: pd.DataFrame | None  # the unused columns, if the whole table was taken as one animal
    length_unit: str | None
    time_unit: str | None
    dated: bool = False  # whether the times, once read, are seconds since 1970


def bare(name: Any) -> str:
    return re.sub(r"[(\[].*?[)\]]|[\W_]", "", normalize("NFKC", str(name)).lower())


def find(names: Iterable[Any], what: str, reading: Reading) -> int | None:
    """The place of a column: the one that an option names, or else the one with a usual name."""
    names, given = list(names), getattr(reading, f"{what}_column", None)
    if given is not None:
        exact = [at for at, name in enumerate(names) if str(name).strip() == str(given)]
        return next(
            iter(exact or [at for at, name in enumerate(names) if bare(name) == bare(given)]), None
        )
    for pattern in USUAL[what]:
        found = [at for at, name in enumerate(names) if re.fullmatch(pattern, bare(name))]
        if len(found) > 1:
            rivals = " or ".join(repr(names[at]) for at in found[:5])
            raise InputError(f"the {what} could be column {rivals}; say which with --{what}-column")
        if found:
            return found[0]
    return None


def wide_columns(names: Iterable[Any]) -> dict[str, tuple[int, int]]:
    """For names like x1, y1 or dog_x, dog_y: each animal's two places."""
    names = [re.sub(r"\s*[(\[].*[)\]]", "", str(name)).strip() for name in names]
    places, found = {name.lower(): at for at, name in enumerate(names)}, {}
    for at, name in enumerate(names):
        for x, y in PARTNERS.items():
            if match := re.fullmatch(rf"{x}([_. -]+(?=.)|(?=\d))(.+)", name, re.I):
                animal, partner = match[2], y + match[1] + match[2]
            elif match := re.fullmatch(rf"(.+?)([_. -]+|(?<=\d)){x}", name, re.I):
                animal, partner = match[1], match[1] + match[2] + y
            else:
                continue
            if partner.lower() in places:
                found[animal] = at, places[partner.lower()]
    return found


def coordinate_columns(names: list[Any], reading: Reading) -> list[int]:
    """The places of all positions, x then y for each animal, if these names have any."""
    pair = [at for axis in "xy" if (at := find(names, axis, reading)) is not None]
    if reading.x_column or reading.y_column:
        return pair * (len(pair) == 2)
    wide = [at for both in wide_columns(names).values() if [*both] != pair for at in both]
    if len(pair) == 2 and (len(wide) <= 2 or find(names, "id", reading) is not None):
        return pair
    joint = find(names, "position", reading) if len(names) > 1 else None
    return wide or ([] if joint is None else [joint])


def to_long(table: pd.DataFrame, name: str, reading: Reading, notes: list[str]) -> Long:
    """`name` is the animal's, if the table holds only one."""
    table = _flat(table)
    names = list(table.columns)
    places = coordinate_columns(names, reading)
    found = {what: find(names, what, reading) for what in ("time", "date", "id", "role", "visible")}
    lacking = [
        what
        for what, at in found.items()
        if at is None and getattr(reading, f"{what}_column", None)
    ]
    lacking += ["x"] * (not places) + ["time"] * (found["time"] is None and found["id"] is not None)
    for what in lacking:
        raise InputError(
            f"no {what} column is among {', '.join(map(str, names[:30]))}; name it with --{what}-column"
        )
    if found["date"] == found["time"]:
        found["date"] = None
    if (visible := found.pop("visible")) is not None:
        hidden = table.iloc[:, visible].astype(str).str.lower() == "false"
        notes += [f"Dropped {count(hidden.sum(), 'row')} marked as not visible."] * bool(
            hidden.any()
        )
        table = table[~hidden]

    columns = {"time": pd.Series(np.arange(len(table)), table.index)}
    columns |= {what: table.iloc[:, at] for what, at in found.items() if at is not None}
    numbers = _coordinates(
        table.iloc[:, places], reading.decimal or table.attrs.get("decimal"), notes
    )
    wide = wide_columns(names)
    animals = [animal for animal, (x, _) in wide.items() if x in places] if len(places) > 2 else []
    for animal in (animal for animal, (x, _) in wide.items() if x not in places):
        notes.append(f"Did not use the columns of {animal}'s position.")
    ids = [{"id": animal} for animal in animals] or [{} if "id" in columns else {"id": name}]
    parts = [
        pd.DataFrame(columns | own | {"x": x, "y": y}, copy=False)
        for own, x, y in zip(ids, numbers[::2], numbers[1::2], strict=True)
    ]
    rows = pd.concat(parts, ignore_index=True)
    rows.attrs = table.attrs

    unused = [at for at in range(len(names)) if at not in (*places, *found.values())]
    return Long(
        rows,
        degrees=bool(
            re.search("lon|lng", bare(names[places[0]])) and "lat" in bare(names[places[-1]])
        ),
        counts_frames=found["time"] is None
        or bool(re.fullmatch(FRAMES, bare(names[found["time"]]))),
        spare=None if animals or "id" in columns else table.iloc[:, unused],
        length_unit=units.length_unit(names[at] for at in places),
        time_unit=units.time_unit(columns["time"]),
    )


def check_one_animal(long: Long) -> None:
    """Refuse a table with no id if some other column sorts its positions into smoother tracks."""
    if long.spare is None:
        return
    order = np.argsort(long.rows["time"].to_numpy(), kind="stable")[:5000]
    xy = long.rows[["x", "y"]].iloc[order]
    usual_step = xy.diff().abs().sum(axis=1, min_count=2).median()
    for name, column in long.spare.iloc[order].items():
        groups = pd.factorize(column.astype("str"))[0]
        steps = xy.groupby(groups).diff().abs().sum(axis=1, min_count=2).dropna()
        if 2 * len(steps) > len(xy) and 0 < 1.5 * steps.mean() < usual_step:
            raise InputError(
                f"column {name!r} seems to name several animals; say so with --id-column"
            )


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    """A DataFrame's named index as columns, and column names of several levels as one."""
    if table.columns.nlevels > 1:
        table = table.set_axis(["_".join(map(str, name)) for name in table.columns], axis=1)
    if any(table.index.names) or isinstance(table.index, pd.DatetimeIndex):
        table = table.rename_axis([level or "time" for level in table.index.names])
        table = table.reset_index([level for level in table.index.names if level not in table])
    return table


def _coordinates(table: pd.DataFrame, decimal: str | None, notes: list[str]) -> list[Array]:
    names = list(table.columns)
    if len(names) == 1:  # such as "[1.5 2.0]" or "(1.5, 2.0)", in Mesa's agent table
        text = table.iloc[:, 0].map(
            lambda xy: xy if isinstance(xy, str) else str(np.ravel(xy).tolist())
        )
        table = text.astype("str").str.extract(PAIR)
    numbers = [to_numbers(column, decimal, notes) for _, column in table.items()]
    empty = [
        str(name) for name, values in zip(names, numbers, strict=False) if np.isnan(values).all()
    ]
    notes += [f"There are no numbers in column {', '.join(empty[:5])}."] * bool(
        empty and len(table)
    )
    return numbers
