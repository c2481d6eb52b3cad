"""GPX files, in which each track is an animal."""

from pathlib import Path

import pandas as pd

from shepherdabm.core.checks import InputError
from shepherdabm.recordings.sources import stem


def read(path: Path) -> pd.DataFrame:
    import gpxpy  # slow to import, and most recordings do not need it

    tracks = gpxpy.parse(path.read_bytes()).tracks
    rows = [
        (track.name or f"{stem(path)} {number}", point.time, point.longitude, point.latitude)
        for number, track in enumerate(tracks, start=1)
        for point in track.walk(only_points=True)
    ]
    table = pd.DataFrame(rows, columns=["id", "time", "lon", "lat"])
    if table["time"].isna().all():
        raise InputError("it has no track with times; routes and waypoints are not read")
    table["time"] = pd.to_datetime(table["time"], utc=True)
    spans = table.groupby("id")["time"].agg(["min", "max"]).sort_values("min")
    # A receiver starts a new track, named by its date, each time that it is switched on.
    one_receiver = len(spans) > 1 and (spans["min"] > spans["max"].shift()).iloc[1:].all()
    unnamed = len(tracks) == 1 and not tracks[0].name
    return table.drop(columns="id") if one_receiver or unnamed else table
