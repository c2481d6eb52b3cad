"""Who is in a run, how far it has got, and how it ended, in words."""

from collections import Counter

import numpy as np

from shepherdabm.app.session import Session
from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import count
from shepherdabm.core.kinds import FINISHED, describe
from shepherdabm.core.tracks import Tracks
from shepherdabm.recordings.dates import spell_time

DATED = 1e8  # a start of this many seconds can only be counted from 1970


def flock_in_words(session: Session) -> str:
    """A scenario's name does not say which types it has."""
    born = Counter(session.truth.birth_kinds if session.truth else ())
    parts = (f"{n:,} {describe(kind)}" for kind, n in born.most_common())
    return f"these sheep: {', '.join(parts)}"


def penned(session: Session) -> Array | None:
    """The places of the sheep that are in the pen, if there is one."""
    world = session.analysis.world
    if not (world and world.pen):
        return None
    return np.flatnonzero(world.in_pen(session.analysis.sheep[session.frame]))


def ending(session: Session) -> tuple[str, bool] | None:
    """At the last frame of a run that is over: what happened, and whether the dogs succeeded."""
    if not session.ended:
        return None
    if session.truth is None:
        return "The recording ends here.", False
    model, steps = session.model, count(session.last, "step")
    if session.truth.situation_codes[-1] == FINISHED:
        return f"The flock is home after {steps}.", True
    inside, n_sheep = penned(session), session.analysis.n_sheep
    state = "short of the goal"
    if inside is not None:
        state = f"with {len(inside):,} of {n_sheep:,} sheep penned"
    if model is None:
        return f"The saved run ends after {steps}, {state}.", False
    how = "Out of time" if model.succeeded is False else "Stopped"
    return f"{how} after {steps}, {state}.", False


def clock(session: Session) -> str:
    model, frame = session.model, session.frame
    place = f"step {frame:,} of {session.last:,}"
    if model is None:
        time = _time(session.saved.tracks, frame)
        return f"Replay · {place} · {time}" if time else f"Replay · {place}"
    if frame < session.last:
        return f"Looking back · {place}"
    endings = {True: " · the flock is home", False: " · out of time", None: ""}
    return f"Step {frame:,}{endings[model.succeeded]}"


def _time(tracks: Tracks, frame: int) -> str:
    if tracks.time_unit == "s" and tracks.start >= DATED:
        return f"{spell_time(tracks.start + frame * tracks.dt, dated=True)} UTC"
    return tracks.elapsed(frame)
