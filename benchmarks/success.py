"""How often the dog succeeds with classic sheep. Usage: python benchmarks/success.py"""

from math import ceil

import mesa
from timing import heading, row

from shepherdabm import ShepherdModel

CELLS = [("open_field", size, n) for size in (40, 100) for n in (5, ceil(0.53 * size), size - 1)]

if __name__ == "__main__":
    heading("layout", "N", "n", "successes of 20")
    for layout, size, n in [*CELLS, ("paddock", 20, 12)]:
        fixed = {"scenario": "S5", "layout": layout, "n_sheep": size, "n_neighbours": n}
        sweep = fixed | {"run_seed": range(20), "observed": False}
        runs = mesa.batch_run(ShepherdModel, sweep, None, max_steps=10**6, display_progress=False)
        row(layout.replace("_", " "), size, n, sum(run["succeeded"] for run in runs))
