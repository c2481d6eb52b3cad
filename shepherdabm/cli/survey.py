"""`shepherdabm survey`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from shepherdabm.cli.many import exit_status, results_folder, save, title_of
from shepherdabm.core.progress import stopwatch
from shepherdabm.experiments.surveys import survey
from shepherdabm.experiments.surveys.result import TABLES
from shepherdabm.storage.saved import recogniser_files


def main(
    paths: list[Path], out: Path | None = None, overwrite: bool = False, **options: Any
) -> int:
    folder = out and results_folder(out, "survey", overwrite, paths, TABLES)
    found = survey(paths, **options)
    print(found.summary)
    if folder:
        with stopwatch("drawing"):
            from shepherdabm.plots.surveys import survey_page  # matplotlib is slow to import

            page = survey_page(found.tables, title_of(paths), found.summary)
        folder = replace(folder, inputs=[*found.files, *recogniser_files(options)])
        save(folder, found.tables, page, options=options, summary=found.summary.splitlines())
    return exit_status(len(found.failures))
