"""Runs on their way to and from the browser."""

import io
import re
import zipfile
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Any

from shepherdabm.core.checks import InputError, number, plain
from shepherdabm.observation import Report
from shepherdabm.recordings import open_run
from shepherdabm.storage.saved import RunFolder, SavedRun

MAX_UPLOAD = 500_000_000  # bytes; the browser refuses more before it sends any


def zipped(run: SavedRun, report: Report) -> bytes:
    buffer = io.BytesIO()
    with TemporaryDirectory() as folder, zipfile.ZipFile(buffer, "w") as archive:
        RunFolder(Path(folder)).save(run, report)
        for path in sorted(Path(folder).iterdir()):
            archive.write(path, path.name, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def opened(uploads: dict[str, bytearray], flags: str) -> SavedRun:
    """Read files by their names and contents. No name can lead out of the scratch folder."""
    with TemporaryDirectory() as folder:
        paths = [Path(folder, PureWindowsPath(name).name) for name in uploads]
        try:
            for path, content in zip(paths, uploads.values(), strict=True):
                path.write_bytes(content)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot take in {path.name!r}: {error}") from None
        return open_run(paths, **_options(flags))


def _options(flags: str) -> dict[str, Any]:
    """Options as `shepherdabm observe` takes them, such as "--dog 7 --fps 25"."""
    before, *parts = re.split(r"(?:^|\s)--([\w-]+)[=\s]*", flags)
    if before.strip():
        raise InputError(f"options look like --dog 7 --fps 25, not {before.strip()!r}")
    options = {
        plain(name): value.strip().strip("\"'")
        for name, value in zip(parts[::2], parts[1::2], strict=True)
    }
    if "recogniser" in options:
        raise InputError(
            "the page reads no file of this machine; start it with shepherdabm app --recogniser"
        )
    as_text = ("dog", "exclude")
    return {name: value if name in as_text else number(value) for name, value in options.items()}
