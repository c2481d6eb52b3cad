"""A live run as one line of text: its recipe, its changes and its step.

The browser keeps that line, and a link carries it. Either way it comes back untrusted.
"""

import base64
import json
import zlib
from typing import Any

from shepherdabm.app.session import OPENING, Session
from shepherdabm.core.checks import Choice, InputError, Range
from shepherdabm.core.layouts import LAYOUTS
from shepherdabm.core.truth import Change

FORMAT = 1
MAX_LETTERS, MAX_UNPACKED = 1_000_000, 10_000_000  # browsers take no longer address
MAX_CHANGES = 200_000
PARTS = {"format": int, "recipe": dict, "changes": list, "last": int, "frame": int}
DAMAGED = "it is damaged or cut short"


def describe(session: Session) -> str:
    """Empty for an opened file, which has no recipe to follow."""
    if (model := session.model) is None:
        return ""
    recipe = model.recipe | {"window": model.window}
    last, frame = session.rebuilding or (session.last, session.frame)
    return pack(
        {
            "format": FORMAT,
            "recipe": {name: recipe[name] for name in OPENING},
            "changes": [*model.log.script, *model.log.waiting],
            "last": last,
            "frame": frame,
        }
    )


def restore(session: Session, link: str) -> None:
    """Start the run that a link describes. `Session.rebuild` then takes it to its step."""
    run = unpack(link)
    Range(0, MAX_CHANGES).check("the number of changes", len(run["changes"]))
    changes = [*map(_change, run["changes"])]
    session.resume(_recipe(run["recipe"]), changes, run["last"], run["frame"])


def pack(run: dict[str, Any]) -> str:
    text = json.dumps(run, separators=(",", ":"))
    return base64.urlsafe_b64encode(zlib.compress(text.encode(), 3)).decode().rstrip("=")


def unpack(link: str) -> dict[str, Any]:
    too_large = InputError("it is too large for a link; pass such a run on as a download")
    if len(link) > MAX_LETTERS:
        raise too_large
    try:
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(base64.urlsafe_b64decode(f"{link}=="), MAX_UNPACKED)
        run = json.loads(text) if unpacker.eof else None
    except (ValueError, RecursionError, zlib.error):
        raise InputError(DAMAGED) from None
    if unpacker.unconsumed_tail:
        raise too_large
    if not isinstance(run, dict):
        raise InputError(DAMAGED)
    if run.get("format") != FORMAT:
        raise InputError("it was made by another version of shepherdabm")
    if {name: type(value) for name, value in run.items()} != PARTS:
        raise InputError(DAMAGED)
    return run


def _recipe(given: dict[str, Any]) -> dict[str, Any]:
    """Only what the page itself can set, so no file and no code. The model checks the values."""
    if given.keys() != OPENING.keys():
        raise InputError(f"a link sets {', '.join(OPENING)}, and nothing else")
    for name, value in given.items():
        drawn = name == "layout" and isinstance(value, dict)
        if drawn and not isinstance(value.get("name"), str | None):
            raise InputError(DAMAGED)
        if not drawn and type(value) is not type(OPENING[name]):
            raise InputError(DAMAGED)
    if isinstance(given["layout"], str):  # any other word would be taken for a file
        Choice(LAYOUTS).check("the layout", given["layout"])
    return given


def _change(given: Any) -> Change:
    match given:
        case [int(step), int() | str() as target, str(name), int() | float() | str() as value]:
            return Change(step, target, name, value)
    raise InputError(DAMAGED)
