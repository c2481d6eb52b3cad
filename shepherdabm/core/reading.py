"""What a recording cannot say for itself."""

from dataclasses import dataclass
from typing import Any

from shepherdabm.core.checks import Choice, InputError, Options, Range, number, option

POSITIVE = Range(0, 10**9, above=True)
# The units that are converted, after the one that they become.
METRES = {
    "m": 1, "cm": 0.01, "mm": 0.001, "um": 1e-6, "km": 1000, "in": 0.0254, "ft": 0.3048, "yd": 0.9144,
}  # fmt: skip
SECONDS = {"s": 1, "ms": 0.001, "us": 1e-6, "ns": 1e-9, "min": 60, "h": 3600, "d": 86_400}
NO_WRAP = "none"


@dataclass(frozen=True, kw_only=True)
class Reading(Options):
    """The options of `read_tracks`. Messages name them as flags: `--id-column` is `id_column`."""

    time_column: Any = option(None, "the column of times or frame numbers, or 'row'")
    date_column: Any = option(None, "the column of dates, if they stand apart from the times")
    id_column: Any = option(None, "the column that names the animal")
    x_column: Any = option(None, "the column of x, or of longitude")
    y_column: Any = option(None, "the column of y, or of latitude")
    role_column: Any = option(None, "the column that says sheep or dog")
    run_column: Any = option(None, "the column that numbers runs or trials")
    run: Any = option(None, "the run or trial to read, or 'all'")
    sheet: Any = option(None, "the sheet of a workbook to read (default: all with positions)")
    body_part: Any = option(None, "the body part to follow (default: the mean of all)")
    min_likelihood: float | None = option(
        None, "points less likely than this are dropped (default: 0.5)", Range(0, 1)
    )
    dog: Any = option(None, "the dog's id, or several with commas between")
    exclude: Any = option(None, "ids to leave out, with commas between")
    goal: Any = option(None, "X,Y of the goal, in the file's own coordinates")
    coordinates: str | None = option(None, "what x and y are", Choice(("plane", "degrees")))
    wrap: Any = option(None, "WIDTH,HEIGHT of a world whose edges join, or 'none'")
    length_unit: str | None = option(
        None, "the unit of x and y, if the file states none", Choice((*METRES, "px"))
    )
    time_unit: str | None = option(
        None, "the unit of the times, if the file states none", Choice(tuple(SECONDS))
    )
    date_order: str | None = option(
        None, "for dates like 03/04/2020", Choice(("day_first", "month_first"))
    )
    time_format: Any = option(None, "how times are written, such as %M:%S or %y/%m/%d %H:%M")
    decimal: str | None = option(
        None, "the decimal mark, for numbers like 1,234", Choice(("point", "comma"))
    )
    fps: float | None = option(None, "frames a second", POSITIVE)
    resample: float | None = option(None, "time between the frames that are wanted", POSITIVE)
    start: Any = option(None, "leave out what is before this time")
    end: Any = option(None, "leave out what is after this time")
    max_gap: float | None = option(
        None,
        "longest time between two positions that is filled (default: 5 samples)",
        Range(0, 10**9),
    )
    max_speed: float | None = option(
        None,
        "anything faster is an impossible jump (default: judged from the tracks)",
        Range(0, 1e300, above=True),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for option_name in ("dog", "exclude"):
            ids = () if (given := getattr(self, option_name)) is None else _listed(given)
            object.__setattr__(self, option_name, tuple(str(name).strip() for name in ids))
        if self.goal is not None:
            goal = _pair("goal", "X,Y", self.goal, Range(-(10**12), 10**12))
            object.__setattr__(self, "goal", goal)
        if self.wrap is not None and not (isinstance(self.wrap, str) and self.wrap == NO_WRAP):
            wrap = _pair("wrap", "WIDTH,HEIGHT", self.wrap, Range(0, 10**12))
            object.__setattr__(self, "wrap", wrap)


def _pair(name: str, form: str, given: Any, valid: Range) -> list[float]:
    values = [number(str(value)) for value in _listed(given)]
    if len(values) != 2:
        raise InputError(f"{name} must be two numbers, {form}, not {given!r}")
    return [valid.check(name, value) for value in values]


def _listed(given: Any) -> list[Any]:
    if isinstance(given, str):
        return given.split(",")
    return list(given) if hasattr(given, "__iter__") else [given]
