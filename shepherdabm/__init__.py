"""A sheepdog herds a flock, and an observer recognises what is going on from positions alone."""

from importlib import import_module
from typing import Any

# Loaded on first use: Mesa and pandas take a second to import, and the markers need neither.
_HOMES = {
    "Dog": "herding",
    "InputError": "checks",
    "Recogniser": "recognition",
    "Report": "observation",
    "Sheep": "herding",
    "ShepherdModel": "herding",
    "Tracks": "tracks",
    "World": "world",
    "batch": "experiments.batches",
    "load_run": "storage.saved",
    "observe": "observation",
    "train": "experiments.training",
    "read_tracks": "recordings",
    "repeat_run": "experiments.runs",
    "save_run": "experiments.runs",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
