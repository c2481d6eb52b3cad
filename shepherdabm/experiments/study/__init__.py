"""Every experiment of *Swarm Analytics*, repeated."""

from shepherdabm.experiments.study.data import FULL, QUICK, Plan
from shepherdabm.experiments.study.runner import run_study

__all__ = ["FULL", "QUICK", "Plan", "run_study"]
