"""A Report over time."""

from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap

from shepherdabm.core.arrays import EPS, Array, divide
from shepherdabm.core.checks import Choice
from shepherdabm.core.kinds import SITUATIONS, TRAITS
from shepherdabm.core.palette import SITUATION_COLOURS, kind_colours
from shepherdabm.core.truth import Truth
from shepherdabm.observation import Report
from shepherdabm.plots.axes import MOST_NAMES, axes, legend, name_ticks, plain_text, time_label
from shepherdabm.recognition.association import strongest_ties

MOST_COLUMNS = 2000


@plain_text()
def plot_situations(report: Report, truth: Truth | None = None, ax: Any = None) -> Any:
    """The recognised situation as a ribbon, below the true one if that is given."""
    ax = axes(ax, (9, 1.8))
    ribbons = ({"true": truth.situation_codes} if truth else {}) | {
        "recognised": report.findings.situation
    }
    draw_situations(ax, list(ribbons.values()), report.tracks.n_frames * report.tracks.dt)
    ax.set(yticks=range(len(ribbons)), yticklabels=list(ribbons), xlabel=time_label(report.tracks))
    legend(
        ax, SITUATION_COLOURS, ncols=len(SITUATION_COLOURS), loc="lower left", bbox_to_anchor=(0, 1)
    )
    return ax


def draw_situations(ax: Any, ribbons: list[Array], duration: float) -> None:
    """Each ribbon is (T,) places in SITUATIONS."""
    ax.imshow(
        np.array(ribbons)[:, :: len(ribbons[0]) // MOST_COLUMNS + 1],
        ListedColormap(list(SITUATION_COLOURS.values())),
        clim=(-0.5, len(SITUATIONS) - 0.5),
        extent=(0, duration, len(ribbons) - 0.5, -0.5),
        aspect="auto",
        interpolation="nearest",
    )


@plain_text()
def plot_markers(
    report: Report, marker: str | None = None, *, sheep: Any = None, ax: Any = None
) -> Any:
    """A heat map over time: one marker for every sheep, or else all of them, each on its own scale,
    for one sheep or for the flock's mean."""
    values = report.marker_values(every=len(report.window_ends) // MOST_COLUMNS + 1)
    names, tracks = [each.name for each in report.marker_table], report.tracks
    if marker is not None:
        place = names.index(marker if marker in names else Choice(names).check("marker", marker))
        label = report.marker_table[place].label(tracks.units)
        return heat_map(report, values[..., place], tracks.ids, label, axes(ax, (9, 4)))
    values = values if sheep is None else values[:, [report.place_of(sheep)]]
    grid = divide(np.nansum(values, axis=1), (~np.isnan(values)).sum(axis=1))
    low, high = np.fmin.reduce(grid, initial=np.nan), np.fmax.reduce(grid, initial=np.nan)
    scaled = divide(grid - low, (high - low) * (high - low > EPS), 0.5)
    scaled[np.isnan(grid)] = np.nan
    words = [name.replace("_", " ") for name in names]
    ax = heat_map(report, scaled, words, "lowest to highest", axes(ax, (9, len(names) / 6)))
    ax.set_yticks(range(len(words)), words)  # every one, however many are the user's
    return ax


@plain_text()
def heat_map(report: Report, grid: Any, names: Any, meaning: str, ax: Any) -> Any:
    """(windows, rows) values, with time across."""
    tracks, half = report.tracks, report.settings.stride / 2
    ends = report.window_ends if len(grid) else [0]
    extent = (ends[0] - half) * tracks.dt, (ends[-1] + half) * tracks.dt, len(names) - 0.5, -0.5
    cells = grid.T if len(grid) else np.full((len(names), 1), np.nan)
    image = ax.imshow(cells, extent=extent, aspect="auto", interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label=meaning, fraction=0.03, pad=0.01)
    name_ticks(ax.yaxis, names)
    ax.set_xlabel(time_label(tracks))
    return ax


@plain_text()
def plot_traits(report: Report, sheep: Any, truth: Truth | None = None, ax: Any = None) -> Any:
    """One sheep's estimated traits with two standard errors, on four axes. The truth is dashed."""
    place, dt = report.place_of(sheep), report.tracks.dt
    panels = axes(ax, (9, 5), nrows=2, ncols=2, sharex=True)
    values, errors = (report.findings.traits[:, place] / [1, 1, 1, dt]).transpose(1, 2, 0)
    frames, times = np.arange(report.tracks.n_frames), report.window_ends * dt
    for i, panel in enumerate(np.ravel(panels)):
        panel.fill_between(
            times, values[i] - 2 * errors[i], values[i] + 2 * errors[i], alpha=0.25, lw=0
        )
        panel.plot(times, values[i])
        if truth:
            panel.plot(frames * dt, truth.weights_at(frames, place)[:, i], "k--", lw=1)
        unit = f" ({report.tracks.units.speed})" if TRAITS[i] == "speed" else ""
        panel.set(title=TRAITS[i].replace("_", " ") + unit, ylim=(0, 1.2 * panel.get_ylim()[1]))
    for panel in np.ravel(panels)[-2:]:
        panel.set_xlabel(time_label(report.tracks))
    return panels


@plain_text()
def plot_association(report: Report, frame: int | None = None, ax: Any = None) -> Any:
    """Each sheep's strongest associations, in a ring by recognised type."""
    ax, ids, labels = axes(ax, (6, 6)), report.tracks.ids, report.recogniser.labels
    kinds = report.at(frame).kinds
    ring = 1j * np.exp(-2j * np.pi * np.argsort(np.argsort(kinds, kind="stable")) / len(ids))
    for i, j, strength in strongest_ties(report.association(frame)):
        ax.plot(
            ring[[i, j]].real,
            ring[[i, j]].imag,
            c="#46586a",
            alpha=0.15 + 0.5 * strength,
            lw=0.5 + 2 * strength,
        )
    colours = kind_colours(labels)
    ax.scatter(
        ring.real,
        ring.imag,
        min(160, 4000 / len(ids)),
        [colours[kind] for kind in kinds],
        ec="0.2",
        zorder=3,
    )
    for name, place in zip(ids if len(ids) <= MOST_NAMES else (), 1.15 * ring, strict=False):
        ax.text(place.real, place.imag, str(name), ha="center", va="center", fontsize=8)
    ax.set(aspect="equal", xlim=(-1.3, 1.3), ylim=(-1.3, 1.3))
    ax.set_axis_off()
    return ax
