"""Files that the user has picked, and what they have settled about reading them."""

import re
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from shepherdabm.app import files
from shepherdabm.core.checks import Choice, InputError, Range, number
from shepherdabm.core.layouts import LAYOUTS
from shepherdabm.core.reading import Reading
from shepherdabm.core.settings import Settings
from shepherdabm.core.tracks import Tracks
from shepherdabm.recordings.assuming import FITTED, in_world
from shepherdabm.storage.saved import SavedRun

WORLD = "assume_world"
# Neither a recogniser nor markers: the page reads no file of this machine.
OBSERVING = ("window", "overlap", "estimator", "body_radius")
OPTIONS: dict[str, Any] = {
    WORLD: {
        "meaning": "a world lets the observer name types; “fitted” finds one from the tracks",
        "valid": Choice((FITTED, *LAYOUTS)),
    },
    **{spec.name: spec.metadata for spec in fields(Reading) if spec.name != "dog"},
    **{spec.name: spec.metadata for spec in fields(Settings) if spec.name in OBSERVING},
}
FLAG = re.compile(r"--([a-z]+(?:-[a-z]+)*)")
MOST_DRAWN, MOST_POINTS = 60, 150  # animals in the preview's map, and points of each


@dataclass(frozen=True)
class Opening:
    """One reading of some files. Each choice gives a new one, so none outlives its files."""

    uploads: files.Uploads
    choices: dict[str, str] = field(default_factory=dict)  # as they were typed
    dogs: tuple[str, ...] = ()
    animals: tuple[str, ...] = ()  # from which the dogs are picked
    run: SavedRun | None = None  # or else there is a problem
    problem: str = ""

    def choose(self, name: str, text: str) -> "Opening":
        choices = self.choices | {Choice(OPTIONS).check("an option", name): text.strip()}
        return replace(self, choices={key: each for key, each in choices.items() if each}).read()

    def pick_dog(self, animal: str, is_dog: bool) -> "Opening":
        others = tuple(dog for dog in self.dogs if dog != animal)
        return replace(self, dogs=(*others, animal) if is_dog else others).read()

    def read(self) -> "Opening":
        try:
            options = {name: _value(name, text) for name, text in self.choices.items()}
            world = options.pop(WORLD, None)
            run = files.recording(self.uploads, **options, dog=self.dogs)
            if world:
                run = replace(run, tracks=in_world(run.tracks, world))
        except InputError as error:
            return self.refused(error)
        found = dict.fromkeys([*map(str, run.tracks.ids), *self.dogs])
        animals = self.animals if found.keys() == set(self.animals) else tuple(found)
        return replace(self, animals=animals, run=run, problem="")

    def refused(self, error: InputError) -> "Opening":
        return replace(self, run=None, problem=str(error))

    def preview(self) -> dict[str, Any]:
        """What the dialog shows. Options that are set or in question come before the rest."""
        asked = {flag.replace("-", "_") for flag in FLAG.findall(self.problem)}
        asked |= {name for name in self.choices if f"“{_label(name)}”" in self.problem}
        tracks = self.run.tracks if self.run else None
        return {
            "title": files.title(self.uploads),
            "problem": _question(self.problem),
            "suggestions": re.findall(r"'([^']+)'", self.problem),
            "notes": [in_words(note) for note in tracks.notes] if tracks else [],
            "animals": [(name, name in self.dogs) for name in self.animals],
            "paths": _paths(tracks) if tracks else [],
            "options": [
                {
                    "name": name,
                    "label": _label(name),
                    "meaning": about["meaning"],
                    "choices": [*about["valid"].values] if type(about["valid"]) is Choice else None,
                    "value": self.choices.get(name, ""),
                    "asked": name in asked,
                    "shown": name in asked or name in self.choices or name == WORLD,
                }
                for name, about in OPTIONS.items()
            ],
        }


def in_words(text: str) -> str:
    """The reader's messages name the command's flags. The dialog has labels instead."""
    text = re.sub(r" \((?:see )?--[a-z-]+\)", "", text)
    return FLAG.sub(lambda flag: f"“{_label(flag[1])}”", text)


def _question(problem: str) -> str:
    if not problem:
        return ""
    cause, _, advice = problem.rpartition("; ")
    if cause and FLAG.search(advice):
        problem = f"{cause}. Settle it below"
    problem = in_words(problem)
    return f"{problem[0].upper()}{problem[1:].removesuffix('.')}."


def _label(name: str) -> str:
    return re.sub("[-_]", " ", name).capitalize()


def _value(name: str, text: str) -> Any:
    valid = OPTIONS[name]["valid"]
    if valid is None:
        return text
    return valid.check(f"“{_label(name)}”", number(text) if isinstance(valid, Range) else text)


def _paths(tracks: Tracks) -> list[dict[str, Any]]:
    """The dogs and the first sheep, within the unit square."""
    frames = np.unique(np.linspace(0, tracks.n_frames - 1, MOST_POINTS).astype(int))
    sheep = tracks.sheep[frames, :MOST_DRAWN]
    xy = np.concatenate([sheep, tracks.dogs[frames]], axis=1)
    seen = xy[np.isfinite(xy).all(axis=-1)]
    if not len(seen):
        return []
    xy = (xy - (seen.min(axis=0) + seen.max(axis=0)) / 2) / (np.ptp(seen, axis=0).max() or 1) + 0.5
    names = [*tracks.names[: sheep.shape[1]], *tracks.names[tracks.n_sheep :]]
    return [
        {
            "name": str(name),
            "dog": at >= sheep.shape[1],
            "points": path[np.isfinite(path).all(axis=1)].round(3).tolist(),
        }
        for at, (name, path) in enumerate(zip(names, xy.swapaxes(0, 1), strict=True))
    ]
