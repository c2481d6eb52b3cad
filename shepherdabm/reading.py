"""What a recording cannot say for itself."""

from dataclasses import dataclass
from typing import Any

from shepherdabm.checks import Choice, InputError, Options, Range, number, option

POSITIVE = Range(0, 10**9, above=True)


@dataclass(frozen=True, kw_only=True)
class Reading(Options):
    """The options of `read_tracks`. Messages name them as flags: `--id-column` is `id_column`."""

    time_column: Any = option(None, "the column of times, or of frame numbers")
    date_column: Any = option(None, "the column of dates, if they stand apart from the times")
    id_column: Any = option(None, "the column that names the animal")
    x_column: Any = option(None, "the column of x, or of longitude")
    y_column: Any = option(None, "the column of y, or of latitude")
    role_column: Any = option(None, "the column that says sheep or dog")
    dog: Any = option(None, "the dog's id")
    exclude: Any = option(None, "ids to leave out, with commas between")
    goal: Any = option(None, "X,Y of the goal, in the file's own coordinates")
    coordinates: str | None = option(None, "what x and y are", Choice(("plane", "degrees")))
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
        exclude = () if self.exclude is None else _listed(self.exclude)
        object.__setattr__(self, "exclude", tuple(str(name).strip() for name in exclude))
        if self.goal is not None:
            goal = [number(str(value)) for value in _listed(self.goal)]
            if len(goal) != 2:
                raise InputError(f"goal must be two numbers, X,Y, not {self.goal!r}")
            object.__setattr__(
                self, "goal", [Range(-(10**12), 10**12).check("goal", value) for value in goal]
            )


def _listed(given: Any) -> list[Any]:
    return (
        given.split(",")
        if isinstance(given, str)
        else list(given)
        if hasattr(given, "__iter__")
        else [given]
    )
