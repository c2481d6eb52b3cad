"""What each widget is sent. A view of a frame uses only what the observer knew by then."""

from shepherdabm.app.views.field import colourings, field_view, walls
from shepherdabm.app.views.panels import marker_words, panels_view
from shepherdabm.app.views.player import player_view

__all__ = ["colourings", "field_view", "marker_words", "panels_view", "player_view", "walls"]
