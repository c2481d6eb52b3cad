"""What the observer has learnt, and the file that holds it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError
from shepherdabm.core.kinds import KINDS, UNFAMILIAR, UNKNOWN, Weights
from shepherdabm.files.outputs import OutputFile
from shepherdabm.markers import MARKER_NAMES
from shepherdabm.recognition import situations
from shepherdabm.recognition.evidence import sheep_feature_names
from shepherdabm.recognition.fitted import Fitted
from shepherdabm.recognition.network import Classifier, Network, Scaled

FORMAT = 2
BUILT_IN = Path(__file__).with_name("default.json")
MAX_BYTES = 50_000_000
UNSAVED = "(a scikit-learn classifier)"  # stands in a saved run for what could not be stored
TO_GIVE, TO_KEEP = 0.7, 0.5  # the probability that a label needs; otherwise it is "unknown"


@dataclass(frozen=True, eq=False, repr=False)
class Recogniser:
    """Classifiers for the situation and for each sheep's type. `shepherdabm.train` makes one."""

    kinds: dict[str, Weights]  # the K types that it knows
    window: int | None  # the only window that it was trained for, or None for any
    situations: Scaled
    sheep: Scaled | Fitted  # over K + 1 classes, the last of which is "unfamiliar"
    own_rule: tuple[str, ...] = ()  # types that may steer by a rule of their own
    markers: tuple[str, ...] = ()  # the names of the user's own markers that it reads

    def __repr__(self) -> str:
        return f"Recogniser(kinds={list(self.kinds)}, window={self.window})"

    @property
    def labels(self) -> tuple[str, ...]:
        return *self.kinds, UNFAMILIAR, UNKNOWN

    @cached_property
    def weights(self) -> Array:
        """(K, 4) in the order of TRAITS."""
        return np.array(list(self.kinds.values()))

    @cached_property
    def twins(self) -> Array:
        return twins(self.weights)

    @cached_property
    def follow_rule(self) -> Array:
        """(K,) the types that steer by the model's rule."""
        return np.array([kind not in self.own_rule for kind in self.kinds])

    @property
    def is_plain(self) -> bool:
        """Whether it can be saved."""
        return isinstance(self.sheep.classifier, Network)

    @cached_property
    def of_situations(self) -> Classifier:
        """`situations`, for the features that this version computes."""
        return self.situations.among(situations.FEATURE_NAMES)

    @cached_property
    def of_sheep(self) -> Classifier:
        """`sheep`, likewise."""
        return self.sheep.among(self.feature_names)

    @property
    def feature_names(self) -> list[str]:
        """Of the columns that `probabilities` is given."""
        return [*sheep_feature_names([*self.kinds]), *self.markers]

    def find_markers(self, names: Sequence[str]) -> list[int]:
        """Where the markers that it reads are, among the user's own."""
        if absent := [name for name in self.markers if name not in names]:
            raise InputError(
                f"this recogniser was trained with a marker of your own that is not given; pass "
                f"markers=[{', '.join(absent)}], or --file FILE.py --markers {' '.join(absent)}"
            )
        return [names.index(name) for name in self.markers]

    def check_window(self, window: int) -> None:
        if self.window not in (None, window):
            raise InputError(
                f"this recogniser was trained for window {self.window}, not {window}; "
                f"use that window, or make another with shepherdabm train --window {window}"
            )

    def probabilities(self, features: Array) -> Array:
        """(rows, K + 1)."""
        found = np.zeros((len(features), len(self.kinds) + 1))
        if len(features):
            coded = self.sheep.classifier if isinstance(self.sheep, Scaled) else None
            classes = getattr(coded, "classes_", slice(None))
            found[:, classes] = self.of_sheep.predict_proba(features)
        return found

    @cached_property
    def is_vetted(self) -> bool:
        """The answers of the paper's method, which reads markers alone, and of a classifier that
        the user has fitted are left as they are."""
        markers_alone = self.sheep.features == MARKER_NAMES + self.markers
        return isinstance(self.sheep, Scaled) and not markers_alone

    def decide(self, probabilities: Array, before: Array) -> Array:
        """(B, N) places in `labels`, from (B, N, K + 1) probabilities and the labels before them.

        It takes more to give a label than to keep it, so that a close call does not flicker.
        """
        unknown, kinds = len(self.labels) - 1, np.empty(probabilities.shape[:2], np.int8)
        best, likeliest = probabilities.max(axis=-1), probabilities.argmax(axis=-1)
        for window, kind in enumerate(likeliest):
            sure = best[window] >= np.where(kind == before, TO_KEEP, TO_GIVE)
            before = kinds[window] = np.where(sure, kind, unknown)
        return kinds

    def confidence(self, probabilities: Array, kinds: Array) -> Array:
        """The probability of each label, and NaN where that is "unknown"."""
        return np.where(kinds < len(self.labels) - 1, probabilities.max(axis=-1), np.nan)

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write it as JSON, to a new file or, with `overwrite`, over another recogniser."""
        if not self.is_plain:
            raise InputError(
                "only the built-in kind of classifier can be saved as plain data; "
                "train this one again where it is needed"
            )
        with recogniser_output(Path(path), overwrite).writing() as scratch:
            scratch.write_text(self.to_json(), encoding="utf-8")

    def to_json(self) -> str:
        assert isinstance(self.sheep, Scaled)
        plain = {"format": FORMAT, "kinds": self.kinds, "window": self.window}
        plain |= {"own_rule": self.own_rule, "markers": self.markers}
        plain |= {"situations": self.situations.to_plain(), "sheep": self.sheep.to_plain()}
        return json.dumps(plain, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        """Raises ValueError, KeyError or TypeError for anything but a whole recogniser."""
        plain = json.loads(text)
        if plain["format"] not in range(1, FORMAT + 1):
            raise ValueError(f"it has format {plain['format']!r}; this version reads 1 to {FORMAT}")
        kinds = {kind: Weights(*map(float, row)) for kind, row in dict(plain["kinds"]).items()}
        names = {"situations": situations.FEATURE_NAMES, "sheep": sheep_feature_names([*kinds])}
        if plain["format"] == 1:  # it names neither its features nor the types with their own rule
            plain["own_rule"] = [kind for kind in kinds if kind not in KINDS]
            for part, features in names.items():
                plain[part]["features"] = features[: len(plain[part]["centre"])]
        markers = tuple(map(str, plain.get("markers", ())))
        names["sheep"] = [*names["sheep"], *markers]
        models = {part: Scaled.from_plain(plain[part]) for part in names}
        for part, n_classes in (("situations", 2), ("sheep", len(kinds) + 1)):
            trial = models[part].among(names[part]).predict_proba(np.ones((1, len(names[part]))))
            if trial.shape != (1, n_classes) or np.isnan(trial).any():
                raise ValueError(f"its classifier of {part} is damaged")
        own_rule = tuple(plain["own_rule"])
        return cls(kinds, plain["window"], own_rule=own_rule, markers=markers, **models)


def twins(kinds: Array) -> Array:
    """(K, K) ones for types that are the same but for their separation."""
    others = np.delete(kinds, 1, axis=1)
    return (others[:, None] == others).all(axis=-1) * 1.0


def load_recogniser(given: Any = None) -> Recogniser:
    """The `recogniser` setting as a Recogniser: it may be one, a file, or None for the built-in."""
    if isinstance(given, Recogniser):
        return given
    if given is None:
        return _built_in()
    if hasattr(given, "fit"):
        raise InputError(
            "a classifier does not know its types' weights or its window; "
            "pass data.recogniser(classifier), where data is what make_dataset gave"
        )
    if given == UNSAVED:
        raise InputError("this run's recogniser could not be saved with it; pass one as recogniser")
    try:
        if Path(given).stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES:,} bytes")
        return Recogniser.from_json(Path(given).read_bytes())
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"cannot read {given} as a file from shepherdabm train: {error}") from None


def recogniser_output(path: Path, overwrite: bool) -> OutputFile:
    return OutputFile(path, _is_recogniser, overwrite)


def _is_recogniser(path: Path) -> bool:
    try:
        load_recogniser(path)
    except InputError:
        return False
    return True


@cache
def _built_in() -> Recogniser:
    return load_recogniser(BUILT_IN)
