"""Which files make one recording: collars belong together, and drives stand apart."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import combinations
from pathlib import Path

from shepherdabm.core.checks import InputError, count
from shepherdabm.files.outputs import read_record
from shepherdabm.recordings.pieces import Piece
from shepherdabm.recordings.sources import files_in, holds_a_run, is_recording, stem
from shepherdabm.storage.saved import RECORD

TOGETHER, APART = "together", "apart"
RESULTS = {"survey": "survey.json", "fit": "fit.json"}  # the records of folders to pass over
SWEEP = "sweep.json"
Read = Callable[[str, Path | list[Path]], list[Piece]]


class Splitter:
    """Walks over paths. `files` settles whether loose files are read together or apart."""

    def __init__(self, read: Read, files: str | None) -> None:
        self.read, self.files = read, files
        self.notes: list[str] = []

    def split(self, paths: list[Path]) -> Iterator[Piece]:
        """Each recording, named by its path from the folder that holds them all."""
        paths = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100, which keeps links
        paths = [*dict.fromkeys(path.parent if path.name == RECORD else path for path in paths)]
        folders = [path if _is_folder(path) else path.parent for path in paths]
        self.root = Path(os.path.commonpath(folders))
        return self._among(paths, ())

    def _among(self, paths: list[Path], above: tuple[Path, ...]) -> Iterator[Piece]:
        packets = dict.fromkeys(path for path in paths if path.is_dir() or holds_a_run(path))
        if loose := [path for path in paths if path not in packets]:
            yield from self._loose(loose)
        stems = Counter(map(stem, paths))
        for path in packets:
            if holds_a_run(path):
                yield from self.read(self._name(path, stems), path)
            elif path.resolve() not in above:  # a link may lead back up
                yield from self._within(path, (*above, path.resolve()))

    def _within(self, folder: Path, above: tuple[Path, ...]) -> Iterator[Piece]:
        try:
            inside = [path for path in sorted(folder.iterdir()) if _is_packet(path)]
            if not read_record(folder / SWEEP):  # whose own tables only sum up its runs
                inside = files_in(folder) + inside
        except OSError as error:
            yield Piece(self._name(folder), InputError(f"cannot open it: {error.strerror}"))
        else:
            yield from self._among(inside, above)

    def _loose(self, paths: list[Path]) -> list[Piece]:
        if self.files != TOGETHER:
            stems = Counter(map(stem, paths))
            pieces = [piece for path in paths for piece in self.read(self._name(path, stems), path)]
            if len(paths) == 1 or self.files == APART or not _are_one(pieces):
                return pieces
            if any(piece.roles for piece in pieces):
                self.notes.append("Files of one animal each were read together (see --files).")
        folder = Path(os.path.commonpath([path.parent for path in paths]))
        # A whole folder is read as `observe` reads it, which passes over tables of other things.
        is_whole_folder = folder.is_dir() and paths == files_in(folder)
        return self.read(self._name(folder), folder if is_whole_folder else paths)

    def _name(self, path: Path, stems: Counter[str] | None = None) -> str:
        """A file loses its suffix if no other of the `stems` is its own."""
        if path == self.root:
            return path.name
        if stems and stems[stem(path)] == 1 and not path.is_dir():
            path = path.with_name(stem(path))
        return path.relative_to(self.root).as_posix()


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not holds_a_run(path)


def _is_packet(path: Path) -> bool:
    """Whether this is a folder or a zip that may hold recordings, or a broken link to one."""
    if path.name.startswith((".", "__")):
        return False
    if path.is_dir():
        return not any(read_record(path / record) for record in RESULTS.values())
    return path.suffix.lower() == ".zip" or (is_recording(path) and not path.exists())


def _are_one(pieces: list[Piece]) -> bool:
    """Whether files are the parts of one recording. Those that cannot be read have no say."""
    flocks = [piece for piece in pieces if len(piece.roles) > 1]
    lone = [piece for piece in pieces if len(piece.roles) == 1]
    if not flocks:
        return True  # if none can be read, that gives their fault once
    n_flocks = Counter(animal for flock in flocks for animal in flock.roles)
    for piece in lone:
        # One of a flock's own animals is what is left of a drive. Any other could be its collar.
        if (animal := next(iter(piece.roles))) not in n_flocks:
            size = count(len(flocks[0].roles), "animal")
            raise _ask(f"{piece.name} holds only {animal}, and {flocks[0].name} {size}")
    for piece in flocks:
        if set(piece.roles.values()) == {"dog"}:
            raise _ask(f"{piece.name} holds only dogs")
    for one, other in combinations([flock for flock in flocks if flock.dates], 2):
        starts, ends = zip(one.dates or (), other.dates or (), strict=True)
        if max(starts) < min(ends) and one.roles.keys().isdisjoint(other.roles):
            raise _ask(f"{one.name} and {other.name} hold different animals at the same time")
    return False


def _ask(doubt: str) -> InputError:
    return InputError(
        f"{doubt}; give --files {TOGETHER} if a folder's files are one recording, "
        f"or --files {APART} if each is its own"
    )
