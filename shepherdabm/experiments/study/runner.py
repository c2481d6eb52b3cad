"""Shares the study out as tasks, keeps each one's tables, and joins them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import partial
from itertools import product
from pathlib import Path

import pandas as pd

from shepherdabm.core.progress import progress_bar, stopwatch
from shepherdabm.experiments.study import describing, learning, paper
from shepherdabm.experiments.study.data import Plan, Tables
from shepherdabm.files.tables import write_table
from shepherdabm.files.writing import whole_file
from shepherdabm.storage.resumable import Resumable
from shepherdabm.workers.local import WorkerDied, as_finished

Task = Callable[[], Tables]


def tasks(plan: Plan) -> dict[str, Task]:
    """Roughly the longest first, so that the cores finish together."""
    return {
        **{f"tree-{n}": partial(learning.tree_and_ablation, plan, n) for n in (42, 23)},
        **{
            f"window-{window}-{overlap}": partial(learning.window_setting, plan, window, overlap)
            for window, overlap in product(paper.WINDOWS, paper.OVERLAPS)
        },
        **{
            f"map-{n}": partial(describing.success_map, plan, n) for n in reversed(plan.flock_sizes)
        },
        "families": partial(learning.families, plan),
        "interaction": partial(describing.interaction, plan),
        "footprints": partial(describing.footprints, plan),
    }


def run_study(folder: Path, plan: Plan, *, progress: bool = True) -> Path:
    """Do whatever is not done yet, and return the path of the report."""
    every, parts, report = tasks(plan), folder / "parts", folder / "report.html"
    work = Resumable(folder, "study")
    with work.claimed(asdict(plan), code={}):
        to_do = [
            (name, task) for name, task in every.items() if not (parts / f"{name}.done").exists()
        ]
        finished = not to_do and report.exists()
        work.check_versions(finished)
        if finished:
            return report
        work.check_results([report.name])
        counts = {"total": len(every), "initial": len(every) - len(to_do)}
        for (name, _), tables in progress_bar(
            "experiments", as_finished(_do, to_do), shown=progress, **counts
        ):
            if isinstance(tables, WorkerDied):
                raise ChildProcessError(f"{name} could not finish: {tables}")
            _keep(tables, parts, name)
        with stopwatch("writing the report", shown=progress), work.writing_results() as scratch:
            _write_up(_joined(parts, every), plan, scratch / report.name)
    return report


def _keep(tables: Tables, parts: Path, name: str) -> None:
    for title, table in tables.items():
        with whole_file(parts / name / f"{title}.parquet") as scratch:
            table.to_parquet(scratch)
    with whole_file(parts / f"{name}.done") as scratch:
        scratch.touch()


def _joined(parts: Path, names: Iterable[str]) -> Tables:
    """The tasks' tables, joined by title, and the two that need them all."""
    pieces = defaultdict(list)
    for path in (path for name in names for path in (parts / name).glob("[!.]*.parquet")):
        pieces[path.stem].append(pd.read_parquet(path))
    joined = {title: pd.concat(each, ignore_index=True) for title, each in pieces.items()}
    joined["compute_time"] = learning.compute_time(joined["window_times"])
    joined["trade_off"] = learning.trade_off(joined["windows"], joined["compute_time"])
    return joined


def _write_up(tables: Tables, plan: Plan, report: Path) -> None:
    from shepherdabm.experiments.study.report import compose  # no worker needs matplotlib

    for title, table in tables.items():
        write_table(table, report.with_name(f"{title}.csv"))
    compose(tables, plan).save(report)


def _do(case: tuple[str, Task]) -> Tables:
    return case[1]()
