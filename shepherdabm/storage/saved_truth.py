"""The truth in a saved run: its part of the record, its tables, and the way back."""

from typing import Any

import numpy as np
import pandas as pd

from shepherdabm.core.kinds import SITUATIONS, TRAITS, Weights
from shepherdabm.core.tracks import Tracks
from shepherdabm.core.truth import Change, Truth
from shepherdabm.files.outputs import Record
from shepherdabm.storage.tables import ReadTable


def truth_record(truth: Truth) -> Record:
    return {
        "birth_kinds": truth.birth_kinds,
        "birth_weights": truth.birth_weights.tolist(),
        "own_rule": truth.own_rule,
        "known": dict(truth.known),
        "changes": [change._asdict() for change in truth.changes],
        "script": [change._asdict() for change in truth.script],
    }


def truth_tables(truth: Truth) -> dict[str, pd.DataFrame]:
    n_frames, n_dogs = truth.mode_codes.shape
    frames = {"frame": np.arange(n_frames), "situation": truth.situations}
    for dog, (names, modes) in enumerate(zip(_dog_columns(n_dogs), truth.modes.T, strict=True)):
        frames |= dict(zip(names, (*truth.dog_aims[:, dog].T, modes), strict=True))
    return {"truth": pd.DataFrame(frames), "truth_sheep": pd.DataFrame(_weights_table(truth))}


def saved_truth(record: Record, table: ReadTable, tracks: Tracks) -> Truth:
    hidden, n_sheep = record["truth"], tracks.n_sheep
    x, y, mode = map(list, zip(*_dog_columns(tracks.n_dogs), strict=True))
    mode = ["situation"] if record["format"] == 1 else mode  # it has no modes of their own
    rows = table("truth", [*dict.fromkeys(["situation", *x, *y, *mode])], tracks.n_frames)
    mode_codes, mode_names = pd.factorize(rows[mode].to_numpy(object).ravel())
    return Truth(
        situation_codes=np.array([*map(SITUATIONS.index, rows["situation"])], np.int8),
        dog_aims=np.stack([rows[x].to_numpy(float), rows[y].to_numpy(float)], axis=-1),
        mode_codes=mode_codes.reshape(tracks.n_frames, tracks.n_dogs),
        mode_names=tuple(mode_names),
        birth_kinds=tuple(np.array(hidden["birth_kinds"], str).reshape(n_sheep).tolist()),
        birth_weights=np.array(hidden["birth_weights"], float).reshape(n_sheep, len(TRAITS)),
        own_rule=tuple(hidden["own_rule"]),
        known={kind: Weights(*weights) for kind, weights in hidden["known"].items()},
        changes=tuple(Change(**change).checked(n_sheep) for change in hidden["changes"]),
        script=tuple(Change(**change).checked(n_sheep) for change in hidden["script"]),
    )


def _dog_columns(n_dogs: int) -> list[list[str]]:
    """Those of each dog in truth.csv."""
    endings = ["", *(f"_{number}" for number in range(2, n_dogs + 1))]
    return [[name + ending for name in ("aim_x", "aim_y", "mode")] for ending in endings]


def _weights_table(truth: Truth) -> dict[str, Any]:
    """A row for each sheep at birth, and one whenever its weights change."""
    rows = {(0, sheep) for sheep in range(len(truth.birth_kinds))}
    rows |= {(step + 1, sheep) for step, sheep, *_ in truth.changes if isinstance(sheep, int)}
    frame, sheep = np.array(sorted(row for row in rows if row[0] < len(truth.situation_codes))).T
    frames, which = np.unique(frame, return_inverse=True)
    columns = {"frame": frame, "sheep": sheep, "born_as": np.array(truth.birth_kinds)[sheep]}
    columns["kind"] = truth.kinds_at(frames)[which, sheep]
    return columns | dict(zip(TRAITS, truth.weights_at(frames)[which, sheep].T, strict=True))
