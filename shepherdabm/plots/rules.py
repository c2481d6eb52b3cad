"""Pictures of a fitted rule, and the page that `shepherdabm fit` writes."""

from typing import Any

import numpy as np

from shepherdabm.observation import RuleFit
from shepherdabm.plots.axes import MOST_NAMES, axes, blank, name_ticks, plain_text
from shepherdabm.plots.document import Document
from shepherdabm.recognition.rules import RULE_TRAITS

COLOUR = "#0072B2"
MOST_ROWS = 200
DISTANCE_TO = {
    "cohesion": "the neighbours' centre",
    "separation": "a neighbour",
    "alignment": "the neighbours' centre",
    "dog_response": "a dog",
}


@plain_text()
def plot_responses(fit: RuleFit, ax: Any = None) -> Any:
    """How each of the flock's responses varies with distance, with 95% intervals, on four axes."""
    panels = axes(ax, (9, 6), nrows=2, ncols=2)
    for panel, (trait, target) in zip(np.ravel(panels), DISTANCE_TO.items(), strict=True):
        curve = fit.responses[fit.responses["trait"] == trait].dropna()
        panel.set(xlabel=f"distance to {target} ({fit.units.length})", ylabel=_label(fit, trait))
        if curve.empty:
            _withheld(panel)
            continue
        panel.axhline(0, color="0.5", lw=0.8)
        panel.fill_between(
            curve["distance"], curve["low"], curve["high"], color=COLOUR, alpha=0.2, lw=0
        )
        panel.plot(curve["distance"], curve["response"], "o-", color=COLOUR)
        panel.set_xlim(left=0)
    return panels


@plain_text()
def plot_fitted_traits(fit: RuleFit, ax: Any = None) -> Any:
    """Each animal's traits with 95% intervals, on five axes. Filled dots differ from the flock."""
    panels = axes(ax, _size(fit), ncols=len(RULE_TRAITS), sharey=True)
    rows, means = np.arange(len(fit.ids)), fit.flock.set_index("trait")["value"]
    for panel, trait in zip(panels, RULE_TRAITS, strict=True):
        panel.set_xlabel(_label(fit, trait).replace(" (", "\n("))
        if fit.traits[trait].isna().all():
            _withheld(panel)
            continue
        differs = fit.differences.loc[fit.differences["trait"] == trait, "differs"]
        panel.axvline(means[trait], color="0.5", lw=0.8)
        panel.hlines(rows, fit.traits[f"{trait}_low"], fit.traits[f"{trait}_high"], COLOUR, lw=1)
        fills = np.where(differs, COLOUR, "white")
        panel.scatter(fit.traits[trait], rows, 18, fills, edgecolors=COLOUR, zorder=3)
    name_ticks(panels[0].yaxis, fit.ids)
    panels[0].set_ylim(len(rows) - 0.5, -0.5)
    return panels


@plain_text()
def fit_page(fit: RuleFit, title: str) -> Document:
    page = Document(title)
    page.text(*fit.summary.splitlines())
    page.heading("The flock's rule")
    page.text(
        "Inertia and alignment are the shares of its own and its neighbours' velocity that an "
        f"animal takes into the next {fit.units.duration(fit.reaction)}. The others are speeds "
        "that it adds: toward its neighbours, away from a close one, and away from a dog. Each is a "
        "mean over the distances seen up to the one under 'within'. The p value is for the animals "
        "all being alike."
    )
    page.table(fit.flock)
    page.figure(
        plot_responses(fit, blank((9, 6), nrows=2, ncols=2)),
        "Each response by distance, with its 95% interval.",
    )
    page.table(fit.responses, "The responses as numbers")
    page.heading("Each animal")
    page.figure(
        plot_fitted_traits(fit, blank(_size(fit), ncols=len(RULE_TRAITS), sharey=True)),
        "Traits with 95% intervals, pooled toward the flock's mean, which is the line. "
        "A dot is filled if the animal differs from its flock.",
    )
    cut = f", for the first {MOST_ROWS} animals" if len(fit.ids) > MOST_ROWS else ""
    page.table(fit.traits.head(MOST_ROWS), f"The traits as numbers{cut}")
    page.heading("Error on data that the fit did not see")
    page.text("The ratio is to the error of keeping the last horizon's velocity.")
    page.table(fit.errors)
    return page


def _size(fit: RuleFit) -> tuple[float, float]:
    return 10, 1.5 + 0.18 * min(len(fit.ids), MOST_NAMES)


def _label(fit: RuleFit, trait: str) -> str:
    return f"{trait.replace('_', ' ')} ({fit.flock.set_index('trait').loc[trait, 'unit']})"


def _withheld(panel: Any) -> None:
    panel.text(0.5, 0.5, "withheld", ha="center", color="0.4", transform=panel.transAxes)
    panel.set_xticks([])
