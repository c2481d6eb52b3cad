"""Training a recogniser from seeds."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from shepherdabm.core.checks import InputError, Range
from shepherdabm.core.kinds import KINDS
from shepherdabm.core.progress import stopwatch
from shepherdabm.core.settings import WINDOW
from shepherdabm.herding.mix import read_mix
from shepherdabm.markers import MARKER_NAMES, read_markers
from shepherdabm.recognition import Recogniser
from shepherdabm.recognition.network import Scaled
from shepherdabm.recognition.situations import FEATURE_NAMES
from shepherdabm.training.examples import join, sheep_examples, situation_examples
from shepherdabm.training.fitting import fit_classifier, fit_network
from shepherdabm.training.rows import FIRST_SEED, chosen_features, untrained_recogniser
from shepherdabm.workers.local import in_parallel

N_RUNS = 1100


def train(
    types: Any = None,
    *,
    window: int | None = None,
    markers: Any = None,
    classifier: Any = None,
    features: str = "all",
    n_runs: int = N_RUNS,
    progress: bool = True,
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
    rows = join(
        [run for run in in_parallel(job, seeds, "watching sheep", progress) if len(run.labels)]
    )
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
    with stopwatch("learning", shown=progress):
        return replace(untrained, sheep=fit_classifier(names, *rows, classifier))


def train_situations(seeds: range, progress: bool) -> Scaled:
    rows = join(in_parallel(situation_examples, seeds[::3], "watching dogs", progress))
    return fit_network(tuple(FEATURE_NAMES), *rows, hidden=(96, 48), epochs=10, progress=progress)
