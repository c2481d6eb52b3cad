"""What really happened in a simulated run. It is for scoring and display, never for the observer."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import Choice, Range
from shepherdabm.core.kinds import SITUATIONS, TRAIT_RANGE, TRAITS, UNFAMILIAR, UNKNOWN, Weights
from shepherdabm.core.tracks import dog_names
from shepherdabm.core.world import MAX_DOGS

OBSERVER = "observer"
NEAR = 0.2  # in every trait: a sheep so near a type may be called that type, or unfamiliar


class Change(NamedTuple):
    """A parameter set during a run. It was made at frame `step` and acts on the next step."""

    step: int
    target: int | str  # a sheep's place in the tracks, "dog", "dog 2" and so on, or "observer"
    name: str
    value: Any

    def checked(self, n_sheep: int) -> "Change":
        """Refuse a change, such as one from a file, that no run of this size could have made."""
        step = Range(0, 10**9, whole=True).check("a change's step", self.step)
        if isinstance(self.target, str):
            targets = Choice([*dog_names(MAX_DOGS), OBSERVER])
            return Change(step, targets.check("a change's target", self.target), *self[2:])
        sheep = Range(0, n_sheep - 1, whole=True).check("a change's sheep", self.target)
        name = Choice(TRAITS).check("a change's name", self.name)
        return Change(step, sheep, name, TRAIT_RANGE.check(name, self.value))


@dataclass(frozen=True, eq=False, kw_only=True)
class Truth:
    """The hidden side of a run of T frames, N sheep and D dogs. A frame has the step into it."""

    situation_codes: Array  # (T,) places in SITUATIONS
    dog_aims: Array  # (T, D, 2) where each dog was aiming
    mode_codes: Array  # (T, D) places in `mode_names`
    mode_names: tuple[str, ...]  # what the dogs themselves called what they did
    birth_kinds: tuple[str, ...]
    birth_weights: Array  # (N, 4) in the order of TRAITS
    own_rule: tuple[str, ...]  # types that steer by a rule of their own, and match no other type
    known: Mapping[str, Weights]  # the types that weights are matched against
    changes: tuple[Change, ...]
    script: tuple[Change, ...]  # those that came from outside: agents make their own again

    @property
    def situations(self) -> Array:
        """(T,) the situation of the step into each frame."""
        return np.array(SITUATIONS)[self.situation_codes]

    @property
    def aims(self) -> Array:
        """(T, 2) where the first dog was aiming."""
        return self.dog_aims[:, 0]

    @property
    def modes(self) -> Array:
        """(T, D) each dog's mode."""
        return np.array(self.mode_names)[self.mode_codes]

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
        gaps = np.abs(
            states.mT[:, None] - np.array(list(self.known.values()))[..., None], order="C"
        )
        matches = (gaps.max(axis=2) < 1e-9).mT  # (states, sheep, types)
        matches &= (born == names) | ~(np.isin(born, self.own_rule) | np.isin(names, self.own_rule))
        best = (matches * (1 + (born == names))).argmax(axis=-1)  # of twins, the type at birth
        return np.where(matches.any(axis=-1), names[best], UNFAMILIAR)[which]

    def as_known_to(self, kinds: Mapping[str, Weights]) -> "Truth":
        """In the words of a recogniser, to which a type that it has not learnt is "unfamiliar"."""
        return replace(self, known=kinds)

    def accepts(self, labels: Array, frames: Any) -> Array:
        """Which of (..., N) labels are right at some frames. A sheep that is no known type may also
        be called one that it is near or, if it has a rule of its own, "unknown"."""
        true, weights = self.kinds_at(frames), self.weights_at(frames)
        right, strange = labels == true, true == UNFAMILIAR
        if strange.any():
            own_rule = np.isin(self.birth_kinds, self.own_rule)
            right |= strange & own_rule & (labels == UNKNOWN)
            for kind, theirs in self.known.items():
                near = np.abs(weights - theirs) <= NEAR * np.maximum(weights, theirs)
                right |= strange & ~own_rule & near.all(axis=-1) & (labels == kind)
        return right

    def mislabelled(self, labels: list[str], frame: int, kinds: Mapping[str, Weights]) -> Array:
        """The places of the sheep to which a recogniser of these types gave a wrong label."""
        given = np.array(labels)
        return np.flatnonzero((given != UNKNOWN) & ~self.as_known_to(kinds).accepts(given, frame))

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
