"""From a scenario, or a user's own mix, to the share of each sheep type."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import Choice, InputError, Range, number, plain
from shepherdabm.core.kinds import KINDS, NAMES, SCENARIOS, TRAIT_RANGE, TRAITS, Weights
from shepherdabm.core.world import MAX_SHEEP
from shepherdabm.dynamics.step import Rule
from shepherdabm.herding.sheep import SHEEP_TYPES, Sheep, check_kind

# No quantifier gives back what it has taken, so the time is linear in the text.
_PART = re.compile(r"([^(),:]++)(?:\(([^()]*+)\))?+\s*+(?::([^,:%]++)%?+\s*+)?+(?:,|$)")
SHARE = Range(0, 10**9)
MAX_LETTERS = 1_000_000
BY_NAME = {plain(NAMES[kind]): kind for kind in KINDS}  # such as "scout"
_EXAMPLE = "a mix such as 'A1:30, A7:70'"


class SheepType(NamedTuple):
    """A type as it stood when it was looked up. One that is only weights has no class of its own."""

    kind: str
    weights: Weights
    cls: type[Sheep] = Sheep

    @property
    def has_own_rule(self) -> bool:
        return self.cls.steer is not Sheep.steer

    def __str__(self) -> str:
        """As a mix names it. Only code needs its class again."""
        has_code = self.has_own_rule or self.cls.__init__ is not Sheep.__init__
        if has_code or KINDS.get(self.kind) == self.weights:
            return self.kind
        return f"{self.kind}({', '.join(map(str, self.weights))})"


Mix = dict[SheepType, float]


def read_mix(scenario: Any) -> Mix:
    """Each type's share, lowest id first, from a scenario, a mix as text or mapping, or a class."""
    if isinstance(scenario, str):
        parts = _from_text(scenario)
    elif isinstance(scenario, Mapping):
        parts = [(_sheep_type(kind), share) for kind, share in scenario.items()]
    else:
        parts = [(_sheep_type(scenario), 1)]

    Range(1, MAX_SHEEP).check("the number of types in a mix", len(parts))
    for kind, n in Counter(each.kind for each, _ in parts).items():
        if n > 1:
            raise InputError(f"the mix names {kind} twice")
    parts.sort(key=lambda part: (part[0].kind not in KINDS, part[0].kind))
    mix = {each: SHARE.check(f"the share of {each.kind}", share) for each, share in parts}
    if not any(mix.values()):
        raise InputError("a mix needs at least one share above 0")
    return mix


def own_rules(types: list[SheepType]) -> dict[Rule, Array]:
    """Each rule that replaces the model's, and which of these sheep follow it."""
    rules = dict.fromkeys(each.cls.steer for each in types if each.has_own_rule)
    return {rule: np.array([each.cls.steer is rule for each in types]) for rule in rules}


def write_mix(mix: Mix) -> str:
    """Text that `read_mix` turns back into the same mix."""
    shares = {str(each): share for each, share in mix.items()}
    for scenario, listed in SCENARIOS.items():
        if shares == listed:
            return scenario
    return ", ".join(f"{kind}:{str(share).removesuffix('.0')}" for kind, share in shares.items())


def _from_text(text: str) -> list[tuple[SheepType, Any]]:
    Range(0, MAX_LETTERS).check("the length of a mix", len(text))
    by_name = {NAMES[scenario]: scenario for scenario in SCENARIOS}
    types = {*map(plain, SHEEP_TYPES)} | (BY_NAME.keys() - by_name)  # "classic" alone is a scenario
    if not re.search("[:(,]", text) and plain(text) not in types:
        try:
            scenario = Choice([*SCENARIOS, *by_name]).check("scenario", text.strip()[:60])
        except InputError:
            valid = ", ".join(f"{scenario} ({name})" for name, scenario in by_name.items())
            raise InputError(f"scenario must be {valid} or {_EXAMPLE}, not {text[:60]!r}") from None
        shares = SCENARIOS[by_name.get(scenario, scenario)]
        return [(_sheep_type(kind), share) for kind, share in shares.items()]

    parts, at, text = list[tuple[SheepType, Any]](), 0, text.strip()
    while at < len(text) and len(parts) <= MAX_SHEEP:
        part = _PART.match(text, at)
        if part is None or not part[1].strip():
            raise InputError(f"cannot read {text[at : at + 40]!r} as part of {_EXAMPLE}")
        kind, weights, share = part[1].strip(), part[2], part[3]
        named = _sheep_type(kind) if weights is None else _weighted(kind, weights.split(","))
        parts.append((named, number(share or "1")))
        at = part.end()
    return parts


def _sheep_type(given: Any) -> SheepType:
    if isinstance(given, SheepType):
        return given
    if not (isinstance(given, type) and issubclass(given, Sheep)):
        given = SHEEP_TYPES[given if given in SHEEP_TYPES else _kind_called(given)]
    return SheepType(given.kind, given.check_type(), given)


def _kind_called(name: Any) -> str:
    """By its id or its name. A user's own class comes before a built-in type of the same name."""
    own = {*map(plain, SHEEP_TYPES)}
    names = {NAMES[kind]: kind for word, kind in BY_NAME.items() if word not in own}
    found: str = Choice([*SHEEP_TYPES, *names]).check("a sheep type", name)
    return names.get(found, found)


def _weighted(kind: str, numbers: list[str]) -> SheepType:
    if len(numbers) != len(TRAITS):
        raise InputError(f"{kind} needs four numbers ({', '.join(TRAITS)}), not {len(numbers)}")
    weights = map(TRAIT_RANGE.check, TRAITS, map(number, numbers))
    return SheepType(check_kind(kind), Weights(*weights))
