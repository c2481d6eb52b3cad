"""What only a whole recording can show. Each part is worked out when it is first looked at."""

from functools import cached_property

import pandas as pd

from shepherdabm.app.activity import Activity
from shepherdabm.core.checks import InputError
from shepherdabm.core.tracks import Tracks
from shepherdabm.observation import Analysis, Report
from shepherdabm.observation.rule_fit import RuleFit, fit_rule

# The page waits for these, so they are kept to a few seconds.
MOST_POSITIONS = 500_000
MOST_PAIRS = 100_000_000  # of animals, times frames


class WholeRecording:
    """A part that cannot be had is a sentence that says why."""

    def __init__(self, analysis: Analysis, tracks: Tracks, activity: Activity) -> None:
        self._analysis, self._tracks, self._activity = analysis, tracks, activity

    @cached_property
    def fit(self) -> RuleFit | str:
        tracks = self._tracks
        if tracks.n_frames * tracks.n_sheep > MOST_POSITIONS:
            return "This recording is too large to fit on the page. Use shepherdabm fit."
        try:
            with self._activity.doing("Fitting every animal's traits"):
                return fit_rule(tracks, progress=False)
        except InputError as error:
            return f"No traits can be fitted: {error}."

    @cached_property
    def leading(self) -> tuple[pd.DataFrame, pd.DataFrame] | str:
        """The pairs of leader and follower, and the lead scores."""
        tracks = self._tracks
        n_animals = len(tracks.names)
        if tracks.n_frames * n_animals * max(n_animals, 100) > MOST_PAIRS:
            return "This recording is too large to search on the page. Use shepherdabm observe."
        report = Report(self._analysis, tracks, self._analysis.settings)
        try:
            with self._activity.doing("Looking for leaders, against chance"):
                return report.leaders(), report.lead_scores()
        except InputError as error:
            return f"Leaders cannot be looked for: {error}."
