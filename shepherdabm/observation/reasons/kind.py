"""The evidence for a sheep's type."""

import numpy as np

from shepherdabm.core.checks import count
from shepherdabm.core.kinds import KINDS, UNFAMILIAR, UNKNOWN, describe
from shepherdabm.observation.moment import Moment
from shepherdabm.recognition.evidence import FEWEST_STEPS
from shepherdabm.recognition.fit import STILL
from shepherdabm.recognition.steps import MOST_MISSING, shows_types

HABITS = (  # what less, and more, of each weight looks like
    ("keeps to its neighbours less", "keeps to its neighbours more"),
    ("minds crowding less", "minds crowding more"),
    ("flees the dog less", "flees the dog more"),
)


def why_kind(moment: Moment, sheep: int) -> str:
    analysis, at = moment.analysis, (moment.window, sheep)
    found, names = analysis.findings, analysis.recogniser.labels
    if analysis.world is None:
        return "Its type is unknown: types are the model's, and its constants are not known here."
    if not shows_types(analysis.world):
        return "Its type is unknown: types cannot be read with noise above 1 or with no neighbours."
    if moment.window < 0:
        return "Its type is unknown: no window is complete yet."

    beliefs, kind = found.probabilities[at], names[found.kind[at]]
    if np.isnan(beliefs[0]):
        sentences = [f"Its type is unknown: {_obstacle(moment, sheep)}."]
    elif kind == UNKNOWN:
        sentences = [f"Its type is unknown: {_close_call(moment, sheep)}."]
    elif kind == UNFAMILIAR:
        cause = _misfit(moment, sheep) or "its markers are unlike theirs"
        sentences = [f"No known type fits it ({_percent(beliefs[-1])} sure): {cause}."]
    else:
        sure = _percent(beliefs.max())
        sentences = [f"Its type is {describe(kind)} ({sure} sure).", _rival(moment, sheep)]
    return " ".join(
        filter(
            None,
            [*sentences, _seen(moment, sheep), _habits(moment, sheep), _recount(moment, sheep)],
        )
    )


def _obstacle(moment: Moment, sheep: int) -> str:
    """Why there are no probabilities at all."""
    flock = moment.analysis.findings.checks[moment.window]
    own, missing = flock[sheep], np.isnan(moment.analysis.sheep[moment.frame])
    if own["resampled"]:
        return (
            f"{own['uneven']:.0%} of its steps differ in length from the one before, in the "
            "pattern of a recording that is subsampled or smoothed. Types need each of the "
            "model's steps as it was taken"
        )
    if missing.mean() > MOST_MISSING:
        return f"{missing.sum()} of {len(flock)} sheep are untracked, so its neighbours are unknown"
    if own["n_stood"] < STILL and own["n_reacted"] < FEWEST_STEPS:
        return "it has hardly been seen to react to the dog, clear of any wall"
    if not own["exact"]:
        return (
            f"{own['uneven']:.0%} of its steps differ in length from the one before, which the "
            "model's never do, and through that noise no type shows"
        )
    tested = flock["n_reacted"] >= FEWEST_STEPS
    n_fitting = (flock["fits_a_type"] & tested).sum()
    return (
        f"{_misfit(moment, sheep) or 'its own steps fit a type, which may be chance'}. A known type fits "
        f"{n_fitting} of the {tested.sum()} sheep that have reacted, which does not yet rule out "
        "untracked sheep or a wrong World as the cause"
    )


def _misfit(moment: Moment, sheep: int) -> str:
    """What is wrong with its steps, if anything."""
    own = moment.analysis.findings.checks[moment.window, sheep]
    if own["n_stood"] >= STILL:
        return f"it has stood still for {own['n_stood']:,} steps within the dog's reach"
    if own["fits_a_type"]:
        return ""
    if own["follows_rule"]:
        return f"its last {count(own['n_held'], 'step')} fit the model's rule, but no known type"
    if own["n_broken"]:
        return (
            "its steps have left the bounds of the model's rule, under any weights, "
            f"{count(own['n_broken'], 'time')}, the last {count(own['n_held'], 'step')} ago"
        )
    return f"no known type could have taken all of its last {count(own['n_held'], 'step')}"


def _close_call(moment: Moment, sheep: int) -> str:
    analysis, at = moment.analysis, (moment.window, sheep)
    beliefs, names = analysis.findings.probabilities[at], analysis.recogniser.labels
    first, second = np.argsort(-beliefs, kind="stable")[:2]
    one, other = describe(names[first]), describe(names[second])
    if beliefs[first] != beliefs[second]:
        return f"{one} at {beliefs[first]:.0%} is too close to {other} at {beliefs[second]:.0%}"
    n_crowded = analysis.findings.checks[at]["n_crowded"]
    lack = "no step since it last changed or misfitted" if n_crowded else "only crowding"
    return (
        f"it is one of two, {one} or {other}. They differ only in separation, "
        f"which {lack} {'has shown' if n_crowded else 'shows'}"
    )


def _rival(moment: Moment, sheep: int) -> str:
    analysis, at = moment.analysis, (moment.window, sheep)
    beliefs, steerable = analysis.findings.probabilities[at][:-1], analysis.findings.steerable[at]
    first, rival = np.lexsort((-steerable, -beliefs))[:2]
    name, pace = analysis.recogniser.labels[rival], analysis.findings.checks[at]["step_length"]
    speed = analysis.recogniser.kinds[name].speed * (analysis.world.metre if analysis.world else 1)
    if abs(speed - pace) > 0.1 * speed:
        against = f"walks {speed:g} {analysis.units.length} a step"
    elif steerable[rival] < steerable[first] - 0.01:
        against = (
            f"could have steered that way in {steerable[rival]:.0%} of its recent steps, "
            f"against {steerable[first]:.0%}"
        )
    else:
        against = f"has a probability of {beliefs[rival]:.0%}"
    return f"The next likeliest, {describe(name)}, {against}."


def _seen(moment: Moment, sheep: int) -> str:
    own = moment.analysis.findings.checks[moment.window, sheep]
    if not own["n_reacted"]:
        return ""
    return (
        f"It has reacted to the dog for {count(own['n_reacted'], 'step')}, {own['n_crowded']:,} of "
        f"them crowded, lately at {own['step_length']:.2f} {moment.analysis.units.length} a step."
    )


def _habits(moment: Moment, sheep: int) -> str:
    """The weights that clearly differ from a classic sheep's."""
    values, errors = moment.analysis.findings.traits[moment.window, sheep]
    habits = [
        f"{words[bool(value > usual)]} ({value:.1f} against {usual:g})"
        for words, value, error, usual in zip(HABITS, values, errors, KINDS["A7"], strict=False)
        if abs(value - usual) > max(2 * error, 0.15 * usual)
    ]
    return f"Beside a classic sheep it {' and '.join(habits)}." if habits else ""


def _recount(moment: Moment, sheep: int) -> str:
    analysis = moment.analysis
    found = analysis.findings.checks[moment.window, sheep]["n_neighbours"]
    given = analysis.world.neighbours(analysis.n_sheep) if analysis.world else found
    if found == given:
        return ""
    return f"The flock's steps fit {count(found, 'neighbour')}, not the World's {given}."


def _percent(probability: float) -> str:
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"
