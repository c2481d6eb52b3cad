"""The evidence for what the dog is doing."""

import numpy as np

from shepherdabm.kinds import UNKNOWN
from shepherdabm.observation.reasons.moment import Moment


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
