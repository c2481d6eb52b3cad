"""A run as a GIF, with what the observer knew at each moment."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError, Range
from shepherdabm.core.kinds import NAMES, SITUATIONS, UNKNOWN, describe
from shepherdabm.core.palette import SITUATION_COLOURS
from shepherdabm.core.progress import progress_bar
from shepherdabm.core.truth import Truth
from shepherdabm.files.outputs import OutputFile
from shepherdabm.observation import Report
from shepherdabm.observation.moment import Moment
from shepherdabm.plots.axes import legend, plain_text
from shepherdabm.plots.charts import draw_situations
from shepherdabm.plots.field import Scene, when

WIDTH, HEIGHT, DPI = 720, 423, 90
PICTURE_MS, LAST_PICTURE_MS = 60, 1500
N_COLOURS = 128
STEADY = 0.03  # share of the film to either side, over which the close view moves evenly
# Left, bottom, width and height, in pixels
WHOLE, CLOSE, RIBBON = (10, 92, 296, 296), (314, 92, 396, 296), (10, 28, 700, 14)


@plain_text()
def animate(
    report: Report, path: str | Path, truth: Truth | None = None, n_pictures: int = 240
) -> None:
    """Write a GIF of the whole field beside a close view. A long run skips frames evenly.

    It replaces an earlier film, and no other file.
    """
    n_pictures = Range(1, 10**9, whole=True).check("n_pictures", n_pictures)
    output = film_output(Path(path))
    output.check()
    n_frames = report.tracks.n_frames
    frames = np.linspace(0, n_frames - 1, min(n_pictures, n_frames)).round().astype(int)
    moments, screen = [report.at(frame) for frame in frames], _Screen(report, truth)
    views = _steadied(np.array([screen.close.around_the_flock(moment) for moment in moments]))
    # With one palette for all, a picture need hold only what has changed.
    palette = screen.draw(moments[-1], views[-1]).quantize(N_COLOURS, Image.Quantize.FASTOCTREE)
    pictures = [
        screen.draw(*shot).quantize(palette=palette, dither=Image.Dither.NONE)
        for shot in progress_bar("drawing", list(zip(moments, views, strict=True)), unit="picture")
    ]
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
            return gif.size == (WIDTH, HEIGHT) and pace in (PICTURE_MS, LAST_PICTURE_MS)
    except (OSError, Image.DecompressionBombError):
        return False


class _Screen:
    """The film's figure. Text is slow to draw, so the legends are drawn once and kept."""

    def __init__(self, report: Report, truth: Truth | None) -> None:
        self.report, self.figure = report, Figure((WIDTH / DPI, HEIGHT / DPI), dpi=DPI)
        self.canvas = FigureCanvasAgg(self.figure)
        whole, close, ribbon = (
            self.figure.add_axes(np.divide(box, [WIDTH, HEIGHT] * 2).tolist(), xticks=[], yticks=[])
            for box in (WHOLE, CLOSE, RIBBON)
        )
        self.whole, self.close = Scene(whole, report, truth, 14), Scene(close, report, truth, 60)
        self.whole.look_at(self.whole.around_the_field())
        draw_situations(ribbon, [report.findings.situation], report.tracks.n_frames)
        self.to_come = ribbon.axvspan(0, report.tracks.n_frames, color="white", lw=0)
        self.situation = self.figure.text(10 / WIDTH, 0.945, "", size=12, weight="bold")
        self.findings = self.figure.text(1 - 10 / WIDTH, 0.945, "", size=10, ha="right")

        key, shown = self.close.key(), np.unique(report.findings.situation)
        style: dict[str, Any] = {
            "loc": "center",
            "frameon": False,
            "fontsize": 9,
            "handletextpad": 0,
        }
        columns = {"ncols": 4} if len(key) <= 8 else {"ncols": 6, "fontsize": 7}
        self.figure.legend(handles=key, bbox_to_anchor=(0.5, 0.16), **style | columns)
        situations = {SITUATIONS[code]: SITUATION_COLOURS[SITUATIONS[code]] for code in shown}
        legend(self.figure, situations, bbox_to_anchor=(0.5, 0.035), ncols=6, **style)
        self.moving = (whole, close, ribbon, self.situation, self.findings)
        for artist in self.moving:
            artist.set_animated(True)
        self.canvas.draw()
        self.background = self.canvas.copy_from_bbox(self.figure.bbox)

    def draw(self, moment: Moment, view: Array) -> Image.Image:
        self.whole.show(moment)
        self.close.show(moment)
        self.close.look_at(view, aspect=CLOSE[2] / CLOSE[3])
        self.to_come.set_x(moment.frame + 1)
        self.situation.set_text(f"{when(self.report, moment)}: {moment.situation}")
        self.findings.set_text(_findings(moment) if self.report.world else "")
        self.canvas.restore_region(self.background)
        for artist in self.moving:
            self.figure.draw_artist(artist)
        return Image.fromarray(np.asarray(self.canvas.buffer_rgba())).convert("RGB")


def _steadied(views: Array) -> Array:
    """(pictures, 4) views that change smoothly, each of which holds the one that was given."""
    outward, size = np.array([-1, -1, 1, 1]), 2 * int(STEADY * len(views)) + 1
    widest = maximum_filter1d(views * outward, size, axis=0)
    return uniform_filter1d(widest, size, axis=0) * outward


def _findings(moment: Moment) -> str:
    n_named = sum(kind != UNKNOWN for kind in moment.kinds)
    flock = f"flock: {describe(moment.scenario)}; " if moment.scenario in NAMES else ""
    return f"{flock}{n_named} of {len(moment.kinds)} sheep recognised"
