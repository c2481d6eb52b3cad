"""A survey's repeatabilities, and the page that `shepherdabm survey` writes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from shepherdabm.plots.axes import MOST_NAMES, axes, blank, name_ticks, plain_text
from shepherdabm.plots.document import Document
from shepherdabm.recognition.rules import RULE_TRAITS

MOST_ROWS = 200
SHOWN = ["recording", "group", "n_animals", "n_dogs", "n_frames", "duration", "recorded_dt"]


@plain_text()
def plot_repeatability(repeatability: pd.DataFrame, ax: Any = None) -> Any:
    """Each measure's repeatability with its 95% interval, highest first.

    A dot is filled if its adjusted p-value is at most 0.05.
    """
    known = repeatability.dropna(subset="repeatability")
    order = known.sort_values(["across", "repeatability"], ascending=False)["measure"].unique()
    ax, levels = axes(ax, (7, 1.2 + 0.22 * len(order))), known.groupby("across", sort=False)
    for at, (across, rows) in enumerate(levels):
        y = pd.Index(order).get_indexer(rows["measure"]) + 0.3 * (at - (len(levels) - 1) / 2)
        colour = f"C{at}"
        ax.hlines(y, rows["low"], rows["high"], colour, lw=1, label=f"across {across}")
        fill = np.where(rows["p_adjusted"] <= 0.05, colour, "white")
        ax.scatter(rows["repeatability"], y, s=22, c=fill, ec=colour, zorder=3)
    labels = [name.replace("_", " ") for name in order]
    ax.set_yticks(range(len(order)), labels, fontsize=8, parse_math=False)
    ax.set(xlabel="repeatability", xlim=(-0.02, 1.02), ylim=(len(order) - 0.3, -0.7))
    if len(levels) > 1:
        ax.legend(fontsize=8, frameon=False, ncols=2, loc="lower right", bbox_to_anchor=(1, 1))
    return ax


@plain_text()
def plot_animals(animals: pd.DataFrame, measure: str, ax: Any = None) -> Any:
    """Each animal's difference from its flock: a dot for each recording, and a bar at their mean.

    Of a large flock it shows the two ends.
    """
    ax = axes(ax, (7, 4))
    apart = animals[measure] - animals.groupby("recording")[measure].transform("mean")
    means = apart.groupby(animals["animal"]).mean().dropna().sort_values()
    if len(means) > MOST_NAMES:
        means = pd.concat([means.head(MOST_NAMES // 2), means.tail(MOST_NAMES // 2)])
    place = means.index.get_indexer(animals["animal"])
    ax.axhline(0, color="0.6", lw=1)
    ax.scatter(place[place >= 0], apart[place >= 0], s=12, alpha=0.5, lw=0)
    ax.scatter(range(len(means)), means, s=200, c="k", marker="_")
    name_ticks(ax.xaxis, list(means.index), rotation=90)
    ax.set(xlabel="id", ylabel=f"{measure.replace('_', ' ')}, less the flock's")
    return ax


@plain_text()
def survey_page(tables: Mapping[str, pd.DataFrame], title: str, summary: str) -> Document:
    """The tables and the summary are a Survey's."""
    page, found = Document(title), tables["repeatability"].dropna(subset="repeatability")
    page.text(*summary.splitlines())
    if len(found):
        page.heading("Repeatability")
        page.text(
            "Repeatability is the share of a measure's variance that lies between animals, once each "
            "recording's own mean is taken out. At 0, an animal that stands out in one recording is "
            "no likelier to in the next. It belongs to an id, so a tag's own errors count toward it."
        )
    is_trait = found["measure"].isin(RULE_TRAITS)
    for kind, rows in (("traits", found[is_trait]), ("markers", found[~is_trait])):
        if len(rows):
            size = (8, 1.3 + 0.22 * rows["measure"].nunique())
            page.figure(
                plot_repeatability(rows, blank(size)),
                f"The {kind}, with 95% intervals. A dot is filled if the animals differ by more "
                "than chance, allowing for all the measures tried.",
            )
            page.table(rows, f"The {kind}' figures")
    if is_trait.any():
        page.heading("Each animal's traits")
    for trait in found["measure"][is_trait].unique():
        page.figure(
            plot_animals(tables["animals"], trait, blank((8, 3))),
            "A dot for each recording, and a bar at their mean.",
        )
    page.heading("Recordings")
    recordings = tables["recordings"]
    page.table(recordings.filter([*SHOWN, "spread", "polarisation"]).head(MOST_ROWS))
    page.table(recordings[["recording", "notes"]].head(MOST_ROWS), "What was read and assumed")
    if len(recordings) > MOST_ROWS:
        page.text(f"These are the first {MOST_ROWS}; recordings.csv has them all.")
    if len(tables["failures"]):
        page.heading("Left out")
        page.table(tables["failures"].head(MOST_ROWS))
    return page
