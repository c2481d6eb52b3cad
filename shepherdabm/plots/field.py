"""The field from above: one frame, or whole tracks."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Polygon

from shepherdabm.core.arrays import Array, to_complex, to_xy
from shepherdabm.core.geometry import bounds
from shepherdabm.core.kinds import describe
from shepherdabm.core.palette import kind_colours
from shepherdabm.core.tracks import Tracks
from shepherdabm.core.truth import Truth
from shepherdabm.core.world import goal_circle
from shepherdabm.observation import Report
from shepherdabm.observation.moment import Moment
from shepherdabm.plots.axes import axes, dot, plain_text

TRAIL = 20  # frames
MOST_POINTS = 100_000  # of whole tracks; more are thinned
HALO, WRONG = "#cdbfe8", "#b00020"


@plain_text()
def plot_tracks(tracks: Tracks, ax: Any = None) -> Any:
    """Everyone's path, with a dot where it ends. Dogs are black."""
    ax = axes(ax, (6, 6))
    _ground(ax, tracks)
    sheep, dogs, _ = tracks.points()
    every = sheep.size // MOST_POINTS + 1
    colours = [f"C{i % 10}" for i in range(tracks.n_sheep)]
    ax.add_collection(
        LineCollection(list(to_xy(sheep[::every].T)), colors=colours, lw=0.6, alpha=0.6)
    )
    ax.scatter(*tracks.sheep[-1].T, c=colours, s=18, zorder=3)
    ax.plot(dogs[::every].real, dogs[::every].imag, "k", lw=1, marker="s", markevery=[-1])
    ax.set(adjustable="datalim", **_axis_labels(tracks))
    return ax


@plain_text()
def plot_field(
    report: Report, frame: int | None = None, truth: Truth | None = None, ax: Any = None
) -> Any:
    """One frame, coloured by recognised type, with a halo round each attention point.

    With the truth, wrong labels are crossed.
    """
    ax, moment = axes(ax, (6, 6)), report.at(frame)
    scene = Scene(ax, report, truth, dot_size=46)
    scene.show(moment)
    scene.look_at(scene.around_the_flock(moment))
    ax.set(title=f"{when(report, moment)}: {moment.situation}", **_axis_labels(report.tracks))
    ax.legend(handles=scene.key(), fontsize=8)
    return ax


class Scene:
    """The animals on one pair of axes. A view is its left, bottom, right and top."""

    def __init__(self, ax: Any, report: Report, truth: Truth | None, dot_size: float) -> None:
        self.ax, self.report, self.truth = ax, report, truth
        self.sheep, self.dogs, _ = report.tracks.points()
        self.colours = kind_colours(report.recogniser.labels)
        _ground(ax, report.tracks)
        size = dot_size * min(1, 60 / report.tracks.n_sheep) ** 0.5
        self.trails = ax.add_collection(LineCollection([], colors="#55687a", lw=0.5, alpha=0.35))
        self.dog_trails = ax.add_collection(LineCollection([], colors="0.25", lw=0.8))
        self.dots = ax.scatter([], [], size, edgecolors="0.2", lw=0.5, zorder=3)
        self.halos = ax.scatter([], [], 3.5 * size, HALO, lw=0, zorder=2.5)
        self.crosses = ax.scatter([], [], 1.4 * size, WRONG, marker="x", zorder=4)
        self.squares = ax.scatter([], [], 1.1 * size, "k", marker="s", zorder=5)

    def show(self, moment: Moment) -> None:
        frame, kinds = moment.frame, moment.kinds
        now, lately = self.sheep[frame], slice(max(frame - TRAIL, 0), frame + 1)
        self.trails.set_segments(list(to_xy(self.sheep[lately].T)))
        self.dog_trails.set_segments(list(to_xy(self.dogs[lately].T)))
        self.dots.set(offsets=to_xy(now), facecolor=[self.colours[kind] for kind in kinds])
        self.halos.set_offsets(to_xy(now[moment.attention]))
        self.squares.set_offsets(to_xy(self.dogs[frame]))
        if self.truth:
            wrong = self.truth.mislabelled(kinds, frame, self.report.recogniser.kinds)
            self.crosses.set_offsets(to_xy(now[wrong]))

    def around_the_field(self) -> list[float]:
        fence = self.report.world and self.report.world.ground.fence
        return self._around(to_complex(fence) if fence else np.append(self.sheep, self.dogs))

    def around_the_flock(self, moment: Moment) -> list[float]:
        """The dogs and the sheep that are free, or all if none is."""
        now = self.sheep[moment.frame]
        sheep = now[moment.free] if moment.free.any() else now
        return self._around(np.append(sheep, self.dogs[moment.frame]))

    def look_at(self, view: Any, aspect: float = 1) -> None:
        """Show at least that much, on axes that are `aspect` times as wide as they are high."""
        left, bottom, right, top = view
        x, y = (left + right) / 2, (bottom + top) / 2
        half = max((right - left) / aspect, top - bottom) / 2
        self.ax.set(xlim=(x - aspect * half, x + aspect * half), ylim=(y - half, y + half))

    def key(self) -> list[Line2D]:
        """A legend's entries, with every type that the run shows."""
        labels = self.report.recogniser.labels
        shown = [labels[code] for code in np.union1d(self.report.kinds, [len(labels) - 1])]
        key = [dot(describe(label), self.colours[label]) for label in shown]
        key.append(dot("attention point", HALO, mec=HALO, ms=10))
        if self.truth:
            key.append(dot("wrong label", WRONG, mec=WRONG, marker="x"))
        if self.report.tracks.n_dogs:
            key.append(dot("dog", "k", marker="s"))
        return key

    def _around(self, points: Array) -> list[float]:
        return bounds(points, 3 * self.report.settings.body_radius)


def when(report: Report, moment: Moment) -> str:
    elapsed = report.tracks.elapsed(moment.frame)
    return f"Step {moment.frame:,} ({elapsed})" if elapsed else f"Step {moment.frame:,}"


def _ground(ax: Any, tracks: Tracks) -> None:
    ax.set(aspect="equal", facecolor="#f3f7ec")
    if tracks.world:
        if fence := tracks.world.ground.fence:
            ax.add_patch(Polygon(fence, fill=False, color="#8a7355", lw=1.5))
        ax.add_collection(PolyCollection(tracks.world.obstacles, fc="#c9bca6", ec="#8a7355"))
    if goal := goal_circle(tracks.points()[2], tracks.world):
        ax.add_patch(Circle(goal[:2], goal[2], fc="#009e7320", ec="#00775a", ls="--"))
        ax.plot(*goal[:2], "+", color="#00775a")


def _axis_labels(tracks: Tracks) -> dict[str, str]:
    return {f"{axis}label": f"{axis} ({tracks.units.length})" for axis in "xy"}
