"""What really happened in a simulated run. It is for scoring and display, never for the observer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from shepherdabm.arrays import Array
from shepherdabm.checks import Choice, Range
from shepherdabm.kinds import SITUATIONS, TRAIT_RANGE, TRAITS, UNFAMILIAR, Weights

DOG, OBSERVER = "dog", "observer"
DOG_SETTINGS = {  # the dog's attribute, and the model's parameter that it starts from
    "speed": "dog_speed",
    "noise": "dog_noise",
    "flock_radius_factor": "flock_radius_factor",
    "when_near": "dog_when_near",
}
SETTABLE = {DOG: tuple(DOG_SETTINGS), OBSERVER: ("eta",)}


class Change(NamedTuple):
    """A parameter set during a run. It was made at frame `step` and acts on the next step."""

    step: int
    target: int | str  # a sheep's place in the tracks, "dog" or "observer"
    name: str
    value: Any

    def checked(self, n_sheep: int) -> "Change":
        """Refuse a change, such as one from a file, that no run of this size could have made."""
        if isinstance(self.target, str):
            target = Choice(SETTABLE).check("a change's target", self.target)
            names = SETTABLE[target]
        else:
            target = Range(0, n_sheep - 1, whole=True).check("a change's sheep", self.target)
            names = TRAITS
            TRAIT_RANGE.check(self.name, self.value)
        step = Range(0, 10**9, whole=True).check("a change's step", self.step)
        return Change(step, target, Choice(names).check("a change's name", self.name), self.value)


@dataclass(frozen=True, eq=False)
class Truth:
    """The hidden side of a run of T frames and N sheep."""

    situation_codes: Array  # (T,) places in SITUATIONS, for the step into each frame
    aims: Array  # (T, 2) where the dog was aiming in that step
    birth_kinds: tuple[str, ...]
    birth_weights: Array  # (N, 4) in the order of TRAITS
    own_rule: tuple[str, ...]  # types that steer by a rule of their own, and match no other type
    known: Mapping[str, Weights]  # the types that weights are matched against
    changes: tuple[Change, ...]

    @property
    def situations(self) -> Array:
        """(T,) the situation of the step into each frame."""
        return np.array(SITUATIONS)[self.situation_codes]

    @property
    def weights(self) -> Array:
        """(T, N, 4) the weights with which each sheep stepped into each frame."""
        return self.weights_at(np.arange(len(self.situation_codes)))

    @property
    def kinds(self) -> Array:
        """(T, N) the known type that those weights match, or "unfamiliar"."""
        return self.kinds_at(np.arange(len(self.situation_codes)))

    def weights_at(self, frames: Any, sheep: Any = slice(None)) -> Array:
        """`weights[frames, sheep]`, for one frame or an array of them."""
        states, which = self._states(frames)
        return states[which, sheep]

    def kinds_at(self, frames: Any) -> Array:
        """`kinds[frames]`, for one frame or an array of them."""
        states, which = self._states(frames)
        born, names = np.array(self.birth_kinds)[:, None], np.array(list(self.known))
        matches = (np.abs(states[:, :, None] - list(self.known.values())) < 1e-9).all(axis=-1)
        matches &= (born == names) | ~(np.isin(born, self.own_rule) | np.isin(names, self.own_rule))
        best = (matches * (1 + (born == names))).argmax(axis=-1)  # of twins, the type at birth
        return np.where(matches.any(axis=-1), names[best], UNFAMILIAR)[which]

    def _states(self, frames: Any) -> tuple[Array, Array]:
        """The distinct (N, 4) weights among `frames`, and which of them each frame has."""
        changes = [change for change in self.changes if isinstance(change.target, int)]
        n_made = np.searchsorted([change.step for change in changes], frames)
        counts, which = np.unique(n_made, return_inverse=True)
        states = np.empty((len(counts), *self.birth_weights.shape))
        weights, done = self.birth_weights.copy(), 0
        for state, count in zip(states, counts, strict=True):
            for change in changes[done:count]:
                weights[int(change.target), TRAITS.index(change.name)] = change.value
            state[:], done = weights, count
        return states, which
