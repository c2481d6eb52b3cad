"""Who leads whom."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from shepherdabm.observation import Report
from shepherdabm.plots.axes import MOST_NAMES, axes, name_ticks, plain_text


@plain_text()
def plot_leaders(report: Report, ax: Any = None, leaders: pd.DataFrame | None = None) -> Any:
    """How long each animal's heading comes before each other's, with the usual leader at the top.

    Of a large flock it shows only the animals that lead or follow.
    """
    ax, names = axes(ax, (7, 6)), report.tracks.names
    leaders = report.leaders() if leaders is None else leaders
    if len(names) > MOST_NAMES and len(leaders):
        listed = {*leaders["leader"], *leaders["follower"]}
        names = [name for name in names if name in listed]
    lags = leaders.pivot(index="leader", columns="follower", values="lag")
    lags = lags.reindex(index=names, columns=names).astype(float).fillna(0)
    lags -= lags.T
    order = lags.sum(axis=1).sort_values(ascending=False, kind="stable").index
    limit = lags.max(axis=None) or 1
    image = ax.imshow(
        lags.loc[order, order], "PuOr_r", clim=(-limit, limit), interpolation="nearest"
    )
    meaning = f"time by which the row leads the column ({report.tracks.units.time})"
    ax.figure.colorbar(image, ax=ax, label=meaning, fraction=0.04)
    name_ticks(ax.xaxis, _as_ids(order), rotation=90)
    name_ticks(ax.yaxis, _as_ids(order))
    title = "" if len(leaders) else "No leader was found"
    ax.set(xlabel="follower", ylabel="leader", title=title)
    return ax


@plain_text()
def plot_lead_scores(report: Report, ax: Any = None, scores: pd.DataFrame | None = None) -> Any:
    """Each animal's lead score with its 95% interval, highest first. Of a large flock it shows
    the two ends. A dot is filled if its interval leaves out 0."""
    ax = axes(ax, (7, 5))
    scores = report.lead_scores() if scores is None else scores
    scores = scores.dropna().sort_values("score", ascending=False, kind="stable")
    if len(scores) > MOST_NAMES:
        scores = pd.concat([scores.head(MOST_NAMES // 2), scores.tail(MOST_NAMES // 2)])
        ax.axhline(MOST_NAMES // 2 - 0.5, color="0.6", lw=1, ls=":")
    rows, clear = np.arange(len(scores)), (scores["low"] > 0) | (scores["high"] < 0)
    ax.axvline(0, color="0.6", lw=1)
    ax.hlines(rows, scores["low"], scores["high"], "C0")
    ax.scatter(scores["score"], rows, c=np.where(clear, "C0", "white"), ec="C0", zorder=3)
    name_ticks(ax.yaxis, _as_ids(scores["animal"]))
    ax.set(xlabel="lead score (above 0 it leads)", ylabel="animal", ylim=(len(scores), -1))
    return ax


def _as_ids(names: Iterable[str]) -> list[str]:
    """The animals are in order of rank, so a bare number could be either."""
    return [f"id {name}" if name.isdigit() else name for name in names]
