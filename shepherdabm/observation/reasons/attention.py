"""Why a sheep is an attention point, or is not."""

import numpy as np

from shepherdabm.core.arrays import EPS
from shepherdabm.markers import MARKERS
from shepherdabm.observation.moment import Moment
from shepherdabm.recognition.attention import INTERACTION

ONLY_A_RANKING = (
    "Attention points are a ranking, which exists in any flock, even of unrelated animals: "
    "they are no evidence of influence."
)


def why_attention(moment: Moment, sheep: int) -> str:
    if moment.window < 0:
        return "No window is complete yet."
    share, points = moment.shares[sheep], moment.attention
    if not share > 0:
        return (
            "It is no attention point: it has no measurable part in the flock's interaction. "
            + ONLY_A_RANKING
        )
    sizes = np.fmax(np.abs(moment.markers[:, INTERACTION]), 0)
    strongest = MARKERS[INTERACTION[(sizes[sheep] / (sizes.sum(axis=0) + EPS)).argmax()]]
    return (
        f"It is {'an' if points[sheep] else 'no'} attention point: it holds "
        f"{share:.1%} of the flock's interaction, and the top {points.sum()} sheep "
        f"together reach {moment.eta:.0%}. Its largest part is in “{strongest.meaning.lower()}”. "
        + ONLY_A_RANKING
    )
