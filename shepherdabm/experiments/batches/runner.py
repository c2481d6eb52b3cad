"""Runs what is left of a sweep, and keeps each result as it comes."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from shepherdabm.core.checks import Choice, InputError, Range
from shepherdabm.experiments.batches.job import TRACEBACK, Outcome, columns, failure, run_once
from shepherdabm.experiments.batches.journal import Journal, is_finished
from shepherdabm.experiments.batches.summary import summarise
from shepherdabm.experiments.batches.sweep import Sweep, upgrade_plan
from shepherdabm.files.tables import write_table
from shepherdabm.files.writing import whole_file
from shepherdabm.herding import ShepherdModel
from shepherdabm.herding.setup import read_setup
from shepherdabm.storage.resumable import Resumable
from shepherdabm.workers.cluster import cluster, on_cluster
from shepherdabm.workers.local import WorkerDied, as_finished

SUMMARIES = ("summary.csv", "summary.png")
KEPT = Choice(("tracks", "tables"))
Case = tuple[int, dict[str, Any], dict[str, Any]]  # a run, its keywords, and their recipe here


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
    markers: Any = None,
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
        markers: Your own. Every run has them all, and `runs.csv` has the mean of each.
        keep: "tracks", "tables" or both, to keep those of each run as Parquet. With its tracks
            kept, `load_run` opens a run's folder.
        workers: Processes on this machine, by default one for each core.
        scheduler: Address of a Dask scheduler, whose workers then do the runs.
        model: A subclass of the model. Its own model reporters become columns.
        progress: Show a progress bar.

    Raises:
        ChildProcessError: Every run failed.
    """
    sweep = Sweep(dict(parameters) | ({"markers": markers} if markers else {}), seeds)
    folder = Path(out)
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

    work = Resumable(folder, "sweep")
    if not work.path.exists():  # what has been run has fitted
        sweep.check_size()
    plan = {"model": model.__name__, "keep": keep} | sweep.plan
    with ExitStack() as stack:
        client = stack.enter_context(cluster(scheduler)) if scheduler else None
        stack.enter_context(work.claimed(plan, sweep.code(model), upgrade_plan))
        finished = is_finished(folder / "runs.csv", len(sweep))
        work.check_versions(finished)
        summed_up = finished and all((folder / name).exists() for name in SUMMARIES)
        to_sum_up = work.is_current and not summed_up
        if to_sum_up:
            work.check_results(SUMMARIES)
        if work.is_current:
            journal = Journal(
                folder / "runs.csv",
                [*sweep.row(0), *columns(model, sweep.observed, sweep.markers)],
                len(sweep),
            )
            job = partial(_do, model=model, keep=keep)
            cases = (_case(run, sweep) for run in journal.to_do())
            results: Any = (
                on_cluster(client, job, cases) if client else as_finished(job, cases, workers)
            )
            with closing(results):
                _keep_results(results, sweep, journal, progress)
        result = Batch(folder, summarise(folder / "runs.csv", sweep))
        if to_sum_up:
            with work.writing_results() as scratch:
                _write_summary(result.summary, scratch, sweep.observed)
    if result.n_failed == len(sweep):
        raise _all_failed(folder)
    return result


def _keep_results(results: Iterable[Any], sweep: Sweep, journal: Journal, progress: bool) -> None:
    with tqdm(desc="runs", total=len(sweep), initial=journal.n_done, disable=not progress) as bar:
        for (run, *_), result in results:
            outcome = failure(result) if isinstance(result, WorkerDied) else result
            # The files come first, so that a run with a row always has them.
            for name, content in outcome.files.items():
                with whole_file(journal.path.parent / "runs" / str(run) / name) as scratch:
                    scratch.write_bytes(content)
            journal.add(outcome.values | sweep.row(run))
            bar.update()
    journal.sort()


def _all_failed(folder: Path) -> ChildProcessError:
    first = pd.read_csv(folder / "runs.csv", nrows=1).iloc[0]
    error = ChildProcessError(f"every run in {folder} failed, the first with {first['error']}")
    if (trace := folder / "runs" / str(first["run"]) / TRACEBACK).exists():
        error = ChildProcessError(f"{error} (see {trace})")
        error.add_note(trace.read_text("utf-8"))
    return error


def _case(run: int, sweep: Sweep) -> Case:
    options = sweep.options(run)
    return run, options, _recipe(options)


def _do(case: Case, **how: Any) -> Outcome:
    _, options, recipe = case
    for name, value in _recipe(options).items():
        if value != recipe[name]:
            raise InputError(
                f"{name} is {recipe[name]} here but {value} in the workers, which import each "
                "class afresh; make a subclass, or give the value as a parameter"
            )
    return run_once(options, **how)


def _recipe(options: dict[str, Any]) -> dict[str, Any]:
    return read_setup({name: options[name] for name in options if name != "run_seed"}).recipe


def _write_summary(summary: pd.DataFrame, folder: Path, observed: bool) -> None:
    from shepherdabm.plots import plot_summary  # matplotlib is slow to import; no worker needs it
    from shepherdabm.plots.axes import blank

    write_table(summary, folder / "summary.csv")
    panels = plot_summary(summary, blank((11, 3.8), ncols=3 if observed else 2))
    panels[0].figure.savefig(folder / "summary.png", dpi=120)
