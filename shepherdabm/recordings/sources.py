"""Which files a source stands for."""

import glob
import zipfile
from os import PathLike
from pathlib import Path, PurePath
from typing import Any

import pandas as pd

from shepherdabm.core.checks import InputError
from shepherdabm.storage.saved import DAMAGE, RECORD, is_saved_run

PLAIN = (".csv", ".tsv", ".txt", ".parquet", ".npy")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLES = (*PLAIN, *WORKBOOKS, ".gpx")
COMPRESSED = (".gz", ".bz2", ".xz")
PACKED = (*COMPRESSED, ".zip")


def source_files(source: Any) -> list[Path]:
    """Every file that reading `source` opens. A saved run stands for its zip or all its files."""
    files = []
    for path in (each for each in named_sources(source) if isinstance(each, Path)):
        folder = path.parent if path.name == RECORD else path
        if not folder.is_dir():
            files.append(path)
        elif holds_a_run(folder):
            files += sorted(each for each in folder.iterdir() if each.is_file())
        else:
            files += files_in(folder)
    return files


def named_sources(source: Any) -> list[Any]:
    """The paths, tables and arrays that were given, with patterns such as *.csv expanded."""
    several = isinstance(source, list | tuple) and all(
        isinstance(each, str | PathLike | pd.DataFrame) for each in source
    )
    found: list[Any] = []
    for each in source if several else [source]:
        found += _matches(Path(each)) if isinstance(each, str | PathLike) else [each]
    return found


def files_in(folder: Path) -> list[Path]:
    """Its recordings, without zips and without copies of a plain table in another format."""
    files = [path for path in sorted(folder.iterdir()) if is_recording(path) and path.is_file()]
    plain = {path.stem for path in files if path.suffix.lower() in PLAIN}
    return [path for path in files if path.suffix.lower() in PLAIN or stem(path) not in plain]


def is_recording(path: PurePath) -> bool:
    """Whether a file in a folder or a zip is worth opening, by its name."""
    name = path.name.lower()
    if name.startswith((".", "~$", "readme", "licen")):
        return False
    return (path.stem.lower() if name.endswith(COMPRESSED) else name).endswith(TABLES)


def stem(path: Path) -> str:
    """Such as "ewe" for ewe.csv or ewe.csv.gz."""
    return Path(path.stem).stem if path.suffix.lower() in COMPRESSED else path.stem


def holds_a_run(path: Path) -> bool:
    """Whether this is a saved run. A zip without a run's record is a zip of tables."""
    if path.suffix.lower() != ".zip" or path.is_dir():
        return is_saved_run(path)
    try:
        with zipfile.ZipFile(path) as archive:
            return any(Path(name).name == RECORD for name in archive.namelist())
    except DAMAGE:
        return True  # `load_run` says what is wrong with it


def _matches(path: Path) -> list[Path]:
    if path.exists() or not glob.has_magic(str(path)):
        return [path]
    found = sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    if not found:
        raise InputError(f"no file matches {path}")
    return found
