"""Where dogs should run, from positions, the field and a Belief. The truth is out of reach."""

from shepherdabm.tactics.belief import Belief
from shepherdabm.tactics.furthest import Style, behind_furthest
from shepherdabm.tactics.planning import Plan, Planning
from shepherdabm.tactics.stroembom import collect_or_drive, mode_of
from shepherdabm.tactics.trials import PLAYS, Task

__all__ = [
    "PLAYS",
    "Belief",
    "Plan",
    "Planning",
    "Style",
    "Task",
    "behind_furthest",
    "collect_or_drive",
    "mode_of",
]
