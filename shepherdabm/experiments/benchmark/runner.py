"""`benchmark`: run the parts, and write up the results."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from shepherdabm.core.checks import Choice, InputError, Range, plain
from shepherdabm.core.progress import stopwatch
from shepherdabm.experiments.benchmark.cost import cost
from shepherdabm.experiments.benchmark.parts import PARTS, SEEDS
from shepherdabm.experiments.benchmark.runs import CONTROLS, Plan, run_parts
from shepherdabm.experiments.benchmark.tables import make_tables
from shepherdabm.files.outputs import OutputFolder
from shepherdabm.herding import Dog, Furthest, Planner
from shepherdabm.herding.team import read_team

ALL_PARTS = (*PARTS, "recognition", "cost")
TABLES = ("runs", "overview", "results", "comparison", "teams", "recognition", "cost")
FILES = (*(f"{name}.csv" for name in TABLES), "benchmark.png", "report.html")


@dataclass(frozen=True, eq=False)
class Benchmark:
    """A finished benchmark."""

    folder: Path
    tables: dict[str, pd.DataFrame]  # each is also a CSV file there

    @property
    def n_failed(self) -> int:
        """Runs that raised an exception, and dogs that did so while being timed."""
        runs, timed = self.tables.get("runs"), self.tables.get("cost")
        n_runs = 0 if runs is None else runs["steps"].isna().sum()
        return int(n_runs + (0 if timed is None else timed["mean_ms"].isna().sum()))

    @property
    def markdown(self) -> str:
        from shepherdabm.experiments.benchmark.report import as_markdown

        return as_markdown(self.tables)


def benchmark(
    dogs: Any = (),
    *,
    out: str | Path,
    without: str | Iterable[str] = (),
    parts: str | Iterable[str] | None = None,
    seeds: int | None = None,
    first_seed: int = 5000,
    max_steps: int | None = None,
    quick: bool = False,
    workers: int | None = None,
    progress: bool = True,
) -> Benchmark:
    """Compare dogs with `Furthest` on the standard tasks. Calling it again resumes.

    Args:
        dogs: Your own, as classes or names, to run beside the built-in ones.
        out: Folder for the results. Dogs and parts can be added to it later.
        without: "Dog", "Planner" or both, to leave them out.
        parts: Which to run, by default all.
        seeds: Of each scenario in the paddock, by default 16. Other parts have their shares.
        first_seed: Each part counts up from it.
        max_steps: One step limit for every part, in place of the standard ones.
        quick: One seed and no recognition, unless `seeds` or `parts` says otherwise.
        workers: Processes, by default one for each core.
        progress: Show a progress bar.
    """
    team = _read_dogs(dogs, without)
    if max_steps is not None:
        max_steps = Range(1, 10**7, whole=True).check("max_steps", max_steps)
    if seeds is None:
        seeds = 1 if quick else SEEDS
    plan = Plan(
        _read_parts(parts, Planner in team, quick),
        team,
        Range(1, 10_000, whole=True).check("seeds", seeds),
        Range(0, 10**18, whole=True).check("first_seed", first_seed),
        max_steps,
    )
    output = OutputFolder(Path(out), "benchmark.json", overwrite=True)
    output.check(FILES)

    runs = run_parts(plan, output.path / "sweeps", workers, progress)
    tables = make_tables(runs, plan) | ({"runs": runs} if len(runs) else {})
    if "cost" in plan.parts:
        tables["cost"] = cost(plan, progress)

    from shepherdabm.experiments.benchmark.report import write_up  # no worker needs matplotlib

    asked = plan._asdict() | {"dogs": [dog.__name__ for dog in team]}
    record = {"format": 2, "version": version("shepherdabm")} | asked
    with stopwatch("writing the report", shown=progress), output.writing(record) as scratch:
        write_up(tables, plan, scratch)
    return Benchmark(output.path, tables)


def _read_dogs(own: Any, without: Any) -> list[type[Dog]]:
    left_out = [
        Choice(("Dog", "Planner")).check("a dog to leave out", getattr(dog, "__name__", dog))
        for dog in _listed(without)
    ]
    dogs = [dog for dog in (Dog, Furthest, Planner) if dog.__name__ not in left_out]
    taken = {plain(dog.__name__): dog for dog in (Dog, Furthest, Planner, *CONTROLS)}
    for given in _listed(own):
        (dog, _), *others = read_team(given)
        if others:
            raise InputError(f"the benchmark takes one kind of dog at a time, not {given!r}")
        if not dog.__name__.isidentifier() or taken.setdefault(plain(dog.__name__), dog) is not dog:
            raise InputError(f"each dog needs a class name of its own, and {dog.__name__} is not")
        dogs.append(dog)
    return [*dict.fromkeys(dogs)]


def _read_parts(given: Any, has_planner: bool, quick: bool) -> list[str]:
    if given is None:
        return [part for part in ALL_PARTS if part != "recognition" or (has_planner and not quick)]
    parts = [Choice(ALL_PARTS).check("a part", part) for part in _listed(given)]
    if not parts:
        raise InputError("parts must name at least one part")
    if "recognition" in parts and not has_planner:
        raise InputError("the part recognition is about Planner, which has been left out")
    return parts


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
