"""`batch`: run a sweep, and sum it up."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from shepherdabm.core.checks import Choice, InputError
from shepherdabm.core.progress import stopwatch
from shepherdabm.experiments.batches.comparison import compare, compared
from shepherdabm.experiments.batches.job import TRACEBACK
from shepherdabm.experiments.batches.orders import Order, completed
from shepherdabm.experiments.batches.summary import summarise
from shepherdabm.experiments.batches.sweep import Sweep
from shepherdabm.files.tables import write_table
from shepherdabm.herding import ShepherdModel

SUMMARIES = ("summary.csv", "summary.png")
COMPARISONS = ("comparison.csv", "comparison.png")
KEPT = Choice(("tracks", "tables"))


@dataclass(frozen=True, eq=False)
class Batch:
    """A finished batch."""

    folder: Path
    summary: pd.DataFrame  # a row for each combination
    comparison: pd.DataFrame | None  # paired by seed, if `dog` or just one parameter is swept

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
    sweep = Sweep(dict(parameters) | ({"markers": markers} if markers else {}), seeds, progress)
    folder = Path(out)
    keep = sorted(
        {KEPT.check("keep", what) for what in ([keep] if isinstance(keep, str) else keep)}
    )
    if "tables" in keep and not sweep.observed:
        raise InputError("unobserved runs have no tables to keep")
    order = Order(sweep, folder, model, keep, SUMMARIES + (COMPARISONS if compared(sweep) else ()))
    with (
        completed([order], workers, scheduler, progress) as (to_sum_up,),
        stopwatch("summing up", shown=progress),
    ):
        result = Batch(folder, summarise(folder / "runs.csv", sweep), compare(folder, sweep))
        if to_sum_up:
            with to_sum_up.writing_results() as scratch:
                _write_summary(result.summary, scratch, sweep.observed)
                if result.comparison is not None:
                    _write_comparison(result.comparison, scratch)
    if result.n_failed == len(sweep):
        raise _all_failed(folder)
    return result


def _all_failed(folder: Path) -> ChildProcessError:
    first = pd.read_csv(folder / "runs.csv", nrows=1).iloc[0]
    error = ChildProcessError(f"every run in {folder} failed, the first with {first['error']}")
    if (trace := folder / "runs" / str(first["run"]) / TRACEBACK).exists():
        error = ChildProcessError(f"{error} (see {trace})")
        error.add_note(trace.read_text("utf-8"))
    return error


def _write_summary(summary: pd.DataFrame, folder: Path, observed: bool) -> None:
    from shepherdabm.plots import plot_summary  # matplotlib is slow to import; no worker needs it
    from shepherdabm.plots.axes import blank

    write_table(summary, folder / "summary.csv")
    panels = plot_summary(summary, blank((11, 3.8), ncols=3 if observed else 2))
    panels[0].figure.savefig(folder / "summary.png", dpi=120)


def _write_comparison(comparison: pd.DataFrame, folder: Path) -> None:
    from shepherdabm.plots.axes import blank
    from shepherdabm.plots.comparisons import comparison_size, plot_comparison

    write_table(comparison, folder / "comparison.csv")
    panels = plot_comparison(comparison, blank(comparison_size(comparison), ncols=3))
    panels[0].figure.savefig(folder / "comparison.png", dpi=120)
