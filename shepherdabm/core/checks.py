"""Checks on what users give us. Every refusal is one line that names the cause."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from numbers import Real
from typing import Any, Self


class InputError(ValueError):
    """Something that a user gave cannot be used. The message says what and why."""


@dataclass(frozen=True)
class Range:
    """The numbers that an option accepts."""

    low: float
    high: float
    whole: bool = False
    above: bool = False  # `low` itself is left out

    def __str__(self) -> str:
        low, high = (f"{end:,}".removesuffix(".0") for end in (self.low, self.high))
        span = f"above {low} and at most {high}" if self.above else f"from {low} to {high}"
        return f"a whole number {span}" if self.whole else f"a number {span}"

    def check(self, name: str, value: Any) -> Any:
        """Return `value` as a plain int or float."""
        number: Any = value
        if (
            isinstance(value, bool)
            or not isinstance(value, Real)
            or not self.low <= number <= self.high
            or (self.above and number == self.low)
            or (self.whole and number != int(number))
        ):
            raise InputError(f"{name} must be {self}, not {value!r}")
        return int(number) if self.whole else float(number)


@dataclass(frozen=True)
class Choice:
    """The values that an option accepts. Words match in any letter case."""

    values: Collection[Any]

    def __str__(self) -> str:
        return "one of " + ", ".join(map(str, self.values))

    def check(self, name: str, value: Any) -> Any:
        """Return the listed spelling of `value`."""
        listed = {plain(choice): choice for choice in self.values}
        if plain(value) in listed:
            return listed[plain(value)]
        close = get_close_matches(plain(value), listed, n=1, cutoff=0.75)
        hint = f" (did you mean {listed[close[0]]}?)" if close else ""
        raise InputError(f"{name} must be {self}, not {value!r}{hint}")


def plain(value: Any) -> str:
    """A word without its letter case, and with one spelling of a space."""
    return str(value).strip().lower().replace("-", "_").replace(" ", "_")


def count(n: Any, noun: str) -> str:
    """Such as "1 row" or "1,200 rows"."""
    return f"{n:,} {noun}" if n == 1 else f"{n:,} {noun}s"


def number(text: str) -> Any:
    """Typed text as a number. What is none stays text, for a `Range` to refuse by name."""
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return text.strip()


def option(default: Any, meaning: str, valid: Range | Choice | None = None) -> Any:
    """A dataclass field that Python, the command and the page all check and describe alike."""
    return field(default=default, metadata={"meaning": meaning, "valid": valid})


def check_option(options: Any, name: str, value: Any) -> Any:
    """Check a value for one field of a dataclass. None passes where it is the default."""
    spec = options.__dataclass_fields__[name]
    valid = spec.metadata.get("valid")
    if valid is None or (value is None and spec.default is None):
        return value
    return valid.check(name, value)


@dataclass(frozen=True)
class Options:
    """A dataclass of `option` fields, which checks and tidies their values."""

    def __post_init__(self) -> None:
        for spec in fields(self):
            object.__setattr__(
                self, spec.name, check_option(self, spec.name, getattr(self, spec.name))
            )

    @classmethod
    def named(cls, values: Mapping[str, Any]) -> Self:
        """Like `cls(**values)`, but a misspelt name is refused with the valid ones."""
        names = Choice([spec.name for spec in fields(cls)])
        return cls(**{names.check("an option", name): value for name, value in values.items()})

    @classmethod
    def take(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Remove and return those of `values` that are fields."""
        return {spec.name: values.pop(spec.name) for spec in fields(cls) if spec.name in values}
