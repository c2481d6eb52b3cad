"""`shepherdabm evaluate`."""

from typing import Any

import pandas as pd

from shepherdabm.experiments.evaluation import evaluate


def main(**options: Any) -> None:
    table, confusions = evaluate(**options, progress=True)
    print(_markdown(table.map(lambda cell: f"{cell:.1%}" if isinstance(cell, float) else cell)))
    for name, counts in confusions.items():
        print(f"\nRows by true {name} (down) and recognised {name} (across)\n")
        print(_markdown(counts.map("{:,}".format).reset_index(names=name)))


def _markdown(table: pd.DataFrame) -> str:
    rows = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows).replace("nan%", "")
