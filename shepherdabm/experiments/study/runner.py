"""Shares the study out as tasks, keeps each one's tables, and joins them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from itertools import product
from pathlib import Path

import pandas as pd
from tqdm import tqdm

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
        results = as_finished(_do, to_do)
        done = len(every) - len(to_do)
        for (name, _), tables in tqdm(
            results, "experiments", len(every), initial=done, disable=not progress
        ):
            if isinstance(tables, WorkerDied):
                raise ChildProcessError(f"{name} could not finish: {tables}")
            for title, table in tables.items():
                with whole_file(parts / name / f"{title}.parquet") as scratch:
                    table.to_parquet(scratch)
            with whole_file(parts / f"{name}.done") as scratch:
                scratch.touch()

        from shepherdabm.experiments.study.report import compose  # no worker needs matplotlib

        pieces = defaultdict(list)
        for path in (path for name in every for path in (parts / name).glob("[!.]*.parquet")):
            pieces[path.stem].append(pd.read_parquet(path))
        joined = {title: pd.concat(each, ignore_index=True) for title, each in pieces.items()}
        joined["compute_time"] = learning.compute_time(joined["window_times"])
        joined["trade_off"] = learning.trade_off(joined["windows"], joined["compute_time"])
        with work.writing_results() as scratch:
            for title, table in joined.items():
                write_table(table, scratch / f"{title}.csv")
            compose(joined, plan).save(scratch / report.name)
    return report


def _do(case: tuple[str, Task]) -> Tables:
    return case[1]()
