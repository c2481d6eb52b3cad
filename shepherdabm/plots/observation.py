"""The page that `shepherdabm observe` writes."""

import pandas as pd

from shepherdabm.markers import MARKERS, SHAPE
from shepherdabm.observation import Report
from shepherdabm.plots import charts
from shepherdabm.plots.axes import blank
from shepherdabm.plots.document import Document
from shepherdabm.plots.field import plot_tracks
from shepherdabm.truth import Truth

MOST_ROWS = 40


def observation_page(
    report: Report, title: str, truth: Truth | None, leaders: pd.DataFrame | None
) -> Document:
    tracks, settings, page = report.tracks, report.settings, Document(title)
    page.text(
        *tracks.notes, f"Windows are {settings.window} frames long and {settings.stride} apart."
    )

    page.heading("Tracks")
    page.figure(plot_tracks(tracks, blank((8, 6))), "Each path ends in a dot. A dog's is black.")

    page.heading("Situations")
    page.figure(
        charts.plot_situations(report, truth, blank((9, 1.8))),
        "What the dog is doing. With no dog it is unknown.",
    )
    panels, flock = (
        blank((9, 4.5), nrows=len(SHAPE), sharex=True),
        report.flock[:: tracks.n_frames // 5000 + 1],
    )
    for ax, name in zip(panels, SHAPE, strict=True):
        ax.plot(flock["time"] - tracks.start, flock[name], lw=1)
        ax.set_ylabel(name)
    panels[-1].set_xlabel("time since the start")
    page.figure(
        panels, "Mean distance to the centre; how alike the headings are; length over width."
    )
    page.text(
        report.why("scenario")
        if report.world
        else "No types are named: they belong to the model's world."
    )

    page.heading("Markers over time")
    page.figure(
        charts.plot_markers(report, ax=blank((9, 7))),
        "The flock's mean of each marker, on its own scale. White is undefined.",
    )
    page.table(pd.DataFrame(MARKERS), "What each marker means")

    page.heading("Attention")
    every = len(report.shares) // charts.MOST_COLUMNS + 1
    shares = charts.heat_map(report, report.shares[::every], tracks.ids, "share", blank((9, 4)))
    page.figure(shares, "Each animal's share of the flock's interaction. White is absent.")
    page.text(
        f"A window's attention points are the fewest animals with {settings.eta:.0%} of the interaction."
    )
    means = (
        report.sheep.groupby("sheep")[["share", "attention"]]
        .mean()
        .nlargest(MOST_ROWS, "attention")
        * 100
    )
    page.table(
        means.set_axis(["mean share, %", "attention point, % of windows"], axis=1).reset_index()
    )

    page.heading("Who leads whom")
    if leaders is None:
        page.text("There are too many animals to compare every pair.")
        return page
    page.text(
        "One animal leads another if the other's heading best matches its own of a moment earlier. A dog "
        "often follows the sheep in this sense, even while it drives them."
    )
    page.figure(
        charts.plot_leaders(report, blank((7, 6)), leaders), "The usual leader is at the top."
    )
    page.table(leaders.nlargest(MOST_ROWS, "correlation"), "The clearest pairs")
    return page
