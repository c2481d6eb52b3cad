"""What may be written where. Only our own earlier output is replaced, and never an input."""

import hashlib
import json
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

from shepherdabm.core.checks import InputError
from shepherdabm.files.writing import SCRATCH, clear, whole_file, whole_set

MAX_RECORD = 64 * 10**6  # bytes
Record = dict[str, Any]


@dataclass(frozen=True)
class OutputFile:
    """A result that is one file."""

    path: Path
    is_ours: Callable[[Path], bool]
    overwrite: bool = False
    inputs: Collection[Path] = ()

    def check(self) -> None:
        """Refuse what writing would refuse, before any work is done."""
        check_writable(self.path.parent)
        if self.path.is_dir():
            raise InputError(f"{self.path} is a folder, not a file")
        if os.path.lexists(self.path):
            _check_unread(self.path, self.inputs)
            if not (_is_plain_file(self.path) and self.is_ours(self.path)):
                raise _not_ours(self.path)
            if not self.overwrite:
                raise InputError(
                    f"{self.path} exists; choose another name, or ask with --overwrite"
                )

    def writing(self) -> AbstractContextManager[Path]:
        self.check()
        return whole_file(self.path, self.check)


@dataclass(frozen=True)
class OutputFolder:
    """A result that is several files, and a JSON record that lists each with its SHA-256."""

    path: Path
    record_name: str
    overwrite: bool = False
    inputs: Collection[Path] = ()

    def check(self, names: Iterable[str] = ()) -> None:
        """Refuse what writing files of these names would refuse, before any work is done."""
        check_writable(self.path)
        clear(self.path)
        self._outgoing([*names, self.record_name])

    @contextmanager
    def writing(self, record: Record) -> Iterator[Path]:
        """A scratch folder, whose files replace the earlier result. Other files stay."""
        with whole_set(self.path, self._outgoing) as scratch:
            yield scratch
            files = {path.name: _sha256(path) for path in sorted(scratch.iterdir())}
            text = json.dumps(record | {"files": files}, indent=1, default=str)
            if len(text) > MAX_RECORD:
                raise InputError(f"{self.record_name} would be over {MAX_RECORD:,} bytes")
            (scratch / self.record_name).write_text(text, encoding="utf-8")

    def own_files(self, record: Record) -> set[str]:
        """The files of the earlier result that are as it left them, and its record."""
        listed = record.get("files", {})
        return {self.record_name} | {
            path.name
            for path in filter(_is_plain_file, self.path.iterdir())
            if path.name in listed and listed[path.name] == _sha256(path)
        }

    def _outgoing(self, names: list[str]) -> set[str]:
        record = read_record(self.path / self.record_name)
        ours = self.own_files(record) if record else set()
        for path in (self.path / name for name in sorted({*names, *ours})):
            if os.path.lexists(path):
                _check_unread(path, self.inputs)
                if path.name not in ours:
                    raise _not_ours(path)
        if not self.overwrite and any(
            not path.name.startswith(SCRATCH) for path in self.path.glob("*")
        ):
            raise InputError(
                f"{self.path} is not empty; choose another folder, or ask with --overwrite"
            )
        return ours


def read_record(path: Path) -> Record | None:
    """A record, or None if the file is missing or is something else."""
    if not _is_plain_file(path) or path.stat().st_size > MAX_RECORD:
        return None
    try:
        record = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        return None
    is_record = isinstance(record, dict) and isinstance(record.get("format"), int)
    return record if is_record and isinstance(record.get("files", {}), dict) else None


def check_writable(folder: Path) -> None:
    """Refuse a folder in which no file could be made. The folder itself is not made."""
    nearest = next(filter(os.path.lexists, [folder, *folder.parents]), folder)
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, not a folder")
    probe = nearest / f"{SCRATCH}{uuid4().hex}"  # on Windows, tempfile retries a refusal for hours
    try:
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise InputError(f"cannot write in {nearest}: {error.strerror}") from None


def _check_unread(path: Path, inputs: Iterable[Path]) -> None:
    if path.exists() and any(each.exists() and each.samefile(path) for each in inputs):
        raise InputError(f"{path} is being read, so it cannot be replaced; write somewhere else")


def _not_ours(path: Path) -> InputError:
    return InputError(
        f"{path} is not an earlier result, or has been changed since; "
        "move it away, or write somewhere else"
    )


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
