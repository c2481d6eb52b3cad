"""Fit scikit-learn classifiers, and turn perceptrons into plain numbers."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from shepherdabm.arrays import Array
from shepherdabm.recognition.network import Network, Scaled

LEARNING_RATES = (3e-3, 1e-3, 2e-4)


def fit_classifier(features: Array, labels: Array, classifier: Any) -> Scaled:
    """Fit a copy of any scikit-learn classifier."""
    model = _scaling(features)
    return replace(model, classifier=clone(classifier).fit(model.scale(features), labels))


def fit_network(features: Array, labels: Array, hidden: tuple[int, ...], epochs: int) -> Scaled:
    """Fit a perceptron for so many epochs at each of the falling learning rates."""
    model = _scaling(features)
    scaled = model.scale(features)
    network = MLPClassifier(hidden, alpha=0.02, batch_size=min(512, len(labels)), warm_start=True)
    with warnings.catch_warnings(
        action="ignore", category=ConvergenceWarning
    ):  # stopped on purpose
        for seed, rate in enumerate(LEARNING_RATES):
            network.set_params(learning_rate_init=rate, max_iter=epochs, random_state=seed)
            network.fit(scaled, labels)
    return replace(model, classifier=Network.from_sklearn(network))


def _scaling(features: Array) -> Scaled:
    sample = np.ma.masked_invalid(features[:: len(features) // 20_000 + 1])
    centre = np.ma.median(sample, axis=0).filled(0)
    spread = np.abs(sample - centre).mean(axis=0).filled(0)
    return Scaled(centre, np.where(spread > 1e-6, spread, 1), Network(()))
