"""Feeds frames through the markers and recognition, and reports what was found."""

from shepherdabm.observation.analysis import Analysis, Findings, Labels
from shepherdabm.observation.report import Report, observe

__all__ = ["Analysis", "Findings", "Labels", "Report", "observe"]
