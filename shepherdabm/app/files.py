"""Runs on their way to and from the browser."""

import io
import json
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

from shepherdabm.core.checks import InputError
from shepherdabm.observation import Report
from shepherdabm.recordings import open_run
from shepherdabm.recordings.sources import holds_a_run
from shepherdabm.storage.saved import OPENINGS, RECORD, RunFolder, SavedRun, load_run

MAX_UPLOAD = 500_000_000  # bytes; the browser sends no more
Uploads = list[tuple[str, bytes | bytearray]]  # names and contents


def zipped(run: SavedRun, report: Report) -> bytes:
    buffer = io.BytesIO()
    with TemporaryDirectory() as folder, zipfile.ZipFile(buffer, "w") as archive:
        RunFolder(Path(folder)).save(run, report)
        for path in sorted(Path(folder).iterdir()):
            archive.write(path, path.name, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def title(uploads: Uploads) -> str:
    return uploads[0][0] if len(uploads) == 1 else f"{len(uploads)} files"


def saved_run(uploads: Uploads) -> SavedRun | None:
    """The saved run that these files are, or None if they may be a recording."""
    with _on_disk(uploads) as paths:
        if (path := next(filter(holds_a_run, paths), None)) is None:
            return None
        run, own = load_run(path), {path.name}
        if path.name == RECORD:
            own |= {*(json.loads(path.read_bytes()).get("files") or OPENINGS)}
        if others := [each.name for each in paths if each.name not in own]:
            raise InputError(f"{path.name} is a saved run, so open it without {', '.join(others)}")
        return run


def recording(uploads: Uploads, **options: Any) -> SavedRun:
    with _on_disk(uploads) as paths:
        return open_run(paths, **options)


@contextmanager
def _on_disk(uploads: Uploads) -> Iterator[list[Path]]:
    """No name can lead out of the scratch folder."""
    with TemporaryDirectory() as folder:
        paths = [Path(folder, PureWindowsPath(name).name) for name, _ in uploads]
        for path, n in Counter(paths).items():
            if n > 1:
                raise InputError(f"{n} of the files are called {path.name}; rename or zip them")
        for path, (name, content) in zip(paths, uploads, strict=True):
            try:
                path.write_bytes(content)
            except (OSError, ValueError):
                raise InputError(f"cannot take in a file called {name!r}") from None
        yield paths
