"""The one way in which files are written: aside, synced, and then renamed.

Work in progress lies in the folder that it is for, under names that start with `.writing-`.
"""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

SCRATCH = ".writing-"
NEW, OLD, READY, LOCK = (SCRATCH + name for name in ("new", "old", "ready", "lock"))


@contextmanager
def whole_file(path: Path, check: Callable[[], object] | None = None) -> Iterator[Path]:
    """A scratch path that becomes `path` once it is written, unless `check` then raises."""
    with _scratch(path.parent) as scratch:
        yield scratch / path.name
        _sync_file(scratch / path.name)
        if check:
            check()
        (scratch / path.name).replace(path)


@contextmanager
def whole_set(folder: Path, outgoing: Callable[[list[str]], Iterable[str]]) -> Iterator[Path]:
    """A scratch folder whose files enter `folder` all together, or not at all.

    `outgoing` is given the new files' names. It raises, or names the files that they replace.
    Those move aside first, and one rename then decides the matter: up to it an interruption
    brings them back, and after it the new files come in. Old and new never stand side by side.
    """
    with _scratch(folder) as scratch:
        yield scratch
        for path in scratch.iterdir():
            _sync_file(path)
        _sync_folder(scratch)
        names = outgoing([path.name for path in scratch.iterdir()])
        (folder / OLD).mkdir()
        for name in sorted(names, key=_record_last, reverse=True):
            (folder / name).replace(folder / OLD / name)
        _sync_folder(folder)
        scratch.replace(folder / READY)
        _sync_folder(folder)


def is_interrupted(folder: Path) -> bool:
    """Whether a set of files is halfway in, as after a kill."""
    return _is_real_folder(folder / OLD)


def recover(folder: Path) -> None:
    """Make an interrupted set of files whole again, before it is read."""
    if is_interrupted(folder):
        with locked(folder / LOCK):
            _settle(folder)


def clear(folder: Path) -> None:
    """`recover`, and remove whatever else a killed process has left."""
    if any(folder.glob(SCRATCH + "*")):
        with locked(folder / LOCK):
            _settle(folder)


@contextmanager
def locked(path: Path, *, wait: bool = True) -> Iterator[None]:
    """Hold a lock that ends with its process, and leave no file. May raise `filelock.Timeout`."""
    with FileLock(path).acquire(blocking=wait):
        try:
            yield
        finally:
            with suppress(OSError):  # Windows keeps an open file, and filelock removes it there
                path.unlink()


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """An empty scratch folder. Writers take turns, so any other is a dead process's."""
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder / LOCK):
        _settle(folder)
        try:
            (folder / NEW).mkdir()
            yield folder / NEW
        finally:
            _settle(folder)


def _settle(folder: Path) -> None:
    """Bring in the new files if they are ready, or else bring back the old, and tidy up."""
    if is_interrupted(folder):
        source = folder / (READY if _is_real_folder(folder / READY) else OLD)
        for name in sorted((path.name for path in source.iterdir()), key=_record_last):
            if not os.path.lexists(folder / name):
                (source / name).replace(folder / name)
        _sync_folder(folder)
        shutil.rmtree(folder / OLD)  # before READY, which says that these are not to come back
    for leftover in filter(_is_real_folder, list(folder.glob(SCRATCH + "*"))):
        shutil.rmtree(leftover)
    _sync_folder(folder)


def _record_last(name: str) -> tuple[bool, str]:
    """A result's record vouches for its other files, so it is the last in and the first out."""
    return name.endswith(".json"), name


def _is_real_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _sync_file(path: Path) -> None:
    with path.open("r+b") as file:  # Windows syncs only what is open for writing
        os.fsync(file.fileno())


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network disks cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
