"""What each widget is sent. A view of a frame uses nothing from any later frame."""

from typing import Any

import numpy as np

from shepherdabm.app.session import Session
from shepherdabm.arrays import Array, divide
from shepherdabm.kinds import SITUATIONS, describe
from shepherdabm.markers import MARKERS
from shepherdabm.plots.palette import SITUATION_COLOURS, kind_colours

View = dict[str, Any]
UNDEFINED = 255  # the level of a marker that is NaN
RIBBON_COLUMNS = 1200
MARKER_WORDS = [
    {"words": marker.name.replace("_", " "), "tip": f"M{marker.number}: {marker.meaning}"}
    for marker in MARKERS
]


def field_view(session: Session) -> View:
    analysis, frame, truth = session.analysis, session.frame, session.truth
    trail = slice(max(frame - min(max(2000 // analysis.n_sheep, 1), 24), 0), frame + 1)
    points = np.column_stack([analysis.sheep[trail], analysis.dog[trail]])
    world, goal = session.model.world, session.model.dog.goal
    kinds, codes = np.unique(truth.kinds_at(frame), return_inverse=True)
    colours = kind_colours(kinds)
    return {
        "run": session.run,
        "frame": frame,
        "n_sheep": analysis.n_sheep,
        "points": points.tobytes(),
        "body": 1,
        "fence": world.fence,
        "goal": world.pen or (goal.real, goal.imag, world.goal_radius),
        "aim": truth.aims[frame].tolist(),
        "flock_box": _box(points[-1]),
        "field_box": [0, 0, 250, 250],
        "codes": codes.astype(np.uint8).tobytes(),
        "palette": [colours[kind] for kind in kinds],
        "legend": {"entries": [(describe(kind), colours[kind]) for kind in kinds]},
        "colour_by": "true",
        "attention": [],
        "wrong": [],
        "selected": None,
    }


def player_view(session: Session) -> View:
    ribbons = {
        "True": session.truth.situation_codes,
        "Recognised": session.analysis.findings.situation,
    }
    n_frames = session.last + 1
    columns = np.arange(min(n_frames, RIBBON_COLUMNS)) * n_frames // min(n_frames, RIBBON_COLUMNS)
    return {
        "run": session.run,
        "frame": session.frame,
        "last": session.last,
        "span": max(n_frames, 500),
        "ended": not session.model.running,
        "clock": f"Step {session.frame:,}",
        "ribbons": [(name, codes[columns].tobytes()) for name, codes in ribbons.items()],
        "situations": list(SITUATION_COLOURS.items()),
        "events": [],
        "changes": [],
    }


def panels_view(session: Session) -> View:
    found = session.analysis.findings
    situation = SITUATIONS[found.situation[session.frame]]
    if not len(found.markers):
        return {"situation": situation, "levels": bytes([UNDEFINED] * len(MARKERS))}
    return {"situation": situation, "levels": _levels(found.markers).T.tobytes()}


def _levels(markers: Array) -> Array:
    """The last window's markers from 0 to 254, on a scale that a sample of the run so far sets."""
    sample = markers[:: len(markers) // 24 + 1].reshape(-1, markers.shape[-1])
    low, high = np.fmin.reduce(sample), np.fmax.reduce(sample)
    levels = np.clip(254 * divide(markers[-1] - low, high - low, 0.5), 0, 254)
    return np.where(np.isnan(markers[-1]), UNDEFINED, levels).astype(np.uint8)


def _box(points: Array) -> list[float]:
    return [
        points.real.min() - 8,
        points.imag.min() - 8,
        points.real.max() + 8,
        points.imag.max() + 8,
    ]
