"""Where dogs should run, from positions, the field and a Belief. The truth is out of reach."""

from shepherdabm.tactics.belief import Belief
from shepherdabm.tactics.stroembom import collect_or_drive

__all__ = ["Belief", "collect_or_drive"]
