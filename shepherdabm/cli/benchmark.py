"""`shepherdabm benchmark`."""

from typing import Any

from shepherdabm.cli.entry import fail
from shepherdabm.core.checks import count
from shepherdabm.experiments.benchmark import benchmark


def main(**options: Any) -> int:
    result = benchmark(**options)
    print(result.markdown)
    print(f"\nThe report is {result.folder / 'report.html'}")
    where = "sweeps/DOG/PART/runs/RUN/traceback.txt"
    return fail(f"{count(result.n_failed, 'run')} failed; see {where}") if result.n_failed else 0
