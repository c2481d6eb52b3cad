"""Runs what is left of some sweeps, on one set of workers, and keeps each result as it comes."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from shepherdabm.core.checks import InputError
from shepherdabm.core.progress import progress_bar, stopwatch
from shepherdabm.experiments.batches.job import Outcome, columns, failure, run_once
from shepherdabm.experiments.batches.journal import Journal, is_finished
from shepherdabm.experiments.batches.sweep import Sweep
from shepherdabm.files.writing import whole_file
from shepherdabm.herding import ShepherdModel
from shepherdabm.herding.setup import read_setup
from shepherdabm.storage.first_sweeps import upgrade_plan
from shepherdabm.storage.resumable import Resumable
from shepherdabm.workers.cluster import cluster, on_cluster
from shepherdabm.workers.local import WorkerDied, as_finished, read_workers

FOR_SUMMARIES = ("scipy.stats", "shepherdabm.plots")  # slow to import, and no worker needs them


class Order(NamedTuple):
    """A sweep, and where and how to run it."""

    sweep: Sweep
    folder: Path
    model: type[ShepherdModel] = ShepherdModel
    keep: Sequence[str] = ()
    summaries: Sequence[str] = ()  # the files that will sum it up


class Case(NamedTuple):
    """What a worker is sent."""

    order: int
    run: int
    options: dict[str, Any]
    recipe: dict[str, Any]  # of the options, as this process reads them
    model: type[ShepherdModel]
    keep: Sequence[str]


@contextmanager
def completed(
    orders: Sequence[Order], workers: int | None, scheduler: str | None, progress: bool
) -> Iterator[list[Resumable | None]]:
    """Give every run its row in `runs.csv`, and hold the folders.

    Yields for each order the work in which to write its summaries, or None if they are to stay.
    """
    if (workers := read_workers(workers)) and scheduler:
        raise InputError("a Dask cluster has its own workers; give workers or scheduler, not both")
    works = [Resumable(order.folder, "sweep") for order in orders]
    _check_comparable(works)
    for order, work in zip(orders, works, strict=True):
        if not work.path.exists():  # what has been run has fitted
            order.sweep.check_size()
    with ExitStack() as stack:
        with stopwatch("connecting", shown=progress):
            client = stack.enter_context(cluster(scheduler)) if scheduler else None
        to_sum_up = [
            stack.enter_context(_claimed(order, work))
            for order, work in zip(orders, works, strict=True)
        ]
        journals = {at: _journal(orders[at]) for at, work in enumerate(works) if work.is_current}
        if journals:
            _run(orders, journals, workers, client, progress)
        yield to_sum_up


def _check_comparable(works: Sequence[Resumable]) -> None:
    """Sweeps that are run together are read together, so one version must make them all."""
    if len(makers := {work.made_by(): work.folder for work in works}) > 1:
        both = " and ".join(f"{folder} ({maker})" for maker, folder in list(makers.items())[:2])
        raise InputError(f"different versions would be compared: {both}; choose another folder")


@contextmanager
def _claimed(order: Order, work: Resumable) -> Iterator[Resumable | None]:
    sweep, folder, model, keep, summaries = order
    plan = {"model": model.__name__, "keep": keep} | sweep.plan
    with work.claimed(plan, sweep.code(model), upgrade_plan):
        finished = is_finished(folder / "runs.csv", len(sweep))
        work.check_versions(finished)
        summed_up = finished and all((folder / name).exists() for name in summaries)
        to_sum_up = work.is_current and not summed_up
        if to_sum_up:
            work.check_results(summaries)
        yield work if to_sum_up else None


def _journal(order: Order) -> Journal:
    sweep = order.sweep
    names = [*sweep.row(0), *columns(order.model, sweep.observed, sweep.markers)]
    return Journal(order.folder / "runs.csv", names, len(sweep))


def _run(
    orders: Sequence[Order],
    journals: dict[int, Journal],
    workers: int | None,
    client: Any,
    progress: bool,
) -> None:
    n_runs = sum(len(orders[at].sweep) for at in journals)
    n_done = sum(journal.n_done for journal in journals.values())
    cases = (_case(at, orders[at], run) for at in journals for run in journals[at].to_do())
    results: Any = (
        on_cluster(client, _do, cases)
        if client
        else as_finished(_do, cases, workers, FOR_SUMMARIES)
    )
    with (
        closing(results),
        progress_bar("runs", shown=progress, total=n_runs, initial=n_done, unit="run") as bar,
    ):
        for case, result in results:
            outcome = failure(result) if isinstance(result, WorkerDied) else result
            _keep(outcome, case.run, orders[case.order], journals[case.order])
            bar.update()
    for journal in journals.values():
        journal.sort()


def _keep(outcome: Outcome, run: int, order: Order, journal: Journal) -> None:
    """The files come first, so that a run with a row always has them."""
    for name, content in outcome.files.items():
        with whole_file(order.folder / "runs" / str(run) / name) as scratch:
            scratch.write_bytes(content)
    journal.add(outcome.values | order.sweep.row(run))


def _case(at: int, order: Order, run: int) -> Case:
    options = order.sweep.options(run)
    return Case(at, run, options, _recipe(options), order.model, order.keep)


def _do(case: Case) -> Outcome:
    for name, value in _recipe(case.options).items():
        if value != case.recipe[name]:
            raise InputError(
                f"{name} is {case.recipe[name]} here but {value} in the workers, which import each "
                "class afresh; make a subclass, or give the value as a parameter"
            )
    return run_once(case.options, case.model, case.keep)


def _recipe(options: dict[str, Any]) -> dict[str, Any]:
    return read_setup({name: options[name] for name in options if name != "run_seed"}).recipe
