"""From a scenario, or a user's own mix, to the share of each sheep type."""

import copyreg
import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from types import new_class
from typing import Any

from shepherdabm.checks import Choice, InputError, Range, number, plain
from shepherdabm.herding.sheep import SHEEP_TYPES, Sheep
from shepherdabm.kinds import KINDS, NAMES, SCENARIOS, TRAITS
from shepherdabm.world import MAX_SHEEP

# No quantifier gives back what it has taken, so the time is linear in the text.
_PART = re.compile(r"([^(),:]++)(?:\(([^()]*+)\))?+\s*+(?::([^,:%]++)%?+\s*+)?+(?:,|$)")
MAX_LETTERS = 1_000_000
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

    Range(1, MAX_SHEEP).check("the number of types in a mix", len(parts))
    for kind, n in Counter(cls.kind for cls, _ in parts).items():
        if n > 1:
            raise InputError(f"the mix names {kind} twice")
    mix: Mix = {}
    for cls, share in sorted(parts, key=lambda part: (part[0].kind not in KINDS, part[0].kind)):
        cls.check_type()
        mix[cls] = Range(0, 10**9).check(f"the share of {cls.kind}", share)
    if not any(mix.values()):
        raise InputError("a mix needs at least one share above 0")
    return mix


def write_mix(mix: Mix) -> str:
    """Text that `read_mix` turns back into the same mix. Only code needs its class again."""

    def spell(cls: type[Sheep]) -> str:
        weights = cls.check_type()
        has_code = cls.steer is not Sheep.steer or cls.__init__ is not Sheep.__init__
        if has_code or KINDS.get(cls.kind) == weights:
            return cls.kind
        return f"{cls.kind}({', '.join(map(str, weights))})"

    shares = {spell(cls): share for cls, share in mix.items()}
    for scenario, listed in SCENARIOS.items():
        if shares == listed:
            return scenario
    return ", ".join(f"{kind}:{str(share).removesuffix('.0')}" for kind, share in shares.items())


def _from_text(text: str) -> list[tuple[type[Sheep], Any]]:
    Range(0, MAX_LETTERS).check("the length of a mix", len(text))
    if not re.search("[:(,]", text) and plain(text) not in map(plain, SHEEP_TYPES):
        by_name = {NAMES[scenario]: scenario for scenario in SCENARIOS}
        try:
            scenario = Choice([*SCENARIOS, *by_name]).check("scenario", text.strip()[:60])
        except InputError:
            valid = ", ".join(f"{scenario} ({name})" for name, scenario in by_name.items())
            raise InputError(f"scenario must be {valid} or {_EXAMPLE}, not {text[:60]!r}") from None
        shares = SCENARIOS[by_name.get(scenario, scenario)]
        return [(SHEEP_TYPES[kind], share) for kind, share in shares.items()]

    parts, at, text = list[tuple[type[Sheep], Any]](), 0, text.strip()
    while at < len(text) and len(parts) <= MAX_SHEEP:
        part = _PART.match(text, at)
        if part is None or not part[1].strip():
            raise InputError(f"cannot read {text[at : at + 40]!r} as part of {_EXAMPLE}")
        kind, weights, share = part[1].strip(), part[2], part[3]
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


copyreg.pickle(_Weighted, lambda cls: (new_type, (cls.kind, tuple(cls.check_type()))))  # type: ignore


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
