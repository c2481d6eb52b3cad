import csv
import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from shepherdabm import InputError, ShepherdModel, load_run, observe, read_tracks, save_run

XY = (1000 + np.random.default_rng(0).normal(size=(30, 3, 2)).cumsum(0)).round(2)
NAN = np.nan


@pytest.fixture
def read(tmp_path):
    def read(content, name="flock.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_tracks(tmp_path / name, **options)

    return read


@pytest.fixture
def read_one(read):
    """One animal's times and x."""

    def read_one(times, xs, **options):
        return read(
            "time,x,y\n" + "".join(f"{t},{x},0\n" for t, x in zip(times, xs, strict=True)),
            **options,
        )

    return read_one


def long_table():
    time, animal = np.divmod(np.arange(90), 3)
    names = np.array(["a", "b", "c"])[animal]
    return pd.DataFrame(
        {"time": time / 2, "id": names, "x": XY[..., 0].ravel(), "y": XY[..., 1].ravel()}
    )


def csv_of(table=None, **how):
    return (long_table() if table is None else table).to_csv(index=False, **how)


def stamped(form):
    moments = pd.Timestamp("2020-03-25 23:59:50") + pd.to_timedelta(long_table()["time"], "s")
    return csv_of(long_table().assign(time=moments.dt.strftime(form)))


def notes(tracks):
    return " ".join(tracks.notes)


SAME_FILE = {
    "plain": csv_of(),
    "semicolons and decimal commas": csv_of(sep=";", decimal=","),
    "quoted decimal commas": csv_of(decimal=","),
    "tabs and CR": csv_of(sep="\t", lineterminator="\r"),
    "spaces": csv_of(sep=" "),
    "padded": csv_of().replace(",", ", "),
    "all quoted, with a mark of UTF-8": csv_of(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "UTF-16": csv_of(sep="\t").encode("utf-16"),
    "a title, gaps and a footer": "Trial 3, north field\n\n"
    + csv_of().replace("\n", "\n,,,\n")
    + "Total,,,\n",
    "trailing separators": csv_of().replace("\n", ",\r\n"),
    "other names": csv_of(header=["Time (s)", "Animal ID", "POS_X", "Pos Y [m]"]),
    "an index and shuffled rows": long_table().sample(frac=1, random_state=0).to_csv(),
    "thousands": csv_of(float_format="{:,.2f}".format),
    "ISO times": stamped("%Y-%m-%dT%H:%M:%S.%f+02:00"),
    "day first": stamped("%d/%m/%Y %H:%M:%S.%f"),
    "month first, with PM": stamped("%m/%d/%y %I:%M:%S.%f %p"),
    "month names": stamped("%d %b %Y %H:%M:%S.%f"),
    "clock only, past midnight": stamped("%H:%M:%S.%f"),
    "date and time apart": stamped("%d.%m.%Y;%H:%M:%S.%f")
    .replace(";", ",")
    .replace("time", "date,time"),
    "a spreadsheet's days": csv_of(
        long_table().assign(time=44272.4 + long_table()["time"] / 86400)
    ),
    "a zone's letters": stamped("%Y-%m-%d %H:%M:%S.%f CEST"),
    "timedeltas": csv_of(long_table().assign(time=pd.to_timedelta(long_table()["time"], "s"))),
    "seconds that run on across a date": csv_of(
        long_table().assign(date=["2020-03-25"] * 45 + ["2020-03-26"] * 45)
    ),
    "seconds of the day": csv_of(
        long_table().assign(
            time=(long_table()["time"] - 7.5) % 86400,
            date=["2020-03-25"] * 45 + ["2020-03-26"] * 45,
        )
    ),
    "milliseconds": csv_of(long_table().assign(time=1.6e12 + 1000 * long_table()["time"])),
    "wide": pd.DataFrame(
        XY.reshape(30, 6), np.arange(30) / 2, ["a_x", "a_y", "b_x", "b_y", "c_x", "c_y"]
    ).to_csv(index_label="t"),
}


@pytest.mark.parametrize("form", SAME_FILE)
def test_one_table_as_people_save_it(read, form):
    tracks = read(SAME_FILE[form])
    assert_array_equal(tracks.sheep, XY)
    assert (tracks.ids, tracks.dt) == (("a", "b", "c"), 0.5)


def test_other_kinds_of_source(tmp_path):
    table = long_table()
    table.to_parquet(tmp_path / "flock.parquet")
    np.save(tmp_path / "flock.npy", XY)
    (tmp_path / "collars").mkdir()
    for name, rows in table.groupby("id"):
        rows.drop(columns="id").to_csv(tmp_path / f"collars/{name}.csv", index=False)
    wide = pd.DataFrame(XY.reshape(30, 6), columns=["x1", "y1", "x2", "y2", "x10", "y10"])
    stamps = table.assign(time=pd.to_datetime(table["time"], unit="s")).set_index("time")
    files = [
        tmp_path / "flock.parquet",
        str(tmp_path / "flock.npy"),
        tmp_path / "collars",
        [*(tmp_path / "collars").iterdir()],
    ]
    for source in [table, stamps, wide, XY, *files]:
        assert_array_equal(read_tracks(source).sheep, XY)
    assert read_tracks(XY, fps=25, dog=2).dt == 0.04
    assert read_tracks(wide).ids == ("1", "2", "10")


def test_mesas_agent_table(read):
    class Recorded(ShepherdModel):
        agent_reporters = {"position": "position"}  # noqa: RUF012

    model = Recorded(run_seed=1, n_sheep=4, max_steps=30)
    model.run_model()
    table = model.datacollector.get_agent_vars_dataframe()
    for tracks in (read_tracks(table, dog=5), read(table.to_csv(), dog=5)):
        assert_allclose(tracks.sheep, model.tracks.sheep[1:])
        assert_allclose(tracks.dog, model.tracks.dog[1:])


def test_several_dogs(read):
    assert read(csv_of()).n_dogs == 0
    named = read(csv_of(), dog="c,a")
    assert (named.ids, named.dog_ids) == (("b",), ("c", "a"))
    assert_array_equal(named.dogs, XY[:, [2, 0]])
    by_role = csv_of(long_table().assign(role=["dog", "sheep", "dog"] * 30))
    assert_array_equal(read(by_role).dogs, XY[:, [0, 2]])
    assert_array_equal(read(by_role, dog="c").dogs, XY[:, [2]])
    assert_array_equal(read_tracks(XY, dog=[1, 0]).dogs, XY[:, [1, 0]])
    with pytest.raises(InputError, match="not 'd'"):
        read(csv_of(), dog="a,d")


def test_roles_and_options(read):
    table = long_table().assign(role=["Sheep", "DOG", "shepherd"] * 30)
    tracks = read(csv_of(table), goal="3,-4")
    assert (tracks.ids, tracks.goal.tolist()) == (("a",), [3, -4])
    assert_array_equal(tracks.dog, XY[:, 1])
    assert "Left out c (shepherd)" in notes(tracks)
    renamed = csv_of(header=["when", "who", "east", "north"])
    columns = {"time_column": "when", "id_column": "WHO", "x_column": "east", "y_column": "north"}
    tracks = read(renamed, **columns, dog="a", exclude=["b"], start=1, end=10, resample=1)
    assert_array_equal(tracks.sheep[:, 0], XY[2:21:2, 2])
    assert_array_equal(tracks.times, np.arange(1, 11))


def test_longitude_and_latitude_become_metres(read):
    tracks = read("time,lon,lat\n0,15.765,-22.38\n100,15.766,-22.38\n", goal=(15.766, -22.38))
    assert np.hypot(*np.diff(tracks.sheep[:, 0], axis=0)[0]) / tracks.dt == pytest.approx(
        1.03, abs=0.001
    )
    assert_allclose(tracks.goal, tracks.sheep[1, 0])
    across = read("time,lon,lat\n0,179.9995,0\n1,-179.9995,0\n").sheep[:, 0, 0]
    assert across[1] - across[0] == pytest.approx(111.32, abs=0.01)


def test_movebanks_columns(read):
    header = "visible,timestamp,location-long,location-lat,tag-local-identifier,individual-local-identifier\n"
    rows = [
        f"{t != 3},2014-02-11 21:35:0{t}.000,-112.0{t},38.2,tag{t // 5},{name}\n"
        for t in range(9)
        for name in "FM"
    ]
    tracks = read(header + "".join(rows))
    assert (tracks.ids, tracks.n_frames) == (("F", "M"), 9)
    assert "2 rows marked as not visible" in notes(tracks)


def test_a_repeated_row_is_dropped_and_a_clash_is_reported(read_one):
    assert read_one([0, 1, 1, 2], [0, 1, 1, 2]).sheep[:, 0, 0].tolist() == [0, 1, 2]
    assert "two different positions, first flock at 1" in notes(
        read_one([0, 1, 1, 2], [0, 1, 5, 2])
    )


def test_a_bad_time_is_named_and_the_rest_are_used(read_one):
    tracks = read_one(["07:00:00", "96:01:51", "07:00:02"], [0, 1, 2])
    assert "96:01:51" in notes(tracks)
    assert (tracks.sheep[:, 0, 0].tolist(), tracks.dt) == ([0, 2], 2)


@pytest.mark.parametrize(("rate", "decimals"), [(28, 3), (30, 2), (29.97, 3), (3, 1)])
def test_rounded_times_are_regular(read_one, rate, decimals):
    tracks = read_one((np.arange(3000) / rate).round(decimals), range(3000))
    assert_array_equal(tracks.sheep[:, 0, 0], range(3000))
    assert tracks.dt == pytest.approx(1 / rate, rel=1e-4)


@pytest.mark.parametrize("missing", ["NA", "nan", "inf", "", "N/A", "-"])
def test_a_short_gap_is_filled_and_counted(read_one, missing):
    tracks = read_one(range(5), [0, 1, missing, 3, 4])
    assert tracks.sheep[:, 0, 0].tolist() == [0, 1, 2, 3, 4]
    assert "Filled 1 position " in notes(tracks)


def test_over_a_long_gap_the_animal_is_absent_and_the_rest_are_observed(read):
    text = csv_of(long_table().query("not (id == 'b' and 11 <= time < 14)"))
    markers = observe(read(text)).markers.pivot(index="frame", columns="sheep", values="speed_mean")
    assert markers.isna().to_numpy().tolist() == [[0, 0, 0], [0, 1, 0], [0, 1, 0]]
    assert not np.isnan(read(text, max_gap=4).sheep).any()


def test_jumps_are_cut_and_sprints_are_kept(read_one):
    def xs(steps, **options):
        return read_one(range(len(steps) + 1), np.cumsum([0, *steps]), **options).sheep[:, 0, 0]

    walk = [1] * 20
    assert np.flatnonzero(np.isnan(xs([*walk, 9000, -8998, *walk]))).tolist() == [21, 22]
    assert np.flatnonzero(np.isnan(xs([*walk, -99, *walk]))).tolist() == [21]
    assert not np.isnan(xs([*walk, *[60] * 6, *walk])).any()
    assert np.isnan(xs([*walk, *[60] * 6, *walk], max_speed=50)).sum() == 6
    assert np.isnan(xs([*walk, -99, *walk], resample=4)).sum() == 1


def test_animals_sampled_at_different_instants_share_a_clock(read):
    rows = [
        f"{t + lag},{name},{2 * (t + lag)},0"
        for name, lag, every in [("a", 0, 1), ("b", 0.4, 1), ("c", 0, 6)]
        for t in range(0, 13, every)
    ]
    tracks = read("\n".join(["time,id,x,y", *rows]))
    expected = np.repeat(2.0 * np.arange(13)[:, None], 3, axis=1)
    expected[0, 1] = NAN
    assert_allclose(tracks.sheep[..., 0], expected)


@pytest.mark.parametrize("names", [["b", "a"], ["2", "10", "007"], ["NA", "Bärbel"]])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_each_animal_keeps_its_name_and_positions(read, names, encoding):
    text = "time,id,x,y\n" + "".join(
        f"{t},{name},{i},{t}\n" for t in range(3) for i, name in enumerate(names)
    )
    tracks = read(text.encode(encoding))
    assert dict(zip(tracks.ids, tracks.sheep[0, :, 0], strict=True)) == {
        name: i for i, name in enumerate(names)
    }


def test_a_constant_series_gives_nan_or_zero(read_one):
    row = observe(read_one(range(20), range(20))).markers.iloc[0]
    assert (row["turning_rate"], row["information_storage"]) == (0, 0)
    assert np.isnan(row["warping_mean"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (bytes(range(256)) * 9, "binary data"),
        ("time,id,x,y\n", "no row"),
        ("a,b,c\n1,2,3\n", "--x-column"),
        ("id,x,y\na,1,2\n", "--time-column"),
        ("time,id,name,x,y\n0,1,a,1,2\n", "--id-column"),
        (csv_of(header=["time", "beast", "x", "y"]), "--id-column"),
        ("time,x,y\n03/04/2020 10:00,1,2\n03/04/2020 10:01,1,3\n", "--date-order"),
        ("time,x,y\n13/04/2020,1,2\n04/14/2020,1,3\n", "one way"),
        ('time,x,y\n0,"1,234",2\n1,"1,236",3\n', "--decimal"),
        (
            "time,x,y\n0,15.76468,-22.37957\n1,15.76469,-22.37958\n2,15.7647,-22.3796\n",
            "--coordinates",
        ),
        ("time,lon,lat\n0,500000,7000000\n", "no longitude"),
        ("time,x,y\n0,1,5,2,5\n1,1,6,2,6\n", "more cells"),
        ("time,x,y\n0,(1.5),2\n1,(1.6),2\n", "not plain numbers"),
        ("time,x,y\n00:00,1,2\n00:01,1,3\n", "--time-format"),
        (
            csv_of(
                long_table().assign(time=range(90), x=[0, 50, 99] * 30),
                header=["t", "beast", "x", "y"],
            ),
            "'beast' seems",
        ),
        ("time,x,y\nnoon,1,2\nlater,1,2\n", "most times"),
        ("time,id,x,y\n0,a,0,0\n1,a,1,0\n5,b,0,0\n6,b,1,0\n", "never overlap"),
        ("time,id,role,x,y\n0,a,dog,0,0\n0,b,dog,1,0\n", "no animal is left"),
        (
            "time,x,y\n" + "".join(f"{t + far},{t},0\n" for far in (0, 10**8) for t in range(9)),
            "--start and --end",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_is_named(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_damaged_binary_files_and_pickles(read, tmp_path):
    np.save(tmp_path / "whole.npy", XY)
    np.save(tmp_path / "pickle.npy", np.array([{}], object))
    array = (tmp_path / "whole.npy").read_bytes()
    for name, content in {
        "cut.npy": array[:500],
        "huge.npy": array.replace(b"(30, 3, 2), }" + b" " * 9, b"(30000000000, 3, 2), }"),
        "pickle.npy": (tmp_path / "pickle.npy").read_bytes(),
        "cut.parquet": long_table().to_parquet()[:900],
    }.items():
        with pytest.raises(InputError, match=f"cannot read {name}"):
            read(content, name)
    with pytest.raises(InputError, match="No such file"):
        read_tracks(tmp_path / "nowhere.csv")


def test_a_file_that_was_cut_short_says_so(read):
    tracks = read(csv_of()[:-10])
    assert "cut short" in notes(tracks)
    assert_array_equal(tracks.sheep[:-1], XY[:-1])


def test_a_stray_timestamp_is_dropped_without_a_large_allocation(read):
    tracemalloc.start()
    tracks = read(stamped("%Y-%m-%d %H:%M:%S.%f") + "2031-01-01 00:00:00,a,1000,1000\n")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(tracks.sheep, XY)
    assert "2031-01-01" in notes(tracks) and peak < 50e6


@pytest.mark.usefixtures("no_pictures")
def test_a_saved_run_gives_the_same_report(command, simulate, tmp_path):
    model = simulate(300, window=30, eta=0.7)
    save_run(model, tmp_path / "run")
    assert command("observe", tmp_path / "run", "--out", tmp_path / "again")[0] == 0
    for name in model.observer.report().tables:
        ours, theirs = (
            pd.read_csv(tmp_path / f"{folder}/{name}.csv") for folder in ("run", "again")
        )
        pd.testing.assert_frame_equal(ours, theirs, rtol=1e-9, atol=1e-9)
    assert_array_equal(read_tracks(tmp_path / "run/tracks.csv").sheep, model.tracks.sheep)


def test_ids_stay_text_in_every_output(command, tmp_path):
    names = {"a": "=1+1", "b": "<b>", "c": "$\\x$"}
    long_table().replace(names).to_csv(tmp_path / "<i>.csv", index=False)
    out = tmp_path / "out"
    assert command("observe", tmp_path / "<i>.csv", "--goal", "-3,5", "--out", out)[0] == 0
    for path in out.glob("*.csv"):
        assert '"=' not in path.read_text() and ",=" not in path.read_text()
    page = (out / "report.html").read_text("utf-8")
    assert "&lt;b&gt;" in page and "<b>" not in page and "<i>" not in page
    assert set(re.findall(r'(?:src|href)="(\w+):', page)) == {"data"}
    assert (
        set(load_run(out).tracks.ids)
        == set(read_tracks(out / "tracks.csv").ids)
        == set(names.values())
    )


@pytest.mark.parametrize(
    ("form", "step", "options"),
    [
        ("%H:%M:%S", 600, {}),
        ("%H:%M", 600, {}),
        ("%Y%m%d%H%M%S", 7, {}),
        ("%Y%m%d", 86400, {}),
        ("%M:%S", 1, {"time_format": "%M:%S"}),
    ],
)
def test_other_ways_to_write_a_time(read_one, form, step, options):
    times = pd.date_range("2023-05-14 18:00", periods=73, freq=f"{step}s").strftime(form)
    tracks = read_one(times, range(73), **options)
    assert (tracks.sheep[:, 0, 0].tolist(), tracks.dt) == (list(range(73)), step)


def test_seconds_of_the_day_are_not_a_spreadsheets_days(read):
    table = long_table()
    assert (
        read(
            csv_of(table.assign(time=table["time"] + np.tile([36000, 36000.001, 36000.002], 30)))
        ).dt
        == 0.5
    )


@pytest.mark.parametrize("form", ["%Y-%m-%d %H:%M:%S.%f", "%H:%M:%S.%f"])
def test_start_and_end_as_times_of_day(read, form):
    assert_array_equal(read(stamped(form), start="23:59:52", end="00:00:01").sheep, XY[4:23])


def test_lost_fixes_are_missing(read, read_one):
    xs = [*range(20), *[-9999] * 10, *range(30, 60)]
    assert np.nanmin(read_one(range(60), xs).sheep) == 0
    rows = [f"{t},{15.7 * (t < 5)},{-22.3 * (t < 5)}\n" for t in range(20)]
    assert read("time,lon,lat\n" + "".join(rows)).n_frames == 5


def test_ids_that_are_not_unique(read, tmp_path):
    tracks = read(
        csv_of(long_table().assign(id=[1, 2, 1] * 30, role=["sheep", "sheep", "dog"] * 30))
    )
    assert_array_equal(tracks.dog, XY[:, 2])
    assert read(csv_of(long_table().assign(role=[None, None, "dog"] * 30))).ids == ("a", "b")
    for name, rows in long_table().groupby("id"):
        rows.assign(id=1).to_csv(tmp_path / f"{name}.csv", index=False)
    assert_array_equal(read_tracks([tmp_path / f"{name}.csv" for name in "abc"]).sheep, XY)


def test_wide_tables_with_more_in_them():
    wide = long_table().pivot(index="time", columns="id", values=["x", "y"])
    assert_array_equal(read_tracks(wide).sheep, XY)
    table = pd.DataFrame(XY.reshape(30, 6), columns=["x1", "y1", "x2", "y2", "x3", "y3"])
    assert_array_equal(read_tracks(table.assign(centroid_x=0, centroid_y=0)).sheep, XY)
