"""`shepherdabm batch`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from shepherdabm.cli.entry import fail
from shepherdabm.cli.parser import read_weights
from shepherdabm.core.checks import Range, count, plain
from shepherdabm.core.parameters import SEEDS
from shepherdabm.experiments.batches import batch, read_sweep_file
from shepherdabm.experiments.batches.readable import readable
from shepherdabm.experiments.batches.runner import COMPARISONS, SUMMARIES
from shepherdabm.experiments.batches.sweep import MAX_RUNS

MOST_ROWS = 40  # of a table, on the screen


def main(out: Path, file: Path | None = None, weights: Sequence[str] = (), **flags: Any) -> int:
    options = read_sweep_file(file) if file else {}
    options |= flags | {plain(name): values for name, values in read_weights(weights).items()}
    how = {
        name: options.pop(name)
        for name in ("seeds", "keep", "workers", "scheduler")
        if name in options
    }
    if how.get("keep") is False:
        del how["keep"]
    if how.get("keep") in ([], True):
        how["keep"] = ["tracks", "tables"] if options.get("observed", True) else ["tracks"]
    if "first_seed" in options:
        first = SEEDS.check("first_seed", options.pop("first_seed"))
        how["seeds"] = range(
            first, first + Range(1, MAX_RUNS, whole=True).check("seeds", how.get("seeds", 10))
        )

    result = batch(options, out=out, **how)
    summary = result.summary
    shown = (
        summary.loc[:, :"steps_high"].drop(columns="failed").join(summary.filter(["type_accuracy"]))
    )
    print(shown.to_string(index=False, max_rows=MOST_ROWS, float_format="{:.5g}".format))
    if result.comparison is not None:
        print("\nPaired by seed, with 95% intervals. Restricted steps count up to the limit.")
        print(readable(result.comparison).to_string(index=False, max_rows=MOST_ROWS))
    *saved, last = (
        name for name in ("runs.csv", *SUMMARIES, *COMPARISONS) if (out / name).exists()
    )
    print(f"Saved in {out}: {', '.join(saved)}{' and ' if saved else ''}{last}")
    where = "the error column of runs.csv, and runs/RUN/traceback.txt"
    return fail(f"{count(result.n_failed, 'run')} failed; see {where}") if result.n_failed else 0
