"""The tab of one sheep: its labels and their reasons, its traits over time, and its markers."""

import numpy as np

from shepherdabm.app.session import Session
from shepherdabm.app.views.common import View, colours, spell
from shepherdabm.app.views.recording import fitted_traits
from shepherdabm.core.kinds import TRAITS, describe
from shepherdabm.observation.reasons import why_attention, why_kind

HISTORY = 800  # frames of a sheep's traits


def one_sheep(session: Session) -> View | None:
    if (sheep := session.selected) is None:
        return None
    analysis, moment, palette = session.analysis, session.moment, colours(session)
    kind, true = session.labels.found[sheep], session.labels.true
    has_types, start = analysis.world is not None, max(session.frame - HISTORY, 0)
    beliefs = np.nan_to_num(moment.probabilities[sheep]).tolist() if has_types else []
    return {
        "name": f"Sheep {session.saved.tracks.ids[sheep]}",
        "kind": (describe(kind), palette[kind]) if has_types else None,
        "fitted": None if session.truth else fitted_traits(session, sheep),
        "true": true and (describe(true[sheep]), palette[true[sheep]]),
        "beliefs": [
            (describe(label), palette[label], round(belief, 2))
            for label, belief in zip(analysis.recogniser.labels, beliefs, strict=False)
        ],
        "why": why_kind(moment, sheep) if has_types else "",
        "attention": why_attention(moment, sheep),
        "span": (start, max(session.frame, HISTORY // 4)),
        "traits": _charts(session, sheep, start),
        "markers": [
            spell(value, marker.unit_in(analysis.units))
            for marker, value in zip(analysis.markers, moment.markers[sheep], strict=True)
        ],
    }


def _charts(session: Session, sheep: int, start: int) -> list[View]:
    """Each trait since the frame `start`: rows of frame, estimate and error, and of its truth."""
    analysis, settings, moment = session.analysis, session.settings, session.moment
    every = max(5 // settings.stride, 1)
    windows = np.arange(settings.n_windows(start) // every * every, moment.window + 1, every)
    if len(windows) and windows[-1] != moment.window:
        windows = np.append(windows, moment.window)
    ends = settings.window - 1 + settings.stride * windows
    estimates = analysis.findings.traits[windows, sheep] / [1, 1, 1, analysis.dt]

    frames = np.append(np.arange(start, session.frame, 4), session.frame)
    weights = np.full((len(frames), len(TRAITS)), np.nan)
    if session.truth:  # one frame on, so that a slider moves its line at once
        weights = session.truth.weights_at(frames + 1, sheep)

    names = [trait.replace("_", " ") for trait in TRAITS]
    names[TRAITS.index("speed")] += f" ({analysis.units.speed})"
    return [
        {
            "name": names[i],
            "now": "not measured" if np.isnan(value) else f"{value:.2f} ± {error:.2f}",
            "estimates": np.c_[ends, estimates[..., i]].tobytes(),
            "true": np.c_[frames, weights[:, i]].tobytes(),
        }
        for i, (value, error) in enumerate(moment.traits[sheep].T)
        if analysis.world or not np.isnan(estimates[:, 0, i]).all()
    ]
