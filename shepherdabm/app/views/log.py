"""The Log: labels that changed and changes that were made, with a row for each group of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from shepherdabm.app.session import Session
from shepherdabm.app.views.common import View
from shepherdabm.core.kinds import TRAITS, Weights, describe
from shepherdabm.core.parameters import STAND_STILL, STEP_BACK
from shepherdabm.core.truth import OBSERVER, Truth
from shepherdabm.herding.dogs import STEERING

PAGE = 60  # rows
MOST_NAMED = 5  # sheep in a row
NAMES = {  # as the side bar has them
    "noise": "wobble",
    "flock_radius_factor": "tolerance",
    "when_near": "the move close to a sheep",
    "eta": "attention",
}
VALUES = {STEP_BACK: "stepping back", STAND_STILL: "standing still"}


class Row(NamedTuple):
    step: int | str  # "" for a note on the file
    text: str
    own: bool = False  # a change that was made, and not one that was seen


def log(session: Session) -> View:
    length = PAGE * session.log_pages
    rows = [*islice(_relabelled(session), length + 1)]
    if session.truth:
        rows = [*_changes(session, session.truth)][::-1] + rows
    rows.sort(key=lambda row: row.step, reverse=True)
    notes = [Row("", note) for note in session.saved.tracks.notes]
    return {"rows": notes + rows[:length], "more": len(rows) > length}


def _relabelled(session: Session) -> Iterator[Row]:
    """Newest first, and only as far back as is read."""
    table, labels = session.totals.relabelled.array, session.analysis.recogniser.labels
    stop = table[:, 0].searchsorted(session.frame, "right")
    while stop:
        frame = int(table[stop - 1, 0])
        start, groups = table[:, 0].searchsorted(frame), defaultdict(list)
        for sheep, before, after in table[start:stop, 1:].tolist():
            groups[describe(labels[before]), describe(labels[after])].append(sheep)
        for (before, after), members in groups.items():
            whom = _sheep(session, members)
            yield Row(frame, f"{whom[0].upper()}{whom[1:]}: {before} → {after}")
        stop = start


def _changes(session: Session, truth: Truth) -> Iterator[Row]:
    """Oldest first. A drag sets many values in one step, and only the last acts."""
    values: dict[tuple[int, int | str], dict[str, Any]] = defaultdict(dict)
    for step, target, name, value in truth.changes:
        if step <= session.frame and name not in STEERING:
            values[step, target][name] = value
    groups = defaultdict(list)
    for (step, target), made in values.items():
        for change in _in_words(session, made):
            groups[step, isinstance(target, int), change].append(target)
    for (step, _, (before, after)), targets in groups.items():
        yield Row(step, f"{before} {_whom(session, truth, targets)} {after}", True)


def _in_words(session: Session, made: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The words before and after whoever was changed."""
    if set(made) == set(TRAITS):
        for kind, weights in session.analysis.recogniser.kinds.items():
            if weights == Weights(**made):
                yield "Made", f"into the type {describe(kind)}"
                return
    for name, value in made.items():
        words = f"{value:g}" if isinstance(value, float) else VALUES.get(str(value), value)
        yield f"Set {NAMES.get(name, name.replace('_', ' '))} of", f"to {words}"


def _whom(session: Session, truth: Truth, targets: Sequence[Any]) -> str:
    if isinstance(targets[0], str):
        if len(targets) > 1:
            return f"{len(targets)} dogs"
        return f"the {targets[0]}" if targets[0] in ("dog", OBSERVER) else targets[0]
    kind, *others = {truth.birth_kinds[sheep] for sheep in targets}
    if not others and 1 < len(targets) == truth.birth_kinds.count(kind):
        return f"every {describe(kind)}"
    return _sheep(session, targets)


def _sheep(session: Session, places: Sequence[int]) -> str:
    if len(places) > MOST_NAMED:
        return f"{len(places):,} sheep"
    *others, last = (str(session.saved.tracks.ids[place]) for place in sorted(places))
    return f"sheep {', '.join(others)} and {last}" if others else f"sheep {last}"
