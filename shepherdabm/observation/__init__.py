"""Feeds frames through the markers and recognition, and reports what was found."""

from shepherdabm.observation.analysis import Analysis, Findings
from shepherdabm.observation.moment import Moment
from shepherdabm.observation.observing import observe
from shepherdabm.observation.report import Report
from shepherdabm.observation.rule_fit import RuleFit, fit_rule

__all__ = ["Analysis", "Findings", "Moment", "Report", "RuleFit", "fit_rule", "observe"]
