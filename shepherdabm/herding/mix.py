"""From a scenario, or a user's own mix, to the share of each sheep type."""

import copyreg
import re
from collections.abc import Mapping
from functools import lru_cache
from types import new_class
from typing import Any

from shepherdabm.checks import Choice, InputError, Range, number, plain
from shepherdabm.herding.sheep import SHEEP_TYPES, Sheep
from shepherdabm.kinds import KINDS, NAMES, SCENARIOS, TRAITS, UNFAMILIAR, UNKNOWN

_PART = re.compile(r"\s*([^(),:]+?)\s*(?:\(([^()]*)\))?\s*(?::\s*([^,:%]+?)\s*%?)?\s*(?:,|$)")
_EXAMPLE = "a mix such as 'A1:30, A7:70'"
Mix = dict[type[Sheep], float]


def read_mix(scenario: Any) -> Mix:
    """Each type's share, lowest id first, from a scenario, a mix as text or mapping, or a class."""
    if isinstance(scenario, str):
        parts = _from_text(scenario)
    elif isinstance(scenario, Mapping):
        parts = [(_sheep_type(kind), share) for kind, share in scenario.items()]
    else:
        parts = [(_sheep_type(scenario), 1)]

    mix: Mix = {}
    for cls, share in sorted(parts, key=lambda part: (part[0].kind not in KINDS, part[0].kind)):
        cls.adopt_weights()
        if cls.kind in (UNKNOWN, UNFAMILIAR):
            raise InputError(f"{cls.kind!r} is one of the observer's labels and cannot name a type")
        if any(other.kind == cls.kind for other in mix):
            raise InputError(f"the mix names {cls.kind} twice")
        mix[cls] = Range(0, 10**9).check(f"the share of {cls.kind}", share)
    if not any(mix.values()):
        raise InputError("a mix needs at least one share above 0")
    return mix


def write_mix(mix: Mix) -> str:
    """Text that `read_mix` turns back into the same mix. Only code needs its class again."""
    for scenario in SCENARIOS:
        if mix == read_mix(scenario):
            return scenario

    def spell(cls: type[Sheep]) -> str:
        if (
            cls.steer is not Sheep.steer
            or cls.__init__ is not Sheep.__init__
            or KINDS.get(cls.kind) == cls.weights
        ):
            return cls.kind
        return f"{cls.kind}({', '.join(map(str, cls.weights))})"

    return ", ".join(f"{spell(cls)}:{str(share).removesuffix('.0')}" for cls, share in mix.items())


def _from_text(text: str) -> list[tuple[type[Sheep], Any]]:
    if not re.search("[:(,]", text) and plain(text) not in map(plain, SHEEP_TYPES):
        by_name = {NAMES[scenario]: scenario for scenario in SCENARIOS}
        try:
            scenario = Choice([*SCENARIOS, *by_name]).check("scenario", text)
        except InputError:
            valid = ", ".join(f"{scenario} ({name})" for name, scenario in by_name.items())
            raise InputError(f"scenario must be {valid} or {_EXAMPLE}, not {text!r}") from None
        shares = SCENARIOS[by_name.get(scenario, scenario)]
        return [(SHEEP_TYPES[kind], share) for kind, share in shares.items()]

    parts, at = [], 0
    while at < len(text.rstrip()):
        part = _PART.match(text, at) if len(text) <= 2000 else None
        if part is None:
            raise InputError(f"cannot read {text[at : at + 40]!r} as part of {_EXAMPLE}")
        kind, weights, share = part.groups()
        values = weights and tuple(map(number, weights.split(",")))
        cls = _sheep_type(kind) if weights is None else new_type(kind, values)
        parts.append((cls, number(share or "1")))
        at = part.end()
    return parts


def _sheep_type(kind: Any) -> type[Sheep]:
    if isinstance(kind, type) and issubclass(kind, Sheep):
        return kind
    return SHEEP_TYPES.get(kind) or SHEEP_TYPES[Choice(SHEEP_TYPES).check("a sheep type", kind)]


class _Weighted(type):
    """Marks the classes that `new_type` makes, so that a model that has one can be pickled."""


copyreg.pickle(_Weighted, lambda cls: (new_type, (cls.kind, tuple(cls.weights))))  # type: ignore


@lru_cache
def new_type(kind: str, weights: tuple[Any, ...]) -> type[Sheep]:
    """A type that differs from the classic sheep only in its weights."""
    if len(weights) != len(TRAITS):
        raise InputError(f"{kind} needs four numbers ({', '.join(TRAITS)}), not {len(weights)}")
    body = dict(zip(TRAITS, weights, strict=True))
    return new_class(
        kind,
        (Sheep,),
        {"listed": False, "metaclass": _Weighted},
        lambda namespace: namespace.update(body),
    )
