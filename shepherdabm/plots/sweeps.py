"""A batch's summary."""

from typing import Any

import pandas as pd

from shepherdabm.plots.axes import axes, plain_text

MOST_NAMED = 12  # lines in a legend
MOST_LINES = 100


@plain_text()
def plot_summary(summary: pd.DataFrame, ax: Any = None) -> Any:
    """Success, steps and type accuracy with their 95% intervals, on an array of axes.

    The parameter with the most values runs across, and the others give a line each.
    """
    measures = [name for name in ("success", "steps", "type_accuracy") if name in summary]
    panels = axes(ax, (11, 3.8), ncols=len(measures))
    given = summary.iloc[:, : summary.columns.get_loc("runs")]
    given = given.apply(
        lambda column: column.astype(object).fillna("default") if column.hasnans else column
    )
    counts = given.nunique()
    numeric = [name for name in given.select_dtypes("number") if counts[name] > 1]
    across = counts[numeric or counts.index].idxmax()
    others = [name for name in given if counts[name] > 1 and name != across]
    lines = list(summary.groupby([given[name] for name in others] or (lambda _: ""), sort=False))[
        :MOST_LINES
    ]

    for panel, measure in zip(panels, measures, strict=True):
        for key, rows in lines:
            rows = rows.sort_values(across) if across in numeric else rows
            x = rows[across] if across in numeric else given.loc[rows.index, across].map(str)
            errors = [(rows[f"{measure}_{end}"] - rows[measure]).abs() for end in ("low", "high")]
            label = ", ".join(f"{name} {value}" for name, value in zip(others, key, strict=True))
            panel.errorbar(
                x,
                rows[measure],
                errors,
                fmt="o-" if across in numeric else "o",
                capsize=3,
                alpha=0.8,
                label=label,
            )
        panel.set(xlabel=across.replace("_", " "), title=measure.replace("_", " "))
        if across not in numeric:
            for label in panel.get_xticklabels():
                label.set(parse_math=False, rotation=30 * (len(label.get_text()) > 4))
    panels[0].set_ylim(-0.04, 1.04)
    if 1 < len(lines) <= MOST_NAMED:
        panels[0].legend(fontsize=8)
    return panels
