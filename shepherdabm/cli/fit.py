"""`shepherdabm fit`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from shepherdabm.cli.many import exit_status, results_folder, save, title_of
from shepherdabm.core.checks import count
from shepherdabm.core.progress import stopwatch
from shepherdabm.core.reading import POSITIVE, Reading
from shepherdabm.observation import fit_rule
from shepherdabm.observation.rule_fit import TABLES
from shepherdabm.recordings.many import read_recordings


def main(
    paths: list[Path],
    out: Path | None = None,
    overwrite: bool = False,
    horizon: float | None = None,
    files: str | None = None,
    **options: Any,
) -> int:
    if horizon is not None:
        horizon = POSITIVE.check("horizon", horizon)
    reading = Reading(**options)
    folder = out and results_folder(
        out, "fit", overwrite, paths, [*TABLES, "recordings", "failures"]
    )
    found = read_recordings(paths, reading, files)
    lines = [f"Read {count(len(found.tracks), 'recording')}.", *found.remarks]
    if len(found.tracks) > 1:
        lines.append("They are fitted together, and an id is taken as one animal in all of them.")
    print(*lines, sep="\n")
    fit = fit_rule(list(found.tracks.values()), horizon)
    print(fit.summary)
    if folder:
        with stopwatch("drawing"):
            from shepherdabm.plots.rules import fit_page  # matplotlib is slow to import

            page = fit_page(fit, title_of(paths))
        page.heading("Recordings")
        page.text(*lines)
        page.table(found.table, "What was read and assumed")
        tables = fit.tables | {"recordings": found.table, "failures": found.failure_table}
        folder = replace(folder, inputs=found.files)
        save(folder, tables, page, options=options | {"horizon": fit.horizon, "files": files})
    return exit_status(len(found.failures))
