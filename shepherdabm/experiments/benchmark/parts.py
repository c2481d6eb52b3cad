"""The tasks. Changing one makes earlier results incomparable."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from shepherdabm.core.kinds import KINDS, SCENARIOS
from shepherdabm.core.layout import Layout
from shepherdabm.core.layouts import box
from shepherdabm.core.truth import Change
from shepherdabm.experiments.sheep_controls import EXTRA_FORCES, with_extra
from shepherdabm.herding import Sheep, ShepherdModel

SEEDS = 16  # of each scenario in the paddock, by default
CHANGE_STEP = 150

BEND = Layout(  # a U: up one arm, round the end of the block, and down the other
    name="bend",
    fence=box(0, 0, 260, 220),
    obstacles=[box(100, 0, 150, 140)],
    goal=(15, 15),
    sheep_start=box(170, 25, 240, 120),
    dog_start=(260, 0),
)
LARGE_PADDOCK = Layout(
    name="large_paddock", fence=box(0, 0, 400, 400), goal=(15, 15), dog_start=(0, 400)
)


class ChangingFlock(ShepherdModel):
    """In mid-run the sheep become nomads and control detractors, by turns."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.schedule_changes(
            Change(CHANGE_STEP, sheep, trait, weight)
            for sheep in range(self.n_sheep)
            for trait, weight in KINDS["A2" if sheep % 2 else "A4"]._asdict().items()
        )


def _feeling(force: str) -> type[Sheep]:
    sheep = with_extra(EXTRA_FORCES[force])
    sheep.kind = force
    return sheep


class Part(NamedTuple):
    """A sweep. Its numbers of seeds are for each combination, when the paddock has SEEDS."""

    parameters: Mapping[str, Any]
    seeds: int
    furthest_seeds: int  # more, because they are cheap
    recognition_seeds: int = 0
    with_stroembom: bool = False
    model: type[ShepherdModel] = ShepherdModel
    paired: str | None = None  # the parameter whose values share their seeds


PARTS = {
    "paddock": Part({"scenario": [*SCENARIOS]}, SEEDS, 32, 4, with_stroembom=True),
    "walls": Part(
        {
            "layout": ["gate", BEND, "obstacles", "mid_pen"],
            "scenario": ["S2", "S3", "S4"],
            "n_dogs": [1, 3],
            "max_steps": 4000,
        },
        2,
        4,
        1,
    ),
    "scattered": Part(
        {"layout": LARGE_PADDOCK, "scenario": ["S2", "S3", "S4"], "n_dogs": [1, 2, 3, 6]},
        2,
        6,
        paired="n_dogs",
    ),
    "open_field": Part(
        {"layout": "open_field", "scenario": ["S4", "S5"], "n_sheep": 40, "n_neighbours": 5},
        6,
        12,
        2,
        with_stroembom=True,
    ),
    "large_flock": Part({"scenario": ["S2", "S3", "S4"], "n_sheep": 100}, 2, 2),
    "other_weights": Part(
        {
            "scenario": [
                "timid(2.5, 1, 2.5, 1)",
                "stubborn(0.8, 2.5, 0.3, 0.6)",
                "flighty(0.3, 1.2, 1.4, 1.3):50, clingy(2, 3.5, 0.7, 0.9):50",
            ]
        },
        4,
        4,
    ),
    "other_rule": Part({"scenario": [*map(_feeling, EXTRA_FORCES)]}, 2, 2),
    "change": Part({"scenario": ["S4", "S5"]}, 5, 5, model=ChangingFlock),
}
