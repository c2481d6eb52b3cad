"""The evidence for each label, in a sentence or two. Every clause is a measurement."""

from shepherdabm.observation.reasons.attention import why_attention
from shepherdabm.observation.reasons.flock import why_flock
from shepherdabm.observation.reasons.kind import why_kind
from shepherdabm.observation.reasons.situation import why_situation

OF_THE_FLOCK = {"situation": why_situation, "scenario": why_flock, "mixed": why_flock}
OF_A_SHEEP = {"kind": why_kind, "attention": why_attention}

__all__ = ["OF_A_SHEEP", "OF_THE_FLOCK", "why_attention", "why_flock", "why_kind", "why_situation"]
