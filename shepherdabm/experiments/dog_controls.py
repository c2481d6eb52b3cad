"""Controls for the claim that a dog is herding: the same sheep, beside dogs that are not."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter

from shepherdabm.core.arrays import Array, to_xy
from shepherdabm.core.kinds import COLLECTING, DRIVING
from shepherdabm.core.settings import Settings
from shepherdabm.core.tracks import Tracks
from shepherdabm.herding import ShepherdModel
from shepherdabm.herding.scoring import mean
from shepherdabm.recognition import Recogniser, TeamReader

WARM_UP = 5  # steps that are not scored
JITTER = 1.0  # metres, on each coordinate
JITTER_MEMORY = 0.7  # from one step to the next, as in a GPS fix
CONTROLS = {  # the words for each row, and which way is better
    "collecting or driving, with the real dog at work": "higher",
    "collecting or driving, with a standing dog": "lower",
    "collecting or driving, with a jittering dog": "lower",
    "collecting or driving, with a leaving dog": "lower",
    "collecting or driving, with the dog of another run": "lower",
}


def dog_controls(model: ShepherdModel) -> dict[str, float]:
    """For each of CONTROLS, the share of a finished run's frames that are collecting or driving.

    Each false dog takes over from where the real one first came within 3 r_a of a sheep, or else
    nearest to one. The dog of another run is that of a neighbouring seed, from that step.
    """
    tracks, analysis = model.tracks, model.observer.analysis
    sheep, dog = tracks.points()[0], tracks.points()[1][:, 0]
    gaps = np.abs(sheep - dog[:, None]).min(axis=1)
    start = int(np.maximum(gaps, 3 * model.world.separation_radius).argmin())
    recipe = model.recipe
    recipe["run_seed"] ^= 1
    other = ShepherdModel(**recipe, observed=False)
    while other.running and other.tick < model.tick:
        other.step()

    rng, n_frames = np.random.default_rng(model.run_seed), len(dog) - start
    away = np.sign(dog[start] - sheep[start].mean())
    false_dogs = (
        np.full(n_frames, dog[start]),
        dog[start] + jitter(rng, n_frames, JITTER, JITTER_MEMORY),
        dog[start] + away * np.arange(n_frames),
        other.tracks.points()[1][start:, 0],
    )
    at_work = _herding(model.truth.situation_codes)
    shares = [mean(_herding(analysis.findings.situation)[at_work])]
    for false in false_dogs:
        if len(false) <= WARM_UP:
            shares.append(np.nan)
            continue
        seen = replace(tracks, sheep=tracks.sheep[start:][: len(false)], dog=to_xy(false))
        shares.append(mean(_herding(_situations(seen, analysis.recogniser))[WARM_UP:]))
    return dict(zip(CONTROLS, shares, strict=True))


def jitter(rng: Generator, n_frames: int, size: float, memory: float) -> Array:
    """Errors of this standard deviation on each coordinate, and this correlation between frames."""
    shocks = size * (rng.normal(size=n_frames) + 1j * rng.normal(size=n_frames))
    return lfilter([(1 - memory**2) ** 0.5], [1, -memory], shocks)


def _situations(tracks: Tracks, recogniser: Recogniser) -> Array:
    reader = TeamReader(tracks, Settings.body_radius, recogniser.of_situations)
    return reader.see(*tracks.points()[:2]).situation


def _herding(situations: Array) -> Array:
    return np.isin(situations, (COLLECTING, DRIVING))
