"""Compressed files and zips, unpacked a little at a time and only up to a limit."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from shepherdabm.core.checks import InputError
from shepherdabm.recordings.sources import PACKED, is_recording

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
ALWAYS, NEVER = 50 * 10**6, 10**9  # bytes unpacked
MAX_RATIO = 100  # between those two; tracks shrink to a tenth or so
CHUNK = 1 << 20


def unpack(path: Path, scratch: Path) -> list[Path]:
    """Write the tables that it holds into `scratch`."""
    if path.suffix.lower() == ".zip":
        return _unzip(path, scratch)
    target = scratch / path.stem
    if target.suffix.lower() in PACKED:
        raise InputError("it is packed twice; unpack it first")
    with OPENERS[path.suffix.lower()](path) as packed, target.open("wb") as file:
        while chunk := packed.read(CHUNK):
            file.write(chunk)
            check_size(path, file.tell())
    return [target]


def check_size(path: Path, unpacked: int) -> None:
    limit = min(max(ALWAYS, MAX_RATIO * path.stat().st_size), NEVER)
    if unpacked > limit:
        raise InputError(
            f"it unpacks to more than {limit // 10**6:,} MB; if that is right, give it as plain CSV"
        )


def _unzip(path: Path, scratch: Path) -> list[Path]:
    with zipfile.ZipFile(path) as archive:
        entries = [
            entry
            for entry in archive.infolist()
            if is_recording(name := PurePosixPath(entry.filename))
            and name.suffix.lower() not in PACKED
            and not entry.is_dir()
        ]
        if not entries:
            raise InputError("it holds no table and no saved run")
        check_size(path, sum(entry.file_size for entry in entries))  # zipfile reads no further
        return sorted(Path(archive.extract(entry, scratch)) for entry in entries)
