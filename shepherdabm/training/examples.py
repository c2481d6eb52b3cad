"""Training runs, and the rows that they give.

Each seed draws a flock, a dog and a world, and may change sheep on the way. The run is then
observed as it is, from cold starts, through noise, under a wrong neighbour count and as motion
that is not the model's, so that the classifier learns when to doubt.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter1d

from shepherdabm.core.arrays import Array
from shepherdabm.core.kinds import (
    COLLECTING,
    DRIVING,
    KINDS,
    SCENARIOS,
    TRAITS,
    UNFAMILIAR,
    Weights,
)
from shepherdabm.core.settings import Settings
from shepherdabm.core.tracks import Tracks
from shepherdabm.herding import ShepherdModel
from shepherdabm.herding.mix import Mix, SheepType
from shepherdabm.recognition import Recogniser, SituationReader
from shepherdabm.recognition.situations import AT_WORK
from shepherdabm.training.rows import classified_rows, true_kinds

ROWS_PER_VIEW = 450
COLD_STARTS = 12


class Examples(NamedTuple):
    features: Array
    labels: Array


def join(parts: list[Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def sheep_examples(
    seed: int,
    types: dict[str, SheepType],
    untrained: Recogniser,
    names: tuple[str, ...],
    markers: Any = None,
) -> Examples:
    """The named features for the classifier of types. `untrained` may fix the window."""
    rng = np.random.default_rng(seed)
    model = ShepherdModel(scenario=_draw_mix(rng, types), **_draw_parameters(rng, seed))
    changes_every = rng.choice([np.inf, np.inf, 400, 60])
    while model.running:
        model.step()
        if rng.random() < 1 / changes_every:
            _change_a_sheep(rng, model, untrained.kinds)
    truth = model.truth.as_known_to(untrained.kinds)

    parts = []
    for tracks, first_frame in _views(rng, model.tracks):
        window = untrained.window or (
            20 if rng.random() < 0.7 else round(_log_uniform(rng, 6, 250))
        )
        settings = Settings(
            window=window, overlap=max(1 - 15 / window, 0), recogniser=untrained, markers=markers
        )
        if first_frame:  # a cold start: one window, or a few
            tracks = _cut(tracks, slice(window + settings.stride * rng.choice([0, 0, 1, 3])))
        features, frames, sheep = classified_rows(tracks, settings, names)
        if len(frames):
            kinds = (
                UNFAMILIAR
                if first_frame is None
                else true_kinds(truth, first_frame + frames, sheep)
            )
            labels = np.broadcast_to(kinds, len(frames))[:, None] == untrained.labels
            kept = rng.permutation(len(frames))[:ROWS_PER_VIEW]
            parts.append(Examples(features[kept].astype(np.float32), labels.argmax(axis=1)[kept]))
    return join(parts) if parts else Examples(np.empty(0), np.empty(0))


def situation_examples(seed: int) -> Examples:
    """Examples for the classifier of collecting (1) against driving (0)."""
    rng = np.random.default_rng(seed)
    options = _draw_parameters(rng, seed)
    options |= {"flock_radius_factor": _log_uniform(rng, 0.4, 2.5), "max_steps": 3000}
    model = ShepherdModel(scenario=rng.choice(list(SCENARIOS)).item(), **options)
    while model.running:
        model.step()
        if rng.random() < 1 / 4000:
            model.dog.flock_radius_factor = _log_uniform(rng, 0.4, 2.5)
    true = model.truth.situation_codes[1:]
    tracks = with_noise(model.tracks, _log_uniform(rng, 0.01, 0.3) * (rng.random() < 0.15), rng)
    sheep, dogs, _ = tracks.points()

    parts = []
    for has_goal, has_world, n_rows in ((1, 1, 600), (1, 0, 80), (0, 0, 200), (0, 1, 40)):
        goal, world = tracks.goal if has_goal else None, tracks.world if has_world else None
        known = replace(tracks, goal=goal, world=world)
        seen = SituationReader(known, Settings.body_radius).see(sheep, dogs[:, 0])
        for mode in (DRIVING, COLLECTING):
            kept = rng.permutation(np.flatnonzero((seen.plain == AT_WORK) & (true == mode)))[
                :n_rows
            ]
            parts.append(Examples(seen.features[kept].astype(np.float32), true[kept] == COLLECTING))
    return join(parts)


def with_noise(tracks: Tracks, noise: float, rng: Generator) -> Tracks:
    """Gaussian noise, of this standard deviation, on each coordinate of sheep and dog."""
    return tracks.with_positions(lambda xy: rng.normal(xy, noise))


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _draw_parameters(rng: Generator, seed: int) -> dict[str, Any]:
    n_sheep = 20 if rng.random() < 0.5 else round(_log_uniform(rng, 2, 200))
    n_steps = rng.choice([700, 1400, 3500], p=[0.6, 0.28, 0.12]) * min(1, (30 / n_sheep) ** 0.7)
    options = {"run_seed": seed, "n_sheep": n_sheep, "max_steps": int(n_steps), "observed": False}
    unusual = {
        "layout": "open_field",
        "n_neighbours": int(rng.integers(1, n_sheep + 1)),
        "flock_radius_factor": _log_uniform(rng, 0.5, 2),
        "dog_speed": rng.uniform(1, 3),
        "dog_noise": rng.uniform(0, 0.6),
        "noise": rng.uniform(0, 0.7),
        "inertia": rng.uniform(0, 1.2),
        "separation_radius": _log_uniform(rng, 1, 4),
        "sensing_radius": rng.uniform(25, 100),
    }
    return options | {name: value for name, value in unusual.items() if rng.random() < 0.1}


def _draw_mix(rng: Generator, types: dict[str, SheepType]) -> Mix:
    if rng.random() < 0.45 * len(KINDS) / len(types):
        shares = SCENARIOS[rng.choice(list(SCENARIOS))]
        return {types[kind]: share for kind, share in shares.items()}
    known = {kind: each.weights for kind, each in types.items()}
    chosen = [
        SheepType(f"stranger {number}", _stranger(rng, known))
        if rng.random() < 0.2
        else types[kind]
        for number, kind in enumerate(rng.permutation(list(types))[: rng.choice([1, 2, 3, 4, 7])])
    ]
    return dict(zip(chosen, rng.dirichlet(np.ones(len(chosen))).tolist(), strict=True))


def _stranger(rng: Generator, known: dict[str, Weights]) -> Weights:
    """Weights that differ from each known type's by a fifth or more in some trait."""
    table = np.array(list(known.values()))
    while True:
        weights = rng.choice(table)
        if rng.random() < 0.3:  # the same balance of forces, held more or less firmly
            weights = weights * [*[_log_uniform(rng, 0.4, 2.5)] * 3, 1]
        redrawn = rng.random(len(TRAITS)) < rng.choice([0.3, 0.7])
        weights = np.where(redrawn, rng.uniform([0, 0, 0, 0.1], [4, 5, 4, 2.5]), weights)
        if (np.abs(weights - table) > 0.2 * np.maximum(weights, table)).any(axis=1).all():
            return Weights(*weights.tolist())


def _change_a_sheep(rng: Generator, model: ShepherdModel, known: dict[str, Weights]) -> None:
    sheep = model.sheep[rng.integers(len(model.sheep))]
    weights = _stranger(rng, known) if rng.random() < 0.2 else known[rng.choice(list(known))]
    for trait, value in zip(TRAITS, weights, strict=True):
        setattr(sheep, trait, value)


def _views(rng: Generator, tracks: Tracks) -> Iterator[tuple[Tracks, int | None]]:
    """Ways to see one run, each with the frame that it starts at, or None if it is not the model's."""
    assert tracks.world is not None
    yield tracks, 0
    noise = 0.1 if rng.random() < 0.4 else _log_uniform(rng, 0.01, 0.6)
    yield with_noise(tracks, noise, rng), 0
    misled = replace(tracks.world, n_neighbours=int(rng.integers(1, tracks.n_sheep + 1)))
    if rng.random() < 0.4:
        yield replace(tracks, world=misled), 0
    if rng.random() < 0.25 and tracks.n_frames > 20:
        yield _off_model(rng, tracks), None
    for start in rng.integers(1, max(tracks.n_frames, 2), COLD_STARTS):
        cut = _cut(tracks, slice(start, start + 500))
        yield with_noise(cut, noise * (rng.random() < 0.1), rng), start


def _cut(tracks: Tracks, frames: slice) -> Tracks:
    return tracks.with_positions(lambda xy: xy[frames])


def _off_model(rng: Generator, tracks: Tracks) -> Tracks:
    """The run smoothed and played at a wandering speed, which is how animals look on film."""
    wander = gaussian_filter1d(rng.normal(size=600), 5)
    rate = _log_uniform(rng, 0.08, 3) * np.exp(wander / wander.std() * rng.uniform(0.15, 0.5))
    frames = np.arange(tracks.n_frames)
    times = rate.cumsum() + rng.uniform(0, frames[-1] / 2)
    blur, times = _log_uniform(rng, 0.7, 4), times[times < frames[-1]]
    filmed = tracks.with_positions(
        lambda xy: make_interp_spline(frames, gaussian_filter1d(xy, blur, axis=0))(times)
    )
    return with_noise(filmed, _log_uniform(rng, 0.003, 0.1), rng)
