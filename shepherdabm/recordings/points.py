"""Which columns hold positions, and whose."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from shepherdabm.core.reading import Reading
from shepherdabm.recordings.names import bare, candidates, find
from shepherdabm.recordings.units import LENGTH_WORDS

PARTNERS = {"x": "y", "lon": "lat", "long": "lat", "longitude": "latitude"}
LIKELIHOODS = ("likelihood", "score", "confidence", "conf", "prob", "p")
NO_POSITION = re.compile(
    r"(?i)(?:.*[\W_])?(?:regionofinterest|roi|size|vel|velocity|speed|acc|accel|acceleration|gyro"
    r"|mag|activity|heading|direction|err|error|sd|std|goal|target)"
)
BODY_PART = re.compile(
    r"(?i)(?:(.+?)[\W_]+)??((?:(?:left|right|mid)[\W_]*)?"
    r"(?:nose|snout|head|neck|ear|eye|shoulder|thorax|abdomen|spine|body|hip|rump|tail)"
    r"(?:[\W_]*(?:base|tip|left|right|centre|center))?)"
)
UNIT = re.compile(rf"(?i)\s*[(\[].*[)\]]|(?<=...)[_ ](?:{LENGTH_WORDS})$")


class Point(NamedTuple):
    """The columns of one position."""

    label: str  # such as "dog" for dog_x and dog_y, or "" for plain x and y
    places: tuple[int, ...]  # of x and y, or of one column that holds both
    likelihood: int | None = None


def find_points(names: Sequence[Any], reading: Reading) -> list[Point]:
    """The table's positions, if these names have any."""
    pair = tuple(at for axis in "xy" if (at := find(names, axis, reading)) is not None)
    labelled = labelled_points(names)
    plain = []
    if len(pair) == 2:
        own = [point.likelihood for point in labelled if point.places == pair]
        likelihood = own[0] if own else _place(names, ["likelihood", "confidence"])
        plain = [Point("", pair, likelihood)]
    if reading.x_column is not None or reading.y_column is not None:
        return plain
    others = [point for point in labelled if point.places != pair]
    if plain and (len(others) < 2 or not _are_animals(others, names, reading)):
        return plain
    if labelled:  # x_m is an animal's if x_f is, and centroid_x is not
        return [point for point in labelled if point in others or len(point.label) == 1]
    joint = find(names, "position", reading) if len(names) > 1 else None
    return [] if joint is None else [Point("", (joint,))]


def labelled_points(names: Sequence[Any]) -> list[Point]:
    """Those with names like x1 and y1, dog_x and dog_y, or noseX and noseY."""
    names = [UNIT.sub("", str(name).strip()) for name in names]
    places, found = {name.lower(): at for at, name in enumerate(names)}, {}
    for at, name in enumerate(names):
        for x, y in PARTNERS.items():
            if match := re.fullmatch(rf"(?i){x}([_. -]+(?=.)|(?=\d))(.+)", name):
                label, before, after = match[2], "", match[1] + match[2]
            elif match := re.fullmatch(rf"(.+?)([_. -]+|(?<=\d)|(?<=[a-z])(?=X))(?i:{x})", name):
                label, before, after = match[1], match[1] + match[2], ""
            else:
                continue
            partner, *likelihoods = (
                places.get(f"{before}{word}{after}".lower()) for word in (y, *LIKELIHOODS)
            )
            if partner is not None and not NO_POSITION.fullmatch(label):
                likelihood = next((place for place in likelihoods if place is not None), None)
                found[label] = Point(label, (at, partner), likelihood)
    return list(found.values())


def owners(points: list[Point], identified: bool) -> list[tuple[str | None, str]]:
    """Each point's animal and body part. The animal is None where something else must name it."""
    parts = [BODY_PART.fullmatch(point.label) for point in points]
    if identified or len(points) == 1 or any(part and not part[1] for part in parts):
        return [(None, point.label) for point in points]
    animals = {part[1] for part in parts if part}
    if len(animals) == len(points):  # one point each, whatever it is called
        return [(point.label, "") for point in points]
    found: list[tuple[str | None, str]] = []
    for point in points:  # such as ewe1_nose and ewe1_centre
        splits = (re.fullmatch(rf"({re.escape(name)})[\W_]+(.+)", point.label) for name in animals)
        found.append(next(((split[1], split[2]) for split in splits if split), (point.label, "")))
    return found


def no_points(seen: str, reading: Reading) -> str:
    given = [repr(name) for name in (reading.x_column, reading.y_column) if name is not None]
    wanted = "its x and y, or longitude and latitude"
    if given:
        wanted = f"both its x and y, given as {' and '.join(given)}"
    return f"no header names {wanted}; {seen}. Name them with --x-column and --y-column"


def _are_animals(points: list[Point], names: Sequence[Any], reading: Reading) -> bool:
    identified = bool(candidates(names, "id", reading))
    return all(animal is not None for animal, _ in owners(points, identified))


def _place(names: Sequence[Any], wanted: list[str]) -> int | None:
    return next((at for at, name in enumerate(names) if bare(name) in wanted), None)
