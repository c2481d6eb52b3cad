"""The tables of a RuleFit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from shepherdabm.core.arrays import Array, divide
from shepherdabm.core.tracks import Units
from shepherdabm.recognition.rules import RULE_TRAITS, Rule
from shepherdabm.recognition.rules.forecast import PREDICTORS
from shepherdabm.recognition.rules.pooling import margin, pool

LEVEL = 0.02  # under the 5% that is promised, to leave room for rules of another form


def trait_tables(rule: Rule, ids: Sequence[Any], units: Units) -> tuple[pd.DataFrame, ...]:
    """The flock, the pooled and the raw traits, and the differences."""
    responses, terms = rule.responses, rule.forecast.terms
    flock_margins, raw_margins = margin(responses.flock), margin(responses.excess)
    n_tests = (np.isfinite(responses.excess.value).sum(axis=0) > 1).sum()
    flock, differences = [], []
    traits: dict[str, Any] = {"animal": ids}
    raw_traits = traits.copy()
    for column, pooled in enumerate(pool(responses.excess, responses.correlations)):
        trait = RULE_TRAITS[column]
        mean, doubt = responses.flock.value[column] + pooled.mean, flock_margins[column]
        p_value = np.minimum(pooled.p_value * n_tests, 1)
        differ = bool(p_value < LEVEL)
        raw, raw_margin = responses.excess.value[:, column] - pooled.mean, raw_margins[:, column]
        traits |= _columns(trait, mean + pooled.difference, np.hypot(pooled.margin, doubt))
        raw_traits |= _columns(trait, mean + raw, np.hypot(raw_margin, doubt))
        flock.append(
            {"trait": trait, "value": mean, "low": mean - doubt, "high": mean + doubt}
            | {
                "unit": _unit(trait, units),
                "within": terms.curves()[trait].within if column else np.nan,
                "n_animals": np.isfinite(raw).sum(),
                "p_value": p_value,
                "animals_differ": differ,
            }
        )
        low, high = pooled.difference - pooled.margin, pooled.difference + pooled.margin
        if not differ:  # then no single animal is said to
            low, high = np.minimum(low, 0), np.maximum(high, 0)
        differences.append(
            pd.DataFrame(
                {"animal": ids, "trait": trait, "difference": pooled.difference}
                | {"low": low, "high": high, "differs": (low > 0) | (high < 0)}
                | _columns("raw", raw, raw_margin)
            )
        )
    by_animal = pd.concat(differences).sort_index(kind="stable").reset_index(drop=True)
    return pd.DataFrame(flock), pd.DataFrame(traits), pd.DataFrame(raw_traits), by_animal


def response_table(rule: Rule, units: Units) -> pd.DataFrame:
    rows = [
        (trait, distance, value, value - doubt, value + doubt, _unit(trait, units))
        for trait, found in rule.responses.curves.items()
        for distance, value, doubt in zip(
            rule.forecast.terms.curves()[trait].knots, found.value, margin(found), strict=True
        )
    ]
    return pd.DataFrame(rows, columns=["trait", "distance", "response", "low", "high", "unit"])


def error_table(rule: Rule, units: Units) -> pd.DataFrame:
    constant = rule.errors[PREDICTORS.index("constant velocity")]
    return pd.DataFrame(
        {
            "predictor": PREDICTORS,
            "rmse": rule.errors,
            "ratio": divide(rule.errors, constant),
            "unit": units.length,
            "left_out": "recordings" if rule.n_recordings > 1 else "blocks",
            "n_predictions": rule.n_predictions if np.isfinite(constant) else 0,
        }
    )


def _unit(trait: str, units: Units) -> str:
    return "share" if trait in ("inertia", "alignment") else units.speed


def _columns(name: str, values: Array, margins: Array) -> dict[str, Array]:
    return {name: values, f"{name}_low": values - margins, f"{name}_high": values + margins}
