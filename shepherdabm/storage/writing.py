"""Writing files so that none is half written and none is replaced unasked."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock, Timeout

from shepherdabm.checks import InputError

SCRATCH = ".writing-"


def check_folder(folder: Path, overwrite: bool) -> None:
    """Refuse a folder that holds anything, before any work is done."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder")
    if not overwrite and folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty; choose another folder, or ask with --overwrite")


def check_file(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a file")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists; choose another name, or ask with --overwrite")


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` once all of them are written."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=SCRATCH, dir=folder) as scratch:
        yield Path(scratch)
        for path in [path for path in Path(scratch).rglob("*") if path.is_file()]:
            target = folder / path.relative_to(scratch)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A scratch path that becomes `path` once it is written."""
    with filling(path.parent) as scratch:
        yield scratch / path.name


@contextmanager
def claiming(folder: Path, name: str, plan: dict[str, Any]) -> Iterator[None]:
    """Hold a folder for work that can be resumed. It must be empty, or hold the same plan."""
    record, text = folder / f"{name}.json", json.dumps(plan, indent=1)
    if folder.is_file():
        raise InputError(f"{folder} is a file, not a folder")
    if not record.exists() and any(folder.glob("[!.]*")):
        raise InputError(f"{folder} holds other files; choose a new folder for this {name}")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"another {name} is running in {folder}") from None
    with lock:
        if not record.exists():
            with whole_file(record) as scratch:
                scratch.write_text(text, encoding="utf-8")
        elif record.read_text("utf-8", "replace") != text:
            raise InputError(
                f"{folder} holds a different {name} (see {record.name}); choose another folder"
            )
        for leftover in folder.glob(SCRATCH + "*"):  # from a process that was killed
            shutil.rmtree(leftover)
        yield
