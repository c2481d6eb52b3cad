"""Time `read_tracks` on each format, beside `observe` with every table on the same recording.

`python benchmarks/reading.py [RECORDING ...]` adds a row for each file or folder that is named.
"""

import sys
import zipfile
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from flocks import drive, long_table
from timing import heading, race, row, spell

from shepherdabm import observe, read_tracks

N_SHEEP = 19  # and a dog
SIZES = {2000: 3, 50_000: 1}  # frames, and the rounds of timing
PARTS = ("nose", "back", "tail")
SPREADSHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def collars(rows):
    """The same as a fix a second, in degrees."""
    moments, moment = np.unique(rows["time"], return_inverse=True)
    stamps = pd.date_range("2024-05-14", periods=len(moments), freq="s").astype("str")[moment]
    lon, lat = (15 + rows["x"] / 1e5).round(8), (-22 + rows["y"] / 1e5).round(8)
    return pd.DataFrame({"timestamp": stamps, "id": rows["id"], "lon": lon, "lat": lat})


def poses(rows):
    """The same with three body parts."""
    columns = {"track": rows["id"], "frame_idx": np.arange(len(rows)) // (N_SHEEP + 1)}
    for at, part in enumerate(PARTS):
        x = (rows["x"] + 0.3 * at).round(3)
        columns |= {f"{part}.x": x, f"{part}.y": rows["y"], f"{part}.score": 0.98}
    return pd.DataFrame(columns)


def write_array(rows, path):
    np.save(path, rows[["x", "y"]].to_numpy().reshape(-1, N_SHEEP + 1, 2))


def write_folder(rows, path):
    path.mkdir()
    for name, own in collars(rows).groupby("id"):
        own.drop(columns="id").to_csv(path / f"{name}.csv", index=False)


def write_deeplabcut(rows, path):
    names = pd.MultiIndex.from_product(
        [["model"], rows["id"].unique(), PARTS, ["x", "y", "likelihood"]],
        names=["scorer", "individuals", "bodyparts", "coords"],
    )
    cells = poses(rows).iloc[:, 2:].to_numpy().reshape(-1, len(names))
    pd.DataFrame(cells, columns=names).to_csv(path)


def write_gpx(rows, path):
    point = '<trkpt lat="{3}" lon="{2}"><time>{0}Z</time></trkpt>\n'
    fixes = collars(rows).assign(timestamp=lambda each: each["timestamp"].str.replace(" ", "T"))
    tracks = (
        f"<trk><name>{name}</name><trkseg>{lines(point, own)}</trkseg></trk>"
        for name, own in fixes.groupby("id")
    )
    path.write_text(f'<gpx xmlns="http://www.topografix.com/GPX/1/1">{"".join(tracks)}</gpx>')


def write_workbook(rows, path):
    """The least that makes one, as pandas needs another library to write it."""
    text, number = '<c t="str"><v>{}</v></c>', "<c><v>{}</v></c>"
    header = f"<row>{text * 4}</row>".format(*rows.columns)
    body = lines(f"<row>{number}{text}{number * 2}</row>", rows)
    link = '<Relationships><Relationship Id="a" Type="{}" Target="{}"/></Relationships>'
    parts = {
        "_rels/.rels": link.format(f"{RELATIONS}/officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": link.format(f"{RELATIONS}/worksheet", "sheet.xml"),
        "xl/workbook.xml": f'<workbook xmlns="{SPREADSHEET}" xmlns:r="{RELATIONS}">'
        '<sheets><sheet name="flock" sheetId="1" r:id="a"/></sheets></workbook>',
        "xl/sheet.xml": f"<worksheet><sheetData>{header}{body}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for name, part in parts.items():
            book.writestr(name, part)


def lines(form, rows):
    return "".join(map(form.format, *(column.tolist() for _, column in rows.items())))


def csv_of(change, **options):
    return lambda rows, path: change(rows).to_csv(path, index=False, **options)


FORMATS = {
    "array": ("flock.npy", write_array),
    "Parquet": ("flock.parquet", pd.DataFrame.to_parquet),
    "CSV of x and y": ("flock.csv", csv_of(pd.DataFrame)),
    "the same, gzipped": (
        "flock.csv.gz",
        csv_of(pd.DataFrame, compression={"method": "gzip", "compresslevel": 1}),
    ),
    "the same, with decimal commas": ("commas.csv", csv_of(pd.DataFrame, sep=";", decimal=",")),
    "CSV of timestamps and degrees": ("collars.csv", csv_of(collars)),
    "the same, a file for each animal": ("collars", write_folder),
    "SLEAP, three body parts": ("sleap.csv", csv_of(poses)),
    "DeepLabCut, three body parts": ("deeplabcut.csv", write_deeplabcut),
    "workbook": ("flock.xlsx", write_workbook),
    "GPX": ("flock.gpx", write_gpx),
}


def median_time(job, rounds):
    return race(lambda: job, rounds=rounds)[0]


def observing_time(tracks, rounds):
    return median_time(lambda: observe(tracks, progress=False).tables, rounds)


def add_row(name, path, tracks, observing, rounds):
    reading = median_time(partial(read_tracks, path, progress=False), rounds)
    n_positions = tracks.n_frames * (tracks.n_sheep + tracks.n_dogs)
    row(name, f"{n_positions:,}", spell(reading), spell(observing), f"{reading / observing:.1%}")


def main(*recordings):
    heading("recording", "positions", "reading", "observing", "share")
    for n_frames, rounds in SIZES.items():
        tracks = drive(0, n_frames, N_SHEEP)
        observing, rows = observing_time(tracks, rounds), long_table(tracks)
        with TemporaryDirectory() as folder:
            for name, (file, write) in FORMATS.items():
                write(rows, path := Path(folder, file))
                add_row(name, path, tracks, observing, rounds)
    for path in map(Path, recordings):
        tracks = read_tracks(path)
        add_row(path.name, path, tracks, observing_time(tracks, 5), 5)


if __name__ == "__main__":
    main(*sys.argv[1:])
