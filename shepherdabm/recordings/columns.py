"""Any table as one long table: a row for each time and animal."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import Choice, InputError, count
from shepherdabm.core.reading import METRES, Reading
from shepherdabm.recordings import identities, runs, units
from shepherdabm.recordings.names import candidates, find, lacking
from shepherdabm.recordings.points import Point, find_points, labelled_points, no_points, owners
from shepherdabm.recordings.positions import in_degrees, mean_of, read_points
from shepherdabm.recordings.time_columns import ROW, read_times


class Long(NamedTuple):
    """A row for each position, in metres and seconds wherever the units are known."""

    rows: pd.DataFrame  # id, time, point (complex), and perhaps role
    degrees: bool  # whether the points are longitude and latitude
    dated: bool  # whether the times are seconds since 1970
    length_unit: str | None  # as it was stated
    time_unit: str | None
    is_array: bool  # whose frames all count, even those with no position


def to_long(table: pd.DataFrame, name: str, reading: Reading, notes: list[str]) -> Long:
    """`name` is the animal's, if the table holds only one."""
    names = list(table.columns)
    points = _points(names, reading, notes)
    table = runs.chosen_run(_visible(table, reading, notes), reading)
    whose = owners(points, _is_identified(table, points, reading))
    table, points, whose = _chosen_part(table, points, whose, reading, notes)

    degrees = in_degrees(table, points[0])
    if reading.coordinates is not None:
        degrees = reading.coordinates == "degrees"
    positions, length_unit = _positions(table, points, degrees, reading, notes)
    parts: dict[str | None, list[Array]] = {}
    for (animal, _), position in zip(whose, positions, strict=True):
        parts.setdefault(animal, []).append(position)
    animals = {animal: mean_of(own) for animal, own in parts.items()}

    taken = {at for point in points for at in (*point.places, point.likelihood) if at is not None}
    placed = np.any([np.isfinite(point) for point in animals.values()], axis=0)
    time, dated, time_unit, used = read_times(table, taken, placed, reading, notes)
    runs.check_one_run(table, time, reading, notes)

    shared: dict[str, Any] = {"time": time}
    for what in ("role", "part"):
        if (at := find(names, what, reading)) is not None:
            shared[what] = table.iloc[:, at].array
            taken.add(at)
    if None in animals:
        unused = [at for at in range(len(names)) if at not in taken and names[at] not in used]
        ids = _ids(table, unused, shared, animals[None], reading, notes)
        if ids is not None and not used and reading.time_column != ROW:
            raise lacking("time", names)
        blocks = [{"id": name if ids is None else ids.array, "point": animals[None]}]
    else:
        blocks = [{"id": animal, "point": point} for animal, point in animals.items()]
    tables = [pd.DataFrame(shared | own, copy=False) for own in blocks]
    rows = tables[0] if len(tables) == 1 else pd.concat(tables, ignore_index=True)
    if "part" in rows:
        rows = _mean_of_rows(rows)
    return Long(rows, degrees, dated, length_unit, time_unit, "is_array" in table.attrs)


def _points(names: list[Any], reading: Reading, notes: list[str]) -> list[Point]:
    """The columns of positions, once every column that an option names is known to be there."""
    for what in ("x", "y", "date", "id", "role", "run"):
        given = getattr(reading, f"{what}_column")
        if given is not None and not candidates(names, what, reading):
            raise lacking(what, names, given)
    points = find_points(names, reading)
    if not points:
        raise InputError(no_points(f"it has {', '.join(map(str, names[:30]))}", reading))
    chosen = {point.places for point in points}
    if others := [point.label for point in labelled_points(names) if point.places not in chosen]:
        notes.append(f"Did not use the x and y of {', '.join(others[:10])} (see --x-column).")
    return points


def _visible(table: pd.DataFrame, reading: Reading, notes: list[str]) -> pd.DataFrame:
    if (at := find(list(table.columns), "visible", reading)) is None:
        return table
    hidden = table.iloc[:, at].astype(str).str.lower() == "false"
    if hidden.any():
        notes.append(f"Dropped {count(hidden.sum(), 'row')} marked as not visible.")
    return table[~hidden]


def _is_identified(table: pd.DataFrame, points: list[Point], reading: Reading) -> bool:
    """Whether a column says who is who, so that several points are the parts of one body."""
    ids = [table.iloc[:, at] for at in candidates(list(table.columns), "id", reading)]
    if len(points) == 1 or not ids:
        return False
    posed = reading.id_column is not None or points[0].likelihood is not None
    return posed or any(1 < column.nunique() < len(column) for column in ids)


def _chosen_part(
    table: pd.DataFrame,
    points: list[Point],
    whose: list[tuple[str | None, str]],
    reading: Reading,
    notes: list[str],
) -> tuple[pd.DataFrame, list[Point], list[tuple[str | None, str]]]:
    """Only the rows or the points of `body_part`, if it is given."""
    at = find(list(table.columns), "part", reading)
    labels = [part for _, part in whose] if at is None else table.iloc[:, at].dropna().unique()
    parts = [part for part in dict.fromkeys(map(str, labels)) if part]
    if reading.body_part is None:
        if len(parts) > 1:
            notes.append(f"Put each animal at the mean of {', '.join(parts)} (see --body-part).")
        return table, points, whose
    if not parts:
        raise InputError("it has no body parts to pick from with --body-part")
    wanted = Choice(parts).check("body_part", reading.body_part)
    if at is not None:
        return table[table.iloc[:, at].astype("str") == wanted], points, whose
    kept = [index for index, (_, part) in enumerate(whose) if part == wanted]
    return table, [points[index] for index in kept], [whose[index] for index in kept]


def _positions(
    table: pd.DataFrame, points: list[Point], degrees: bool, reading: Reading, notes: list[str]
) -> tuple[list[Array], str | None]:
    """Each point's positions, in metres if they have a unit of length, and that unit."""
    if reading.min_likelihood is not None and all(point.likelihood is None for point in points):
        raise InputError("it has no likelihoods for --min-likelihood to act on")
    positions = read_points(table, points, reading, notes)
    if degrees:
        if reading.length_unit not in (None, "m"):
            raise InputError("longitude and latitude take no --length-unit")
        return positions, "m"
    headers = [
        table.columns[at] if len(point.label) != 1 else str(table.columns[at]).replace("_", "")
        for point in points
        for at in (point.places[0], point.places[-1])
    ]  # x_m is no length if m is an animal
    stated = units.length_units(headers, reading.length_unit)
    for position, x, y in zip(positions, stated[::2], stated[1::2], strict=True):
        if METRES.get(x or "", 1) != 1 or METRES.get(y or "", 1) != 1:
            position.real *= METRES[x or "m"]
            position.imag *= METRES[y or "m"]
    return positions, units.shared(stated, METRES, "length")


def _ids(
    table: pd.DataFrame,
    unused: list[int],
    shared: dict[str, Any],
    point: Array,
    reading: Reading,
    notes: list[str],
) -> pd.Series | None:
    at = identities.find_id(table, shared["time"], point, reading, notes)
    ids = None if at is None else table.iloc[:, at]
    known = candidates(list(table.columns), "id", reading)
    others = [table.iloc[:, place] for place in unused if place not in known]
    if others and reading.id_column is None and not {"role", "part"} & set(shared):
        identities.check_unused(others, ids, shared["time"], point)
    return ids


def _mean_of_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """For a table with a row for each body part."""
    rows = rows[np.isfinite(rows["point"])]
    keys = [rows[name] for name in ("id", "time", "role") if name in rows]
    xy = pd.DataFrame({"x": np.real(rows["point"]), "y": np.imag(rows["point"])}, rows.index)
    means = xy.groupby(keys, dropna=False, sort=False).mean()
    return (means["x"] + 1j * means["y"]).rename("point").reset_index()
