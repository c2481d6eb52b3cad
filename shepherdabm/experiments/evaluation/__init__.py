"""How right the observer is, on runs that training never saw."""

from shepherdabm.experiments.evaluation.runner import evaluate

__all__ = ["evaluate"]
