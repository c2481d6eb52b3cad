"""`shepherdabm study`."""

from pathlib import Path

from shepherdabm.experiments.study import FULL, QUICK, run_study


def main(out: Path = Path("study"), quick: bool = False) -> None:
    print(f"The report is {run_study(out, QUICK if quick else FULL)}")
