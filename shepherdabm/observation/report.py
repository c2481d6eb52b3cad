"""The observer's findings as pandas tables."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import Choice, InputError, Range, count
from shepherdabm.core.kinds import SITUATIONS, TRAITS
from shepherdabm.core.progress import progress_bar
from shepherdabm.core.settings import Settings
from shepherdabm.core.tracks import Tracks
from shepherdabm.markers import MARKER_NAMES, SHAPE, flock_shapes
from shepherdabm.observation.analysis import Analysis
from shepherdabm.observation.moment import Moment
from shepherdabm.observation.reasons import OF_A_SHEEP, OF_THE_FLOCK
from shepherdabm.recognition import (
    association,
    attention_points,
    interaction_shares,
    recognise_flocks,
)
from shepherdabm.recognition.chance import TESTED, chance_levels
from shepherdabm.recognition.lead_scores import lead_scores
from shepherdabm.recognition.leaders import MAX_SHEEP, find_leaders
from shepherdabm.recognition.scenarios import SCENARIO_LABELS

if TYPE_CHECKING:
    import networkx

TABLES = ("flock", "markers", "sheep", "scenarios", "events")


class Report:
    """What was found up to one moment. In every table, `frame` is the last that a row could see."""

    def __init__(self, analysis: Analysis, tracks: Tracks, settings: Settings) -> None:
        self.tracks, self.settings, self.world = tracks, settings, analysis.world
        self.findings, self.recogniser = analysis.findings, analysis.recogniser
        self.marker_table = analysis.markers  # the 42, and then the user's own
        self._analysis = analysis
        self.window_ends = settings.window_ends(tracks.n_frames)

    def __repr__(self) -> str:
        return (
            f"<Report: {self.tracks.n_sheep:,} sheep, {count(self.tracks.n_frames, 'frame')}, "
            f"{count(len(self.window_ends), 'window')}; last situation {self.at().situation}; "
            f"tables {', '.join(TABLES)}>"
        )

    def at(self, frame: int | None = None) -> Moment:
        """What was known at a frame, by default the last."""
        last = self.tracks.n_frames - 1
        frame = last if frame is None else Range(0, last, whole=True).check("frame", frame)
        return Moment(self._analysis, frame, self.settings.eta)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in TABLES}

    @cached_property
    def flock(self) -> pd.DataFrame:
        """A row for each frame: the situation and the flock's shape."""
        situations, shape = self.findings.situation, flock_shapes(self.tracks.points()[0])
        columns = {"situation": _words(SITUATIONS, situations)} | _named(SHAPE, shape)
        return self._table(np.arange(len(situations)), columns)

    @cached_property
    def markers(self) -> pd.DataFrame:
        """A row for each window and sheep: the 42 markers, and then the user's own."""
        names = [marker.name for marker in self.marker_table]
        return self._per_sheep(_named(names, self.marker_values()))

    def marker_values(self, every: int = 1) -> Array:
        """The same as a (windows, sheep, markers) array, of every so many windows."""
        return self._analysis.marker_values(self._measured(every))

    @property
    def frame_markers(self) -> Array:
        """(windows, sheep, 42) the built-in markers, with one frame as the unit of time."""
        return self._analysis.markers_at(self._measured())

    def _measured(self, every: int = 1) -> slice:
        """So many of its windows. A live run has worked out only the markers that were needed."""
        n_windows, size = len(self.window_ends), every * (1 + 2000 // self.tracks.n_sheep)
        for first in progress_bar("measuring", range(0, n_windows, size)):
            self._analysis.markers_at(slice(first, min(first + size, n_windows), every))
        return slice(0, n_windows, every)

    @cached_property
    def sheep(self) -> pd.DataFrame:
        """A row for each window and sheep: its type, its traits, and how much it matters."""
        beliefs, labels = self.findings.probabilities, self.recogniser.labels
        traits = self.findings.traits / [1, 1, 1, self.tracks.dt]
        return self._per_sheep(
            {
                "kind": _words(labels, self.kinds),
                "confidence": self.recogniser.confidence(beliefs, self.kinds).ravel(),
            }
            | _named([f"p_{label}" for label in labels[:-1]], beliefs)
            | _named([*TRAITS, *(f"{trait}_se" for trait in TRAITS)], traits)
            | {"n_reacted": self.findings.n_reacted.ravel()}
            | {"share": self.shares.ravel(), "attention": self.attention.ravel()}
        )

    @cached_property
    def scenarios(self) -> pd.DataFrame:
        """A row for each window: the kind of flock. `mixed` is NA where it cannot be told."""
        found = self.findings
        flock = recognise_flocks(found.probabilities, tuple(self.recogniser.kinds), found.traits)
        columns = {
            "scenario": _words(SCENARIO_LABELS, flock.scenario),
            "mixed": pd.arrays.BooleanArray(flock.mixed == 1, np.isnan(flock.mixed)),
            "confidence": flock.confidence,
        }
        return self._table(self.window_ends, columns)

    @cached_property
    def events(self) -> pd.DataFrame:
        """A row for each change of situation or of a sheep's type, and each new attention point."""
        words = (*SITUATIONS, *self.recogniser.labels, "no", "yes")
        frames, no = np.arange(self.tracks.n_frames), len(words) - 2
        series = {  # when, (time, sheep) places in `words`, and the place before the first
            "situation": (frames, self.findings.situation[:, None], len(SITUATIONS) - 1),
            "kind": (self.window_ends, self.kinds + len(SITUATIONS), no - 1),
            "attention": (self.window_ends, self.attention + no, no),
        }
        rows = []
        for event, (when, after, first) in enumerate(series.values()):
            before = np.insert(after, 0, first, axis=0)[:-1]
            at, sheep = changes = np.nonzero((after != before) & (after != no))
            whom = sheep if event else np.full(len(at), -1)
            rows.append([when[at], np.full(len(at), event), whom, before[changes], after[changes]])
        log = np.concatenate(rows, axis=1)
        frame, event, whom, before, after = log[:, np.argsort(log[0], kind="stable")]
        columns = {
            "event": _words(list(series), event),
            "sheep": pd.array(self.tracks.ids).take(whom, allow_fill=True),
            "before": _words(words, before),
            "after": _words(words, after),
        }
        return self._table(frame, columns)

    @property
    def kinds(self) -> Array:
        """(windows, sheep) places in `recogniser.labels`."""
        return self.findings.kind

    @cached_property
    def shares(self) -> Array:
        """(windows, sheep) interaction shares."""
        return interaction_shares(self.frame_markers)

    @cached_property
    def attention(self) -> Array:
        """(windows, sheep) true for the attention points."""
        return attention_points(self.shares, self.settings.eta)

    def graph(self, frame: int | None = None, *, n_clusters: int | None = None) -> "networkx.Graph":
        """The association graph up to a frame, by default the last.

        An edge's `weight` counts the windows in which two sheep had like shares, and a node's
        `score` is its share of all the weight. In each window the shares fall into `n_clusters`
        groups: by default as many as there are types recognised, and at least two.
        """
        import networkx  # slow to import, and needed nowhere else

        weights = self.association(frame, n_clusters=n_clusters)
        graph = networkx.from_numpy_array(weights.astype(int), nodelist=list(self.tracks.ids))
        scores = zip(self.tracks.ids, association.association_scores(weights).tolist(), strict=True)
        networkx.set_node_attributes(graph, dict(scores), "score")
        return graph

    def association(self, frame: int | None = None, *, n_clusters: int | None = None) -> Array:
        """The weights of `graph`, as a (sheep, sheep) array."""
        Range(1, association.MAX_SHEEP).check("the number of sheep in a graph", self.tracks.n_sheep)
        windows = slice(self.at(frame).window + 1)
        k = association.count_clusters(self.kinds[windows], len(self.recogniser.labels))
        if n_clusters is not None:
            k[:] = Range(1, 50, whole=True).check("n_clusters", n_clusters)
        return association.association_weights(self.shares[windows], k)

    def leaders(self, max_lag: int | None = None) -> pd.DataFrame:
        """Who leads whom by lagged heading, over the whole run, dogs included.

        A row for each pair in which the follower's heading best matches the leader's of some time
        earlier, with a mean cosine of 0.3 or more, and repeats its turns more than chance allows.
        `p_value` is adjusted for all the lags and pairs tried, and is at most 0.05. `max_lag` is
        in frames, by default the window, and `lag` is in the tracks' time.
        """
        Range(1, MAX_SHEEP).check("the number of sheep to find leaders among", self.tracks.n_sheep)
        found = find_leaders(self._paths(), self._check_lag(max_lag))
        names = pd.array(self.tracks.names, dtype="str")
        return pd.DataFrame(found._asdict()).assign(
            leader=names[found.leader],
            follower=names[found.follower],
            lag=found.lag * self.tracks.dt,
        )

    def lead_scores(self, max_lag: int | None = None) -> pd.DataFrame:
        """A row for each animal, dogs included: its `score` with a 95% interval.

        The score is how much better the others' headings match its earlier ones than its later
        ones, as a mean cosine over lags of up to `max_lag` frames. Above 0 it leads.
        """
        scores = lead_scores(self._paths(), self._check_lag(max_lag))
        return pd.DataFrame({"animal": self.tracks.names} | scores._asdict())

    def chance(self, *, seed: int = 0) -> pd.DataFrame:
        """A row for each marker of transfer and influence: its mean over the run, against chance.

        `chance` is its level with the animals shifted in time, `low` and `high` bound what chance
        gives, and `p_value` is adjusted for trying all the markers. `verdict` is "above chance",
        "at chance", "below chance" or "not tested".
        """
        seed = Range(0, 2**63, whole=True).check("seed", seed)
        found = chance_levels(*self.tracks.points()[:2], self.settings, seed)
        markers = [MARKER_NAMES[number - 1] for number in TESTED]
        return pd.DataFrame({"marker": markers} | found._asdict() | {"verdict": found.verdicts})

    def why(self, label: str, frame: int | None = None, *, sheep: Any = None) -> str:
        """The evidence for a label at a frame, by default the last, in plain words.

        `label` is "situation", "scenario" or "mixed"; or, with a sheep's id, "kind" or "attention".
        """
        label = Choice([*OF_THE_FLOCK, *OF_A_SHEEP]).check("label", label)
        if label in OF_A_SHEEP:
            return OF_A_SHEEP[label](self.at(frame), self.place_of(sheep))
        return OF_THE_FLOCK[label](self.at(frame))

    def place_of(self, sheep: Any) -> int:
        """Where a sheep's id is in the tracks."""
        if sheep not in self.tracks.ids:
            raise InputError(f"sheep must be an id, such as {self.tracks.ids[0]!r}, not {sheep!r}")
        return self.tracks.ids.index(sheep)

    def _check_lag(self, max_lag: int | None) -> int:
        if max_lag is None:
            return self.settings.window
        return Range(1, 1000, whole=True).check("max_lag", max_lag)

    def _paths(self) -> list[Array]:
        """Each animal's (T,) points, in the order of `tracks.names`."""
        sheep, dogs, _ = self.tracks.points()
        return [*sheep.T, *dogs.T[: self.tracks.n_dogs]]

    def _per_sheep(self, columns: dict[str, Any]) -> pd.DataFrame:
        n_sheep = self.tracks.n_sheep
        ids = pd.Index(self.tracks.ids).take(np.tile(np.arange(n_sheep), len(self.window_ends)))
        return self._table(self.window_ends.repeat(n_sheep), {"sheep": ids} | columns)

    def _table(self, frames: Array, columns: dict[str, Any]) -> pd.DataFrame:
        return pd.DataFrame({"frame": frames, "time": self.tracks.times[frames]} | columns)


def _words(vocabulary: Sequence[str], codes: Array) -> Any:
    return pd.array(vocabulary, dtype="str").take(codes.ravel())


def _named(names: Sequence[str], values: Array) -> dict[str, Array]:
    return dict(zip(names, values.reshape(-1, len(names)).T, strict=True))
