"""The evidence for the kind of flock."""

from collections import Counter

from shepherdabm.kinds import SCENARIOS, UNKNOWN, describe
from shepherdabm.observation.reasons.moment import Moment


def why_flock(moment: Moment) -> str:
    labels = moment.analysis.labels(moment.frame)
    counts = ", ".join(f"{n} {describe(kind)}" for kind, n in Counter(labels.kinds).most_common())
    mixed = {True: " So the flock is mixed.", False: " Nothing shows a second type.", None: ""}
    if labels.scenario in SCENARIOS:
        shares = ", ".join(f"{share}% {kind}" for kind, share in SCENARIOS[labels.scenario].items())
        verdict = f"That fits {describe(labels.scenario)}, which is {shares}."
    elif labels.scenario == UNKNOWN:
        verdict = "That is too little to name a scenario."
    else:
        verdict = "That fits none of the eleven scenarios."
    return f"The observer counts {counts}. {verdict}{mixed[labels.mixed]}"
