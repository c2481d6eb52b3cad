"""The files of a folder or of a zip, read alike, and never past a stated size."""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath

from shepherdabm.core.checks import InputError
from shepherdabm.files.writing import recover

MAX_UNZIPPED = 10**9  # bytes
MAX_RATIO, SMALL = 100, 10**7  # a run packs far less tightly, so only a small zip may do so
ENCRYPTED = 0x1  # among an entry's flags
Read = Callable[[str, int], bytes]  # a file by its name, if it has at most so many bytes


@contextmanager
def open_bundle(path: Path, record: str) -> Iterator[Read]:
    """Read the files that lie beside `record`. `path` is that file, its folder, or a zip."""
    if path.name == record or not path.is_file():
        folder = path.parent if path.name == record else path
        recover(folder)
        yield partial(_from_folder, folder)
        return
    with zipfile.ZipFile(path) as archive:
        _check_zip(archive.infolist(), path.stat().st_size)
        records = [name for name in archive.namelist() if PurePosixPath(name).name == record]
        yield partial(_from_zip, archive, records[0].removesuffix(record) if records else "")


def _check_zip(entries: list[zipfile.ZipInfo], packed: int) -> None:
    advice = "unpack it yourself and give the folder"
    size = sum(entry.file_size for entry in entries)
    if size > min(MAX_UNZIPPED, max(SMALL, MAX_RATIO * packed)):
        raise InputError(f"it unpacks to {size:,} bytes; if you trust it, {advice}")
    for entry in entries:
        if entry.flag_bits & ENCRYPTED:
            raise InputError(f"it is locked with a password; {advice}")
        # Python unpacks the other methods with no limit, whatever size an entry claims.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"it is packed by an unusual method; {advice}")


def _from_zip(archive: zipfile.ZipFile, prefix: str, name: str, limit: int) -> bytes:
    if prefix + name not in archive.namelist():
        raise InputError(f"there is no {name} in it")
    entry = archive.getinfo(prefix + name)
    _check_size(name, entry.file_size, limit)
    with archive.open(entry) as file:
        return file.read(entry.file_size)  # an entry that lies then fails its checksum


def _from_folder(folder: Path, name: str, limit: int) -> bytes:
    if not (folder / name).is_file():
        raise InputError(f"there is no {name} in it")
    _check_size(name, (folder / name).stat().st_size, limit)
    return (folder / name).read_bytes()


def _check_size(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{name} has {size:,} bytes, and should have at most {limit:,}")
