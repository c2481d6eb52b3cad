"""`shepherdabm observe`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from shepherdabm.checks import Choice
from shepherdabm.cli.words import findings
from shepherdabm.markers import SHAPE
from shepherdabm.markers.leading import MAX_ANIMALS
from shepherdabm.observation import observe
from shepherdabm.parameters import LAYOUTS
from shepherdabm.recordings import check_folder, open_run, saving, write_run, write_table


def main(
    files: list[Path],
    out: Path | None = None,
    overwrite: bool = False,
    assume_world: str | None = None,
    **options: Any,
) -> None:
    if out:
        check_folder(out, overwrite)
    run = open_run(files, **options)
    if assume_world:
        layout = Choice(LAYOUTS).check("the world", assume_world)
        notes = (*run.tracks.notes, f"Assumed the constants of the model's {layout}.")
        run = replace(run, tracks=replace(run.tracks, world=LAYOUTS[layout].world, notes=notes))
    report = observe(run.tracks, **run.settings, progress=True)

    shape = ", ".join(
        f"{name} {value:.4g}" for name, value in report.flock[1:][list(SHAPE)].mean().items()
    )
    lines = [*run.tracks.notes, *findings(report), f"Mean {shape}"]
    if not len(report.window_ends):
        lines.append(
            f"There are no markers: a window needs {report.settings.window} frames (see --window)."
        )
    print(*(line if line.isprintable() else ascii(line)[1:-1] for line in lines), sep="\n")
    if out:
        from shepherdabm.plots.observation import observation_page  # matplotlib is slow to import

        leaders = report.leaders() if run.tracks.n_sheep <= MAX_ANIMALS else None
        title = files[0].resolve().name + f" and {len(files) - 1} more" * (len(files) > 1)
        with saving(out) as scratch:
            write_run(run, report, scratch)
            if leaders is not None:
                write_table(leaders, scratch / "leaders.csv")
            observation_page(report, title, run.truth, leaders).save(scratch / "report.html")
        print(f"Saved in {out}; open {out / 'report.html'}")
