"""Training a recogniser from seeds."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from shepherdabm.checks import Choice, InputError, Range, check_option
from shepherdabm.experiments.fitting import fit_classifier, fit_network
from shepherdabm.experiments.lessons import FIRST_SEED, join, sheep_lesson, situation_lesson
from shepherdabm.experiments.parallel import in_parallel
from shepherdabm.herding.mix import read_mix
from shepherdabm.herding.sheep import SHEEP_TYPES, Sheep
from shepherdabm.kinds import KINDS
from shepherdabm.markers import MARKERS
from shepherdabm.recognition import Recogniser, load_recogniser
from shepherdabm.recognition.network import Scaled
from shepherdabm.settings import Settings

N_RUNS = 1100
MAX_TYPES = 20


def train(
    types: Any = None,
    *,
    window: int | None = None,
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
        classifier: Any scikit-learn classifier. The default, a small neural network, is the only
            kind that can be saved.
        features: "all", or "markers" for the 42 markers of each window alone, as in the paper.
        n_runs: Runs to learn from. Time and memory grow in proportion.
        progress: Show progress bars.
    """
    listed = types if isinstance(types, list | tuple) else [types] if types else []
    own = read_mix({cls: 1 for each in listed for cls in read_mix(each)}) if listed else {}
    classes = {kind: SHEEP_TYPES[kind] for kind in KINDS} | {cls.kind: cls for cls in own}
    Range(1, MAX_TYPES).check("the number of types", len(classes))
    window = None if window is None else check_option(Settings, "window", window)
    features = Choice(("all", "markers")).check("features", features)
    columns = slice(len(MARKERS) if features == "markers" else None)
    seeds = range(FIRST_SEED, FIRST_SEED + Range(10, 5000, whole=True).check("n_runs", n_runs))
    if classifier is not None and not hasattr(classifier, "fit"):
        raise InputError(f"classifier must be a scikit-learn classifier, not {classifier!r}")

    # What a dog does owes nothing to sheep types or windows, so only a rebuild learns it afresh.
    rebuilding = not own and window is None and classifier is None and n_runs >= N_RUNS
    situations = train_situations(seeds, progress) if rebuilding else load_recogniser().situations
    kinds = {kind: cls.check_type() for kind, cls in classes.items()}
    own_rule = tuple(kind for kind, cls in classes.items() if cls.steer is not Sheep.steer)
    pupil = Recogniser(kinds, window, situations, situations, own_rule)  # it classifies no sheep

    lesson = partial(sheep_lesson, types=classes, pupil=pupil)
    lessons = in_parallel(lesson, seeds, "watching sheep", progress)
    rows = join(
        [
            rows._replace(features=rows.features[:, columns].copy())
            for rows in lessons
            if len(rows.labels)
        ]
    )
    for code in set(range(len(kinds) + 1)) - set(np.unique(rows.labels)):
        raise InputError(f"no {pupil.labels[code]} sheep reacted in {n_runs} runs; raise n_runs")
    if classifier is None:
        if features == "all":  # hidden in half the rows, or the network learns its runs by heart
            rows.features[::2, : len(MARKERS)] = np.nan
        return replace(
            pupil, sheep=fit_network(*rows, hidden=(128, 64), epochs=5, progress=progress)
        )
    return replace(pupil, sheep=fit_classifier(*rows, classifier))


def train_situations(seeds: range, progress: bool) -> Scaled:
    rows = join(list(in_parallel(situation_lesson, seeds[::3], "watching dogs", progress)))
    return fit_network(*rows, hidden=(96, 48), epochs=10, progress=progress)
