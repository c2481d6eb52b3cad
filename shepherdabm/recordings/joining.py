"""The files of one recording as one long table."""

from collections import Counter
from typing import Any

import pandas as pd

from shepherdabm.core.checks import InputError
from shepherdabm.core.reading import METRES, SECONDS, Reading
from shepherdabm.recordings import units
from shepherdabm.recordings.columns import Long, to_long
from shepherdabm.recordings.formats import NoPositions, Table, load
from shepherdabm.recordings.sources import TABLES


def load_all(sources: list[Any], reading: Reading, notes: list[str]) -> list[Table]:
    """The tables of one recording's files, DataFrames or arrays."""
    tables = []
    for at, source in enumerate(sources):
        try:
            tables += load(source, str(at), reading, notes)
        except NoPositions as error:
            if len(sources) == 1:
                raise
            raise NoPositions(f"{error}, or give the folder, to pass such files over") from None
    if not tables:
        raise InputError(
            f"there are no files to read ({', '.join(TABLES)}); if they are in subfolders, "
            "name one of those, or survey them all"
        )
    if reading.sheet is not None and not any(table.sheet for table in tables):
        raise InputError("--sheet is for workbooks, and there is none")
    return tables


def joined(tables: list[Table], reading: Reading, notes: list[str]) -> Long:
    """All tables as one long one."""
    names = _distinct_names(tables)
    parts = [_long(table, name, reading, notes) for table, name in zip(tables, names, strict=True)]
    if len({part.degrees for part in parts}) > 1:
        raise InputError("some files have longitude and latitude, and others x and y")
    rows = [part.rows for part in parts]
    if len(rows) > 1 and _share_one_id(rows):  # as trackers do that number each file from one
        rows = [own.assign(id=name) for own, name in zip(rows, names, strict=True)]
    return parts[0]._replace(
        rows=pd.concat(rows, ignore_index=True),
        length_unit=units.shared((part.length_unit for part in parts), METRES, "length"),
        time_unit=units.shared((part.time_unit for part in parts), SECONDS, "time"),
    )


def _distinct_names(tables: list[Table]) -> list[str]:
    """Files of one name are told apart by their folders. Sheets of one name are one animal's."""
    uses = Counter(table.name for table in tables)
    return [
        str(table.path)
        if table.path and uses[table.name] > 1 and table.name != table.sheet
        else table.name
        for table in tables
    ]


def _long(table: Table, name: str, reading: Reading, notes: list[str]) -> Long:
    try:
        return to_long(table.cells, name, reading, notes)
    except InputError as error:
        if table.path is None:
            raise
        raise InputError(f"cannot read {table.path.name}: {error}") from None


def _share_one_id(tables: list[pd.DataFrame]) -> bool:
    """Whether every file calls its one animal the same, at times that overlap."""
    ids = set[str]()
    for rows in tables:
        ids.update(map(str, rows["id"].dropna().unique()[:2]))
        if len(ids) > 1:
            return False
    first, second = (rows["time"] for rows in tables[:2])
    return bool(ids) and max(first.min(), second.min()) < min(first.max(), second.max())
