"""The field from above."""

import numpy as np

from shepherdabm.app.session import Session
from shepherdabm.app.views.common import (
    View,
    colours,
    levels,
    recent_markers,
    recognised_kinds,
    spell,
    wrong,
)
from shepherdabm.drawing.framing import bounds, goal_circle
from shepherdabm.kinds import describe
from shepherdabm.markers import MARKER_NAMES, MARKERS
from shepherdabm.recognition import attention_points, interaction_shares

TRAIL = 24  # frames, and fewer in a large flock
WORDS = {"recognised": "recognised type", "true": "true type", "share": "interaction share"}


def colourings(session: Session) -> list[tuple[str, str]]:
    return [
        (by, WORDS.get(by, by.replace("_", " "))) for by in (*session.colourings(), *MARKER_NAMES)
    ]


def field_view(session: Session) -> View:
    """Where everyone is. This is sent for every frame."""
    analysis, frame, truth = session.analysis, session.frame, session.truth
    trail = slice(max(frame - min(max(2000 // analysis.n_sheep, 1), TRAIL), 0), frame + 1)
    points = np.column_stack([analysis.sheep[trail], analysis.dog[trail]])
    world, scale = analysis.world, session.settings.body_radius
    in_play = np.append(analysis.findings.free[frame], True)
    in_play |= not (world and in_play[:-1].any())

    corners = [0j, (1 + 1j) * world.fence] if world and world.fence else []
    so_far = slice(None, None if session.model is None else frame + 1, session.last // 50 + 1)
    ground = (
        corners or np.r_[analysis.sheep[so_far].ravel(), points[-1], analysis.goal or points[-1, 0]]
    )
    return {
        "run": session.run,
        "frame": frame,
        "n_sheep": analysis.n_sheep,
        "points": points.tobytes(),
        "body": scale / 2 if world else scale / 6,
        "length_unit": analysis.units.length,
        "fence": world and world.fence,
        "goal": goal_circle(analysis.goal, world),
        "aim": truth and truth.aims[frame].tolist(),
        "flock_box": bounds(points[-1, in_play], margin=(3 if world else 1) * scale),
        "field_box": bounds(np.array(ground), margin=0 if corners else 4 * scale),
        "selected": session.selected,
    } | _colouring(session)


def _colouring(session: Session) -> View:
    found, true, by = recognised_kinds(session), session.true_kinds(), session.colour_by
    shares = np.full(len(found), np.nan)
    if session.window >= 0:
        shares = interaction_shares(session.analysis.findings.markers[session.window])
    view = {
        "colour_by": by,
        "wrong": wrong(found, true),
        "attention": np.flatnonzero(attention_points(shares, session.settings.eta)).tolist(),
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
    codes, low, high = levels(
        interaction_shares(sample) if by == "share" else sample[..., MARKER_NAMES.index(by)]
    )
    unit = "" if by == "share" else MARKERS[MARKER_NAMES.index(by)].unit_in(session.analysis.units)
    return view | {
        "levels": codes,
        "legend": signs | {"entries": [], "range": (spell(low), spell(high, unit))},
    }
