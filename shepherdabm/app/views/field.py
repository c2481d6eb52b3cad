"""The field from above."""

import numpy as np

from shepherdabm.app.session import Session
from shepherdabm.app.views.common import (
    View,
    colours,
    levels,
    recent_markers,
    spell,
)
from shepherdabm.core.arrays import to_complex
from shepherdabm.core.geometry import bounds
from shepherdabm.core.kinds import describe
from shepherdabm.core.world import goal_circle
from shepherdabm.recognition import interaction_shares

TRAIL = 24  # frames, and fewer in a large flock
WORDS = {"recognised": "recognised type", "true": "true type", "share": "interaction share"}


def colourings(session: Session) -> list[tuple[str, str]]:
    """The user's own markers come before the 42."""
    markers = sorted(session.analysis.markers, key=lambda marker: marker.lens != "own")
    names = (*session.colourings(), *(marker.name for marker in markers))
    return [(by, WORDS.get(by, by.replace("_", " "))) for by in names]


def walls(session: Session) -> View:
    """These are sent once for a run."""
    world = session.analysis.world
    return {"fence": world and world.ground.fence, "obstacles": world.obstacles if world else []}


def field_view(session: Session) -> View:
    """Where everyone is. This is sent for every frame."""
    analysis, frame, truth = session.analysis, session.frame, session.truth
    trail = slice(max(frame - min(max(2000 // analysis.n_sheep, 1), TRAIL), 0), frame + 1)
    points = np.column_stack([analysis.sheep[trail], analysis.dogs[trail]])
    world, scale = analysis.world, session.settings.body_radius
    in_play, free = np.ones(points.shape[1], bool), session.moment.free
    if world and free.any():
        in_play[: len(free)] = free

    corners = world and world.ground.fence
    so_far = slice(None, None if session.model is None else frame + 1, session.last // 50 + 1)
    goal = [] if analysis.goal is None else [analysis.goal]
    ground = (
        to_complex(corners) if corners else np.r_[analysis.sheep[so_far].ravel(), points[-1], goal]
    )
    return {
        "run": session.run,
        "frame": frame,
        "n_sheep": analysis.n_sheep,
        "n_dogs": analysis.dogs.shape[1],
        "points": points.tobytes(),
        "body": scale / 2 if world else scale / 6,
        "length_unit": analysis.units.length,
        "goal": goal_circle(analysis.goal, world),
        "aims": truth.dog_aims[frame].tolist() if truth else [],
        "flock_box": bounds(points[-1, in_play], margin=(3 if world else 1) * scale),
        "field_box": bounds(ground, margin=0 if corners else 4 * scale),
        "selected": session.selected,
    } | _colouring(session)


def _colouring(session: Session) -> View:
    found, true, by = session.moment.kinds, session.true_kinds(), session.colour_by
    view = {
        "colour_by": by,
        "wrong": session.mislabelled(),
        "attention": np.flatnonzero(session.moment.attention).tolist(),
    }
    signs = {"scored": true is not None, "aims": session.truth is not None}
    if by in ("recognised", "true"):
        palette, kinds = colours(session), found if by == "recognised" or true is None else true
        listed = {*found, *(true or ())}
        entries = [(describe(kind), colour) for kind, colour in palette.items() if kind in listed]
        return view | {
            "colours": [palette[kind] for kind in kinds],
            "legend": signs | {"entries": entries},
        }
    sample = recent_markers(session)
    if by == "share":
        sample, unit = interaction_shares(sample), ""
    else:
        marker = next(each for each in session.analysis.markers if each.name == by)
        sample, unit = sample[..., marker.number - 1], marker.unit_in(session.analysis.units)
    codes, low, high = levels(sample)
    return view | {
        "levels": codes,
        "legend": signs | {"entries": [], "range": (spell(low), spell(high, unit))},
    }
