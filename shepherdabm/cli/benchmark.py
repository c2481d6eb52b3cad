"""`shepherdabm benchmark`."""

import sys
from typing import Any

from shepherdabm.core.checks import count
from shepherdabm.experiments.benchmark import benchmark


def main(**options: Any) -> int:
    result = benchmark(**options)
    print(result.markdown)
    print(f"\nThe report is {result.folder / 'report.html'}")
    if result.n_failed:
        print(
            f"shepherdabm: {count(result.n_failed, 'run')} failed; "
            "see sweeps/DOG/PART/runs/RUN/traceback.txt",
            file=sys.stderr,
        )
    return 1 if result.n_failed else 0
