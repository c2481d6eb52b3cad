"""Trained models as plain numbers, so that they need neither pickle nor scikit-learn to run."""

from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from shepherdabm.core.arrays import Array, softmax

LIMIT = np.sinh(5.0)  # spreads from the centre, beyond which a feature says nothing more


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

    def outputs(self, features: Array) -> Array:
        for layer in self.layers[:-1]:
            features = np.maximum(features @ layer[:-1] + layer[-1], 0)
        return features @ self.layers[-1][:-1] + self.layers[-1][-1]

    def predict_proba(self, features: Array, /) -> Array:
        return softmax(self.outputs(features))


@dataclass(frozen=True, eq=False)
class Scaled:
    """A classifier behind a scaling that tames long tails and reads NaN as the typical value."""

    features: tuple[str, ...]  # the names of the columns that it reads
    centre: Array
    spread: Array
    classifier: Classifier

    def scale(self, features: Array) -> Array:
        """The inverse hyperbolic sine, written out because NumPy's own takes twice as long."""
        scaled = (features - self.centre) / self.spread
        size = np.minimum(np.fmax(np.abs(scaled), 0), LIMIT)
        return np.copysign(np.log(size + np.sqrt(size * size + 1)), scaled)

    def predict_proba(self, features: Array, /) -> Array:
        return self.classifier.predict_proba(self.scale(features))

    def outputs(self, features: Array) -> Array:
        assert isinstance(self.classifier, Network)
        return self.classifier.outputs(self.scale(features))

    def among(self, names: list[str]) -> "Selected":
        """The same classifier, for rows that have these columns."""
        return select(self, self.features, names)

    def to_plain(self) -> dict[str, Any]:
        assert isinstance(self.classifier, Network)
        layers = [layer.tolist() for layer in self.classifier.layers]
        scaling = {"centre": self.centre.tolist(), "spread": self.spread.tolist()}
        return {"features": self.features, **scaling, "layers": layers}

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        network = Network(tuple(np.array(layer, float) for layer in plain["layers"]))
        centre, spread = np.array(plain["centre"], float), np.array(plain["spread"], float)
        return cls(tuple(plain["features"]), centre, spread, network)


@dataclass(frozen=True, eq=False)
class Selected:
    """A classifier that reads some of the columns."""

    columns: Array
    classifier: Classifier

    def predict_proba(self, features: Array, /) -> Array:
        return self.classifier.predict_proba(features.take(self.columns, axis=1))


def select(classifier: Classifier, features: tuple[str, ...], names: list[str]) -> Selected:
    """A classifier that reads `features`, for rows whose columns are `names`."""
    places = {name: place for place, name in enumerate(names)}
    for name in set(features) - places.keys():
        raise ValueError(f"it needs the feature {name!r}, which this version does not compute")
    return Selected(np.array([places[name] for name in features]), classifier)
