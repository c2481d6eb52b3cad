"""Fit scikit-learn classifiers, and turn perceptrons into plain numbers."""

import signal
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from math import ceil
from typing import Any, NoReturn

import numpy as np
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from shepherdabm.core.arrays import Array, chunks
from shepherdabm.core.progress import progress_bar
from shepherdabm.recognition.network import Network, Scaled

LEARNING_RATES = (2e-3, 6e-4, 1e-4)
FEWEST_ROWS_SEEN = 500_000  # at each rate; a small training set gets more epochs


def fit_classifier(
    names: tuple[str, ...], features: Array, labels: Array, classifier: Any
) -> Scaled:
    """Fit a copy of any scikit-learn classifier. `features` is overwritten."""
    model, classifier = fit_scaling(names, features), clone(classifier)
    if not hasattr(classifier, "predict_proba"):
        classifier = CalibratedClassifierCV(classifier, ensemble=False, cv=3)
    with interruptible():
        return replace(model, classifier=classifier.fit(features, labels))


def fit_network(
    names: tuple[str, ...],
    features: Array,
    labels: Array,
    *,
    hidden: tuple[int, ...],
    epochs: int,
    progress: bool,
) -> Scaled:
    """Fit a perceptron for so many epochs at each learning rate. `features` is overwritten."""
    model = fit_scaling(names, features)
    epochs = max(epochs, ceil(FEWEST_ROWS_SEEN / len(labels)))
    network = MLPClassifier(hidden, alpha=0.02, batch_size=min(512, len(labels)), warm_start=True)
    with learning(LEARNING_RATES, progress) as rates:
        for seed, rate in enumerate(rates):
            network.set_params(learning_rate_init=rate, max_iter=epochs, random_state=seed)
            network.fit(features, labels)
    return replace(model, classifier=Network.from_sklearn(network))


@contextmanager
def learning(rounds: Sequence[float], progress: bool) -> Iterator[Iterable[float]]:
    """The rounds in which a perceptron is fitted, each stopped early."""
    with interruptible(), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        with progress_bar("learning", rounds, shown=progress) as bar:
            yield bar


class _Interrupted(BaseException):
    """Ctrl-C, under a name that scikit-learn does not catch."""


@contextmanager
def interruptible() -> Iterator[None]:
    """A perceptron would catch KeyboardInterrupt, and come back half trained as if it were done."""
    if threading.current_thread() is not threading.main_thread() or not callable(
        signal.getsignal(signal.SIGINT)
    ):
        yield  # Ctrl-C does not come here
        return

    def interrupt(*_: object) -> NoReturn:
        raise _Interrupted

    previous = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except _Interrupted:
        raise KeyboardInterrupt from None
    finally:
        signal.signal(signal.SIGINT, previous)


def fit_scaling(names: tuple[str, ...], features: Array) -> Scaled:
    """Scale in place, because the rows of a full training run take a gigabyte."""
    sample = np.ma.masked_invalid(features[:: len(features) // 20_000 + 1].astype(float))
    centre = np.ma.median(sample, axis=0).filled(0).round(6)
    spread = np.abs(sample - centre).mean(axis=0).filled(0).round(6)
    model = Scaled(names, centre, np.where(spread > 0, spread, 1), Network(()))
    for rows in chunks(len(features), 1000):
        features[rows] = model.scale(features[rows])
    return model
