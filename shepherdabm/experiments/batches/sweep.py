"""Which runs a batch consists of."""

import json
from collections.abc import Iterable, Mapping
from math import prod
from typing import Any

import numpy as np

from shepherdabm.core.checks import Choice, InputError, Range, plain
from shepherdabm.core.layout import Layout
from shepherdabm.core.layouts import LAYOUTS, as_layout, name_or_layout
from shepherdabm.core.parameters import SEEDS, Parameters
from shepherdabm.core.progress import progress_bar
from shepherdabm.experiments.batches.dependencies import code_digests, digest, state_digest
from shepherdabm.herding.dog import keyword
from shepherdabm.herding.mix import read_mix
from shepherdabm.herding.setup import NAMES, read_setup, spell_name
from shepherdabm.herding.team import read_team
from shepherdabm.markers import read_markers
from shepherdabm.recognition import Recogniser, load_recogniser
from shepherdabm.recognition.fitted import Fitted

MAX_RUNS, MAX_COMBINATIONS = 10_000_000, 100_000
ALWAYS_SHOWN = ("scenario", "n_sheep", "layout")


class Sweep:
    """Every combination of some parameters' values, with every seed. All are checked at once.

    Runs are numbered with the seed changing fastest, in an order that does not depend on the
    order in which the parameters were given.
    """

    def __init__(
        self, parameters: Mapping[str, Any], seeds: int | Iterable[int], progress: bool = False
    ) -> None:
        self._progress = progress
        given = {name: [getattr(Parameters, name)] for name in ALWAYS_SHOWN}
        named = {plain(name): values for name, values in parameters.items()}
        self.markers = read_markers(named.pop("markers", None))  # one value: a list is not swept
        given |= {name: as_list(name, values) for name, values in named.items()}
        if given.keys() & {"run_seed", "seed", "rng"}:
            raise InputError("a batch takes its seeds from `seeds`, not from its parameters")
        self.observed = Choice((True, False)).check("observed", *given.pop("observed", [True])[:1])
        if self.markers and not self.observed:
            raise InputError("unobserved runs have no markers")
        self.seeds = _seeds(seeds)

        # Classes and files are looked up here, because a worker may not know their names.
        lookups: dict[str, Any] = {"scenario": read_mix, "layout": as_layout, "dog": read_team}
        for name, look_up in (lookups | {"recogniser": load_recogniser}).items():
            if name in given:
                given[name] = [*map(look_up, given[name])]
        self.types = [each for mix in given["scenario"] for each in mix]
        self._dogs = [dog for team in given.get("dog", ()) for dog in team]
        given = {spell_name(name, self.types, self._dogs): each for name, each in given.items()}
        order = [*ALWAYS_SHOWN, *NAMES, *sorted(given)]
        self.values = {name: given[name] for name in sorted(given, key=order.index)}
        self.shape = tuple(map(len, self.values.values()))
        Range(1, MAX_COMBINATIONS).check("the number of combinations", prod(self.shape))
        Range(1, MAX_RUNS).check("the number of runs", len(self))
        self.shown = {name: self._spell(name) for name in self.values}
        self.step_limits: list[int] = []  # of each combination
        self._check_combinations()

    def __len__(self) -> int:
        return prod(self.shape) * len(self.seeds)

    @property
    def plan(self) -> dict[str, Any]:
        """Plain values that are the same exactly when the sweep is."""
        seeds = self.seeds
        listed = {"first": seeds.start, "count": len(seeds)} if isinstance(seeds, range) else seeds
        own = {"markers": [each.name for each in self.markers]} if self.markers else {}
        return {"parameters": self.shown, "seeds": listed, "observed": self.observed} | own

    def code(self, model: type) -> dict[str, str]:
        """Digests of whatever else of the user's the rows depend on."""
        code = code_digests([model, *(each.cls for each in [*self.types, *self._dogs])])
        code |= {f"the marker {each.name}": state_digest(each.function) for each in self.markers}
        for layout in self.values["layout"]:
            if not isinstance(name_or_layout(layout), str):
                code[f"the layout {_layout_name(layout)}"] = digest(repr(layout.to_plain()))
        if own_rules := [each.own_rule for each in self.values.get("recogniser", ())]:
            code["a recogniser"] = digest(repr(own_rules))
        return code

    def check_size(self) -> None:
        """Refuse the sweep if a run of any combination would outgrow memory."""
        for run in self._first_runs("checking sizes"):
            read_setup(self._keywords(run) | {"observed": self.observed}).check_size()

    def options(self, run: int) -> dict[str, Any]:
        """The model's keywords for one run."""
        return self._keywords(run) | {"run_seed": self.seed(run), "observed": self.observed}

    def row(self, run: int) -> dict[str, Any]:
        """The same, as the first columns of its row."""
        return {"run": run} | self._pick(self.shown, run) | {"seed": self.seed(run)}

    def seed(self, run: int) -> int:
        return self.seeds[run % len(self.seeds)]

    def _first_runs(self, title: str) -> Iterable[int]:
        """That of each combination."""
        return progress_bar(title, range(0, len(self), len(self.seeds)), shown=self._progress)

    def _keywords(self, run: int) -> dict[str, Any]:
        """Without the parameters that only the sweep's other dogs have."""
        picked = self._pick(self.values, run)
        if self.markers:  # a subclass of the model may not take the keyword
            picked["markers"] = self.markers
        ours, all_dogs = (
            {keyword(name) for dog in dogs for name in dog.values}
            for dogs in (picked.get("dog", ()), self._dogs)
        )
        return {name: value for name, value in picked.items() if name not in all_dogs - ours}

    def _pick(self, lists: dict[str, list[Any]], run: int) -> dict[str, Any]:
        places = np.unravel_index(run // len(self.seeds), self.shape)
        return {name: values[at] for (name, values), at in zip(lists.items(), places, strict=True)}

    def _spell(self, name: str) -> list[Any]:
        """One parameter's values, each checked and in its one plain spelling."""
        types = {each.kind: each for each in self.types}.values()
        owners = [dog for dog in self._dogs if name in map(keyword, dog.values)]
        around = {"scenario": dict.fromkeys(types, 1), "dog": owners[:1] or None}
        shown: list[Any] = []
        for value in self.values[name]:
            setup = read_setup(around | {name: value})
            spelt = setup.recipe | vars(setup.settings) | {"layout": _layout_name(setup.layout)}
            word = _fingerprint(value) if name == "recogniser" else spelt[name]
            shown.append("default" if value is None or word is None else word)
        if len(set(shown)) < len(shown):
            raise InputError(f"{name} has a value twice: {', '.join(map(str, shown))}")
        return shown

    def _check_combinations(self) -> None:
        idle = set(self.values)
        for run in self._first_runs("checking combinations"):
            options = read_setup(self._keywords(run))
            idle &= options.idle_weights
            self.step_limits.append(options.step_limit)
            if self.observed:
                options.settings.check_flock(options.parameters.n_sheep)
                recogniser = load_recogniser(options.settings.recogniser)
                recogniser.check_window(options.settings.window)
                recogniser.find_markers([each.name for each in self.markers])
        for name in idle:
            raise InputError(f"{name} would change nothing: no flock here has that type")


def as_list(name: str, values: Any) -> list[Any]:
    """Text and a mapping (which is a mix) are one value."""
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        return [values]
    if isinstance(values, range):
        Range(1, MAX_COMBINATIONS).check(f"the number of values of {name}", len(values))
    listed = sorted(values, key=str) if isinstance(values, set) else list(values)
    if not listed or (plain(name) == "observed" and len(listed) > 1):
        raise InputError(f"{name} cannot have {len(listed)} values")
    return listed


def _seeds(seeds: Any) -> range | list[int]:
    if isinstance(seeds, str) or not isinstance(seeds, Iterable):
        seeds = range(Range(1, MAX_RUNS, whole=True).check("seeds", seeds))
    if isinstance(seeds, range) and seeds.step == 1 and seeds:
        return range(SEEDS.check("a seed", seeds[0]), SEEDS.check("a seed", seeds[-1]) + 1)
    listed = [SEEDS.check("a seed", seed) for seed in seeds]
    if not listed or len(set(listed)) < len(listed):
        raise InputError("seeds must be a count, or a list with no seed twice")
    return listed


def _layout_name(layout: Layout) -> str:
    """One that could be taken for another is told by its shape."""
    if isinstance(name_or_layout(layout), str) or layout.name not in (None, *LAYOUTS):
        return str(layout.name)
    return f"{layout.name or 'layout'} {digest(repr(layout.to_plain()))[-6:]}"


def _fingerprint(recogniser: Recogniser) -> str | None:
    """By what it has learnt, or for a scikit-learn classifier by its settings and data."""
    sheep = recogniser.sheep
    if recogniser is load_recogniser():
        return None
    if isinstance(sheep, Fitted):
        return state_digest(sheep)
    if not recogniser.is_plain:
        return digest(f"{sheep.classifier} {sheep.centre.tolist()}")
    # As in its first format, so that a recogniser has one name in the sweeps of every release.
    learnt = json.loads(recogniser.to_json())
    del learnt["situations"]["features"], learnt["sheep"]["features"]
    first = {name: learnt[name] for name in ("kinds", "window", "situations", "sheep")}
    return digest(json.dumps({"format": 1} | first, separators=(",", ":")))
