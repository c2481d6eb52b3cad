"""The evidence for each label, in a sentence or two. Every clause is a measurement."""

from shepherdabm.observation.reasons.attention import why_attention
from shepherdabm.observation.reasons.flock import why_flock
from shepherdabm.observation.reasons.kind import why_kind
from shepherdabm.observation.reasons.moment import Moment
from shepherdabm.observation.reasons.situation import why_situation

REASONS = {
    "situation": why_situation,
    "kind": why_kind,
    "scenario": why_flock,
    "mixed": why_flock,
    "attention": why_attention,
}

__all__ = ["REASONS", "Moment", "why_attention", "why_flock", "why_kind", "why_situation"]
