"""Checks on what users give us. Every refusal is one line that names the cause."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from numbers import Real
from typing import Any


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
        return f"a {'whole ' * self.whole}number {span}"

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


def check_options(options: Any) -> None:
    """Check and tidy every field of a frozen dataclass."""
    for spec in fields(options):
        value = check_option(options, spec.name, getattr(options, spec.name))
        object.__setattr__(options, spec.name, value)
