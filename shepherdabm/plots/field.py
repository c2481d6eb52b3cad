"""The field from above: one frame, whole tracks, or a film."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Polygon
from PIL import Image

from shepherdabm.core.arrays import Array, to_complex, to_xy
from shepherdabm.core.checks import InputError
from shepherdabm.core.geometry import bounds
from shepherdabm.core.kinds import describe
from shepherdabm.core.palette import kind_colours
from shepherdabm.core.tracks import Tracks
from shepherdabm.core.truth import Truth
from shepherdabm.core.world import goal_circle
from shepherdabm.files.outputs import OutputFile
from shepherdabm.observation import Report
from shepherdabm.plots.axes import axes, legend, plain_text

TRAIL = 20  # frames
MOST_POINTS = 100_000  # of whole tracks; more are thinned
FILM_SIZE, FILM_DPI = (720, 423), 90
PICTURE_MS, LAST_PICTURE_MS = 60, 1500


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
    """One frame, coloured by recognised type. With the truth, wrong labels are crossed."""
    ax, frame = axes(ax, (6, 6)), report.at(frame).frame
    _Scene(ax, report, truth, follow=True).show(frame)
    ax.set(title=_caption(report, frame), **_axis_labels(report.tracks))
    legend(ax, _shown_kinds(report))
    return ax


@plain_text()
def animate(
    report: Report, path: str | Path, truth: Truth | None = None, n_pictures: int = 240
) -> None:
    """Write a GIF of the whole field beside a close view. A long run skips frames evenly.

    It replaces an earlier film, and no other file.
    """
    output = film_output(Path(path))
    output.check()
    figure = Figure((FILM_SIZE[0] / FILM_DPI, FILM_SIZE[1] / FILM_DPI), dpi=FILM_DPI)
    canvas = FigureCanvasAgg(figure)
    panels = figure.subplots(
        1, 2, gridspec_kw={"left": 0.02, "right": 0.98, "top": 0.92, "bottom": 0.12, "wspace": 0.04}
    )
    scenes = [_Scene(ax, report, truth, follow=bool(i)) for i, ax in enumerate(panels)]
    caption = figure.text(0.02, 0.95, "", animated=True)
    legend(figure, _shown_kinds(report), loc="lower center", ncols=5)
    for ax in panels:
        ax.set(xticks=[], yticks=[], animated=True)
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)  # the legend's text is the slow part

    pictures, last = [], report.tracks.n_frames - 1
    for frame in np.unique(np.linspace(0, last, n_pictures).round().astype(int)):
        canvas.restore_region(background)
        caption.set_text(_caption(report, frame))
        for scene in scenes:
            scene.show(frame)
        for artist in (*panels, caption):
            figure.draw_artist(artist)
        pictures.append(
            Image.fromarray(np.asarray(canvas.buffer_rgba())).quantize(
                128, Image.Quantize.FASTOCTREE
            )
        )
    durations = [PICTURE_MS] * (len(pictures) - 1) + [LAST_PICTURE_MS]
    with output.writing() as scratch:
        pictures[0].save(
            scratch, "GIF", save_all=True, append_images=pictures[1:], duration=durations, loop=0
        )


def film_output(path: Path, overwrite: bool = True, inputs: Collection[Path] = ()) -> OutputFile:
    if path.suffix.lower() != ".gif":
        raise InputError(f"a film is a GIF, so its name must end in .gif, not {path.name!r}")
    return OutputFile(path, _is_film, overwrite, inputs)


def _is_film(path: Path) -> bool:
    """Ours are told by their size and their pace."""
    try:
        with Image.open(path, formats=["GIF"]) as gif:
            pace = gif.info.get("duration")
            return gif.size == FILM_SIZE and pace in (PICTURE_MS, LAST_PICTURE_MS)
    except (OSError, Image.DecompressionBombError):
        return False


class _Scene:
    """The animals on one pair of axes."""

    def __init__(self, ax: Any, report: Report, truth: Truth | None, follow: bool) -> None:
        self.ax, self.report, self.truth, self.follow = ax, report, truth, follow
        self.sheep, self.dogs, _ = report.tracks.points()
        self.colours = kind_colours(report.recogniser.labels)
        _ground(ax, report.tracks)
        size = (46 if follow else 12) * min(1, 60 / report.tracks.n_sheep) ** 0.5
        self.trails = ax.add_collection(LineCollection([], colors="#55687a", lw=0.5, alpha=0.35))
        self.dots = ax.scatter([], [], size, edgecolors="0.2", lw=0.5, zorder=3)
        self.crosses = ax.scatter([], [], 1.4 * size, "#b00020", marker="x", zorder=4)
        self.black = ax.scatter([], [], 1.3 * size, "k", marker="s", zorder=5)
        fence = report.world and report.world.ground.fence
        self._frame(to_complex(fence) if fence else np.append(self.sheep, self.dogs))

    def show(self, frame: int) -> None:
        moment, now = self.report.at(frame), self.sheep[frame]
        self.trails.set_segments(list(to_xy(self.sheep[max(frame - TRAIL, 0) : frame + 1].T)))
        self.dots.set(offsets=to_xy(now), facecolor=[self.colours[kind] for kind in moment.kinds])
        self.black.set_offsets(to_xy(self.dogs[frame]))
        if self.truth:
            wrong = self.truth.mislabelled(moment.kinds, frame, self.report.recogniser.kinds)
            self.crosses.set_offsets(to_xy(now[wrong]))
        if self.follow:
            self._frame(np.append(now[moment.free] if moment.free.any() else now, self.dogs[frame]))

    def _frame(self, points: Array) -> None:
        left, bottom, right, top = bounds(points, 3 * self.report.settings.body_radius)
        x, y, half = (left + right) / 2, (bottom + top) / 2, max(right - left, top - bottom) / 2
        self.ax.set(xlim=(x - half, x + half), ylim=(y - half, y + half))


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


def _caption(report: Report, frame: int) -> str:
    elapsed = report.tracks.elapsed(frame)
    when = f"Step {frame:,} ({elapsed})" if elapsed else f"Step {frame:,}"
    return f"{when}: {report.at(frame).situation}"


def _shown_kinds(report: Report) -> dict[str, str]:
    labels, colours = report.recogniser.labels, kind_colours(report.recogniser.labels)
    return {
        describe(labels[code]): colours[labels[code]]
        for code in np.union1d(report.kinds, [len(labels) - 1])
    }
