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


def classified_rows(
    tracks: Tracks, settings: Settings, names: tuple[str, ...]
) -> tuple[Array, Array, Array]:
    """The named features of the rows that can be classified, with the frame and the sheep of each."""
    analysis = Analysis(tracks, settings)
    analysis.update(*tracks.points()[:2])
    places = {name: place for place, name in enumerate(analysis.recogniser.feature_names)}
    none = np.empty((0, len(places))), np.empty(0, int), np.empty(0, int)
    features, window, which = map(np.concatenate, zip(none, *analysis.feature_rows(), strict=True))
    features = features.take([places[name] for name in names], axis=1)
    return features, settings.window - 1 + window * settings.stride, which


def true_kinds(truth: Truth, frames: Array, sheep: Array) -> Array:
    """Of each sheep, in the frame beside it."""
    distinct, which = np.unique(frames, return_inverse=True)
    return truth.kinds_at(distinct)[which, sheep]
