"""The rows that a classifier of types is asked about, for training one or for a data set."""

from collections.abc import Iterable, Sequence

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import Choice, Range
from shepherdabm.core.kinds import KINDS
from shepherdabm.core.settings import Settings
from shepherdabm.core.tracks import Tracks
from shepherdabm.core.truth import Truth
from shepherdabm.herding.mix import SheepType
from shepherdabm.markers import MARKER_NAMES, OwnMarker
from shepherdabm.observation import Analysis
from shepherdabm.recognition import Recogniser, load_recogniser
from shepherdabm.recognition.evidence import FEWEST_STEPS, Evidence

FIRST_SEED = 1_000_000_000  # of training runs; every accuracy is measured on seeds below it
MAX_TYPES = 20


def untrained_recogniser(
    types: Iterable[SheepType], window: int | None, markers: Sequence[OwnMarker]
) -> Recogniser:
    """One that knows these types besides the seven, and classifies no sheep yet."""
    own = {each.kind: each for each in types}
    kinds = KINDS | {kind: each.weights for kind, each in own.items()}
    Range(1, MAX_TYPES).check("the number of types", len(kinds))
    own_rule = tuple(kind for kind in kinds if kind in own and own[kind].has_own_rule)
    situations, names = load_recogniser().situations, tuple(each.name for each in markers)
    return Recogniser(kinds, window, situations, situations, own_rule, names)


def chosen_features(recogniser: Recogniser, features: str) -> tuple[str, ...]:
    """The names of "all" that it can be given, or of the "markers" alone."""
    if Choice(("all", "markers")).check("features", features) == "markers":
        return MARKER_NAMES + recogniser.markers
    return tuple(recogniser.feature_names)


class _Collector(Analysis):
    """Keeps the features in place of classifying them."""

    rows: list[Array]

    def is_settled(self, evidence: Evidence) -> Array:
        return np.array(False)

    def classify(self, features: Array) -> Array:
        self.rows.append(features)
        return np.array(np.nan)


def classified_rows(
    tracks: Tracks, settings: Settings, names: tuple[str, ...]
) -> tuple[Array, Array, Array]:
    """The named features of the rows that would be classified, with the frame and the sheep of each."""
    analysis = _Collector(tracks, settings)
    analysis.rows = []
    analysis.update(*tracks.points()[:2])
    counts = analysis.findings.n_reacted
    window, which = np.nonzero((np.diff(counts, axis=0, prepend=0) > 0) & (counts >= FEWEST_STEPS))
    places = {name: place for place, name in enumerate(analysis.recogniser.feature_names)}
    features = np.concatenate([np.empty((0, len(places))), *analysis.rows])
    features = features.take([places[name] for name in names], axis=1)
    return features, settings.window - 1 + window * settings.stride, which


def true_kinds(truth: Truth, frames: Array, sheep: Array) -> Array:
    """Of each sheep, in the frame beside it."""
    distinct, which = np.unique(frames, return_inverse=True)
    return truth.kinds_at(distinct)[which, sheep]
