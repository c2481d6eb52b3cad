"""Mesa's table of a run, with a row for each step."""

from collections.abc import Sequence
from typing import Any

import mesa
import pandas as pd

REPORTERS = {name: name for name in ("run_seed", "tick", "succeeded", "outcome")}


class Collector(mesa.DataCollector):
    """Writes the model's own columns itself, and leaves a subclass's reporters to Mesa.

    Mesa deep-copies every value, which for these few would take a tenth of a step.
    """

    def __init__(self, model: Any, scores: Sequence[str]) -> None:
        reporters = model.model_reporters
        self._own = REPORTERS if REPORTERS.items() <= reporters.items() else {}
        self._scores = [name for name in scores if name not in reporters]
        others = {name: each for name, each in reporters.items() if name not in self._own}
        super().__init__(others, model.agent_reporters)
        self.model_vars: dict[str, list[Any]] = {name: [] for name in [*scores, *reporters]}

    def collect(self, model: Any) -> None:
        super().collect(model)
        columns = self.model_vars
        if self._own:
            columns["run_seed"].append(model.run_seed)
            columns["tick"].append(model.tick)
            columns["succeeded"].append(model.succeeded)
            columns["outcome"].append(model.outcome)
        for name in self._scores:
            columns[name].append(model.scores.get(name))

    def get_model_vars_dataframe(self) -> pd.DataFrame:
        """Mesa would refuse, if none of the reporters is left to it."""
        return pd.DataFrame(self.model_vars)
