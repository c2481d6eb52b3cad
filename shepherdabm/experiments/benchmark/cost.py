"""Processor time for a step, which unlike the rest depends on the machine."""

from time import process_time

import pandas as pd

from shepherdabm.core.progress import progress_bar
from shepherdabm.experiments.benchmark.runs import Plan
from shepherdabm.herding import Dog, ShepherdModel

SCENARIOS = ("S2", "S3", "S4")


def cost(plan: Plan, progress: bool) -> pd.DataFrame:
    """Of the whole model's step, with 20 sheep in the paddock."""
    dogs = progress_bar("timing", plan.dogs, shown=progress, unit="dog")
    return pd.DataFrame([{"dog": dog.__name__} | _measure(dog, plan) for dog in dogs])


def _measure(dog: type[Dog], plan: Plan) -> dict[str, float]:
    times = []
    try:
        for seed, scenario in enumerate(SCENARIOS, plan.first_seed):
            model = ShepherdModel(
                scenario=scenario, dog=dog, run_seed=seed, max_steps=plan.max_steps, observed=False
            )
            while model.running:
                start = process_time()
                model.step()
                times.append(1000 * (process_time() - start))
    except Exception:  # as in a batch, one dog's failure must not lose the others' results
        times = []
    each = pd.Series(times, dtype=float)
    return {"steps": len(each), "mean_ms": each.mean(), "longest_ms": each.max()}
