"""Plain matplotlib functions. Each draws on the axes it is given, or on new ones, and returns them."""

from shepherdabm.plots.charts import (
    plot_association,
    plot_markers,
    plot_situations,
    plot_traits,
)
from shepherdabm.plots.comparisons import plot_comparison
from shepherdabm.plots.field import plot_field, plot_tracks
from shepherdabm.plots.film import animate
from shepherdabm.plots.leaders import plot_lead_scores, plot_leaders
from shepherdabm.plots.rules import plot_fitted_traits, plot_responses
from shepherdabm.plots.sweeps import plot_summary

__all__ = [
    "animate",
    "plot_association",
    "plot_comparison",
    "plot_field",
    "plot_fitted_traits",
    "plot_lead_scores",
    "plot_leaders",
    "plot_markers",
    "plot_responses",
    "plot_situations",
    "plot_summary",
    "plot_tracks",
    "plot_traits",
]
