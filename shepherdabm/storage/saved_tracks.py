"""Tracks in a saved run: their part of the record, their table, and the way back."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from shepherdabm.core.checks import InputError
from shepherdabm.core.tracks import Tracks
from shepherdabm.core.world import World
from shepherdabm.files.outputs import Record
from shepherdabm.storage.tables import ReadTable


def tracks_record(tracks: Tracks) -> Record:
    return {
        "world": tracks.world and asdict(tracks.world),
        "tracks": {
            "frames": tracks.n_frames,
            "n_dogs": tracks.n_dogs,
            "dog_ids": tracks.dog_ids,
            "goal": None if tracks.goal is None else tracks.goal.tolist(),
            "dt": tracks.dt,
            "start": tracks.start,
            "origin": tracks.origin,
            "ids": tracks.ids,
            "notes": tracks.notes,
        },
        "units": {"length_unit": tracks.length_unit, "time_unit": tracks.time_unit},
    }


def tracks_table(tracks: Tracks) -> pd.DataFrame:
    """A row for each frame and animal."""
    xy, ids = np.concatenate([tracks.sheep, tracks.dogs], axis=1), tracks.names
    roles = ["sheep"] * tracks.n_sheep + ["dog"] * tracks.n_dogs
    animal = np.tile(np.arange(len(ids)), tracks.n_frames)
    return pd.DataFrame(
        {
            "time": tracks.times.repeat(len(ids)),
            "id": pd.array(ids, dtype="str").take(animal),
            "role": pd.array(roles, dtype="str").take(animal),
            "x": xy[..., 0].ravel(),
            "y": xy[..., 1].ravel(),
        }
    )


def saved_tracks(record: Record, table: ReadTable, suffix: str) -> Tracks:
    about = record["tracks"] | record["units"]
    about["notes"] = tuple(map(str, about["notes"]))
    n_frames, n_sheep, n_dogs = about.pop("frames"), len(about["ids"]), about.pop("n_dogs")
    rows = table("tracks", ["time", "id", "x", "y"], n_frames * (n_sheep + n_dogs))
    xy = rows[["x", "y"]].to_numpy(float).reshape(n_frames, -1, 2)
    world = record["world"] and World(**record["world"])
    tracks = Tracks(xy[:, :n_sheep], xy[:, n_sheep:], **about, world=world)
    if not _is_in_order(rows, tracks):
        raise InputError(
            f"the rows of tracks.{suffix} have been reordered; it can still be read as a recording"
        )
    return tracks


def _is_in_order(rows: pd.DataFrame, tracks: Tracks) -> bool:
    codes, names = pd.factorize(rows["id"])
    return (
        [name.lstrip("'") for name in names] == [name.lstrip("'") for name in tracks.names]
        and rows["time"].is_monotonic_increasing
        and (codes == np.arange(len(codes)) % len(names)).all()
    )
