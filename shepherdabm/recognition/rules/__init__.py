"""Each animal's rule of motion, as a regression of its next displacement on what it can sense."""

from shepherdabm.recognition.rules.learning import Rule, learn_rule
from shepherdabm.recognition.rules.terms import RULE_TRAITS

__all__ = ["RULE_TRAITS", "Rule", "learn_rule"]
