"""The observer on whole tracks."""

from dataclasses import replace
from typing import Any

from shepherdabm.core.checks import InputError
from shepherdabm.core.layout import Layout
from shepherdabm.core.layouts import as_world
from shepherdabm.core.progress import progress_bar
from shepherdabm.core.settings import Settings
from shepherdabm.core.tracks import Tracks
from shepherdabm.core.world import World
from shepherdabm.observation.analysis import Analysis
from shepherdabm.observation.report import Report


def observe(
    tracks: Tracks,
    world: World | Layout | str | None = None,
    *,
    window: int | str = Settings.window,
    overlap: float = Settings.overlap,
    eta: float = Settings.eta,
    estimator: str = Settings.estimator,
    body_radius: float = Settings.body_radius,
    recogniser: Any = None,
    markers: Any = None,
    progress: bool = True,
) -> Report:
    """Observe whole tracks, exactly as a model's observer does live.

    Args:
        tracks: The positions.
        world: What may be assumed: a World, or any layout with the default constants. By default
            that of the tracks, if they know one.
        window: Frames in a window, or a time such as "2 s" if the tracks are timed in seconds.
        overlap: The share of a window that the next one repeats.
        eta: The share of the interaction that the attention points hold.
        estimator: "binned" or "kraskov", for information transfer and storage.
        body_radius: Distance within which a sheep blocks or crowds another.
        recogniser: A file or an object from `train`, in place of the built-in one.
        markers: Your own, as a list of functions that take a `Window` and give a value a sheep.
        progress: Show a progress bar if it takes long.
    """
    if not isinstance(tracks, Tracks):
        raise InputError(f"observe needs Tracks, not {type(tracks).__name__}")
    chosen = Settings(**Settings.take(dict(locals())))
    sheep, dogs, _ = tracks.points()
    seen = tracks if world is None else replace(tracks, world=as_world(world, tracks.origin))
    analysis = Analysis(seen, chosen)
    with progress_bar("observing", total=len(dogs), unit="frame", shown=progress) as bar:
        for n_frames in analysis.passes(sheep, dogs):
            bar.update(n_frames)
    return Report(analysis, tracks, analysis.settings)
