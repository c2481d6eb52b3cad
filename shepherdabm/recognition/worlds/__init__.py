"""The World from positions alone, where the model's own rule explains them."""

from shepherdabm.recognition.worlds.search import FoundWorld, fit_world

__all__ = ["FoundWorld", "fit_world"]
