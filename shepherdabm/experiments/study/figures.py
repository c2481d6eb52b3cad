"""The study's figures. Each takes its table and returns axes."""

from typing import Any

import numpy as np
import pandas as pd

from shepherdabm.core.palette import KIND_COLOURS
from shepherdabm.experiments.study.describing import FIRST_STUDY
from shepherdabm.markers import MARKER_NAMES
from shepherdabm.plots.axes import blank, legend

SERIES = {  # column: words and colour
    "paper": ("the paper", "#555555"),
    "shuffled": ("ours, the paper's protocol", "#E69F00"),
    "unseen": ("ours, unseen runs", "#0072B2"),
}


def footprints(values: pd.DataFrame) -> Any:
    panels = blank((10, 6.5), nrows=2, ncols=2, sharex=True)
    extent = values["frame"].min(), values["frame"].max()

    def show(ax: Any, grid: pd.DataFrame, names: list[str], title: str) -> None:
        image = ax.imshow(
            grid.T, aspect="auto", interpolation="nearest", extent=(*extent, len(names) - 0.5, -0.5)
        )
        ax.set_yticks(range(len(names)), names, fontsize=6)
        ax.set_title(title, fontsize=10)
        ax.figure.colorbar(image, ax=ax)

    for ax, number in zip(panels[0], (15, 19), strict=True):
        grid = values.pivot(
            index="frame", columns=["kind", "sheep"], values=MARKER_NAMES[number - 1]
        ).sort_index(axis=1)
        show(
            ax,
            grid,
            [f"{kind} {sheep}" for kind, sheep in grid],
            f"M{number}, {MARKER_NAMES[number - 1].replace('_', ' ')}",
        )
    markers = values[list(MARKER_NAMES[:FIRST_STUDY])]
    scaled = (markers - markers.min()) / (markers.max() - markers.min())
    for ax, (kind, sheep) in zip(
        panels[1], values.groupby("kind")["sheep"].first().items(), strict=True
    ):
        show(
            ax,
            scaled[values["sheep"] == sheep],
            [f"M{i + 1}" for i in range(FIRST_STUDY)],
            f"Sheep {sheep} ({kind})",
        )
        ax.set_xlabel("step")
    return panels


def ablation(table: pd.DataFrame) -> Any:
    panels = blank((10, 5.5), nrows=2, sharex=True)
    for ax, (stage, rows) in zip(panels, table.groupby("stage"), strict=True):
        places = np.arange(len(rows) - 1)
        for shift, protocol in ((-0.2, "shuffled"), (0.2, "unseen")):
            change = rows[protocol].iloc[1:] - rows[protocol].iloc[0]
            ax.bar(
                places + shift, change, 0.4, label=SERIES[protocol][0], color=SERIES[protocol][1]
            )
        ax.set(
            title={"E1": "E1: retrained without it", "E2": "E2: replaced by its mean"}[stage],
            ylabel="change, points",
        )
        ax.set_xticks(places, rows["removed"].iloc[1:], rotation=45, ha="right", fontsize=8)
    panels[0].legend(frameon=False)
    return panels


def windows(table: pd.DataFrame) -> Any:
    panels = blank((10, 6.5), nrows=2, ncols=3, sharey=True)
    for (above, below), (task, rows) in zip(
        panels.T, table.groupby("task", sort=False), strict=True
    ):
        for column, (words, colour) in SERIES.items():
            for style, (overlap, line) in zip(
                (":", "--", "-"), rows.groupby("overlap"), strict=True
            ):
                above.plot(
                    line["window"],
                    line[column],
                    style,
                    c=colour,
                    label=words if overlap == 0.75 else None,
                )
            below.scatter(rows["proportional_time"], rows[column], 16, colour)
        first = rows[rows["overlap"] == 0.75]
        above.plot(
            first["window"], first["unseen_built_in"], c="#009E73", label="built-in recogniser"
        )
        above.plot(first["window"], first["unseen_majority"], c="#CC79A7", label="majority class")
        above.set(title=task, xlabel="window", ylim=(0, 101))
        below.set(xlabel="proportional time (windows a run)")
    for ax in panels[:, 0]:
        ax.set_ylabel("accuracy, %")
    panels[0, 0].figure.legend(
        *panels[0, 0].get_legend_handles_labels(),
        loc="outside upper center",
        ncols=5,
        fontsize=9,
        frameon=False,
    )
    return panels


def interaction(sheep: pd.DataFrame) -> Any:
    panels = blank((10, 3.6), ncols=3, width_ratios=[1, 1.5, 1])
    views = (
        (sheep[sheep["mixed"]], "association", "scenario"),
        (sheep, "attention", "scenario"),
        (sheep.sort_values("kind"), "attention", "kind"),
    )
    for ax, (rows, value, by) in zip(panels, views, strict=True):
        places, names = pd.factorize(rows[by])
        ax.scatter(
            places + (rows["place"] - 9.5) / 35,
            rows[value],
            16,
            rows["kind"].map(KIND_COLOURS),
            ec="0.3",
            lw=0.4,
        )
        ax.set_xticks(range(len(names)), names, fontsize=8)
        ax.set_ylabel(
            {"association": "association score, %", "attention": "attention point, % of windows"}[
                value
            ]
        )
    legend(
        panels[0].figure,
        {kind: KIND_COLOURS[kind] for kind in sorted(set(sheep["kind"]))},
        loc="outside upper center",
        ncols=7,
    )
    return panels


def success_map(table: pd.DataFrame) -> Any:
    ax = blank((6.5, 5))
    sizes = np.linspace(table["n_sheep"].min(), table["n_sheep"].max())
    rates = table["successes"] / table["runs"]
    dots = ax.scatter(
        table["n_sheep"],
        table["n_neighbours"],
        70,
        rates,
        marker="s",
        vmin=0,
        vmax=1,
        ec="0.3",
        lw=0.4,
    )
    ax.plot(sizes, 0.53 * sizes, "k--", lw=1, label="n = 0.53 N")
    ax.plot(sizes, 3 * np.log(sizes), "k:", lw=1, label="n = 3 log N")
    ax.set(xlabel="flock size N", ylabel="neighbours n")
    ax.legend(frameon=False)
    ax.figure.colorbar(dots, label="share of runs that succeed")
    return ax
