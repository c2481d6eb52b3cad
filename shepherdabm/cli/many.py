"""What `fit` and `survey` share: their folder of results, its title, and the exit status."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from shepherdabm.cli.entry import fail
from shepherdabm.core.checks import InputError, count
from shepherdabm.core.progress import stopwatch
from shepherdabm.files.outputs import OutputFolder, read_record
from shepherdabm.files.tables import write_table
from shepherdabm.recordings.sources import named_sources
from shepherdabm.recordings.splitting import RESULTS

if TYPE_CHECKING:
    from shepherdabm.plots.document import Document

FORMAT = 2
PAGE = "report.html"


def title_of(paths: Sequence[Path]) -> str:
    more = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
    return paths[0].resolve().name + more


def results_folder(
    out: Path, command: str, overwrite: bool, paths: list[Path], tables: Sequence[str]
) -> OutputFolder:
    """Refuse, before any work is done, a folder that cannot or should not take the results."""
    folder, here = OutputFolder(out, RESULTS[command], overwrite), out.resolve()
    # Among recordings, the tables would be taken for more of them.
    given = [path.resolve() for path in named_sources(paths)]
    is_read = here in (path if path.is_dir() else path.parent for path in given)
    is_below = any(map(here.is_relative_to, given)) and not read_record(out / folder.record_name)
    if is_read or (is_below and out.is_dir() and any(out.iterdir())):
        raise InputError(f"{out} holds recordings that are being read; write somewhere else")
    folder.check([PAGE, *(f"{name}.csv" for name in tables)])
    return folder


def save(
    folder: OutputFolder, tables: Mapping[str, pd.DataFrame], page: "Document", **record: Any
) -> None:
    record = {"format": FORMAT, "shepherdabm": version("shepherdabm")} | record
    with stopwatch("saving"), folder.writing(record) as new:
        for name, table in tables.items():
            write_table(table, new / f"{name}.csv")
        page.save(new / PAGE)
    print(f"Saved in {folder.path}; open {folder.path / PAGE}")


def exit_status(n_left_out: int) -> int:
    """1 if any recording was left out, so that a script does not take a part for the whole."""
    return fail(f"left out {count(n_left_out, 'recording')}") if n_left_out else 0
