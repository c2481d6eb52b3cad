"""The evidence for a sheep's type."""

import numpy as np

from shepherdabm.kinds import KINDS, UNFAMILIAR, UNKNOWN, describe
from shepherdabm.observation.reasons.moment import Moment
from shepherdabm.recognition.responses import shows_types

HABITS = (  # what less, and more, of each weight looks like
    ("keeps to its neighbours less", "keeps to its neighbours more"),
    ("minds crowding less", "minds crowding more"),
    ("flees the dog less", "flees the dog more"),
)


def why_kind(moment: Moment) -> str:
    analysis, at = moment.analysis, (moment.window, moment.sheep)
    found, names = analysis.findings, analysis.recogniser.labels
    if analysis.world is None:
        return "Its type is unknown: types are the model's, and its constants are not known here."
    if not shows_types(analysis.world):
        return "Its type is unknown: types cannot be read with noise above 1 or with no neighbours."
    if moment.window < 0 or np.isnan(found.probabilities[at][0]):
        return (
            "Its type is unknown: it has hardly been seen to react to the dog, clear of the fence."
        )

    beliefs, fit, kind = found.probabilities[at], found.fit[at], names[found.kind[at]]
    first, second = np.argsort(-beliefs)[:2]
    seen = f"It has reacted to the dog for {found.n_reacted[at]:,} steps"
    if kind == UNKNOWN:
        return (
            f"Its type is unknown: {describe(names[first])} at {beliefs[first]:.0%} is too close "
            f"to {describe(names[second])} at {beliefs[second]:.0%}. {seen}.{_habits(moment)}"
        )
    seen += f", lately at {found.step_length[at]:.2f} m a step"
    rival = next(other for other in np.argsort(-beliefs[:-1]) if other != first)
    theirs = analysis.recogniser.kinds[names[rival]]
    if abs(theirs.speed - found.step_length[at]) > 0.1 * theirs.speed:
        against = f"walks {theirs.speed:g} m a step"
    elif fit[rival] < min(0.95, fit[first] if kind != UNFAMILIAR else 1):
        against = f"could have steered that way in only {fit[rival]:.0%} of its recent steps"
    else:
        against = "could have taken its recent steps too, but they are less likely for that type"
    verdict = "No known type fits it" if kind == UNFAMILIAR else f"Its type is {describe(kind)}"
    return (
        f"{verdict} ({_percent(beliefs[first])} sure). {seen}. The next likeliest, "
        f"{describe(names[rival])}, {against}.{_habits(moment)}"
    )


def _habits(moment: Moment) -> str:
    """The weights that clearly differ from a classic sheep's."""
    values, errors = moment.analysis.findings.traits[moment.window, moment.sheep]
    habits = [
        f"{words[bool(value > usual)]} ({value:.1f} against {usual:g})"
        for words, value, error, usual in zip(HABITS, values, errors, KINDS["A7"], strict=False)
        if abs(value - usual) > max(2 * error, 0.15 * usual)
    ]
    unseen = " It has hardly been crowded, so its separation is not known." * bool(
        np.isnan(values[1]) and values[3] > 0
    )
    return f" Beside a classic sheep it {' and '.join(habits)}." * bool(habits) + unseen


def _percent(probability: float) -> str:
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"
