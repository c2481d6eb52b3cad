"""`shepherdabm evaluate`."""

from typing import Any

from shepherdabm.experiments.batches.readable import markdown
from shepherdabm.experiments.evaluation import evaluate


def main(**options: Any) -> None:
    table, confusions = evaluate(**options)
    table = (
        table.astype(object)
        .fillna("")
        .map(lambda cell: f"{cell:.1%}" if isinstance(cell, float) else cell)
    )
    print(markdown(table))
    for name, counts in confusions.items():
        print(f"\nRows by true {name} (down) and recognised {name} (across)\n")
        print(markdown(counts.map("{:,}".format).reset_index(names=name)))
