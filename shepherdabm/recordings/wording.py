"""Pieces of notes and messages."""

from collections.abc import Sequence


def listed(names: Sequence[str], most: int = 5) -> str:
    """Such as "a, b, c, d, e and 3 more"."""
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")


def printable(line: str) -> str:
    """With escapes for whatever, in a name from a file, a terminal would take as a command."""
    return line if line.isprintable() else ascii(line)[1:-1]
