"""What columns are usually called."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from shepherdabm.core.checks import InputError
from shepherdabm.core.reading import Reading
from shepherdabm.recordings.units import LENGTH_WORDS, TIME_WORDS

# Names without case, brackets or punctuation. An earlier pattern wins over a later one.
DEGREES = "(?:location|gps|gnss|position|decimal)?(?:{})(?:itude)?(?:deg|degrees|dd|wgs84|[nsew])?"
AXIS = (
    "(?:pos|position|coord|centroid|location|utm)?(?:{0}|{1})"
    f"(?:pos|position|cor|coord|coordinate)?(?:{LENGTH_WORDS})?"
)
CENTRE = "{0}w?(?:centroid|center|centre)"
ZONE, LOCAL = "(?:utc|gmt|gps|fix|acquisition|unix|epoch|elapsed)*", "(?:local|lmt|studylocal)"
MOMENT = "(?:timestamp|date(?:and)?time|times?|t)"
FRAMES = "(?:frame|(?:time)?step|tick)s?(?:index|idx|number|num|nr|no|id|count)?"
LABEL = "(?:id|name|no|nr|num|number|serial)"
ANIMAL = "(?:animal|individual|indiv|ind|agent|sheep|subject|unique|turtle)"
CARRIER = (
    "(?:track(?:let|er|ing)?|trajectory|particle|object|ewe|cow|fish|goat|bird"
    "|(?:ear)?tag|collar|device|logger)"
)
RUN = "(?:run|trial|rep|replicate|replication|repetition|iteration|episode|simulation|session)"
USUAL = {
    "x": [DEGREES.format("long?|lng"), AXIS.format("x", "easting"), CENTRE.format("x")],
    "y": [DEGREES.format("lat"), AXIS.format("y", "northing"), CENTRE.format("y")],
    "position": ["position|pos"],
    "time": [
        f"{ZONE}{MOMENT}{ZONE}(?:{TIME_WORDS})?"
        f"|(?:elapsed|epoch|unix)(?:{TIME_WORDS})?|seconds|millis(?:econds)?",
        f"{LOCAL}{MOMENT}|{MOMENT}{LOCAL}",
    ],
    "frame": [FRAMES],
    "date": [f"{ZONE}date{ZONE}|day", f"{LOCAL}date|date{LOCAL}"],
    "id": [
        "individuallocalidentifier",
        f"{ANIMAL}s?{LABEL}?|who|identity",
        "track(?:fixed|corrected)",
        "id|name",
        f"{CARRIER}{LABEL}?|taglocalidentifier|serial{LABEL}?",
    ],
    "run": [f"{RUN}{LABEL}?|(?:run|random)?seed"],
    "role": ["role"],
    "part": ["(?:bodypart|keypoint|node|landmark)s?"],
    "visible": ["visible"],  # Movebank's mark of an outlier
}


@lru_cache(maxsize=4096)
def bare(name: Any) -> str:
    """Without case, punctuation, or what follows in brackets, such as a unit."""
    return re.sub(r"(?<=.)[(\[].*?[)\]]|[\W_]", "", normalize("NFKC", str(name)).lower().strip())


def candidates(names: Sequence[Any], what: str, reading: Reading) -> dict[int, int]:
    """The places of the columns that could be `what`, best first, each with its rank.

    If an option names the column, no other could be.
    """
    given = getattr(reading, f"{what}_column", None)
    if given is not None:
        exact = [at for at, name in enumerate(names) if str(name).strip() == str(given)]
        alike = [at for at, name in enumerate(names) if bare(name) == bare(str(given)) != ""]
        return dict.fromkeys(exact[:1] or alike, 0)
    plain, ranks = [bare(name) for name in names], dict[int, int]()
    for rank, pattern in enumerate(map(re.compile, USUAL[what])):
        for at, name in enumerate(plain):
            if pattern.fullmatch(name):
                ranks.setdefault(at, rank)
    return ranks


def best(ranks: dict[int, int]) -> list[int]:
    return [at for at, rank in ranks.items() if rank == min(ranks.values())]


def find(names: Sequence[Any], what: str, reading: Reading) -> int | None:
    """The place of a column that its name alone must settle."""
    found = best(candidates(names, what, reading))
    if len(found) > 1:
        raise rivals(what, [names[at] for at in found])
    return found[0] if found else None


def rivals(what: str, names: Sequence[Any]) -> InputError:
    listed = " or ".join(map(repr, names[:5]))
    return InputError(f"the {what} could be column {listed}; say which with --{what}-column")


def lacking(what: str, names: Sequence[Any], given: Any = None) -> InputError:
    wanted = f"{what} column" if given is None else f"column {given!r}"
    listed = ", ".join(map(str, names[:30]))
    return InputError(f"no {wanted} is among {listed}; name it with --{what}-column")
