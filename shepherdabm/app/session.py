"""One browser's run, and where in it the user is looking."""

from typing import Any

from shepherdabm.herding import ShepherdModel
from shepherdabm.observation import Analysis
from shepherdabm.truth import Truth

OPENING = {"scenario": "S4", "run_seed": 1}


class Session:
    def __init__(self) -> None:
        self.run = 0
        self.options: dict[str, Any] = dict(OPENING)
        self.reset()

    @property
    def analysis(self) -> Analysis:
        return self.model.observer.analysis

    @property
    def truth(self) -> Truth:
        return self.model.truth

    @property
    def last(self) -> int:
        return self.model.tick

    def reset(self, **options: Any) -> None:
        self.model = ShepherdModel(**self.options | options)
        self.options |= options
        self.run, self.frame = self.run + 1, 0

    def advance(self, steps: int) -> None:
        for _ in range(self.frame + steps - self.last):
            self.model.step()
        self.seek(self.frame + steps)

    def seek(self, frame: int) -> None:
        self.frame = min(max(frame, 0), self.last)
