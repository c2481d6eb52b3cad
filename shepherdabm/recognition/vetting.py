"""A classifier always answers. Here its answer is held to what the steps allow."""

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.recognition.evidence import Evidence
from shepherdabm.recognition.recogniser import Recogniser

SURE_AFTER = 10  # steps within a type's bound, each so many of which make all else e times rarer
CERTAIN_AFTER = 120  # such steps, when `vet` makes the same of any answer, to a thousandth


def beyond_doubt(evidence: Evidence, recogniser: Recogniser) -> Array:
    """(B, N, K) probabilities for sheep whose steps have long allowed one type, or only its twins
    too, and zeros for the rest."""
    tenable = evidence.fit.tenable & recogniser.follow_rule
    count = np.maximum(tenable.sum(axis=-1, keepdims=True), 1)
    proven = evidence.recording.exact & (evidence.fit.n_held >= CERTAIN_AFTER)
    return (tenable & (tenable @ recogniser.twins == count) & proven[..., None]) / count


def vet(probabilities: Array, evidence: Evidence, recogniser: Recogniser) -> Array:
    """The classifier's (B, N, K + 1) probabilities, corrected, and NaN where none can be given."""
    fit, recording, exact = evidence.fit, evidence.recording, evidence.recording.exact
    plain = recogniser.follow_rule
    tested = exact & (fit.n_held + fit.n_breaks + fit.n_stood > 0)
    tenable = plain & (fit.tenable | ~tested[..., None])
    known = probabilities[..., :-1]
    ruled_out = (known * (plain & ~tenable)).sum(axis=-1, keepdims=True)
    vetted = np.concatenate([known * (tenable | ~plain), probabilities[..., -1:] + ruled_out], -1)

    holds = tested & tenable.any(axis=-1)
    rarer = np.exp(np.minimum(fit.n_held * holds, 500) / -SURE_AFTER)[..., None]
    favoured = np.concatenate([tenable, np.zeros_like(tenable[..., :1])], axis=-1)
    vetted = np.where(favoured, vetted + 0.01 * (1 - rarer), vetted * rarer)
    vetted /= vetted.sum(axis=-1, keepdims=True)

    # Types that differ only in separation are equally likely until a step has told them apart.
    tied = tenable & (tested | (evidence.n_crowded == 0))[..., None]
    alike = recogniser.twins
    shared = (vetted[..., :-1] * tied) @ alike / np.maximum(tied @ alike, 1)
    vetted[..., :-1] = np.where(tied, shared, vetted[..., :-1])

    trust = np.where(holds, fit.trust, 1)
    vetted *= trust[..., None]
    vetted[..., -1] += 1 - trust
    legible = exact | recording.noisy[:, None]
    strange = tested & fit.is_strange & ~holds
    vetted[strange & (fit.n_stood > 0)] = np.eye(len(plain) + 1)[-1]  # it may never have moved
    vetted[~np.where(vetted[..., -1] > 0.5, strange, legible)] = np.nan
    return vetted
