"""Which column is which, and a table's rows in one long form."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd

from shepherdabm.checks import InputError, Range, count
from shepherdabm.reading import Reading
from shepherdabm.recordings.writing import FORMULA
from shepherdabm.world import MAX_SHEEP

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
        "track|particle|(?:fish|goat|tag|collar|device)(?:id)?|taglocalidentifier",
    ],
    "role": ["role"],
    "visible": ["visible"],  # Movebank's mark of an outlier
}
PARTNERS = {"x": "y", "lon": "lat", "long": "lat", "longitude": "latitude"}


class Long(NamedTuple):
    """A row for each position."""

    rows: pd.DataFrame  # id, x, y, time, and perhaps date and role
    degrees: bool  # whether the columns' names say longitude and latitude
    counts_frames: bool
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
    """The places of all positions, if these names are a header that has any."""
    pair = [find(names, axis, reading) for axis in "xy"]
    if pair[0] is not None and pair[1] is not None:
        return [pair[0], pair[1]]
    if reading.x_column or reading.y_column:
        return []
    joint = find(names, "position", reading) if len(names) > 1 else None
    return [at for both in wide_columns(names).values() for at in both] or (
        [] if joint is None else [joint]
    )


def to_long(table: pd.DataFrame, name: str, reading: Reading, notes: list[str]) -> Long:
    """`name` is the animal's, if the table holds only one."""
    if any(table.index.names) or isinstance(table.index, pd.DatetimeIndex):
        table = table.rename_axis([level or "time" for level in table.index.names])
        table = table.reset_index([level for level in table.index.names if level not in table])
    names, places = list(table.columns), coordinate_columns(list(table.columns), reading)
    found = {what: find(names, what, reading) for what in ("time", "date", "id", "role", "visible")}
    for what in ("x", "y", *found):
        missing = (
            not places
            if what in "xy"
            else found[what] is None and getattr(reading, f"{what}_column", None)
        )
        if missing:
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

    columns = {what: table.iloc[:, at] for what, at in found.items() if at is not None}
    values = [table.iloc[:, at] for at in places]
    if len(places) == 1:  # such as "[1.5 2.0]" or "(1.5, 2.0)", in Mesa's agent table
        text = (
            values[0]
            .map(lambda xy: xy if isinstance(xy, str) else str(np.ravel(xy).tolist()))
            .astype("str")
        )
        values = [
            part
            for _, part in text.str.extract(
                r"[(\[]\s*([^\s,()\[\]]+)\)?[\s,]+(?:\S+\()?([^\s,()\[\]]+)"
            ).items()
        ]
    numbers = [
        to_numbers(column, reading.decimal or table.attrs.get("decimal"), notes)
        for column in values
    ]
    if len(table) and len(places) <= 2 and any(np.isnan(values).all() for values in numbers):
        notes.append(
            f"Column {names[places[0]]} or {names[places[-1]]} of {name} holds no numbers."
        )
    if "time" not in columns:
        if "id" in columns:
            raise InputError(
                f"no time column is among {', '.join(map(str, names[:30]))}; name it with --time-column"
            )
        columns["time"] = pd.Series(np.arange(len(table)), table.index)

    animals = [animal for animal, both in wide_columns(names).items() if both[0] in places]
    parts = [
        pd.DataFrame(
            columns
            | {"x": x, "y": y}
            | ({} if "id" in columns and len(places) <= 2 else {"id": animal}),
            copy=False,
        )
        for animal, x, y in zip(animals or [name], numbers[::2], numbers[1::2], strict=False)
    ]
    degrees = re.search("lon|lng", bare(names[places[0]])) and re.search(
        "lat", bare(names[places[-1]])
    )
    counts_frames = found["time"] is None or bool(re.fullmatch(FRAMES, bare(names[found["time"]])))
    rows = pd.concat(parts, ignore_index=True)
    rows.attrs = table.attrs
    return Long(rows, bool(degrees), counts_frames)


def plain_text(column: pd.Series) -> pd.Series:
    """With full-width digits and the like as the ordinary ones."""
    text = column.astype("str")
    return text if text.str.isascii().all() else text.str.normalize("NFKC")


def to_numbers(column: pd.Series, decimal: str | None, notes: list[str]) -> Any:
    """Floats, in which whatever is missing or unreadable is NaN."""
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(float, na_value=np.nan)
    text = (
        plain_text(column).str.replace(r"[\s'’\u00a0\u202f]", "", regex=True).str.replace("−", "-")
    )
    commas = text[text.str.fullmatch(r"[-+]?[\d.]*,[\d,.]*(?:[eE].*)?")]
    if len(commas):
        if commas.str.contains(r",\d*[.,]").any():
            decimal = "point"
        elif not commas.str.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}").all():
            decimal = "comma"
        elif text.str.contains(".", regex=False).any():
            decimal = "point"
        elif decimal is None:
            raise InputError(
                f"{commas.iloc[0]} could be either of two numbers; say which with --decimal point or comma"
            )
        text = (
            text.str.replace(",", "")
            if decimal == "point"
            else text.mask(text.str.contains(","), text.str.replace(".", "").str.replace(",", "."))
        )
    numbers = pd.to_numeric(text, errors="coerce").to_numpy(float, na_value=np.nan)
    junk = text[np.isnan(numbers) & text.str.contains(r"\d").to_numpy(bool)]
    if len(junk) > max(0.1 * len(text), 1):
        raise InputError(
            f"{len(junk):,} cells are not plain numbers, such as {junk.iloc[0][:40]!r}"
        )
    if len(junk):
        notes.append(
            f"Took {count(len(junk), 'unreadable cell')}, such as {junk.iloc[0][:40]!r}, as missing."
        )
    return numbers


def tidy_ids(ids: pd.Series) -> tuple[Any, list[Any]]:
    """Each row's animal, or -1 if it has none, and their names in natural order: 2 before 10."""
    codes, raw = pd.factorize(ids)
    Range(0, 4 * MAX_SHEEP).check("the number of animals (see --id-column)", len(raw))
    names = [_tidy(name) for name in raw.tolist()]
    ordered = sorted(set(names) - {""}, key=_natural)
    places = {name: at for at, name in enumerate(ordered)}
    return np.array([*(places.get(name, -1) for name in names), -1], np.int16).take(codes), ordered


def _tidy(name: Any) -> Any:
    if isinstance(name, float) and name.is_integer():  # whole numbers, in a column that had gaps
        return int(name)
    if isinstance(name, int):
        return name
    name = str(name).strip()
    return name[1:] if re.match(f"'{FORMULA}", name) else name


def _natural(name: Any) -> tuple[list[str], str]:
    return [
        part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(name))
    ], str(name)
