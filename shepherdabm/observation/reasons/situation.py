"""The evidence for what the dog is doing."""

import numpy as np

from shepherdabm.core.arrays import EPS, Array
from shepherdabm.core.kinds import APPROACHING, COLLECTING, DRIVING, FINISHED, IDLE, UNSEEN
from shepherdabm.observation.analysis import Analysis
from shepherdabm.observation.moment import Moment
from shepherdabm.recognition.conduct import SURE, Conduct
from shepherdabm.recognition.legs import TARGETS

VERDICTS = {
    APPROACHING: "{} is approaching.",
    COLLECTING: "{} is collecting.",
    DRIVING: "{} is driving.",
    IDLE: "{} is idle.",
    UNSEEN: "It is not yet clear whether {} is herding.",
}
COUNTED_UNITS = ("step", "frame", "time unit", "length unit")  # words, which take a plural


def why_situation(moment: Moment) -> str:
    analysis, frame = moment.analysis, moment.frame
    findings = analysis.findings
    situation, free = findings.situation[frame], findings.free[frame]
    if situation == FINISHED:
        return _arrival(analysis, analysis.sheep[frame])
    path = analysis.dogs[:, findings.dog[frame]]
    if np.isnan(path[frame]):
        return "No dog is seen in this frame."
    if not free.any():
        return "No free sheep is seen in this frame."

    sheep, dog = analysis.sheep[frame], path[frame]
    flock = sheep[free if analysis.world else ~np.isnan(sheep)]  # only a world says who is penned
    names = analysis.dog_names
    name = "the dog" if len(names) == 1 else f"the dog called “{names[findings.dog[frame]]}”"
    place = (
        f"{_length(analysis, np.abs(flock - dog).min())} from the nearest sheep and "
        f"{_length(analysis, abs(flock.mean() - dog))} from the flock's centre"
    )
    if frame == 0 or np.isnan(path[frame - 1]) or not findings.free[frame - 1].any():
        return f"T{name[1:]} is {place}, but the frame before does not show both."
    conduct = findings.conduct[frame]
    sentences = [
        VERDICTS[situation].format(name if situation == UNSEEN else f"T{name[1:]}"),
        f"It is {place}.",
        _recent_legs(analysis, conduct),
    ]
    if situation in (COLLECTING, DRIVING):
        if conduct.escorts:
            sentences.append(_keeping_up(analysis, conduct))
        sentences.append(_last_step(analysis, path, frame))
    elif conduct.active and conduct.score <= SURE:
        sentences.append(
            f"Its score for moving with these sheep is {conduct.score:.1f}, "
            f"and herding needs more than {SURE}."
        )
    return " ".join(sentences)


def _arrival(analysis: Analysis, sheep: Array) -> str:
    if analysis.world is not None and analysis.world.pen is not None:
        return f"Every sheep has entered the pen: {len(sheep)} of {len(sheep)}."
    assert analysis.goal is not None
    distance = abs(complex(np.nanmean(sheep)) - analysis.goal)
    return f"The flock's centre is {_length(analysis, distance)} from the goal."


def _recent_legs(analysis: Analysis, conduct: Conduct) -> str:
    duration = _amount((conduct.end - conduct.start) * analysis.dt, analysis.units.time)
    run, headway, closed, flight = (
        _length(analysis, abs(value))
        for value in (conduct.run, conduct.headway, conduct.closed, conduct.flight)
    )
    if conduct.run <= EPS:
        dog = "it went nowhere"
    elif conduct.headway <= EPS:
        dog = f"it covered {run} and made no headway toward the sheep"
    else:
        dog = f"it covered {run}, making {headway} toward {TARGETS[int(conduct.target)]}"
        if abs(conduct.closed) > EPS:
            dog += f" and ending {closed} {'nearer' if conduct.closed > 0 else 'further off'}"
    if abs(conduct.flight) <= EPS:
        sheep = "moved neither toward it nor away"
    else:
        sheep = f"moved {flight} {'away from' if conduct.flight > 0 else 'toward'} it"
    return (
        f"In the {duration} up to frame {conduct.end:,.0f} {dog}; the sheep closest to it {sheep}."
    )


def _keeping_up(analysis: Analysis, conduct: Conduct) -> str:
    retreat, lost = (_length(analysis, abs(value)) for value in (conduct.retreat, conduct.lost))
    return (
        f"From frame {conduct.escort_start:,.0f} to {conduct.escort_end:,.0f} the flock's centre "
        f"went {retreat} {'away from' if conduct.retreat > 0 else 'toward'} it, and it ended "
        f"{lost} {'further off' if conduct.lost > 0 else 'nearer'}."
    )


def _last_step(analysis: Analysis, path: Array, frame: int) -> str:
    """What tells collecting from driving: the stray, and which way the dog went."""
    flock, dog = (
        analysis.sheep[frame - 1, analysis.findings.free[frame - 1]],
        path[frame - 1],
    )
    centre, step = flock.mean(), path[frame] - dog
    stray = flock[np.abs(flock - centre).argmax()]
    strayed = (
        f"the furthest free sheep was {_length(analysis, abs(stray - centre))} from the centre"
    )
    if abs(step) <= EPS:
        return f"In the last step it stood still, and {strayed}."
    to_stray, to_centre = np.abs(np.angle((np.array([stray, centre]) - dog) / step, deg=True))
    return (
        f"Before its last step {strayed}; the step was {to_stray:.0f}° off the line to that sheep "
        f"and {to_centre:.0f}° off the line to the centre."
    )


def _length(analysis: Analysis, value: float) -> str:
    return _amount(value, analysis.units.length)


def _amount(value: float, unit: str) -> str:
    """Three significant figures, whatever the scale."""
    figure = np.format_float_positional(value, 3, fractional=False, trim="-")
    return f"{figure} {unit}s" if unit in COUNTED_UNITS and figure != "1" else f"{figure} {unit}"
