"""The seven sheep types and eleven scenarios of Hepworth et al., *Swarm Analytics*."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple, TypeVar

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import Range

UNKNOWN = "unknown"  # there is too little evidence to say
UNFAMILIAR = "unfamiliar"  # there is evidence, and no known type fits it
SITUATIONS = ("approaching", "collecting", "driving", "finished", "idle", UNKNOWN)
APPROACHING, COLLECTING, DRIVING, FINISHED, IDLE, UNSEEN = range(len(SITUATIONS))


class Weights(NamedTuple):
    """A sheep's traits: numbers for one sheep, or arrays for many."""

    cohesion: Any
    separation: Any
    dog_repulsion: Any
    speed: Any


TRAITS = Weights._fields
TRAIT_RANGE = Range(0, 100)

KINDS = {
    "A1": Weights(0.50, 2.0, 0.5, 1.50),
    "A2": Weights(1.50, 2.0, 0.5, 0.75),
    "A3": Weights(0.50, 3.0, 1.0, 1.00),
    "A4": Weights(0.50, 2.0, 1.9, 1.00),
    "A5": Weights(1.05, 3.0, 1.0, 1.00),
    "A6": Weights(1.05, 1.5, 1.0, 0.75),
    "A7": Weights(1.05, 2.0, 1.0, 1.00),
}

SCENARIOS = {  # percent of the flock
    "S1": {"A1": 20, "A7": 80},
    "S2": {"A2": 20, "A3": 20, "A6": 20, "A7": 40},
    "S3": {"A4": 80, "A7": 20},
    "S4": {"A1": 20, "A5": 20, "A7": 60},
    "S5": {"A7": 100},
    **{f"S{5 + number}": {f"A{number}": 100} for number in range(1, 7)},
}

NAMES = {
    "A1": "scout",
    "A2": "control detractor",
    "A3": "swarm detractor",
    "A4": "nomad",
    "A5": "dispersed swarmer",
    "A6": "unwilling",
    "A7": "classic",
    "S1": "find and guide",
    "S2": "disrupted",
    "S3": "separated",
    "S4": "dispersed search",
    "S5": "classic",
}
NAMES |= {f"S{5 + number}": f"all {NAMES[f'A{number}']}" for number in range(1, 7)}

Key = TypeVar("Key")


def describe(label: str) -> str:
    """A type or scenario in words, such as "nomad (A4)". Other labels stay as they are."""
    return f"{NAMES[label]} ({label})" if label in NAMES else label


def team_situation(dogs: Array) -> Array:
    """From each dog's, as (T, D). One dog at work is enough, and a tie counts as collecting."""
    if dogs.shape[1] == 1:
        return dogs[:, 0].astype(np.int8)
    order = np.array([COLLECTING, DRIVING, FINISHED, APPROACHING, UNSEEN, IDLE], np.int8)
    votes = (dogs[..., None] == order).sum(axis=1)
    votes[:, 0] *= votes[:, 0] >= votes[:, 1]
    return order[(votes > 0).argmax(axis=1)]


def share_out(shares: Mapping[Key, float], n_sheep: int) -> dict[Key, int]:
    """Whole sheep by largest remainder. Of equal remainders the one listed first wins."""
    exact = {key: Fraction(str(share)) for key, share in shares.items()}  # 0.1 is one tenth
    quotas = {key: share * n_sheep / sum(exact.values()) for key, share in exact.items()}
    counts = {key: int(quota) for key, quota in quotas.items()}
    by_remainder = sorted(quotas, key=lambda key: counts[key] - quotas[key])
    for key in by_remainder[: n_sheep - sum(counts.values())]:
        counts[key] += 1
    return counts
