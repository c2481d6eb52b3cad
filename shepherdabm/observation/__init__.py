"""Feeds frames through the markers and recognition, and reports what was found."""

from shepherdabm.observation.analysis import Analysis, Findings
from shepherdabm.observation.moment import Moment
from shepherdabm.observation.report import Report, observe

__all__ = ["Analysis", "Findings", "Moment", "Report", "observe"]
