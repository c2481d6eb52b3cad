"""Many recordings of the same animals: their measures, and how repeatable those are."""

from shepherdabm.experiments.surveys.repeatability import repeatability
from shepherdabm.experiments.surveys.result import Survey
from shepherdabm.experiments.surveys.runner import survey

__all__ = ["Survey", "repeatability", "survey"]
