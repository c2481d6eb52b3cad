"""From recordings to a World, cheapest evidence first."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shepherdabm.core.checks import InputError, count
from shepherdabm.core.progress import stopwatch
from shepherdabm.core.tracks import Tracks
from shepherdabm.core.world import Constants, World
from shepherdabm.recognition.worlds.bounds import Bounds, NoWorldError
from shepherdabm.recognition.worlds.neighbourhood import Neighbourhood, fit_neighbourhood
from shepherdabm.recognition.worlds.pen import fit_pen, penned
from shepherdabm.recognition.worlds.sample import FEWEST_STEPS, draw_sample
from shepherdabm.recognition.worlds.scale import fit_metre, fit_scale
from shepherdabm.recognition.worlds.verdict import check_repulsion, count_fitting
from shepherdabm.recognition.worlds.walks import read_walk, sensing_bounds, step_tolerance

MOST_RECORDINGS = 12


class FoundWorld(NamedTuple):
    """A World or None, and a sentence on what was measured."""

    world: World | None
    reason: str


def fit_world(recordings: Sequence[Tracks]) -> FoundWorld:
    """The constants under which the model's own rule explains the steps, if there are any.

    Only positions are read, and lengths are in their unit. The recordings must share one World.
    """
    if not isinstance(recordings, Sequence) or not all(isinstance(r, Tracks) for r in recordings):
        raise InputError("fit_world takes a list of Tracks")
    if not recordings:
        raise InputError("fit_world needs at least one recording")
    try:
        with stopwatch("seeking a World"):
            return _search(recordings)
    except NoWorldError as cause:
        return FoundWorld(None, f"No World was found: {cause}.")


def _search(recordings: Sequence[Tracks]) -> FoundWorld:
    herded = [tracks for tracks in recordings if np.isfinite(tracks.dogs).any()]
    if not herded:
        raise NoWorldError("there is no dog, and the model's sheep only graze without one")
    herded = [tracks for tracks in herded if tracks.n_frames > FEWEST_STEPS]
    if not herded:
        raise NoWorldError(f"there are too few steps: it takes {FEWEST_STEPS} in a recording")
    tolerance = max(map(step_tolerance, herded))
    chosen = herded[:: -(-len(herded) // MOST_RECORDINGS)]
    walks = [read_walk(tracks, tolerance) for tracks in chosen]
    sizes = [walk.sheep.shape[1] for walk in walks]
    if max(sizes) < 2:
        raise NoWorldError("it takes two tracked sheep to show how they answer each other")

    sensing = sensing_bounds(walks)
    reach = sensing.value
    pen = fit_pen(walks, reach)
    sample = draw_sample(walks, reach, pen)
    usual = np.array([Constants().neighbours(size) for size in sizes])[sample.recording]
    near = fit_neighbourhood(sample, usual)
    check_repulsion(near.weights)
    scale = fit_scale(near.forces, sample.taken, near.weights)
    metre = fit_metre(walks, near.separation, sensing)
    try:
        world = World(
            n_neighbours=near.n_neighbours,
            separation_radius=near.separation.value,
            sensing_radius=reach,
            inertia=scale.inertia,
            noise=scale.noise,
            fence=None,
            pen=pen,
            step_tolerance=tolerance,
            metre=metre,
        )
    except InputError as error:
        raise NoWorldError(f"the best constants are beyond the model's limits ({error})") from None
    n_fitting, n_tested = count_fitting(sample, near, world)

    tested = f"{n_fitting} of the {n_tested} sheep tested"
    if len(recordings) > 1:
        tested += f", from {len(set(sample.recording))} of {len(recordings)} recordings"
    reason = (
        f"The model's rule explains the steps of {tested}, with {_count_words(near)}, "
        f"{_separation_words(near.separation)}, {sensing.words('sensing radius')}, "
        f"and {scale.words()}"
    )
    if metre != 1:
        reason += (
            f"; the steps and a radius have the model's lengths if {metre:.4g} units are a metre"
        )
    if n_penned := sum(int(penned(walk, reach).sum()) for walk in walks):
        where = "within a circle that is taken as the pen" if pen else "but no circle fits as a pen"
        reason += f"; {n_penned} sheep stopped for good, {where}"
    return FoundWorld(world, f"{reason}.")


def _count_words(near: Neighbourhood) -> str:
    fewest, most = near.as_likely
    if near.n_neighbours is None:
        return "60% of each flock as neighbours"
    if fewest == most:
        return count(most, "neighbour") if most else "no pull toward neighbours"
    return (
        f"a neighbour count known only to be from {fewest} to {most} (taken as {near.n_neighbours})"
    )


def _separation_words(separation: Bounds) -> str:
    if separation.low:
        return separation.words("separation radius")
    return f"no push between sheep to show a separation radius (taken as {separation.value:.4g})"
