"""Recordings that belong together, such as the drives of one trial."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from shepherdabm.core.checks import InputError

Grouping = str | Mapping[str, Any] | Callable[[str], Any]


def groups_of(names: Collection[str], group: Grouping) -> dict[str, str]:
    """Each recording's group, by a regular expression, a mapping or a function of its name."""
    found = {name: _finder(group)(name) for name in names}
    for name, label in found.items():
        if label is None:
            raise InputError(f"group gives nothing for the recording {name!r}")
    return {name: str(label) for name, label in found.items()}


def _finder(group: Grouping) -> Callable[[str], Any]:
    if isinstance(group, Mapping):
        return group.get
    if callable(group):
        return group
    try:
        pattern = re.compile(group)
    except (re.error, TypeError) as error:
        raise InputError(
            f"group must be a regular expression, such as 'trial[0-9]+', not {group!r}: {error}"
        ) from None
    return lambda name: (match := pattern.search(name)) and match[min(pattern.groups, 1)]
