"""Paired differences with their 95% intervals."""

from typing import Any

import numpy as np
import pandas as pd

from shepherdabm.plots.axes import axes, plain_text

MOST_ROWS = 60
PANELS = {  # each measure's title, and its value if there is no difference
    "success_difference": ("success: difference", 0),
    "finished_steps_difference": ("steps where both finished: difference", 0),
    "restricted_steps_ratio": ("steps up to the limit: ratio of means", 1),
}


def comparison_size(comparison: pd.DataFrame) -> tuple[float, float]:
    return 12, 1.4 + 0.24 * min(len(comparison), MOST_ROWS)


@plain_text()
def plot_comparison(comparison: pd.DataFrame, ax: Any = None) -> Any:
    """A line for each row of a comparison, on an array of three axes.

    Of a long table the last 60 rows are drawn, which include the pooled ones.
    """
    panels = axes(ax, comparison_size(comparison), ncols=len(PANELS))
    rows = comparison.tail(MOST_ROWS)
    *others, compared = rows.columns[: rows.columns.get_loc("against")]
    labels = [
        ", ".join(str(row[name]) for name in others)
        + (": " if others else "")
        + f"{row[compared]} against {row['against']}"
        for row in rows.to_dict("records")
    ]
    heights = np.arange(len(rows))
    colours = [f"C{code}" for code in pd.factorize(rows[compared])[0]]
    for panel, (measure, (title, same)) in zip(panels, PANELS.items(), strict=True):
        panel.axvline(same, color="0.6", lw=1)
        panel.hlines(heights, rows[f"{measure}_low"], rows[f"{measure}_high"], colours)
        panel.scatter(rows[measure], heights, 20, colours, zorder=3)
        panel.set(ylim=(len(rows) - 0.5, -0.5), yticks=[])
        panel.set_title(title, fontsize=10)
    panels[0].set_yticks(heights, labels, fontsize=8, parse_math=False)
    panels[0].set_ylabel(", ".join([*others, compared]).replace("_", " "))
    return panels
