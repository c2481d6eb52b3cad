"""`shepherdabm observe`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from shepherdabm.cli.many import PAGE, title_of
from shepherdabm.cli.summary import findings
from shepherdabm.core.checks import count
from shepherdabm.core.progress import stopwatch
from shepherdabm.files.outputs import check_writable
from shepherdabm.files.tables import write_table
from shepherdabm.markers import SHAPE
from shepherdabm.observation import Report, observe
from shepherdabm.recognition.leaders import MAX_SHEEP, NONE_FOUND
from shepherdabm.recordings import open_run
from shepherdabm.recordings.assuming import in_world
from shepherdabm.recordings.sources import source_files
from shepherdabm.recordings.wording import printable
from shepherdabm.storage.saved import RunFolder, recogniser_files

EXTRAS = (PAGE, "leaders.csv", "lead_scores.csv", "chance.csv")


def main(
    files: list[Path],
    out: Path | None = None,
    overwrite: bool = False,
    assume_world: str | None = None,
    **options: Any,
) -> None:
    if out:
        check_writable(out)
    run = open_run(files, **options)
    if out:
        folder = RunFolder(out, overwrite, [*source_files(files), *recogniser_files(run.settings)])
        folder.check_run(run, observed=True, extras=EXTRAS)
    if assume_world:
        run = replace(run, tracks=in_world(run.tracks, assume_world))
    report = observe(run.tracks, **run.settings, progress=True)

    tables = {"leaders": report.leaders()} if run.tracks.n_sheep <= MAX_SHEEP else {}
    lines = [*run.tracks.notes, *findings(report), _shape(report)]
    lines.append(_leaders(report, tables.get("leaders")))
    if not len(report.window_ends):
        lines.append(
            f"There are no markers: a window needs {report.settings.window} frames (see --window)."
        )
    print(*map(printable, lines), sep="\n")
    if out:
        tables |= {"lead_scores": report.lead_scores(), "chance": report.chance()}
        with stopwatch("drawing"):
            from shepherdabm.plots.observation import (
                observation_page,  # matplotlib is slow to import
            )

            page = observation_page(report, title_of(files), run.truth, **tables)
        with folder.saving(run, report) as scratch:
            for name, table in tables.items():
                write_table(table, scratch / f"{name}.csv")
            page.save(scratch / PAGE)
        print(f"Saved in {out}; open {out / PAGE}")


def _shape(report: Report) -> str:
    means = report.flock[1:][list(SHAPE)].mean()
    units = {"spread": f" ({report.tracks.units.length})"}
    return "Mean " + ", ".join(
        f"{name} {value:.4g}{units.get(name, '')}" for name, value in means.items()
    )


def _leaders(report: Report, leaders: pd.DataFrame | None) -> str:
    if leaders is None:
        return f"Leaders are sought among up to {MAX_SHEEP} sheep."
    if leaders.empty:
        return NONE_FOUND
    best = leaders.sort_values(["p_value", "correlation"], ascending=[True, False]).iloc[0]
    return (
        f"Found a leader in {count(len(leaders), 'pair')}. The clearest: {best['leader']} leads "
        f"{best['follower']} by {report.tracks.units.duration(best['lag'])} (p = {best['p_value']:.2g})."
    )
