"""The cells of a point's columns as positions: complex numbers, NaN where there is none."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import count
from shepherdabm.core.reading import Reading
from shepherdabm.recordings.cells import plain_text, to_numbers
from shepherdabm.recordings.names import bare
from shepherdabm.recordings.patterns import groups, numbers_in
from shepherdabm.recordings.points import Point

PAIR = r"[(\[]\s*(?P<x>[^\s,()\[\]]+)\)?[\s,]+(?:\S+\()?(?P<y>[^\s,()\[\]]+)"
AMOUNT = r"\d+(?:[.,]\d+)?"
ANGLE = (
    rf"^[-+NSEW]?\s*(?P<degrees>{AMOUNT})[°\s]*(?:(?P<minutes>{AMOUNT})['′’\s]*)?"
    rf"(?:(?P<seconds>{AMOUNT})[\"′”'\s]*)?[NSEW]?$"
)
HEMISPHERES = (("E", "W"), ("N", "S"))  # of x and of y, the positive one first
MIN_LIKELIHOOD = 0.5


def read_points(
    table: pd.DataFrame, points: Sequence[Point], reading: Reading, notes: list[str]
) -> list[Array]:
    decimal = reading.decimal or table.attrs.get("decimal")
    least = MIN_LIKELIHOOD if reading.min_likelihood is None else reading.min_likelihood
    found, n_unlikely = [], 0
    for point in points:
        xy = np.empty(len(table), complex)
        xy.real, xy.imag = _coordinates(table, point, decimal, notes)
        if point.likelihood is not None:
            unlikely = to_numbers(table.iloc[:, point.likelihood], decimal, notes) < least
            n_unlikely += int((unlikely & np.isfinite(xy)).sum())
            xy[unlikely] = np.nan
        found.append(xy)
    if n_unlikely:
        notes.append(
            f"Dropped {count(n_unlikely, 'point')} with a likelihood under {least:g} "
            "(see --min-likelihood)."
        )
    return found


def mean_of(parts: list[Array]) -> Array:
    """Of those that are there."""
    if len(parts) == 1:
        return parts[0]
    total, n_seen = np.zeros_like(parts[0]), np.zeros(len(parts[0]))
    for part in parts:
        seen = np.isfinite(part)
        np.add(total, part, out=total, where=seen)
        n_seen += seen
    with np.errstate(invalid="ignore"):
        return total / n_seen


def in_degrees(table: pd.DataFrame, point: Point) -> bool:
    x, y = (bare(table.columns[point.places[end]]) for end in (0, -1))
    return bool(re.search("lon|lng", x) and "lat" in y)


def _coordinates(
    table: pd.DataFrame, point: Point, decimal: str | None, notes: list[str]
) -> list[Array]:
    columns = [table.iloc[:, at] for at in point.places]
    if len(columns) == 1:  # such as "[1.5 2.0]" or "(1.5, 2.0)", in Mesa's agent table
        text = columns[0].map(lambda xy: xy if isinstance(xy, str) else str(np.ravel(xy).tolist()))
        columns = [pd.Series(axis, dtype="str") for axis in groups(text.astype("str"), PAIR)]
    if in_degrees(table, point):
        numbers = [
            _signed(_angles(column, decimal, notes), table, at, letters)
            for column, at, letters in zip(columns, point.places, HEMISPHERES, strict=True)
        ]
    else:
        numbers = [to_numbers(column, decimal, notes) for column in columns]
    for at, values in zip(point.places, numbers, strict=False):
        if len(values) and np.isnan(values).all():
            notes.append(f"There are no numbers in column {table.columns[at]}.")
    return numbers


def _angles(column: pd.Series, decimal: str | None, notes: list[str]) -> Array:
    """Degrees, which may be written as 32.6 S, W56.3 or 32°36'03"S."""
    if pd.api.types.is_numeric_dtype(column):
        return to_numbers(column, decimal, notes)
    text = plain_text(column).str.strip().str.upper().str.replace("O", "°")
    spelt = text.str.contains(r"\d.*(?:°|[NSEW]$)|^[NSEW]\s*\d").to_numpy(bool)
    degrees, minutes, seconds = numbers_in(text[spelt], ANGLE)
    size = degrees + np.nan_to_num(minutes) / 60 + np.nan_to_num(seconds) / 3600
    angles = np.full(len(column), np.nan)
    angles[spelt] = np.where(text[spelt].str.contains("[-SW]"), -size, size)
    rest = np.isnan(angles)
    angles[rest] = to_numbers(column[rest], decimal, notes)
    return angles


def _signed(angles: Array, table: pd.DataFrame, place: int, letters: tuple[str, str]) -> Array:
    """With the sign that its header, or a column of hemispheres, gives it."""
    if re.search(rf"[\W_]{letters[1]}\W*$", str(table.columns[place]).upper()):
        return -angles if np.nanmin(angles, initial=0) == 0 else angles
    usual = f"{''.join(letters).lower()}|hemi|indicator|northsouth|eastwest|^(?:lat|lon)"
    for at, name in enumerate(table.columns):
        if at != place and (at == place + 1 or re.search(usual, bare(name))):
            column = table.iloc[:, at]
            if pd.api.types.is_numeric_dtype(column):
                continue
            words = column.astype("str").str.strip().str.upper()
            side = words.str.replace("(?:ORTH|OUTH|AST|EST)$", "", regex=True)
            if side[~np.isnan(angles)].isin(letters).mean() > 0.9:
                return np.where(side == letters[1], -np.abs(angles), angles)
    return angles
