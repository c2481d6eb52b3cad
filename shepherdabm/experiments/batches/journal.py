"""`runs.csv`, which is both the result and the record of what is done."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from shepherdabm.core.checks import InputError
from shepherdabm.files.tables import as_csv
from shepherdabm.files.writing import whole_file


class Journal:
    """A run is done when its line is whole. Lines come in any order, and are sorted at the end."""

    def __init__(self, path: Path, columns: list[str], n_runs: int) -> None:
        self.path, self.columns = path, columns
        self._starts = np.zeros(n_runs, np.int64)  # where each run's line is; 0 if it has none
        self._header = as_csv({name: [] for name in columns}, header=True)
        if not path.exists():
            with whole_file(path) as scratch:
                scratch.write_bytes(self._header)
        self._read()

    @property
    def n_done(self) -> int:
        return int(np.count_nonzero(self._starts))

    def to_do(self) -> Iterator[int]:
        return (run for run, start in enumerate(self._starts) if not start)

    def add(self, row: dict[str, Any]) -> None:
        line = as_csv({name: [_one_line(row.get(name))] for name in self.columns}, header=False)
        start = self.path.stat().st_size
        try:
            with self.path.open("ab") as file:
                file.write(line)
                file.flush()
                os.fsync(file.fileno())
        except OSError:  # a full disk may have taken half of it
            os.truncate(self.path, start)
            raise
        self._starts[row["run"]] = start

    def sort(self) -> None:
        if (np.diff(self._starts) > 0).all():
            return
        with (
            whole_file(self.path) as scratch,
            self.path.open("rb") as old,
            scratch.open("wb") as new,
        ):
            new.write(self._header)
            for start in self._starts:
                old.seek(int(start))
                new.write(old.readline())

    def _read(self) -> None:
        with self.path.open("rb") as file:
            edited, start = file.readline() != self._header, len(self._header)
            for line in file:
                if not line.endswith(b"\n"):
                    break
                run = line.partition(b",")[0]
                edited |= (
                    not run.isdigit()
                    or int(run) >= len(self._starts)
                    or bool(self._starts[int(run)])
                )
                if edited:
                    break
                self._starts[int(run)], start = start, start + len(line)
        if edited:
            raise InputError(f"{self.path} has been edited, so it cannot be resumed; move it away")
        if start < self.path.stat().st_size:
            os.truncate(self.path, start)


def is_finished(path: Path, n_runs: int) -> bool:
    """Whether a journal with any columns has a whole line for each run."""
    if not path.exists():
        return False
    with path.open("rb") as file:
        runs = (line.partition(b",")[0] for line in file if line.endswith(b"\n"))
        done = np.fromiter((int(run) for run in runs if run.isdigit()), float)
    return np.array_equal(np.sort(done), np.arange(n_runs))


def _one_line(value: Any) -> Any:
    if isinstance(value, int) and abs(value) >= 2**63:  # too long for Arrow
        return str(value)
    if value is None or isinstance(value, int | float | np.number | np.bool_):
        return value
    return " ".join(str(value).splitlines())
