"""Training a recogniser from seeds."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from shepherdabm.core.checks import Choice, InputError, Range
from shepherdabm.core.kinds import KINDS
from shepherdabm.core.settings import WINDOW
from shepherdabm.herding.mix import SheepType, read_mix
from shepherdabm.markers import MARKER_NAMES, OwnMarker, read_markers
from shepherdabm.recognition import Recogniser, load_recogniser
from shepherdabm.recognition.network import Scaled
from shepherdabm.recognition.situations import FEATURE_NAMES
from shepherdabm.training.examples import FIRST_SEED, join, sheep_examples, situation_examples
from shepherdabm.training.fitting import fit_classifier, fit_network
from shepherdabm.workers.local import in_parallel

N_RUNS = 1100
MAX_TYPES = 20


def train(
    types: Any = None,
    *,
    window: int | None = None,
    markers: Any = None,
    classifier: Any = None,
    features: str = "all",
    n_runs: int = N_RUNS,
    progress: bool = False,
) -> Recogniser:
    """Train a recogniser on simulated runs. With no arguments this rebuilds the built-in one.

    Args:
        types: Types to know besides the seven: a subclass of `Sheep`, text such as
            "timid(2.5, 1, 2.5, 1)", or a list of either.
        window: The one window that it is for. By default it is for any.
        markers: Your own, to learn from too. The recogniser then needs them wherever it is used.
        classifier: Any scikit-learn classifier. The default, a small neural network, is the only
            kind that can be saved.
        features: "all", or "markers" for the markers of each window alone, as in the paper.
        n_runs: Runs to learn from. Time and memory grow in proportion.
        progress: Show progress bars.
    """
    listed = types if isinstance(types, list | tuple) else [types] if types else []
    own = read_mix({each: 1 for given in listed for each in read_mix(given)}) if listed else {}
    known = {each.kind: each for each in [*read_mix(dict.fromkeys(KINDS, 1)), *own]}
    window = None if window is None else WINDOW.in_frames("window", window, None)
    markers = read_markers(markers)
    untrained = untrained_recogniser(own, window, markers)
    names = chosen_features(untrained, features)
    seeds = range(FIRST_SEED, FIRST_SEED + Range(10, 5000, whole=True).check("n_runs", n_runs))
    if classifier is not None and not hasattr(classifier, "fit"):
        raise InputError(f"classifier must be a scikit-learn classifier, not {classifier!r}")

    # What a dog does owes nothing to sheep types or windows, so only a rebuild learns it afresh.
    if not (own or markers) and window is None and classifier is None and n_runs >= N_RUNS:
        untrained = replace(untrained, situations=train_situations(seeds, progress))

    job = partial(sheep_examples, types=known, untrained=untrained, names=names, markers=markers)
    runs = in_parallel(job, seeds, "watching sheep", progress)
    rows = join([run for run in runs if len(run.labels)])
    for code in set(range(len(known) + 1)) - set(np.unique(rows.labels)):
        raise InputError(
            f"no {untrained.labels[code]} sheep reacted in {n_runs} runs; raise n_runs"
        )
    if classifier is None:
        if names != MARKER_NAMES + untrained.markers:
            # The 42 are hidden in half the rows, or the network learns its runs by heart.
            rows.features[::2, : len(MARKER_NAMES)] = np.nan
        return replace(
            untrained,
            sheep=fit_network(names, *rows, hidden=(128, 64), epochs=5, progress=progress),
        )
    return replace(untrained, sheep=fit_classifier(names, *rows, classifier))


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


def train_situations(seeds: range, progress: bool) -> Scaled:
    rows = join(list(in_parallel(situation_examples, seeds[::3], "watching dogs", progress)))
    return fit_network(tuple(FEATURE_NAMES), *rows, hidden=(96, 48), epochs=10, progress=progress)
