"""Runs what is left of a sweep, and keeps each result as it comes."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from shepherdabm.checks import Choice, InputError, Range
from shepherdabm.experiments.batches.job import Outcome, columns, failure, run_once
from shepherdabm.experiments.batches.journal import Journal
from shepherdabm.experiments.batches.summary import summarise
from shepherdabm.experiments.batches.sweep import Sweep, digest_classes
from shepherdabm.experiments.parallel import WorkerDied, as_finished, cluster, on_cluster
from shepherdabm.herding import ShepherdModel
from shepherdabm.storage.tables import write_table
from shepherdabm.storage.writing import claiming, filling

FORMAT = 1
KEPT = Choice(("tracks", "tables"))


@dataclass(frozen=True, eq=False)
class Batch:
    """A finished batch."""

    folder: Path
    summary: pd.DataFrame  # a row for each combination

    @property
    def n_failed(self) -> int:
        return int(self.summary["failed"].sum())

    @property
    def runs(self) -> pd.DataFrame:
        """A row for each run."""
        return pd.read_csv(self.folder / "runs.csv", engine="pyarrow")  # which is exact


def batch(
    parameters: Mapping[str, Any],
    *,
    out: str | Path,
    seeds: int | Iterable[int] = 10,
    keep: str | Sequence[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    model: type[ShepherdModel] = ShepherdModel,
    progress: bool = True,
) -> Batch:
    """Run every combination of the parameters' values with every seed. Calling it again resumes.

    Args:
        parameters: The model's keywords, each with one value or a list.
        out: Folder for the results.
        seeds: A list, or how many, counting from 0.
        keep: "tracks", "tables" or both, to keep those of each run as Parquet.
        workers: Processes on this machine, by default one for each core.
        scheduler: Address of a Dask scheduler, whose workers then do the runs.
        model: A subclass of the model. Its own model reporters become columns.
        progress: Show a progress bar.
    """
    sweep, folder = Sweep(parameters, seeds), Path(out)
    keep = sorted(
        {KEPT.check("keep", what) for what in ([keep] if isinstance(keep, str) else keep)}
    )
    if "tables" in keep and not sweep.observed:
        raise InputError("unobserved runs have no tables to keep")
    if workers is not None:
        workers = Range(1, 512, whole=True).check("workers", workers)
        if scheduler:
            raise InputError(
                "a Dask cluster has its own workers; give workers or scheduler, not both"
            )

    job = partial(_do, model=model, keep=keep)
    plan = {
        "format": FORMAT,
        "model": [model.__name__, digest_classes([model])],
        "keep": keep,
    } | sweep.plan
    with ExitStack() as stack:
        client = stack.enter_context(cluster(scheduler)) if scheduler else None
        stack.enter_context(claiming(folder, "sweep", plan))
        journal = Journal(
            folder / "runs.csv", [*sweep.row(0), *columns(model, sweep.observed)], len(sweep)
        )
        cases = ((run, sweep.options(run)) for run in journal.to_do())
        results: Any = (
            on_cluster(client, job, cases) if client else as_finished(job, cases, workers)
        )
        with (
            closing(results),
            tqdm(
                desc="runs", total=len(sweep), initial=journal.n_done, disable=not progress
            ) as bar,
        ):
            for (run, _), result in results:
                outcome = failure(result) if isinstance(result, WorkerDied) else result
                if outcome.files:  # first, so that a run with a row always has its files
                    with filling(folder) as scratch:
                        (own := scratch / "runs" / str(run)).mkdir(parents=True)
                        for name, content in outcome.files.items():
                            (own / name).write_bytes(content)
                journal.add(outcome.values | sweep.row(run))
                bar.update()
        journal.sort()
        return Batch(folder, _write_summary(folder, sweep))


def _do(case: tuple[int, dict[str, Any]], **how: Any) -> Outcome:
    return run_once(case[1], **how)


def _write_summary(folder: Path, sweep: Sweep) -> pd.DataFrame:
    from shepherdabm.plots import plot_summary  # matplotlib is slow to import; no worker needs it
    from shepherdabm.plots.axes import blank

    summary = summarise(folder / "runs.csv", sweep)
    with filling(folder) as scratch:
        write_table(summary, scratch / "summary.csv")
        panels = plot_summary(summary, blank((11, 3.8), ncols=2 + sweep.observed))
        panels[0].figure.savefig(scratch / "summary.png", dpi=120)
    return summary
