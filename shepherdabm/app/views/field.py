"""The field from above."""

import numpy as np

from shepherdabm.app.session import Session
from shepherdabm.app.views.common import View, coded, colours, levels, recent_markers, spell
from shepherdabm.app.views.plan import plan_view
from shepherdabm.app.views.progress import ending, penned
from shepherdabm.core.arrays import Array, to_complex
from shepherdabm.core.geometry import bounds
from shepherdabm.core.kinds import TRAITS, UNFAMILIAR, UNKNOWN, describe
from shepherdabm.core.world import goal_circle

TRAIL = 24  # frames, and fewer in a large flock
WORDS = {"recognised": "recognised type", "true": "true type", "share": "interaction share"}
MEANINGS = {
    UNKNOWN: "Its track has not shown enough yet. A sheep shows its type by reacting to the dog",
    UNFAMILIAR: "It moves like none of the types that the observer has learnt",
}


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
    goal, inside = goal_circle(analysis.goal, world), penned(session)
    return {
        "run": session.run,
        "frame": frame,
        "n_sheep": analysis.n_sheep,
        "n_dogs": analysis.dogs.shape[1],
        "points": points.tobytes(),
        "body": scale / 2 if world else scale / 6,
        "length_unit": analysis.units.length,
        "goal": goal,
        "aims": truth.dog_aims[frame].tolist() if truth else [],
        "flock_box": bounds(points[-1], margin=(3 if world else 1) * scale),
        "field_box": _whole_field(session, points[-1], goal),
        "penned": None if inside is None else inside.tolist(),
        "ending": ending(session),
        "plan": plan_view(session),
        "selected": session.selected,
    } | _colouring(session)


def _whole_field(
    session: Session, animals: Array, goal: tuple[float, float, float] | None
) -> list[float]:
    """The goal, and the fence or else the walls and wherever the flock goes."""
    analysis, world = session.analysis, session.analysis.world
    parts = [animals]
    if goal:
        x, y, radius = goal
        parts.append(complex(x, y) + radius * np.array([1 + 1j, -1 - 1j]))
    if world and world.ground.fence:
        return bounds(np.concatenate([*parts, to_complex(world.ground.fence)]), margin=0)
    so_far = slice(None, session.frame + 1 if session.model else None, session.last // 50 + 1)
    parts += [analysis.sheep[so_far].ravel(), *map(to_complex, world.obstacles if world else ())]
    return bounds(np.concatenate(parts), margin=4 * session.settings.body_radius)


def _colouring(session: Session) -> View:
    (found, true, wrong, attention), by = session.labels, session.colour_by
    view = {"colour_by": by, "wrong": wrong, "attention": attention}
    signs = {
        "dogs": bool(session.analysis.dog_names),
        "scored": true is not None,
        "aims": session.truth is not None,
    }
    if by in ("recognised", "true"):
        palette, kinds = colours(session), found if by == "recognised" or true is None else true
        listed = {*found, *(true or ())}
        entries = [
            (describe(kind), colour, _meaning(session, kind))
            for kind, colour in palette.items()
            if kind in listed
        ]
        return view | {"colours": coded(palette, kinds), "legend": signs | {"entries": entries}}
    if by == "share":
        codes, key = _share_levels(session.moment.shares)
    else:
        marker = next(each for each in session.analysis.markers if each.name == by)
        codes, low, high = levels(recent_markers(session)[..., marker.number - 1])
        unit = marker.unit_in(session.analysis.units)
        key = {"entries": [], "range": (spell(low), spell(high, unit))}
    return view | {"levels": codes, "legend": signs | key}


def _meaning(session: Session, kind: str) -> str:
    known = {**(session.truth.known if session.truth else {}), **session.analysis.recogniser.kinds}
    if kind not in known:
        return MEANINGS.get(kind, "")
    weights = zip(TRAITS, known[kind], strict=True)
    return ", ".join(f"{trait.replace('_', ' ')} {value:g}" for trait, value in weights)


def _share_levels(shares: Array) -> tuple[bytes, View]:
    """On the scale of this moment, without its outliers: early in a run, a few sheep hold shares
    so large that all later ones would be one colour."""
    known = np.sort(shares[~np.isnan(shares)])
    if not len(known):
        return levels(shares[None])[0], {"entries": [("no interaction to share now", "#e8eaed")]}
    n_outliers = len(known) // 10
    low, high = known[n_outliers], known[-1 - n_outliers]
    if low == high:
        low, high = known[0], known[-1]
    ends = (
        f"{'≤ ' if low > known[0] else ''}{spell(100 * low)}%",
        f"{'≥ ' if high < known[-1] else ''}{spell(100 * high)}%",
    )
    return levels(shares.clip(low, high)[None])[0], {"entries": [], "range": ends}
