"""What a planning dog intends."""

import numpy as np

from shepherdabm.app.session import Session
from shepherdabm.app.views.common import View
from shepherdabm.herding.dogs import Planner
from shepherdabm.tactics.planning import MOST_SHEEP

EVERY = 8  # steps between the points of a foreseen path


def plan_view(session: Session) -> View | None:
    """A planner keeps only its latest plan, so there is none to show at an earlier step."""
    model = session.model
    if not (model and model.running):
        return None
    planner = next((dog for dog in model.dogs if isinstance(dog, Planner)), None)
    if planner is None:
        return None
    if session.frame < session.last:
        return {"words": "The planner's plan is shown only at the newest step."}
    if (plan := planner.plan) is None:
        if np.count_nonzero(~model.state.penned) > MOST_SHEEP:
            return {"words": f"The planner makes no plan while over {MOST_SHEEP} sheep are free."}
        return {"words": "The planner follows the rule until its first plan is ready."}
    steps = max(round(plan.steps_left / 10), 1) * 10
    return {
        "words": f"The planner is {plan.name}, and expects about {steps:,} more steps.",
        "n_sheep": plan.sheep.shape[1],
        "n_dogs": plan.dogs.shape[1],
        "points": np.hstack([plan.sheep[::EVERY], plan.dogs[::EVERY]]).tobytes(),
    }
