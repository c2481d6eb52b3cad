"""A recording's fitted traits and its leaders. Unlike the other views, these use every frame."""

from typing import Any

import numpy as np

from shepherdabm.app.session import Session
from shepherdabm.app.views.common import View
from shepherdabm.core.checks import count
from shepherdabm.observation.rule_fit import RuleFit
from shepherdabm.recognition.leaders import NONE_FOUND

MEANINGS = {
    "inertia": "share of its own velocity that it keeps",
    "cohesion": "speed toward its neighbours' centre",
    "separation": "speed away from a close neighbour",
    "alignment": "share of its neighbours' velocity that it takes",
    "dog_response": "speed away from a close dog",
}
MOST_ROWS = 40


def fitted_traits(session: Session, sheep: int) -> View:
    fit = session.whole.fit
    if isinstance(fit, str):
        return {"note": fit, "rows": []}
    animal = [*map(str, fit.ids)].index(str(session.saved.tracks.ids[sheep]))
    own, rows, withheld = fit.traits.iloc[animal], [], []
    for trait in MEANINGS:
        if not np.isnan(own[trait]):
            rows.append(_trait(fit, own, trait))
        elif trait != "dog_response" or session.saved.tracks.n_dogs:
            withheld.append(trait.replace("_", " "))
    if not rows:
        return {
            "note": "No trait of this animal can be shown, even from the whole recording. "
            "shepherdabm fit can pool several recordings.",
            "rows": [],
        }
    note = (
        f"Fitted to the whole recording, looking {fit.units.duration(fit.horizon)} ahead, and "
        "pooled toward the flock. Bars are 95% intervals, and the upright line is 0."
    )
    if not any(row["differs"] for row in rows):
        note += " In none does it clearly differ from the flock."
    if withheld:
        note += f" The tracks cannot show its {', '.join(withheld)}."
    return {"note": note, "rows": rows}


def _trait(fit: RuleFit, own: Any, trait: str) -> View:
    """Every animal's bar for a trait has the same scale, so that they can be compared."""
    flock, apart = fit.flock.set_index("trait").loc[trait], fit.differences
    apart = apart[(apart["animal"] == own["animal"]) & (apart["trait"] == trait)].iloc[0]
    side = "above" if apart["difference"] > 0 else "below"
    verdict = f"; clearly {side} the flock" if apart["differs"] else ""
    columns = [f"{trait}_low", trait, f"{trait}_high"]
    unit = "" if flock["unit"] == "share" else f" ({flock['unit']})"
    low, value, high = own[columns]
    limit = fit.traits[columns].abs().max(axis=None)
    return _interval(trait.replace("_", " "), low, value, high, limit) | {
        "hint": f"{MEANINGS[trait]}{unit}{verdict}",
        "differs": bool(apart["differs"]),
    }


def leaders(session: Session) -> View:
    found = session.whole.leading
    if isinstance(found, str):
        return {"verdict": found, "pairs": [], "note": "", "scores": []}
    pairs, scores = found[0], found[1].dropna().sort_values("score", ascending=False)
    clearest = pairs.sort_values(["p_value", "correlation"], ascending=[True, False])
    units, limit = session.analysis.units, scores[["low", "high"]].abs().max(axis=None)
    verdict = f"In {count(len(pairs), 'pair')}, one animal repeats the other's turns."
    if len(pairs) > MOST_ROWS:
        verdict += f" These are the {MOST_ROWS} clearest."
    n_clear = ((scores["low"] > 0) | (scores["high"] < 0)).sum()
    note = (
        "Above 0, the others take up its heading more than it takes up theirs. Of the "
        f"{len(scores):,} intervals (95%), {n_clear or 'none'} "
        f"{'leaves' if n_clear <= 1 else 'leave'} out 0; by chance, about one in twenty does."
    )
    if len(scores) > MOST_ROWS:
        scores = scores.iloc[np.r_[: MOST_ROWS // 2, -MOST_ROWS // 2 : 0]]
        note += " Only the highest and lowest are shown."
    return {
        "verdict": verdict if len(pairs) else NONE_FOUND,
        "pairs": [
            f"{_name(session, row.leader)} leads {_name(session, row.follower)} "
            f"by {units.duration(row.lag)}"
            for row in clearest.head(MOST_ROWS).itertuples()
        ],
        "note": note if len(scores) else "There are none: too few animals move at the same time.",
        "scores": [
            _interval(_name(session, row.animal), row.low, row.score, row.high, limit)
            for row in scores.itertuples()
        ],
    }


def _name(session: Session, name: str) -> str:
    """A bare number in a sorted list would be read as a rank."""
    if not name.isdigit():
        return name
    return f"{'Dog' if name in session.analysis.dog_names else 'Sheep'} {name}"


def _interval(name: str, low: float, value: float, high: float, limit: float) -> View:
    """A row with a bar, whose places run from -1 to 1."""
    limit = limit if limit > 0 else 1
    digits = int(np.clip(1 - np.floor(np.log10(limit)), 0, 9))
    return {
        "name": name,
        "text": f"{value:z.{digits}f} ± {(high - low) / 2:.{digits}f}",
        "bar": np.nan_to_num(np.array([low, value, high]) / limit).round(3).tolist(),
        "clear": bool(low > 0 or high < 0),
    }
