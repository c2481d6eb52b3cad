"""What the observer makes of it: a summary, and the one tab that is open."""

from itertools import groupby

import numpy as np

from shepherdabm.app.session import Session
from shepherdabm.app.views.common import (
    View,
    colours,
    levels,
    recent_markers,
    spell,
)
from shepherdabm.core.kinds import SITUATIONS, TRAITS, UNKNOWN, describe
from shepherdabm.core.palette import SITUATION_COLOURS
from shepherdabm.herding.scoring import situation_accuracy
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
N_EVENTS = 60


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
    tab = {"flock": _flock, "sheep": _sheep, "ties": _ties, "events": _events}[session.tab]
    return {
        "frame": session.frame,
        "tab": session.tab,
        "summary": _summary(session),
        "body": tab(session),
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
    }
    if session.analysis.world is None:
        view["flock"] = "types are named only in the model's world"
    if truth:
        found = session.analysis.findings.situation[seen]
        situations = situation_accuracy(found, truth.situation_codes[seen])
        types = session.totals.type_accuracy(session.moment.window + 1)
        view["truth"] = f"truly {SITUATIONS[truth.situation_codes[session.frame]]}"
        view["accuracy"] = f"{situations:.1%} of situations" + (
            "" if types is None else f", {types:.1%} of types"
        )
    return view


def _flock(session: Session) -> View:
    found, true, palette = session.moment.kinds, session.true_kinds(), colours(session)
    strips = {"true type": true, "recognised type": session.analysis.world and found}
    return {
        "levels": levels(recent_markers(session))[0],
        "strips": [
            (name, [palette[kind] for kind in kinds]) for name, kinds in strips.items() if kinds
        ],
        "wrong": session.mislabelled(),
        "selected": session.selected,
    }


def _sheep(session: Session) -> View | None:
    sheep, moment, found = session.selected, session.moment, session.analysis.findings
    if sheep is None:
        return None
    labels, palette, true = (
        session.analysis.recogniser.labels,
        colours(session),
        session.true_kinds(),
    )
    beliefs, latest = moment.probabilities[sheep], moment.traits[sheep]
    kind, units = moment.kinds[sheep], session.analysis.units

    start, stride = max(session.frame - HISTORY, 0), session.settings.stride
    every = max(5 // stride, 1)
    windows = np.arange(
        session.settings.n_windows(start) // every * every, moment.window + 1, every
    )
    estimates = found.traits[windows, sheep] / [1, 1, 1, session.saved.tracks.dt]
    frames = np.append(np.arange(start, session.frame, 4), session.frame)
    # One frame on, so that a slider moves its line at once.
    weights = (
        session.truth.weights_at(frames + 1, sheep)
        if session.truth
        else np.full((len(frames), 4), np.nan)
    )
    return {
        "name": f"Sheep {session.saved.tracks.ids[sheep]}",
        "kind": (describe(kind), palette[kind]),
        "true": true and (describe(true[sheep]), palette[true[sheep]]),
        "beliefs": [
            (describe(label), palette[label], round(belief, 2))
            for label, belief in zip(labels, np.nan_to_num(beliefs).tolist(), strict=False)
        ],
        "why": why_kind(moment, sheep),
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
    kinds, scores = session.moment.kinds, np.nan_to_num(association_scores(weights))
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


def _events(session: Session) -> View:
    ids, labels = session.saved.tracks.ids, session.analysis.recogniser.labels
    relabelled = session.totals.relabelled.array
    rows = []
    for frame, sheep, *kinds in relabelled[relabelled[:, 0] <= session.frame][-N_EVENTS:].tolist():
        before, after = (describe(labels[kind]) for kind in kinds)
        rows.append((frame, f"Sheep {ids[sheep]}: {before} → {after}", False))

    # A drag sets many values in one step, and only the last acts.
    final = {change[:3]: change for change in (session.truth.changes if session.truth else ())}
    changes = [change for change in final.values() if change.step <= session.frame]
    for (step, name, value), group in groupby(changes, lambda change: (change.step, *change[2:])):
        targets = [change.target for change in group]
        if isinstance(targets[0], int):
            whom = f"sheep {ids[targets[0]]}" if len(targets) == 1 else f"{len(targets)} sheep"
        else:
            whom = f"the {targets[0]}" if len(targets) == 1 else f"{len(targets)} dogs"
        rows.append((step, f"Set {name.replace('_', ' ')} of {whom} to {value}", True))
    notes = [("", note, False) for note in session.saved.tracks.notes]
    return {"rows": [*notes, *sorted(rows, key=lambda row: row[0])[: -N_EVENTS - 1 : -1]]}
