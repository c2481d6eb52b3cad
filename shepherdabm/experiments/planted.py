"""Flocks with planted traits, under rules of other forms than the one that `fit_rule` fits."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from shepherdabm.core.arrays import Array, divide, to_xy
from shepherdabm.core.tracks import Tracks

DT = 0.1  # s
SETTLING = 100  # steps that are not recorded
SPREAD = 0.6  # planted traits lie within this share of the usual ones, either way


def springs(offsets: Array, velocity: Array, from_dog: Array) -> list[Array]:
    """Neighbours count less and less with distance, and the dog's push fades exponentially."""
    distances = np.abs(offsets)
    weights = (distances > 0) / (1 + distances**2)
    return [
        0.35 * velocity,
        0.25 * offsets.mean(axis=-1),
        -0.9 * (np.sign(offsets) * np.exp(-distances / 0.7)).sum(axis=-1),
        0.3 * _mean(velocity[:, None], weights),
        2.0 * np.sign(from_dog) * np.exp(-np.abs(from_dog) / 5),
    ]


def zones(offsets: Array, velocity: Array, from_dog: Array) -> list[Array]:
    """Each response acts in full within its own zone, and not at all outside."""
    distances = np.abs(offsets)
    return [
        0.35 * velocity,
        0.7 * _mean(np.sign(offsets), distances > 1),
        -0.5 * (np.sign(offsets) * (distances < 1)).sum(axis=-1),
        0.3 * _mean(velocity[:, None], (distances > 0) & (distances < 3)),
        0.9 * np.sign(from_dog) * (np.abs(from_dog) < 7),
    ]


def headings(offsets: Array, velocity: Array, from_dog: Array) -> list[Array]:
    """Only directions count, as in Strömbom's rule, and those of the seven nearest."""
    distances = np.abs(offsets)
    nearest = (distances > 0) & (distances <= np.sort(distances)[..., :8][..., -1:])
    return [
        0.25 * np.sign(velocity),
        0.5 * np.sign(_mean(offsets, nearest)),
        -0.7 * np.sign((np.sign(offsets) * (distances < 1)).sum(axis=-1)),
        0.25 * _mean(np.sign(velocity)[:, None], nearest),
        np.sign(from_dog) / (1 + (np.abs(from_dog) / 6) ** 4),
    ]


RULES: dict[str, Callable[[Array, Array, Array], list[Array]]] = {
    rule.__name__: rule for rule in (springs, zones, headings)
}


def plant(n_animals: int, seed: int) -> Array:
    """(N, 5) factors on the usual traits: evenly spread, in another order for each trait."""
    even = np.linspace(1 - SPREAD, 1 + SPREAD, n_animals)
    return np.random.default_rng(seed).permuted(np.tile(even, (5, 1)), axis=1).T


def simulate(rule: str, factors: Array, seconds: float, n_runs: int, seed: int) -> list[Tracks]:
    """Runs of one flock at 10 Hz, with a dog that circles it and comes and goes.

    An animal's velocity relaxes toward the sum of its responses and a whim, up to a top speed.
    """
    rng, n_steps = np.random.default_rng(seed), SETTLING + round(seconds / DT)

    def normal(*shape: int) -> Array:
        return rng.normal(size=(n_runs, *shape, 2)).view(complex)[..., 0]

    flock, velocity = 2 * normal(len(factors)), 0.3 * normal(len(factors))
    whim = np.zeros_like(flock)
    bearing, phase = rng.uniform(0, 2 * np.pi, (2, n_runs))
    dog, turning = 10 * np.exp(1j * bearing), np.zeros(n_runs)
    frames = np.empty((n_runs, n_steps, len(factors) + 1), complex)
    for step in range(n_steps):
        frames[:, step] = np.column_stack([flock, dog])
        responses = RULES[rule](flock[:, None] - flock[..., None], velocity, flock - dog[:, None])
        whim = 0.8 * whim + 0.3 * normal(len(factors))
        wish = np.einsum("trn,nt->rn", responses, factors) + whim
        velocity += (np.sign(wish) * 3 * np.tanh(np.abs(wish) / 3) - velocity) * DT / 0.4
        flock = flock + velocity * DT
        turning = 0.98 * turning + 0.08 * rng.normal(size=n_runs)
        bearing, phase = bearing + turning * DT, phase + rng.uniform(0, 0.07, n_runs)
        dog += (flock.mean(axis=1) + (8 + 5 * np.sin(phase)) * np.exp(1j * bearing) - dog) * DT
    return [
        Tracks(run[:, :-1], run[:, -1], dt=DT, length_unit="m", time_unit="s")
        for run in to_xy(frames[:, SETTLING:])
    ]


def record(tracks: Tracks, every: int, seed: int, noise: float = 0.05) -> Tracks:
    """As tags would: every so many frames, with noise, and a twentieth lost in gaps of 2 s."""
    rng = np.random.default_rng(seed)

    def spoil(xy: Array) -> Array:
        lost = (rng.random((len(xy) // 20 + 1, xy.shape[1])) < 0.05).repeat(20, axis=0)
        seen = np.where(lost[: len(xy), :, None], np.nan, xy + rng.normal(0, noise, xy.shape))
        return seen[::every]

    return replace(tracks.with_positions(spoil), dt=tracks.dt * every)


def _mean(values: Array, weights: Array) -> Array:
    return divide((values * weights).sum(axis=-1), weights.sum(axis=-1), 0)
