"""Runs on their way to and from the browser."""

import io
import zipfile
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from shepherdabm.checks import InputError
from shepherdabm.observation import Report
from shepherdabm.recordings import SavedRun, load_run, write_run

MAX_UPLOAD = 500_000_000  # bytes; the browser refuses more before it sends any


def zipped(run: SavedRun, report: Report) -> bytes:
    buffer = io.BytesIO()
    with TemporaryDirectory() as folder, zipfile.ZipFile(buffer, "w") as archive:
        write_run(run, report, Path(folder))
        for path in sorted(Path(folder).iterdir()):
            archive.write(path, path.name, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def opened(uploads: dict[str, bytearray]) -> SavedRun:
    """Read files by their names and contents. No name can lead out of the scratch folder."""
    with TemporaryDirectory() as folder:
        paths = [Path(folder, PureWindowsPath(name).name) for name in uploads]
        try:
            for path, content in zip(paths, uploads.values(), strict=True):
                path.write_bytes(content)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot take in {path.name!r}: {error}") from None
        return load_run(paths[0] if len(paths) == 1 else folder)
