"""The evidence for each label, in a sentence or two."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from shepherdabm.arrays import EPS
from shepherdabm.kinds import KINDS, SCENARIOS, UNFAMILIAR, UNKNOWN, describe
from shepherdabm.markers import MARKERS
from shepherdabm.observation.analysis import Analysis
from shepherdabm.recognition.attention import INTERACTION, attention_points, interaction_shares
from shepherdabm.recognition.responses import shows_types

HABITS = (  # what less, and more, of each weight looks like
    ("keeps to its neighbours less", "keeps to its neighbours more"),
    ("minds crowding less", "minds crowding more"),
    ("flees the dog less", "flees the dog more"),
)


class Moment(NamedTuple):
    analysis: Analysis
    frame: int
    eta: float
    sheep: int  # its place in the tracks

    @property
    def window(self) -> int:
        """The latest whole window, or -1."""
        return self.analysis.settings.window_at(self.frame)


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


def why_attention(moment: Moment) -> str:
    if moment.window < 0:
        return "No window is complete yet."
    markers = moment.analysis.findings.markers[moment.window]
    shares = interaction_shares(markers)
    if not shares[moment.sheep] > 0:
        return "It is no attention point: it has no measurable part in the flock's interaction."
    points, sizes = (
        attention_points(shares, moment.eta),
        np.fmax(np.abs(markers[:, INTERACTION]), 0),
    )
    strongest = MARKERS[INTERACTION[(sizes[moment.sheep] / (sizes.sum(axis=0) + EPS)).argmax()]]
    return (
        f"It is {'an' if points[moment.sheep] else 'no'} attention point: it holds "
        f"{shares[moment.sheep]:.1%} of the flock's interaction, and the top {points.sum()} sheep "
        f"together reach {moment.eta:.0%}. Its largest part is in “{strongest.meaning.lower()}”."
    )


def why_situation(moment: Moment) -> str:
    analysis, frame = moment.analysis, moment.frame
    situation = analysis.labels(frame).situation
    if situation == "finished":
        return "The flock has reached the goal."
    before = max(frame - 1, 0)
    flock, dog = analysis.sheep[before, analysis.findings.free[before]], analysis.dog[before]
    if situation == UNKNOWN or np.isnan(dog) or not len(flock):
        return "No step of a dog has been seen here that says what it is doing."
    if situation == "approaching":
        return f"The nearest sheep is {np.abs(flock - dog).min():.0f} m from the dog, too far to sense it."
    centre = flock.mean()
    strayed = np.abs(flock - centre).max()
    if situation == "collecting":
        return f"The dog is making for the far side of a stray, {strayed:.0f} m from the flock's centre."
    return (
        f"The dog is working the back of the flock, {abs(dog - centre):.0f} m from its centre, "
        f"and leaves the furthest sheep, {strayed:.0f} m out, alone."
    )


def why_flock(moment: Moment) -> str:
    labels = moment.analysis.labels(moment.frame)
    counts = ", ".join(f"{n} {describe(kind)}" for kind, n in Counter(labels.kinds).most_common())
    mixed = {True: " The flock is mixed.", False: " The flock is all of one type.", None: ""}
    if labels.scenario in SCENARIOS:
        shares = ", ".join(f"{share}% {kind}" for kind, share in SCENARIOS[labels.scenario].items())
        verdict = f"That fits {describe(labels.scenario)}, which is {shares}."
    elif labels.scenario == UNKNOWN:
        verdict = "That is too little to name a scenario."
    else:
        verdict = "That fits none of the eleven scenarios."
    return f"The observer counts {counts}. {verdict}{mixed[labels.mixed]}"


REASONS = {
    "situation": why_situation,
    "kind": why_kind,
    "scenario": why_flock,
    "mixed": why_flock,
    "attention": why_attention,
}
