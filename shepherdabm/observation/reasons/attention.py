"""Why a sheep is an attention point, or is not."""

import numpy as np

from shepherdabm.arrays import EPS
from shepherdabm.markers import MARKERS
from shepherdabm.observation.reasons.moment import Moment
from shepherdabm.recognition.attention import INTERACTION, attention_points, interaction_shares

ONLY_A_RANKING = (
    "Attention points are a ranking, which exists in any flock, even of unrelated animals: "
    "they are no evidence of influence."
)


def why_attention(moment: Moment) -> str:
    if moment.window < 0:
        return "No window is complete yet."
    markers = moment.analysis.findings.markers[moment.window]
    shares = interaction_shares(markers)
    if not shares[moment.sheep] > 0:
        return (
            "It is no attention point: it has no measurable part in the flock's interaction. "
            + ONLY_A_RANKING
        )
    points, sizes = (
        attention_points(shares, moment.eta),
        np.fmax(np.abs(markers[:, INTERACTION]), 0),
    )
    strongest = MARKERS[INTERACTION[(sizes[moment.sheep] / (sizes.sum(axis=0) + EPS)).argmax()]]
    return (
        f"It is {'an' if points[moment.sheep] else 'no'} attention point: it holds "
        f"{shares[moment.sheep]:.1%} of the flock's interaction, and the top {points.sum()} sheep "
        f"together reach {moment.eta:.0%}. Its largest part is in “{strongest.meaning.lower()}”. "
        + ONLY_A_RANKING
    )
