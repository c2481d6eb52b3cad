"""What the observer makes of it: a summary, and the one tab that is open."""

from collections.abc import Callable

import numpy as np

from shepherdabm.app.session import Session
from shepherdabm.app.views.common import View, coded, colours, levels, recent_markers, spell
from shepherdabm.app.views.log import log
from shepherdabm.app.views.recording import fitted_traits, leaders
from shepherdabm.core.kinds import SITUATIONS, TRAITS, UNKNOWN, describe
from shepherdabm.core.palette import SITUATION_COLOURS
from shepherdabm.herding.scoring import WARM_UP, situation_accuracy
from shepherdabm.observation.reasons import (
    why_attention,
    why_flock,
    why_kind,
    why_situation,
)
from shepherdabm.recognition.association import association_scores, strongest_ties
from shepherdabm.recognition.scenarios import NO_SCENARIO

HISTORY = 800  # frames of a sheep's traits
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
    tabs = {"flock": _flock, "sheep": _sheep, "ties": _ties, "events": log}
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


def _sheep(session: Session) -> View | None:
    sheep, moment, found = session.selected, session.moment, session.analysis.findings
    if sheep is None:
        return None
    labels, palette, true = (
        session.analysis.recogniser.labels,
        colours(session),
        session.labels.true,
    )
    beliefs, latest = moment.probabilities[sheep], moment.traits[sheep]
    kind, units = session.labels.found[sheep], session.analysis.units

    start, stride = max(session.frame - HISTORY, 0), session.settings.stride
    every = max(5 // stride, 1)
    windows = np.arange(
        session.settings.n_windows(start) // every * every, moment.window + 1, every
    )
    if len(windows) and windows[-1] != moment.window:
        windows = np.append(windows, moment.window)
    estimates = found.traits[windows, sheep] / [1, 1, 1, session.saved.tracks.dt]
    frames = np.append(np.arange(start, session.frame, 4), session.frame)
    # One frame on, so that a slider moves its line at once.
    weights = (
        session.truth.weights_at(frames + 1, sheep)
        if session.truth
        else np.full((len(frames), 4), np.nan)
    )
    has_types = session.analysis.world is not None
    return {
        "name": f"Sheep {session.saved.tracks.ids[sheep]}",
        "kind": (describe(kind), palette[kind]) if has_types else None,
        "fitted": None if session.truth else fitted_traits(session, sheep),
        "true": true and (describe(true[sheep]), palette[true[sheep]]),
        "beliefs": [
            (describe(label), palette[label], round(belief, 2))
            for label, belief in zip(labels, np.nan_to_num(beliefs).tolist(), strict=False)
            if has_types
        ],
        "why": why_kind(moment, sheep) if has_types else "",
        "attention": why_attention(moment, sheep),
        "span": (start, max(session.frame, HISTORY // 4)),
        "traits": [
            {
                "name": f"speed ({units.speed})" if trait == "speed" else trait.replace("_", " "),
                "now": "not measured"
                if np.isnan(latest[0, i])
                else f"{latest[0, i]:.2f} ± {latest[1, i]:.2f}",
                "estimates": np.c_[
                    session.settings.window - 1 + stride * windows, estimates[..., i]
                ].tobytes(),
                "true": np.c_[frames, weights[:, i]].tobytes(),
            }
            for i, trait in enumerate(TRAITS)
            if has_types or not np.isnan(estimates[:, 0, i]).all()
        ],
        "markers": [
            spell(value, marker.unit_in(units))
            for marker, value in zip(session.analysis.markers, moment.markers[sheep], strict=True)
        ],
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
