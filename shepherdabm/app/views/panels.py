"""What the observer makes of it: a summary, and the one tab that is open."""

from collections.abc import Callable

import numpy as np

from shepherdabm.app.session import Session
from shepherdabm.app.views.common import View, coded, colours, levels, recent_markers
from shepherdabm.app.views.log import log
from shepherdabm.app.views.recording import leaders
from shepherdabm.app.views.sheep import one_sheep
from shepherdabm.core.kinds import SITUATIONS, UNKNOWN, describe
from shepherdabm.core.palette import SITUATION_COLOURS
from shepherdabm.herding.scoring import WARM_UP, situation_accuracy
from shepherdabm.observation.reasons import (
    why_flock,
    why_situation,
)
from shepherdabm.recognition.association import association_scores, strongest_ties
from shepherdabm.recognition.scenarios import NO_SCENARIO

LARGEST_GRAPH = 300


def marker_words(session: Session) -> list[View]:
    markers = session.analysis.markers
    units = [marker.unit_in(session.analysis.units) for marker in markers]
    return [
        {
            "words": marker.name.replace("_", " "),
            "meaning": marker.meaning,
            "tip": f"{marker.meaning} (M{marker.number}{f', {unit}' if unit else ''})",
        }
        for marker, unit in zip(markers, units, strict=True)
    ]


def panels_view(session: Session) -> View:
    tabs: dict[str, Callable[[Session], View | None]]
    tabs = {"flock": _flock, "sheep": one_sheep, "ties": _ties, "events": log}
    if session.truth is None:
        tabs["leaders"] = leaders
    tab = session.tab if session.tab in tabs else "flock"
    return {
        "frame": session.frame,
        "tabs": list(tabs),
        "tab": tab,
        "summary": _summary(session),
        "body": tabs[tab](session),
    }


def _summary(session: Session) -> View:
    moment, truth, seen = session.moment, session.truth, slice(session.frame + 1)
    scenario = {UNKNOWN: "not sure yet", NO_SCENARIO: "none of the scenarios"}.get(moment.scenario)
    view = {
        "situation": moment.situation,
        "colour": SITUATION_COLOURS[moment.situation],
        "why": why_situation(moment),
        "truth": "",
        "flock": (scenario or describe(moment.scenario))
        + {True: ", mixed", False: ", not mixed", None: ""}[moment.mixed],
        "why_flock": why_flock(moment),
        "accuracy": "there is no truth to mark it against",
        "why_accuracy": "",
    }
    if session.analysis.world is None:
        view["flock"] = "types are named only in the model's world"
    if truth:
        found = session.analysis.findings.situation[seen]
        situations = situation_accuracy(found, truth.situation_codes[seen])
        types = session.totals.type_accuracy(session.moment.window + 1)
        view["truth"] = f"truly {SITUATIONS[truth.situation_codes[session.frame]]}"
        view["accuracy"] = f"{situations:.0%} of situations so far"
        # The very labels that the crosses mark
        labels = session.labels
        if n_named := len(labels.found) - labels.found.count(UNKNOWN):
            n_right = n_named - len(labels.wrong)
            view["accuracy"] += f", {n_right:,} of {n_named:,} types now"
        view["why_accuracy"] = "A sheep whose type is still unknown is not counted."
        if types is not None:
            view["why_accuracy"] += (
                f" From each sheep's {WARM_UP}th step of reacting to the dog, {types:.1%} of its "
                "labels have been right."
            )
    return view


def _flock(session: Session) -> View:
    labels, palette = session.labels, colours(session)
    strips = {"true type": labels.true, "recognised type": session.analysis.world and labels.found}
    return {
        "levels": levels(recent_markers(session))[0],
        "strips": [(name, coded(palette, kinds)) for name, kinds in strips.items() if kinds],
        "wrong": labels.wrong,
        "selected": session.selected,
    }


def _ties(session: Session) -> View:
    if session.analysis.n_sheep > LARGEST_GRAPH:
        return {
            "note": f"The graph is drawn for up to {LARGEST_GRAPH} sheep.",
            "nodes": [],
            "edges": [],
        }
    weights, palette = session.totals.association(session.moment.window + 1), colours(session)
    kinds, scores = session.labels.found, np.nan_to_num(association_scores(weights))
    ids = session.saved.tracks.ids
    return {
        "note": "Two sheep are tied when they often take a like share of the flock's interaction. "
        "Lines are each sheep's strongest ties, and a larger sheep has more ties in all.",
        "nodes": [
            (i, str(ids[i]), palette[kinds[i]], scores[i] * len(ids))
            for i in sorted(range(len(ids)), key=kinds.__getitem__)
        ],
        "edges": strongest_ties(weights),
        "selected": session.selected,
    }
