"""Batches of format 1. The runs that they kept have no record, so one is made from the sweep's."""

from dataclasses import asdict
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shepherdabm.core.kinds import KINDS, TRAITS
from shepherdabm.core.layouts import as_layout
from shepherdabm.core.parameters import Parameters
from shepherdabm.core.settings import Settings
from shepherdabm.files.outputs import Record, read_record
from shepherdabm.recognition.recogniser import UNSAVED

RELEASED_RECOGNISER = "sha256:0bc1847bbece"  # how format 1 names the built-in one


def first_sweep(folder: Path) -> Record | None:
    """The record of the sweep, if this is the folder of a run whose tracks one of format 1 kept."""
    folder = folder.resolve()
    if not (folder.name.isdecimal() and (folder / "truth_sheep.parquet").is_file()):
        return None
    sweep = read_record(folder.parent.parent / "sweep.json")
    return sweep if sweep and sweep["format"] == 1 else None


def upgrade_plan(plan: Record) -> Record:
    """A plan of format 1, in today's spelling."""

    def spell(name: str, value: Any) -> Any:
        if value in (None, RELEASED_RECOGNISER):
            return "Dog" if name == "dog" else "default"
        return value

    parameters = {
        name: [spell(name, value) for value in values]
        for name, values in plan["parameters"].items()
    }
    return plan | {"model": plan["model"][0], "parameters": parameters}


def run_record(folder: Path, sweep: Record) -> Record:
    """What `run.json` of format 1 would have held."""
    recipe = _options(sweep, int(folder.resolve().name))
    settings = vars(Settings(**Settings.take(recipe))).copy()
    built_in = settings["recogniser"] in (None, RELEASED_RECOGNISER)
    settings["recogniser"] = None if built_in else UNSAVED  # the sweep has only its digest
    parameters = Parameters(**Parameters.take(dict(recipe)))
    layout = as_layout(parameters.layout)
    return {
        "format": 1,
        "tables": "parquet",
        "recipe": recipe,
        "settings": settings,
        "world": asdict(parameters.world_in(layout)),
        "tracks": {
            "frames": len(pd.read_parquet(folder / "truth.parquet", columns=["frame"])),
            "has_dog": True,
            "goal": layout.goal,
            "ids": range(parameters.n_sheep),
            "notes": [],
        },
        "truth": _truth(pd.read_parquet(folder / "truth_sheep.parquet"), parameters.scenario),
    }


def _options(sweep: Record, run: int) -> dict[str, Any]:
    """The seed changes fastest, and then the last parameter."""
    seeds, lists = sweep["seeds"], sweep["parameters"]
    if isinstance(seeds, dict):
        seeds = range(seeds["first"], seeds["first"] + seeds["count"])
    lists = lists | {"run_seed": seeds}
    shape = [len(values) for values in lists.values()]
    if run >= prod(shape):
        raise ValueError(f"its sweep has no run {run}")
    places = np.unravel_index(run, shape)
    return {name: values[at] for (name, values), at in zip(lists.items(), places, strict=True)}


def _truth(rows: pd.DataFrame, scenario: str) -> Record:
    born, traits = rows[rows["frame"] == 0], list(TRAITS)
    kinds, weights = born["born_as"].tolist(), born[traits].to_numpy().tolist()
    own = {kind: each for kind, each in zip(kinds, weights, strict=True) if kind not in KINDS}
    moved = rows.groupby("sheep")[traits].diff().fillna(0).to_numpy() != 0
    changes = [
        {
            "step": int(rows["frame"].iloc[row]) - 1,
            "target": int(rows["sheep"].iloc[row]),
            "name": TRAITS[trait],
            "value": float(rows[TRAITS[trait]].iloc[row]),
        }
        for row, trait in np.argwhere(moved)
    ]
    return {
        "birth_kinds": kinds,
        "birth_weights": weights,
        "own_rule": [kind for kind in own if f"{kind}(" not in scenario],  # it had no weights there
        "known": KINDS | own,
        "changes": changes,
        "script": [],  # in a batch, no change comes from outside
    }
