"""One flock, as other devices and programs would spell it."""

import bz2
import gzip
import lzma
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from shepherdabm import InputError, read_tracks, save_run
from shepherdabm.recordings.sources import source_files

CASES = Path(__file__).parent / "cases"
FRAMES = np.arange(30)
XY = np.array([[300, 200], [340, 210], [310, 260]]) + FRAMES[:, None, None] * np.array([1.5, 1])
STAMPS = pd.date_range("2024-10-26 22:30", periods=30, freq="600s", tz="UTC").repeat(3)
FLOCK = pd.DataFrame(
    {
        "time": FRAMES.repeat(3) * 600.0,
        "id": [*"abc"] * 30,
        "x": XY[..., 0].ravel(),
        "y": XY[..., 1].ravel(),
    }
)
TIMELESS, NAMELESS = FLOCK.drop(columns="time"), FLOCK.drop(columns="id")
LON, LAT = -56 - FLOCK["x"] / 1e5, -32 - FLOCK["y"] / 1e5
PLACELESS = FLOCK[["time", "id"]]
SHUFFLED = np.random.default_rng(0).permuted(np.tile([1, 2, 3], (30, 1)), axis=1).ravel()


@pytest.fixture
def read(tmp_path):
    def read(table, **options):
        table.to_csv(tmp_path / "flock.csv", index=False)
        return read_tracks(tmp_path / "flock.csv", **options)

    return read


def check(tracks, dt=600):
    assert_allclose(tracks.sheep, XY, atol=0.02)
    assert tracks.dt == pytest.approx(dt, rel=1e-3)


def notes(tracks):
    return " ".join(tracks.notes)


def local(zone, form="%Y-%m-%d %H:%M:%S %Z"):
    return STAMPS.tz_convert(zone).strftime(form)


TIMES = {
    "Time_UTC": {"Time_UTC": local("UTC")},
    "an unusual name": {"recorded_at": local("UTC")},
    "an unusual name, and a counter": {"step": 7 * FRAMES.repeat(3), "Acquired": local("UTC")},
    "both zones": {
        "Date & Time [Local]": local("Europe/Paris", "%F %T"),
        "Date & Time [GMT]": local("UTC", "%F %T"),
    },
    "twins": {
        "LMT_Date": local("Asia/Tokyo", "%F"),
        "LMT_Time": local("Asia/Tokyo", "%T"),
        "UTC_Date": local("UTC", "%F"),
        "UTC_Time": local("UTC", "%T"),
    },
    "unusual twins": {"Datum": local("UTC", "%d.%m.%Y"), "Uhrzeit": local("UTC", "%T")},
    "in parts": {
        name: getattr(STAMPS, name.lower())
        for name in ("Year", "Month", "Day", "Hour", "Minute", "Second")
    },
    "ms": {"elapsed_ms": FLOCK["time"] * 1000},
    "camel ms": {"timeMs": FLOCK["time"] * 1000},
    "ms of a long uptime": {"millis": 6e8 + FLOCK["time"] * 1000},
    "min": {"Time (min)": FLOCK["time"] / 60},
    "h": {"t_hours": FLOCK["time"] / 3600},
    "one clock twice": {"timestamp": FLOCK["time"] * 1e6, "time": FLOCK["time"]},
    "day counts": {"time": (45426.375 + FLOCK["time"] / 86400).round(5)},
    "BST": {"time": local("Europe/London")},
    "EEST": {"time": local("Europe/Athens", "%a %b %d %H:%M:%S %Z %Y")},
    "a place": {"time": local("Asia/Tokyo", "%F %T Asia/Tokyo")},
}


@pytest.mark.parametrize("form", TIMES)
def test_times(read, form):
    check(read(TIMELESS.assign(**TIMES[form])))


def test_zones_give_the_true_moment(read):
    assert read(TIMELESS.assign(time=local("America/Denver"))).start == STAMPS[0].timestamp()


IDS = {
    "no animal assigned": {"Animal_ID": "N/A", "Collar Serial": FLOCK["id"]},
    "some assigned": {"AnimalID": ["a", "", ""] * 30, "DeviceID": FLOCK["id"]},
    "two of one name": {"name": ["ewe", "ewe", "ram"] * 30, "tag": FLOCK["id"]},
    "detections": {"id": SHUFFLED, "track_id": FLOCK["id"]},
    "row numbers": {"id": range(90), "collar": FLOCK["id"]},
    "corrected": {"track": SHUFFLED, "track_fixed": FLOCK["id"]},
    "one run": {"RunId": 4, "who": FLOCK["id"]},
}


@pytest.mark.parametrize("form", IDS)
def test_identities(read, form):
    tracks = read(NAMELESS.assign(**IDS[form]))
    check(tracks)
    assert tracks.ids == ("a", "b", "c")


@pytest.mark.parametrize(
    ("header", "metres"),
    [("{}_mm", 0.001), ("{} (cm)", 0.01), ("pos_{}_km", 1000), ("{} [feet]", 0.3048), ("{}_px", 1)],
)
def test_lengths_become_metres_and_so_do_the_options(read, header, metres):
    table = PLACELESS.assign(**{header.format(axis): FLOCK[axis] / metres for axis in "xy"})
    tracks = read(table, goal=(5 / metres, 7 / metres), max_speed=0.0031 / metres)
    check(tracks)
    assert_allclose(tracks.goal, (5, 7))
    assert tracks.length_unit == ("px" if "px" in header else "m")
    assert "impossible jump" in notes(read(table, max_speed=0.0029 / metres))


def test_units_as_options_and_in_wide_tables(read):
    table = FLOCK.assign(time=FLOCK["time"] / 60, x=FLOCK["x"] * 100, y=FLOCK["y"] * 100)
    check(read(table, length_unit="cm", time_unit="min"))
    part = read(table, length_unit="cm", time_unit="min", start=20, end=100, resample=20)
    assert_allclose(part.sheep, XY[2:11:2])
    names = [f"{animal}_{axis}_cm" for animal in "abc" for axis in "xy"]
    check(read(pd.DataFrame(100 * XY.reshape(30, 6), columns=names)), dt=1)
    names = [f"{axis}_{animal}" for animal in "fkm" for axis in "xy"]
    check(read(pd.DataFrame(XY.reshape(30, 6), columns=names)), dt=1)


def sexagesimal(angle, letter):
    minutes, seconds = divmod(round(abs(angle) * 3600, 4), 60)
    return f"{minutes // 60:.0f}°{minutes % 60:02.0f}'{seconds:.4f}\"{letter}"


HEMISPHERES = {
    "beside": {"lat": -LAT, "N/S": "S", "lon": -LON, "E/W": "W"},
    "apart": {"Latitude": -LAT, "Longitude": -LON, "lat_dir": "South", "lon_dir": "West"},
    "after": {"lat": (-LAT).map("{:.7f}S".format), "lon": (-LON).map("{:.7f}° W".format)},
    "before": {"lat": (-LAT).map("S {:.7f}".format), "lon": (-LON).map("W{:.7f}".format)},
    "in the header": {"Latitude (°S)": -LAT, "Longitude (°W)": -LON},
    "minutes": {"lat": LAT.map(sexagesimal, letter="S"), "lon": LON.map(sexagesimal, letter="W")},
}


@pytest.mark.parametrize("form", HEMISPHERES)
def test_hemispheres(read, form):
    signed = read(PLACELESS.assign(lat=LAT, lon=LON))
    assert_allclose(read(PLACELESS.assign(**HEMISPHERES[form])).sheep, signed.sheep, atol=0.02)


def poses(names=("p1", "p2")):
    """Two parts, 4 ahead of each animal and 4 behind it."""
    return {
        f"{part}.{what}": values
        for part, ahead in zip(names, (4, -4), strict=True)
        for what, values in {"x": FLOCK["x"] + ahead, "y": FLOCK["y"], "score": 0.9}.items()
    }


def test_body_parts(read):
    table = PLACELESS.assign(**poses())
    check(read(table))
    assert_allclose(read(table, body_part="p1").sheep[..., 0], XY[..., 0] + 4)
    table.loc[[3, 7], ["p1.x", "p1.score"]] = 9000, 0.1
    tracks = read(table)
    assert "Dropped 2 points" in notes(tracks) and np.abs(tracks.sheep - XY).max() == 4
    assert "likelihood" not in notes(read(table, min_likelihood=0))
    rows = [
        FLOCK.assign(keypoint=part, x=FLOCK["x"] + ahead) for part, ahead in (("l", 4), ("r", -4))
    ]
    check(read(pd.concat(rows)))
    assert_allclose(read(pd.concat(rows), body_part="l").sheep[..., 0], XY[..., 0] + 4)


def test_body_parts_of_animals_named_by_files_or_columns(read, tmp_path):
    table = PLACELESS.assign(**poses(("snout", "tail_base")))
    for name, rows in table.groupby("id"):
        rows.drop(columns="id").to_csv(tmp_path / f"ewe_{name}.csv", index=False)
    check(read_tracks(tmp_path / "ewe_*.csv"))
    wide = table.pivot(index="time", columns="id")
    check(read(wide.set_axis([f"{name}_{what}" for what, name in wide], axis=1).reset_index()))


def test_deeplabcuts_dataframe_and_its_landmarks(tmp_path):
    path = next((CASES / "deeplabcut-multi").iterdir())
    table, expected = pd.read_csv(path, header=[0, 1, 2, 3], index_col=0), read_tracks(path)
    for coord in ("x", "y", "likelihood"):
        table[table.columns[0][0], "single", "gate", coord] = 1.0
    table.to_csv(tmp_path / "poses.csv", sep=";", decimal=",", lineterminator="\r\n")
    (tmp_path / "titled.csv").write_text("Pen 3\n\n" + path.read_text().upper())
    for source in (table, tmp_path / "poses.csv", tmp_path / "titled.csv"):
        assert_allclose(read_tracks(source).sheep, expected.sheep)


@pytest.mark.parametrize("name", ["run_number", "Trial", "replicate", "seed", "[run number]"])
def test_several_runs(read, name):
    table = pd.concat([FLOCK.assign(x=FLOCK["x"] + 9, **{name: 1}), FLOCK.assign(**{name: 2})])
    with pytest.raises(InputError, match=name.strip("[]")):
        read(table)
    check(read(table, run=2, run_column=name))


@pytest.mark.parametrize(
    ("size", "corner", "step"),
    [((12, 12), 0, (0.8, 0.5)), ((33, 21), -16.5, (-0.9, 0.7)), ((1, 1), 0, (0.05, -0.03)),
     ((20, 10), 0, (1, 0)), ((100, 100), 0, (0.4, 0.1))],
)  # fmt: skip
def test_worlds_that_wrap(size, corner, step):
    start = np.array([[0.9, 0.5], [0.8, 0.6], [1.0, 0.4]]) * size
    true = start + np.arange(80)[:, None, None] * np.array(step)
    found = read_tracks(true % size + corner).sheep
    assert_allclose(found - found[0, 0], true - true[0, 0], atol=1e-9)
    assert "Unwrapped" not in notes(read_tracks(true % size + corner, wrap="none"))


def test_a_world_of_an_odd_size_must_be_given():
    true = np.array([[9, 5], [8, 6], [10, 4]]) + FRAMES[:, None, None] * np.array([1.1, 0.01])
    with pytest.raises(InputError, match="--wrap"):
        read_tracks(true % 12.5)
    assert_allclose(read_tracks(true % 12.5, wrap=(12.5, 12.5)).sheep, true)


def test_short_random_walks_do_not_wrap():
    for steps in np.random.default_rng(0).normal(size=(200, 12, 1, 2)):
        assert "wrap" not in notes(read_tracks(100 + steps.cumsum(axis=0), coordinates="plane"))


def test_two_animals_that_swap_ids_do_not_wrap():
    swapped = XY.copy()
    swapped[15:] = swapped[15:, ::-1]
    assert "wrap" not in notes(read_tracks(swapped))


@pytest.mark.parametrize(("suffix", "pack"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_files(tmp_path, suffix, pack):
    for name, rows in FLOCK.groupby("id"):
        text = rows.drop(columns="id").to_csv(index=False, sep=";")
        (tmp_path / f"{name}.csv.{suffix}").write_bytes(pack.compress(text.encode("utf-16-be")))
    tracks = read_tracks(tmp_path)
    check(tracks)
    assert tracks.ids == ("a", "b", "c")
    cut = tmp_path / f"a.csv.{suffix}"
    cut.write_bytes(cut.read_bytes()[:-20])
    with pytest.raises(InputError, match=r"cannot read a\.csv"):
        read_tracks(tmp_path)


def test_zips_of_tables(tmp_path):
    FLOCK.to_csv(tmp_path / "one.csv.zip", index=False)
    check(read_tracks(tmp_path / "one.csv.zip"))
    with zipfile.ZipFile(tmp_path / "several.zip", "w") as archive:
        archive.writestr("weights.csv", "id,kg\na,60\n")
        archive.writestr("__MACOSX/._a.csv", bytes(99))
        for name, rows in FLOCK.groupby("id"):
            archive.writestr(f"../collars/{name}.csv", rows.drop(columns="id").to_csv(index=False))
    tracks = read_tracks(tmp_path / "several.zip")
    check(tracks)
    assert tracks.ids == ("a", "b", "c") and "weights.csv" in notes(tracks)


def test_a_sheet_for_each_animal():
    tracks = read_tracks(CASES / "sheets.xlsx")
    check(tracks)
    assert tracks.ids == ("a", "b", "c") and "sheet About" in notes(tracks)
    assert_allclose(read_tracks(CASES / "sheets.xlsx", sheet="b").sheep, XY[:, 1:2])


def test_a_gpx_file_for_each_animal_with_a_track_for_each_outing(read, tmp_path):
    table = PLACELESS.assign(lat=LAT, lon=LON)
    table["time"] = [stamp.isoformat() for stamp in STAMPS.tz_convert("Europe/Oslo")]
    point = '<trkpt lat="{0.lat}" lon="{0.lon}"><ele>9</ele><time>{0.time}</time></trkpt>'
    for name, rows in table.groupby("id"):
        tracks = "".join(
            f"<trk><name>Day {day}</name><trkseg>"
            f"{''.join(map(point.format, rows[15 * day :][:15].itertuples()))}</trkseg></trk>"
            for day in range(2)
        )
        (tmp_path / f"{name}.gpx").write_text(
            '<gpx version="1.0" xmlns="http://www.topografix.com/GPX/1/0">'
            f'<wpt lat="1" lon="2"/>{tracks}</gpx>'
        )
    found = read_tracks(str(tmp_path / "*.gpx"))
    assert found.ids == ("a", "b", "c")
    assert_allclose(found.sheep, read(table).sheep, atol=0.02)


def test_minutes_and_seconds_run_past_the_hour_but_not_for_an_hour(read):
    def clock(step):
        return pd.to_datetime(3590 + step * np.arange(400), unit="s").strftime("%M:%S.0")

    table = pd.DataFrame({"time": clock(1), "x": np.arange(400.0), "y": 500})
    assert_allclose(read(table).sheep[:, 0, 0], range(400))
    assert read(table, time_format="%M:%S.%f").n_frames == 400
    with pytest.raises(InputError, match="an hour or more"):
        read(table.assign(time=clock(11)))


ONE = FLOCK[::3][["x", "y"]]


@pytest.mark.parametrize(
    ("table", "options", "cause"),
    [
        (ONE.assign(Zeit=FRAMES / 5), {}, "'Zeit' may hold the times"),
        (ONE.assign(fix_clock=FRAMES**2), {}, "'fix_clock' may hold the times"),
        (FLOCK.assign(timestamp=FLOCK["time"] ** 2), {}, "'time' or 'timestamp'"),
        (TIMELESS.assign(time=45426.375 + FLOCK["time"] / 14400), {}, "--time-unit d or s"),
        (FLOCK.assign(time=local("Europe/Dublin")), {}, "IST"),
        (NAMELESS.assign(id=SHUFFLED, beast=FLOCK["id"]), {}, "'beast'"),
        (FLOCK.assign(x=FLOCK["x"] / 40, y=40 + FLOCK["y"] / 40), {}, "--coordinates"),
        (FLOCK.rename(columns={"x": "x_cm", "y": "y_cm"}), {"length_unit": "m"}, "are in cm"),
        (FLOCK, {"body_part": "nose"}, "no body parts"),
        (FLOCK, {"min_likelihood": 0.9}, "no likelihoods"),
        (FLOCK, {"sheet": "a"}, "workbooks"),
        (FLOCK, {"run": 1}, "--run-column"),
        *(
            (FLOCK, {f"{what}_column": "absent"}, "'absent'")
            for what in ("time", "date", "id", "x", "y", "role", "run")
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_doubt_is_named(read, table, options, cause):
    with pytest.raises(InputError, match=cause):
        read(table, **options)


def test_the_row_number_is_the_clock_on_request_or_if_nothing_else_could_be(read):
    assert read(ONE.assign(Zeit=FRAMES / 5), time_column="row").dt == 1
    assert read(ONE.assign(index=FRAMES, area=FRAMES % 4)).n_frames == 30


def test_the_files_that_a_source_stands_for(tmp_path, simulate):
    for name in ("a.csv", "a.xlsx", "b.csv.gz", "README.txt", ".c.csv", "video.avi", "d[1].csv"):
        (tmp_path / name).touch()

    def names(source):
        return [path.name for path in source_files(source)]

    assert names(tmp_path) == ["a.csv", "b.csv.gz", "d[1].csv"]
    assert names([tmp_path / "a.*", tmp_path / "d[1].csv"]) == ["a.csv", "a.xlsx", "d[1].csv"]
    assert names(XY) == []
    save_run(simulate(3), tmp_path / "run")
    assert {"run.json", "tracks.csv"} <= set(names(tmp_path / "run/run.json"))
    with pytest.raises(InputError, match="no file matches"):
        read_tracks(tmp_path / "*.tsv")


CAPPED = """
import resource, sys
from shepherdabm import InputError, read_tracks
import pandas, python_calamine
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 300 * 10**6,) * 2)
for path in sys.argv[1:]:
    try:
        read_tracks(path)
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.slow
def test_huge_files_are_refused_before_the_memory_is_spent(tmp_path):
    rows = b"0,0,0\n" * 10**6
    for suffix, pack in (("gz", gzip), ("bz2", bz2), ("xz", lzma)):  # 3 GB each
        (tmp_path / f"rows.csv.{suffix}").write_bytes(pack.compress(rows[:600_000]) * 5000)
    for name, entry in (("rows.zip", "rows.csv"), ("rows.xlsx", "xl/worksheets/sheet1.xml")):
        with zipfile.ZipFile(
            tmp_path / name, "w", zipfile.ZIP_DEFLATED, compresslevel=1
        ) as archive:
            archive.writestr(entry, rows * 20)
    with zipfile.ZipFile(tmp_path / "corner.xlsx", "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", '<dimension ref="A1:XFD1048576"/>')
    np.lib.format.open_memmap(tmp_path / "sparse.npy", "w+", float, (1_000_000, 100, 2))
    paths = sorted(tmp_path.iterdir())
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True, timeout=60
    )
    causes = ["XFD1048576", *["unpacks to more than"] * 5, "100,000,000 positions"]
    for line, cause in zip(done.stdout.splitlines(), causes, strict=True):
        assert cause in line


@pytest.mark.parametrize(
    "form", ["%Y-%m-%dT%H:%M:%SZ", "%d/%m/%Y %H:%M", "%m-%d-%Y %I:%M %p", "%d.%m.%y %H:%M:%S"]
)
def test_each_way_of_parsing_dates_gives_the_same_moment(read, form):
    found = read(FLOCK.assign(time=STAMPS.strftime(form)))
    check(found)
    assert found.start == STAMPS[0].timestamp()
