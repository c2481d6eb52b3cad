"""The measures that one flock and seed give, from its run and from variations of it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.kinds import KINDS, TRAITS, UNFAMILIAR, UNKNOWN
from shepherdabm.core.settings import Settings
from shepherdabm.core.tracks import Tracks
from shepherdabm.experiments import dog_controls, sheep_controls
from shepherdabm.herding import ShepherdModel
from shepherdabm.herding.scoring import (
    FEWEST_CROWDED,
    WARM_UP,
    Scores,
    balanced_accuracy,
    mean,
    reacted,
)
from shepherdabm.observation import observe
from shepherdabm.recognition import TeamReader
from shepherdabm.recognition.network import Classifier
from shepherdabm.training.examples import with_noise

CHANGE_AT = 300
OTHER_MIXES = (
    "A1:1, A2:1, A3:1, A4:1, A5:1, A6:1, A7:1",
    "A3:1, A5:1",
    "A5:3, A7:7",
    "A2:1, A4:2, A6:1",
)
STRANGERS = ("stranger(2.5, 1, 2.5, 1):1, A7:4", "stranger(2.5, 1, 2.5, 1):1")
NEW_LAYOUTS = ("gate", "obstacles", "mid_pen")  # training saw none of them, and only one dog
OTHER_DOGS = {"Furthest": 3, "Planner": 1}  # and how many runs of each scenario they get
WEIGHTS_AT = 1000  # the step at which estimates are scored


class Result(NamedTuple):
    """One measure of one run."""

    measure: str
    value: float
    scored: float  # share of the run's rows, or of the changed sheep, that could be scored


def trial(
    case: tuple[str, int, int], settings: dict[str, Any]
) -> tuple[list[Result], dict[str, Counter]]:
    """Its results, and counts of the pairs of a true label and a recognised one."""
    flock, seed, repeat = case
    model = _run(flock, seed, **settings)
    scores = Scores(model.observer.report(), model.truth)
    if flock in STRANGERS:
        ends = scores.found[-1, scores.true[-1] == UNFAMILIAR]
        return [Result("stranger", mean(ends == UNFAMILIAR), 1)], {}
    found, when = scores.report.scenarios["scenario"].to_numpy(), scores.flock_scored
    scenario = Result("scenario", mean((found == scores.true_scenarios)[when]), mean(when))
    if flock in OTHER_MIXES:
        return [_type("other mix", scores), scenario._replace(measure="no scenario")], {}

    results = [scenario, *_clean(scores), *_alone(model, settings), *_degraded(model, settings)]
    results += [*_changes(flock, seed, settings), *_situations(model, flock, seed)]
    results += [*_teams(flock, seed, settings), *_other_dogs(flock, seed, repeat, settings)]
    controls = dog_controls.dog_controls(model) | sheep_controls.sheep_controls(model, settings)
    results += [Result(row, share, np.nan) for row, share in controls.items()]
    for n_sheep in (10, 100):
        other = _run(flock, seed, n_sheep=n_sheep, **settings)
        results.append(_type(f"{n_sheep} sheep", Scores(other.observer.report(), other.truth)))
    kinds = zip(
        scores.true[scores.scored].tolist(), scores.found[scores.scored].tolist(), strict=True
    )
    scenarios = zip(scores.true_scenarios[when], found[when], strict=True)
    return results, {"type": Counter(kinds), "scenario": Counter(scenarios)}


def _run(flock: str, seed: int, **options: Any) -> ShepherdModel:
    model = ShepherdModel(scenario=flock, run_seed=seed, **options)
    model.run_model(progress=False)
    return model


def _type(measure: str, scores: Scores) -> Result:
    return Result(measure, mean(scores.right[scores.scored]), mean(scores.scored))


def _clean(scores: Scores) -> Iterator[Result]:
    report = scores.report
    sure = report.recogniser.confidence(report.findings.probabilities, report.kinds) >= 0.9
    warm = scores.n_reacted[report.window_ends] >= WARM_UP
    yield _type("type", scores)
    yield Result("uncrowded too", mean(scores.right[warm]), mean(warm))
    yield Result("all", mean(scores.right), 1)
    yield Result("sure", mean(scores.right[sure]), mean(sure))
    yield Result("covered", mean(sure[scores.scored]), mean(scores.scored))
    mixed = (
        (report.scenarios["mixed"] == (len(set(scores.true[0])) > 1)).fillna(False).to_numpy(bool)
    )
    yield Result("mixed", mean(mixed[scores.flock_scored]), mean(scores.flock_scored))
    yield from _weights(scores)


def _weights(scores: Scores, prefix: str = "") -> Iterator[Result]:
    """The median sheep's relative errors. A weight that is not given is wholly wrong."""
    report = scores.report
    estimates = report.findings.traits[report.window_ends <= WEIGHTS_AT][-1, :, 0]
    errors = np.nan_to_num(np.abs(estimates / scores.truth.birth_weights - 1), nan=1)
    for trait, error in zip(TRAITS, np.median(errors, axis=0), strict=True):
        yield Result(prefix + trait, error, 1)


def _teams(flock: str, seed: int, settings: dict[str, Any]) -> Iterator[Result]:
    for layout in NEW_LAYOUTS:
        model = _run(flock, seed, layout=layout, n_dogs=3, max_steps=WEIGHTS_AT, **settings)
        scores = Scores(model.observer.report(), model.truth)
        yield _type(layout, scores)
        yield from _weights(scores, "team ")


def _other_dogs(flock: str, seed: int, repeat: int, settings: dict[str, Any]) -> Iterator[Result]:
    for dog in (dog for dog, n_runs in OTHER_DOGS.items() if repeat < n_runs):
        model = _run(flock, seed, dog=dog, **settings)
        classifier = model.observer.analysis.recogniser.of_situations
        yield _type(f"type {dog}", Scores(model.observer.report(), model.truth))
        yield _modes(dog, model, model.tracks, classifier)
        if dog == "Furthest":
            _, *false = dog_controls.dog_controls(model).values()
            yield Result("false Furthest", np.fmax.reduce(false), np.nan)
            team = {"n_dogs": 3, "layout": NEW_LAYOUTS[repeat], "max_steps": WEIGHTS_AT}
            model = _run(flock, seed, dog=dog, observed=False, **team)
            yield _modes("walls", model, model.tracks, classifier)


def _alone(model: ShepherdModel, settings: dict[str, Any]) -> Iterator[Result]:
    """Thirty windows spread over the run, each shown to an observer that has seen nothing else."""
    tracks, window = model.tracks, model.observer.settings.window
    reacts, true, rows = reacted(tracks), np.array(model.truth.birth_kinds), []
    for start in np.linspace(0, tracks.n_frames - window, 30).astype(int):
        frames = slice(start, start + window)
        report = observe(tracks.with_positions(itemgetter(frames)), **settings)
        found = np.array(report.recogniser.labels)[report.kinds[0]]
        crowded = report.findings.checks["n_crowded"][0] >= FEWEST_CROWDED // 2
        knowable = crowded | ~np.isin(true, ["A5", "A7"])
        rows.append([found == true, reacts[frames][1:].sum(axis=0) >= 10, knowable])
    right, reacting, knowable = np.concatenate(rows, axis=1)
    for measure, scored in (("alone", reacting & knowable), ("alone, uncrowded too", reacting)):
        yield Result(measure, mean(right[scored]), mean(scored))


def _degraded(model: ShepherdModel, settings: dict[str, Any]) -> Iterator[Result]:
    tracks, rng = model.tracks, np.random.default_rng(model.run_seed)
    views = {
        "noise 0.1": with_noise(tracks, 0.1, rng),
        "noise 0.3": with_noise(tracks, 0.3, rng),
        "too few": replace(tracks, world=replace(model.world, n_neighbours=5)),
        "too many": replace(tracks, world=replace(model.world, n_neighbours=19)),
    }
    for measure, view in views.items():
        scores = Scores(observe(view, **settings), model.truth, tracks)
        given = scores.found != UNKNOWN
        labelled = Result(measure, mean(scores.right[given]), mean(given))
        yield _type(measure, scores) if measure == "noise 0.1" else labelled


def _changes(flock: str, seed: int, settings: dict[str, Any]) -> Iterator[Result]:
    """Two sheep get another type's weights, and up to two others a stronger dog repulsion."""
    model = ShepherdModel(scenario=flock, run_seed=seed, max_steps=2000, **settings)
    for _ in range(CHANGE_AT):
        model.step()
    rng = np.random.default_rng(seed)
    swapped = model.sheep[:2]
    raised = [sheep for sheep in model.sheep[2:] if sheep.dog_repulsion == 1][:2]
    for sheep in swapped:
        kind = rng.choice([kind for kind in KINDS if kind != sheep.kind])
        sheep.cohesion, sheep.separation, sheep.dog_repulsion, sheep.speed = KINDS[kind]
    for sheep in raised:
        sheep.dog_repulsion = 1.9
    model.run_model(progress=False)

    scores = Scores(model.observer.report(), model.truth)
    since = (
        scores.n_reacted[scores.report.window_ends] - scores.n_reacted[min(CHANGE_AT, model.tick)]
    )
    past_halfway = scores.report.findings.traits[:, :, 0, TRAITS.index("dog_repulsion")] > 1.45

    def in_time(measure: str, changed: Sequence[Any], done: Array, limit: int) -> Result:
        """It must hold at the last window within the limit, not merely once before."""
        places = [sheep.index for sheep in changed if since[-1, sheep.index] >= limit]
        results = [done[since[:, i] <= limit, i][-1] for i in places]
        return Result(
            measure, mean(np.array(results)), len(places) / len(changed) if changed else np.nan
        )

    yield in_time("relabelled", swapped, scores.right, 60)
    yield in_time("follows", raised, past_halfway, 150)


def _situations(model: ShepherdModel, flock: str, seed: int) -> Iterator[Result]:
    classifier = model.observer.analysis.recogniser.of_situations
    runs = {
        f"factor {f}": _run(flock, seed, flock_radius_factor=f, observed=False) for f in (0.7, 1.5)
    }
    for measure, run in (runs | {"factor 1": model, "no world": model}).items():
        known = replace(run.tracks, goal=None, world=None) if measure == "no world" else run.tracks
        yield _modes(measure, run, known, classifier)


def _modes(measure: str, run: ShepherdModel, known: Tracks, classifier: Classifier) -> Result:
    """Collecting against driving, from what is known of a run."""
    seen = TeamReader(known, Settings.body_radius, classifier).see(*known.points()[:2])
    accuracy = balanced_accuracy(seen.situation, run.truth.situation_codes[1:])
    return Result(measure, accuracy, mean(np.isin(run.truth.situations, ["collecting", "driving"])))
