"""Controls for the claims about sheep: inputs on which the right answer is not to say."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from shepherdabm.core.arrays import Array
from shepherdabm.core.kinds import KINDS, UNKNOWN, Weights
from shepherdabm.dynamics import Senses
from shepherdabm.herding import Sheep, ShepherdModel
from shepherdabm.herding.scoring import mean, reacted
from shepherdabm.observation import Report, observe

Force = Callable[[Senses], Any]
EXTRA_FORCES: dict[str, Force] = {  # unit directions
    "aligning": lambda senses: np.sign(senses.heading.mean()),
    "thirsty": lambda senses: np.sign(125 + 125j - senses.position),
    "circling": lambda senses: 1j * np.sign(senses.position - senses.position.mean()),
    "following": lambda senses: np.sign(senses.position[0] - senses.position),
    "downhill": lambda senses: np.exp(1j * (senses.position.real + senses.position.imag) / 40),
    "scattering": lambda senses: np.sign(senses.position - senses.position.mean()),
    "imitating": lambda senses: np.roll(senses.heading, 1),
}
CONTROLS = {  # the words for each row, and which way is better
    "a type or a weight, 200 reacting steps into an extra force of 0.5": "lower",
    "weights at the end, after wrong pushes while part of the flock is out of reach": "higher",
    "of those sheep, a weight is off by a quarter": "lower",
    "any label, with every second frame kept": "lower",
    "any label, with smoothed tracks": "lower",
    "labels with confidence of 0.9 or more, with half the flock untracked": "higher",
    "any weight, with half the flock untracked": "lower",
    "labels with confidence of 0.9 or more, with the neighbour count off by 1 or 2": "higher",
    "a weight is off by a quarter, with that count": "lower",
    "A5 or A7, for such a sheep that has never been crowded": "lower",
}


def with_extra(force: Force, size: float = 0.5) -> type[Sheep]:
    """Classic sheep that feel one more force."""

    class Extra(Sheep, listed=False):
        @staticmethod
        def steer(senses: Senses, weights: Weights) -> Array:
            return Sheep.steer(senses, weights) + size * force(senses)

    return Extra


def muddled(senses: Senses) -> Array:
    """Each sheep gets another's push, as long as some are beyond the dog's reach."""
    pushes = 2 * senses.from_neighbours + senses.from_dog
    return (np.roll(pushes, 1) - pushes) * (not senses.senses_dog.all())


def sheep_controls(model: ShepherdModel, settings: dict[str, Any]) -> dict[str, float]:
    """For each of CONTROLS, a share of the rows of a finished run, or of a run with its seed."""
    tracks, seed, true = model.tracks, model.run_seed, np.array(model.truth.birth_kinds)
    half = slice(tracks.n_sheep // 2)
    untracked = replace(
        tracks,
        sheep=tracks.sheep[:, half],
        ids=None,
        world=replace(model.world, n_neighbours=None),
    )
    count = model.world.neighbours(tracks.n_sheep) + (-2, -1, 1, 2)[seed % 4]
    miscounted = replace(model.world, n_neighbours=count)
    thinned, smoothed, halved, misled = (
        observe(view, **settings)
        for view in (
            tracks.with_positions(lambda xy: xy[::2]),
            tracks.with_positions(lambda xy: gaussian_filter1d(xy, 1, axis=0)),
            untracked,
            replace(tracks, world=miscounted),
        )
    )
    report = model.observer.report()
    twins = np.isin(true, ["A5", "A7"]) & (report.findings.checks["n_crowded"] == 0)
    shares = (
        _other_rule(seed, settings),
        *_bad_start(seed, settings),
        mean(_labels(thinned) != UNKNOWN),
        mean(_labels(smoothed) != UNKNOWN),
        _sure_and_right(halved, true[half]),
        mean(_has_weights(halved)),
        _sure_and_right(misled, true),
        mean(_is_off(misled, model)[_has_weights(misled)]),
        mean(np.isin(_labels(report), ["A5", "A7"])[twins & (report.findings.n_reacted > 0)]),
    )
    return dict(zip(CONTROLS, shares, strict=True))


def _other_rule(seed: int, settings: dict[str, Any]) -> float:
    """The seed picks the force, and whether all the flock feels it or a quarter."""
    extra = with_extra(list(EXTRA_FORCES.values())[seed % len(EXTRA_FORCES)])
    mix = {extra: 1, "A7": 3 * (seed % 2)}
    model = ShepherdModel(scenario=mix, run_seed=seed, max_steps=1500, **settings)
    model.run_model(progress=False)
    report = model.observer.report()
    scored = reacted(model.tracks).cumsum(axis=0)[report.window_ends] >= 200
    claims = np.isin(_labels(report), list(KINDS)) | _has_weights(report)
    return mean(claims[scored & [isinstance(sheep, extra) for sheep in model.sheep]])


def _bad_start(seed: int, settings: dict[str, Any]) -> tuple[float, float]:
    mix = with_extra(muddled, 1)
    model = ShepherdModel(
        scenario=mix, layout="open_field", n_sheep=40, run_seed=seed, max_steps=1500, **settings
    )
    model.run_model(progress=False)
    report = model.observer.report()
    has_all = ~np.isnan(report.findings.traits[-1, :, 0]).any(axis=-1)
    return mean(has_all), mean(_is_off(report, model)[-1])


def _labels(report: Report) -> Array:
    return np.array(report.recogniser.labels)[report.kinds]


def _sure_and_right(report: Report, true: Array) -> float:
    sure = report.recogniser.confidence(report.findings.probabilities, report.kinds) >= 0.9
    return mean((_labels(report) == true)[sure])


def _has_weights(report: Report) -> Array:
    return np.isfinite(report.findings.traits[:, :, 0]).sum(axis=-1) > 0


def _is_off(report: Report, model: ShepherdModel) -> Array:
    errors = report.findings.traits[:, :, 0] / model.truth.birth_weights - 1
    return np.fmax.reduce(np.abs(errors), axis=-1) > 0.25
