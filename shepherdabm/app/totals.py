"""Running totals for the page, kept so that a late frame costs no more than an early one."""

import numpy as np

from shepherdabm.core.arrays import Array, GrowingArray
from shepherdabm.core.truth import Truth
from shepherdabm.herding.scoring import can_be_known, reacting_steps
from shepherdabm.observation import Analysis
from shepherdabm.recognition import interaction_shares
from shepherdabm.recognition.association import association_weights, count_clusters


class RunningTotals:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis, n_sheep = analysis, analysis.n_sheep
        self._n_windows = 0
        self.relabelled = GrowingArray((4,), int)  # frame, sheep, label before and label after
        self._scores = GrowingArray((2,), int)  # for each window: labels right, and scored
        self._n_reacted = np.zeros(n_sheep, int)
        self._ties: tuple[int, Array | int] = 0, 0  # windows counted, and their association weights

    def update(self, truth: Truth | None) -> None:
        analysis, settings, first = self.analysis, self.analysis.settings, self._n_windows
        if first == settings.n_windows(analysis.n_frames):
            return
        labels, history = analysis.recogniser.labels, analysis.findings.kind
        kinds, self._n_windows = history[first:], len(history)
        ends = settings.window_ends(analysis.n_frames)[first:]
        latest = history[first - 1] if first else np.full(analysis.n_sheep, len(labels) - 1)
        before = np.vstack([latest, kinds[:-1]])
        window, sheep = changed = np.nonzero(kinds != before)
        self.relabelled.extend(np.array([ends[window], sheep, before[changed], kinds[changed]]).T)

        if truth and analysis.world:
            truth = truth.as_known_to(analysis.recogniser.kinds)
            frames = slice(ends[0] - settings.stride if first else 0, ends[-1] + 1)
            reacted = reacting_steps(analysis.sheep[frames], analysis.dogs[frames], analysis.world)
            n_reacted = self._n_reacted + reacted.cumsum(axis=0)[ends - frames.start]
            self._n_reacted, n_crowded = (
                n_reacted[-1],
                analysis.findings.checks["n_crowded"][first:],
            )
            scored = can_be_known(truth, ends, n_reacted, n_crowded)
            right = scored & truth.accepts(np.array(labels)[kinds], ends)
            self._scores.extend(np.array([right.sum(axis=1), scored.sum(axis=1)]).T)

    def type_accuracy(self, n_windows: int) -> float | None:
        right, scored = self._scores.array[:n_windows].sum(axis=0)
        return right / scored if scored else None

    def association(self, n_windows: int) -> Array:
        """The graph's weights. They are sums over windows, so they can move either way in time."""
        counted, weights = self._ties
        between = slice(*sorted((counted, n_windows)))
        n_clusters = count_clusters(
            self.analysis.findings.kind[between], len(self.analysis.recogniser.labels)
        )
        change = association_weights(
            interaction_shares(self.analysis.markers_at(between)), n_clusters
        )
        weights = weights + np.sign(n_windows - counted) * change
        self._ties = n_windows, weights
        return weights
