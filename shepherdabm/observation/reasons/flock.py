"""The evidence for the kind of flock."""

from collections import Counter

from shepherdabm.core.kinds import SCENARIOS, UNKNOWN, describe
from shepherdabm.observation.moment import Moment


def why_flock(moment: Moment) -> str:
    counts = ", ".join(f"{n} {describe(kind)}" for kind, n in Counter(moment.kinds).most_common())
    mixed = {True: " So the flock is mixed.", False: " Nothing shows a second type.", None: ""}
    if moment.scenario in SCENARIOS:
        shares = ", ".join(f"{share}% {kind}" for kind, share in SCENARIOS[moment.scenario].items())
        verdict = f"That fits {describe(moment.scenario)}, which is {shares}."
    elif moment.scenario == UNKNOWN:
        verdict = "That is too little to name a scenario."
    else:
        verdict = "That fits none of the eleven scenarios."
    return f"The observer counts {counts}. {verdict}{mixed[moment.mixed]}"
