"""Gives a recording a World, without which the observer names no types."""

from dataclasses import replace
from typing import Any

import numpy as np

from shepherdabm.core.layout import Layout
from shepherdabm.core.layouts import as_layout
from shepherdabm.core.tracks import Tracks
from shepherdabm.recognition.worlds import fit_world

FITTED = "fitted"  # in place of a layout
STRAY = 1.0  # metres beyond a wall at which a recorded position is still taken as beside it
FAR = 100_000  # metres from the goal, at which a flock is not in a layout that has no fence


def in_world(tracks: Tracks, world: Any) -> Tracks:
    """`world` is "fitted", or any layout. The notes say what was assumed."""
    if world == FITTED:
        return _in_fitted_world(tracks)
    return _in_layout(tracks, as_layout(world, tracks.origin))


def _in_fitted_world(tracks: Tracks) -> Tracks:
    world, reason = fit_world([tracks])
    outcome = (
        "These constants were fitted to the whole recording, so early labels rest on later frames."
        if world
        else "It is observed without a World, so no types are named."
    )
    return replace(tracks, world=world, notes=(*tracks.notes, reason, outcome))


def _in_layout(tracks: Tracks, layout: Layout) -> Tracks:
    world, sheep = layout.world(), tracks.points()[0]
    notes = [*tracks.notes, f"Assumed the layout {layout.name}, and the model's constants."]
    sheep = sheep[~np.isnan(sheep)]
    inside = world.ground.clear(sheep, -STRAY) & (np.abs(sheep - complex(*layout.goal)) < FAR)
    if (outside := 1 - inside.mean()) >= 0.01:
        notes.append(
            f"{outside:.0%} of the sheep's positions are outside it or inside an obstacle. Give "
            "the tracks and the layout both in longitude and latitude, or both in metres from one "
            "origin."
        )
    return replace(tracks, world=world, notes=tuple(notes))
