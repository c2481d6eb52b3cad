"""A scikit-learn classifier that the user has fitted, as a recogniser's classifier of sheep."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError
from shepherdabm.recognition.network import Selected, select


@dataclass(frozen=True, eq=False)
class Fitted:
    """It is shown the features just as a data set holds them."""

    features: tuple[str, ...]  # the names of the columns that it reads
    classifier: Any
    labels: tuple[str, ...]  # of the columns that it gives
    missing: float  # stands for an undefined feature

    @classmethod
    def checked(
        cls, classifier: Any, columns: Sequence[str], labels: Sequence[str], missing: float
    ) -> Self:
        """Refuse a classifier that was not fitted to these labels, on some of these columns."""
        if not (hasattr(classifier, "predict") and hasattr(classifier, "classes_")):
            raise InputError(
                f"a recogniser needs a fitted classifier, and this {type(classifier).__name__} "
                "has no classes_; call its fit(data.X, data.y) first"
            )
        for label in np.asarray(classifier.classes_).tolist():
            if label not in labels:
                raise InputError(
                    f"the classifier answers {label!r}, which is none of {', '.join(labels)}; "
                    "fit it to data.y"
                )
        features = tuple(getattr(classifier, "feature_names_in_", columns))
        for name in features:
            if name not in columns:
                raise InputError(
                    f"the classifier reads {name!r}, which is no column of data.X; "
                    "make it a marker, or derive it inside a Pipeline"
                )
        if (n_read := getattr(classifier, "n_features_in_", len(features))) != len(features):
            raise InputError(
                f"the classifier reads {n_read} unnamed columns, and data.X has {len(columns)}; "
                "fit it on a DataFrame, so that it knows their names"
            )
        return cls(features, classifier, tuple(labels), missing)

    def among(self, names: list[str]) -> Selected:
        return select(self, self.features, names)

    def predict_proba(self, features: Array, /) -> Array:
        """A classifier that gives no probabilities is taken to be sure."""
        rows: Any = fill(features, self.missing)
        if hasattr(self.classifier, "feature_names_in_"):
            rows = pd.DataFrame(rows, columns=self.features)
        if not hasattr(self.classifier, "predict_proba"):
            return (np.reshape(self.classifier.predict(rows), (-1, 1)) == self.labels) * 1.0
        places = np.reshape(self.classifier.classes_, (-1, 1)) == self.labels
        return self.classifier.predict_proba(rows) @ places


def fill(features: Array, missing: float) -> Array:
    return np.where(np.isfinite(features), features, missing)
