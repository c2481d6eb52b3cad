"""The dogs side by side, and the layout that is being drawn."""

import numpy as np

from shepherdabm.app.race import Race, Rival, possible_rivals
from shepherdabm.app.sketch import Sketch
from shepherdabm.app.views.common import View
from shepherdabm.core.arrays import to_complex, to_xy
from shepherdabm.core.checks import count
from shepherdabm.core.geojson import to_geojson
from shepherdabm.core.geometry import bounds
from shepherdabm.core.layout import Layout
from shepherdabm.core.world import goal_circle
from shepherdabm.herding import ShepherdModel
from shepherdabm.herding.team import write_team

MOST_POINTS = 400  # of the dogs' paths, and of sheep, in a small picture
DOG_WORDS = {"Dog": "Strömbom's dog", "ByHand": "You"}


def race_view(race: Race, model: ShepherdModel) -> View:
    own, rivals = write_team(model.setup.team), race.rivals(model)
    others = [dog for dog in possible_rivals() if dog not in (own, *race.entered)]
    return {
        "seed": str(model.run_seed),  # too long for a JavaScript number
        "goal": goal_circle(model.setup.goal, model.world),
        "box": _box(model.setup.layout),
        "runs": [_named(own) | _run(model), *(_named(each.dog) | _rival(each) for each in rivals)],
        "others": [_named(dog) for dog in others],
        "running": any(rival.running for rival in rivals),
    }


def sketch_view(sketch: Sketch) -> View:
    layout = sketch.layout
    return {
        "fence": layout.fence,
        "obstacles": layout.obstacles,
        "goal": (*layout.goal, layout.pen_radius or layout.goal_radius),
        "starts": {"sheep start": layout.sheep_start, "dog starts": layout.dog_start},
        "box": _box(layout),
        "edited": sketch.edited,
        "geojson": to_geojson(layout),
    }


def _named(dog: str) -> View:
    return {"dog": dog, "name": DOG_WORDS.get(dog, dog)}


def _rival(rival: Rival) -> View:
    view = _run(rival.model) if rival.model else {"state": "running", "result": "Starting"}
    if rival.failure:
        return view | {"state": "unfinished", "result": "Failed", "detail": rival.failure}
    return view


def _run(model: ShepherdModel) -> View:
    steps = count(model.tick, "step")
    if model.succeeded:
        state, result = "home", f"Home in {steps}"
    elif model.running:
        state, result = "running", f"{steps} so far"
    else:
        state, result = "unfinished", f"Unfinished after {steps}"
    if model.world.pen:
        detail = f"{model.state.penned.sum():,} of {model.n_sheep:,} penned"
    else:
        detail = f"{abs(model.state.sheep.mean() - model.setup.goal):,.0f} m from the goal"
    dogs = model.tracks.dogs
    return {
        "state": state,
        "result": result,
        "detail": detail,
        "steps": model.tick,
        "paths": dogs[:: dogs.size // 2 // MOST_POINTS + 1].swapaxes(0, 1).round(1).tolist(),
        "sheep": to_xy(model.state.sheep)[:MOST_POINTS].round(1).tolist(),
    }


def _box(layout: Layout) -> list[float]:
    """Round the fence or, on open ground, round all that there is."""
    if layout.fence:
        return bounds(to_complex(np.array(layout.fence)), margin=0)
    parts = [[layout.goal], layout.sheep_start, layout.dog_start, *layout.obstacles]
    margin = 2 * (layout.pen_radius or layout.goal_radius or 0)
    return bounds(to_complex(np.concatenate(parts)), margin)
