"""The page that `shepherdabm observe` writes."""

import pandas as pd

from shepherdabm.core.truth import Truth
from shepherdabm.markers import MARKERS, SHAPE
from shepherdabm.observation import Report
from shepherdabm.observation.reasons.attention import ONLY_A_RANKING
from shepherdabm.plots import charts
from shepherdabm.plots.axes import MOST_NAMES, blank, plain_text, time_label
from shepherdabm.plots.document import Document
from shepherdabm.plots.field import plot_tracks
from shepherdabm.plots.leaders import plot_lead_scores, plot_leaders
from shepherdabm.recognition.chance import FEWEST_WINDOWS
from shepherdabm.recognition.leaders import NONE_FOUND

MOST_ROWS = 40


@plain_text()
def observation_page(
    report: Report,
    title: str,
    truth: Truth | None,
    *,
    chance: pd.DataFrame,
    lead_scores: pd.DataFrame,
    leaders: pd.DataFrame | None = None,
) -> Document:
    """The tables are the Report's. A flock that is too large has no `leaders`."""
    tracks, settings, page = report.tracks, report.settings, Document(title)
    page.text(
        *tracks.notes, f"Windows are {settings.window} frames long and {settings.stride} apart."
    )
    page.heading("Tracks")
    page.figure(plot_tracks(tracks, blank((8, 6))), "Each path ends in a dot. A dog's is black.")
    _situations(page, report, truth)
    _markers(page, report)
    _chance(page, report, chance)
    _attention(page, report)
    _leaders(page, report, leaders)
    _lead_scores(page, report, lead_scores)
    return page


def _situations(page: Document, report: Report, truth: Truth | None) -> None:
    tracks = report.tracks
    page.heading("Situations")
    page.figure(
        charts.plot_situations(report, truth, blank((9, 1.8))),
        "What the dog is doing. With no dog it is unknown.",
    )
    panels = blank((9, 4.5), nrows=len(SHAPE), sharex=True)
    flock = report.flock[1 :: tracks.n_frames // 5000 + 1]  # at first, few collars may be on
    for ax, name in zip(panels, SHAPE, strict=True):
        ax.plot(flock["time"] - tracks.start, flock[name], lw=1)
        ax.set_ylabel(f"spread\n({tracks.units.length})" if name == "spread" else name)
    panels[-1].set_xlabel(time_label(tracks))
    page.figure(
        panels, "Mean distance to the centre; how alike the headings are; length over width."
    )
    page.text(
        report.why("scenario")
        if report.world
        else "No types are named: they belong to the model's world."
    )


def _markers(page: Document, report: Report) -> None:
    table, units = report.marker_table, report.tracks.units
    page.heading("Markers over time")
    page.figure(
        charts.plot_markers(report, ax=blank((9, len(table) / 6))),
        "The flock's mean of each marker, on its own scale. White is undefined.",
    )
    for marker in table[len(MARKERS) :]:
        page.figure(charts.plot_markers(report, marker.name, ax=blank((9, 4))), marker.meaning)
    rate = {True: "yes", False: "no", None: "not known"}
    words = pd.DataFrame(table).drop(columns="depends_on_rate")
    words["unit"] = [marker.unit_in(units) for marker in table]
    words["depends on the sampling rate"] = [rate[marker.depends_on_rate] for marker in table]
    page.table(words, "What each marker means")


def _chance(page: Document, report: Report, chance: pd.DataFrame) -> None:
    page.heading("Transfer and influence, against chance")
    page.text(
        "These markers are far from zero even among unrelated animals. Chance is what they come to "
        "when the animals are shifted in time against one another; for dog transfer, only the dog "
        "is. A value between low and high is no evidence of a tie, and a tie can move a marker to "
        "either side. Net transfer and net influence cancel over a flock, so theirs is the size of "
        "a sheep's mean."
    )
    labels = {marker.name: marker.label(report.tracks.units) for marker in MARKERS}
    page.table(chance.assign(marker=chance["marker"].map(labels)))
    if chance["p_value"].hasnans:
        page.text(
            f"A test needs a run of {FEWEST_WINDOWS * report.settings.window} frames, in which the "
            "animals that the marker compares are present and move."
        )


def _attention(page: Document, report: Report) -> None:
    page.heading("Attention")
    page.text(
        f"A window's attention points are the fewest animals with {report.settings.eta:.0%} of the "
        f"interaction. {ONLY_A_RANKING}"
    )
    shares = report.shares[:: len(report.shares) // charts.MOST_COLUMNS + 1]
    page.figure(
        charts.heat_map(report, shares, report.tracks.ids, "share", blank((9, 4))),
        "Each animal's share of the flock's interaction. White is absent.",
    )
    means = 100 * report.sheep.groupby("sheep")[["share", "attention"]].mean()
    means = means.nlargest(MOST_ROWS, "attention")
    page.table(
        means.set_axis(["mean share, %", "attention point, % of windows"], axis=1).reset_index()
    )


def _leaders(page: Document, report: Report, leaders: pd.DataFrame | None) -> None:
    page.heading("Who leads whom")
    if leaders is None:
        page.text("There are too many animals to compare every pair.")
        return
    page.text(
        "One animal leads another if the other takes up its heading a moment later, and repeats its "
        "turns more than chance allows. A dog often follows the sheep in this sense, even while it "
        "drives them."
    )
    if leaders.empty:
        page.text(f"{NONE_FOUND} A weak lead can take a thousand frames or more to show.")
        return
    page.figure(plot_leaders(report, blank((7, 6)), leaders), "The usual leader is at the top.")
    clearest = leaders.sort_values(["p_value", "correlation"], ascending=[True, False])
    lag = f"lag ({report.tracks.units.time})"
    page.table(clearest.head(MOST_ROWS).rename(columns={"lag": lag}), "The clearest pairs")


def _lead_scores(page: Document, report: Report, scores: pd.DataFrame) -> None:
    page.heading("Lead scores")
    scores = scores.dropna()
    if scores.empty:
        page.text("There are none: too few animals move at the same time.")
        return
    n_clear = ((scores["low"] > 0) | (scores["high"] < 0)).sum()
    page.text(
        "An animal's score is how much better the others' headings match its earlier ones than its "
        f"later ones. {n_clear or 'None'} of the {len(scores):,} intervals "
        f"{'leaves' if n_clear <= 1 else 'leave'} out 0; by chance, about one in twenty does."
    )
    height = 1.2 + 0.18 * min(len(scores), MOST_NAMES)
    page.figure(
        plot_lead_scores(report, blank((7, height)), scores),
        "Each score with its 95% interval. A dot is filled if the interval leaves out 0."
        + (" Only the highest and lowest are shown." if len(scores) > MOST_NAMES else ""),
    )
