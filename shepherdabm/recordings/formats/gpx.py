"""GPX files, in which each track is an animal."""

from typing import BinaryIO
from xml.etree import ElementTree

import pandas as pd

from shepherdabm.core.checks import InputError


def read(file: BinaryIO, name: str) -> pd.DataFrame:
    """`name` is that of the tracks that have none."""
    names, fixes = _tracks(file)
    table = pd.DataFrame(fixes, columns=["id", "time", "lon", "lat"])
    table["time"] = pd.to_datetime(table["time"], format="ISO8601", errors="coerce", utc=True)
    if table["time"].isna().all():
        raise InputError("it has no track with times; routes and waypoints are not read")
    ids = [own or f"{name} {number}" for number, own in enumerate(names, start=1)]
    table["id"] = pd.array(ids, "str").take(table["id"].to_numpy())
    spans = table.groupby("id")["time"].agg(["min", "max"]).sort_values("min")
    # A receiver starts a new track, named by its date, each time that it is switched on.
    one_receiver = len(spans) > 1 and (spans["min"] > spans["max"].shift()).iloc[1:].all()
    return table.drop(columns="id") if one_receiver or names == [""] else table


def _tracks(file: BinaryIO) -> tuple[list[str], list[tuple[int, str, float, float]]]:
    """Each track's name, and each point's track, time, longitude and latitude."""
    names, fixes = list[str](), []
    for _, element in ElementTree.iterparse(file):
        tag = element.tag
        if tag.endswith("trkpt"):
            time = element.findtext(tag.removesuffix("trkpt") + "time", "").strip()
            lon, lat = element.get("lon", "nan"), element.get("lat", "nan")
            fixes.append((len(names), time, float(lon), float(lat)))
            element.clear()  # or the whole tree would stay in memory
        elif tag.endswith("}trk") or tag == "trk":
            names.append(element.findtext("{*}name", ""))
            element.clear()
    return names, fixes
