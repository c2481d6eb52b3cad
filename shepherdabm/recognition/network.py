"""Trained models as plain numbers, so that they need neither pickle nor scikit-learn to run."""

from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from shepherdabm.arrays import Array, softmax

LIMIT = 5.0  # scaled features beyond this say nothing more


class Classifier(Protocol):
    def predict_proba(self, features: Array, /) -> Array: ...


@dataclass(frozen=True, eq=False)
class Network:
    """A perceptron with rectified hidden layers. Each layer's last row is its bias."""

    layers: tuple[Array, ...]

    @classmethod
    def from_sklearn(cls, fitted: Any) -> Self:
        layers = [np.vstack(pair) for pair in zip(fitted.coefs_, fitted.intercepts_, strict=True)]
        if layers[-1].shape[1] == 1:  # with two classes it gives the log odds of the second
            layers[-1] = np.hstack([np.zeros_like(layers[-1]), layers[-1]])
        return cls(tuple(np.round(layer.astype(float), 5) for layer in layers))

    def predict_proba(self, features: Array, /) -> Array:
        for layer in self.layers[:-1]:
            features = np.maximum(features @ layer[:-1] + layer[-1], 0)
        return softmax(features @ self.layers[-1][:-1] + self.layers[-1][-1])


@dataclass(frozen=True, eq=False)
class Scaled:
    """A classifier behind a scaling that tames long tails and reads NaN as the typical value."""

    centre: Array
    spread: Array
    classifier: Classifier

    def scale(self, features: Array) -> Array:
        scaled = np.arcsinh((features - self.centre) / self.spread)
        scaled[np.isnan(scaled)] = 0
        return np.minimum(np.maximum(scaled, -LIMIT), LIMIT)

    def predict_proba(self, features: Array, /) -> Array:
        return self.classifier.predict_proba(self.scale(features))

    def to_plain(self) -> dict[str, Any]:
        assert isinstance(self.classifier, Network)
        layers = [layer.tolist() for layer in self.classifier.layers]
        return {"centre": self.centre.tolist(), "spread": self.spread.tolist(), "layers": layers}

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        network = Network(tuple(np.array(layer, float) for layer in plain["layers"]))
        return cls(np.array(plain["centre"], float), np.array(plain["spread"], float), network)
