import re
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.signal import lfilter

from shepherdabm import InputError, Tracks, observe, repeatability, save_run, survey
from shepherdabm.core.reading import Reading
from shepherdabm.experiments.surveys.intraclass import intraclass
from shepherdabm.recordings.many import read_recordings
from shepherdabm.recordings.resampling import resampled

IDS = ["a", "b", "c", "d", "e", "f"]


def walk(seed, paces=(1,) * 6, ids=IDS, n_frames=80, dt=0.1):
    """A flock that wanders eastward ahead of a dog, each animal at its own pace."""
    rng = np.random.default_rng(seed)
    turns = lfilter([1], [1, -0.8], rng.normal(0, 0.2, (n_frames, len(ids) + 1)), axis=0)
    speed = np.append(paces[: len(ids)], 1) * rng.lognormal(0, 0.2, turns.shape)
    path = (dt * speed * np.exp(1j * turns)).cumsum(axis=0) + np.append(
        1j * np.arange(len(ids)), -6
    )
    xy = np.stack([path.real, path.imag], axis=-1)
    return Tracks(xy[:, :-1], xy[:, -1], dt=dt, ids=ids, length_unit="m", time_unit="s")


def as_rows(tracks):
    xy = np.concatenate([tracks.sheep, tracks.dogs], axis=1)
    return pd.DataFrame({
        "time_s": tracks.times.repeat(xy.shape[1]).round(6),
        "id": np.tile(tracks.names, tracks.n_frames),
        "x_m": xy[..., 0].ravel(),
        "y_m": xy[..., 1].ravel(),
    })  # fmt: skip


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    (as_rows(rows) if isinstance(rows, Tracks) else rows).to_csv(path, index=False)
    return path


def write_collars(folder, tracks):
    for name, rows in as_rows(tracks).groupby("id"):
        write(folder / f"{name}.csv", rows.drop(columns="id"))


def write_drives(folder, n=3):
    return [write(folder / f"drive{seed}.csv", walk(seed)) for seed in range(n)]


def read(source, files=None, **options):
    return read_recordings(source, Reading(**options), files)


def planted(rng, correlation, shape=(5, 12), missing=0.0):
    animals = rng.normal(0, correlation**0.5, shape[1])
    values = (
        rng.normal(0, 5, (shape[0], 1)) + animals + rng.normal(0, (1 - correlation) ** 0.5, shape)
    )
    return np.where(rng.random(shape) < missing, np.nan, values)


def as_table(values):
    wide = pd.DataFrame(values).rename_axis(index="recording", columns="animal")
    return wide.stack().dropna().rename("value").reset_index()


# The statistic


def test_it_gives_the_textbook_value_and_interval():
    ratings = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    found = intraclass(np.array(ratings, float).T)  # Shrout and Fleiss's ICC(3,1)
    assert_allclose(found[:3], [0.7148, 0.3425, 0.9459], atol=1e-4)
    assert found.p_value == pytest.approx(0.000135, rel=0.01)


def test_with_animals_missing_it_agrees_with_a_mixed_model():
    from statsmodels.formula.api import mixedlm

    values = planted(np.random.default_rng(0), 0.5, missing=0.3)
    model = mixedlm("value ~ C(recording)", as_table(values), groups="animal").fit()
    between = model.cov_re.iloc[0, 0]
    expected = between / (between + model.scale)
    assert 0.2 < expected < 0.8
    assert intraclass(values).repeatability == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("truth", "missing"), [(0.3, 0), (0.7, 0.4)])
def test_the_interval_covers_the_truth_95_times_in_100(truth, missing):
    rng = np.random.default_rng(1)
    found = pd.DataFrame([intraclass(planted(rng, truth, missing=missing)) for _ in range(300)])
    assert 0.92 <= ((found["low"] <= truth) & (truth <= found["high"])).mean() <= 0.98


def test_identical_animals_seldom_differ_even_if_some_recordings_are_noisier():
    rng, noise = np.random.default_rng(2), np.array([[1], [1], [1.5], [2], [3]])
    found = [intraclass(noise * planted(rng, 0, missing=0.2)).p_value for _ in range(300)]
    assert 0.01 <= np.mean(np.array(found) <= 0.05) <= 0.08


def test_what_cannot_be_told_is_nan_and_what_is_perfect_is_one():
    same = np.array([[0.1 + 0.2, 0.3, 0.3], [5, 5, 5]])
    strangers = np.array([[1, 2, np.nan, np.nan], [np.nan, np.nan, 3, 5]])
    for values in (same, strangers, np.array([[1.0, 2, 3]]), np.full((3, 3), np.nan)):
        assert np.isnan(intraclass(values)).all()
    assert intraclass(np.array([[1.0, 2, 4], [11, 12, 14]])).low == pytest.approx(1)


def test_a_direction_is_as_repeatable_westward_as_eastward():
    rng = np.random.default_rng(3)
    east = rng.normal(0, 0.2, 12) + rng.normal(0, 0.1, (6, 12))
    west = np.angle(-np.exp(1j * east))

    def of(angles, circular):
        return repeatability(as_table(angles), ["value"], circular)["repeatability"][0]

    assert of(west, ["value"]) == pytest.approx(of(east, []), abs=0.02)
    assert of(west, []) < of(east, []) - 0.1


def test_what_lasts_only_a_day_is_not_repeatable_across_days():
    rng = np.random.default_rng(4)
    moods = rng.normal(size=(4, 30)).repeat(5, axis=0) + rng.normal(0, 0.3, (20, 30))
    for lasting, across_days in ((0, False), (rng.normal(size=30), True)):
        table = as_table(moods + lasting).assign(group=lambda rows: rows["recording"] // 5)
        found = repeatability(table, ["value"]).set_index("across")["low"]
        assert found["recordings"] > 0
        assert (found["groups"] > 0) == across_days


# Which files are a recording


def test_a_folder_may_hold_files_collars_and_saved_runs(tmp_path, simulate):
    write_drives(tmp_path, 2)
    write(tmp_path / "june" / "drive0.csv", walk(7))
    write_collars(tmp_path / "collars", walk(5))
    found = read(tmp_path)
    assert list(found.tracks) == ["drive0", "drive1", "collars", "june/drive0"]
    assert_allclose(found.tracks["collars"].sheep, walk(5).sheep)
    assert found.tracks["collars"].n_dogs == 1

    for seed in (1, 2):
        save_run(simulate(25, run_seed=seed, n_sheep=5), tmp_path / "runs" / f"seed{seed}")
    assert list(read(tmp_path / "runs").tracks) == ["seed1", "seed2"]
    assert list(read(tmp_path / "runs" / "seed1").tracks) == ["seed1"]


def test_collar_files_are_one_recording_however_they_are_given(tmp_path):
    write_collars(tmp_path / "monday", walk(0))
    for source in (tmp_path / "monday", str(tmp_path / "monday" / "*.csv")):
        assert [(name, each.n_sheep) for name, each in read(source).tracks.items()] == [
            ("monday", 6)
        ]
    assert len(read(tmp_path / "monday", "apart").tracks) == 6


def test_a_flock_beside_a_lone_animal_is_asked_about(tmp_path):
    rows = as_rows(walk(0))
    write(tmp_path / "flock.csv", rows[rows["id"] != "dog"])
    write(tmp_path / "fly.csv", rows[rows["id"] == "dog"])
    with pytest.raises(InputError, match=r"fly holds only dog.*--files together"):
        read(tmp_path)
    (tracks,) = read(tmp_path, "together").tracks.values()
    assert (tracks.n_sheep, tracks.n_dogs) == (6, 1)


def test_different_animals_at_the_same_hour_are_asked_about(tmp_path):
    def write_on(day, name, tracks):
        rows = as_rows(replace(tracks, dog=None))
        time = pd.Timestamp(day) + pd.to_timedelta(rows.pop("time_s"), "s")
        write(tmp_path / name, rows.assign(timestamp=time))

    write_on("2024-05-01", "ewes.csv", walk(0, ids=IDS[:3], dt=1))
    write_on("2024-05-02", "lambs.csv", walk(1, ids=IDS[3:], dt=1))
    assert len(read(tmp_path).tracks) == 2
    write_on("2024-05-01", "lambs.csv", walk(1, ids=IDS[3:], dt=1))
    with pytest.raises(InputError, match="different animals at the same time"):
        read(tmp_path)


def test_each_trial_of_one_table_is_a_recording(tmp_path):
    rows = pd.concat(as_rows(walk(seed)).assign(trial=seed) for seed in (1, 2))
    found = read(write(tmp_path / "all.csv", rows))
    assert list(found.tracks) == ["all/1", "all/2"]
    assert_allclose(found.tracks["all/2"].sheep, walk(2).sheep)


def test_a_zip_of_drives_is_several_recordings_and_a_zip_of_collars_one(tmp_path):
    write_drives(tmp_path / "drives", 2)
    write_collars(tmp_path / "collars", walk(5))
    for name in ("drives", "collars"):
        shutil.make_archive(tmp_path / "study" / name, "zip", tmp_path / name)
    assert list(read(tmp_path / "study").tracks) == ["collars", "drives/drive0", "drives/drive1"]


def test_a_broken_link_is_named_and_a_loop_is_not_followed(tmp_path):
    write_drives(tmp_path, 2)
    (tmp_path / "lost.csv").symlink_to("nowhere")
    (tmp_path / "again").symlink_to(tmp_path)
    found = read(tmp_path)
    assert (list(found.tracks), list(found.failures)) == (["drive0", "drive1"], ["lost"])


def test_an_animal_to_exclude_need_not_be_in_every_recording(tmp_path):
    write(tmp_path / "one.csv", walk(0))
    write(tmp_path / "two.csv", walk(1, ids=IDS[:5]))
    assert [each.n_sheep for each in read(tmp_path, exclude="f").tracks.values()] == [5, 5]
    with pytest.raises(InputError, match="'g', which is in no recording"):
        read(tmp_path, exclude="g")


# Rates and units


def test_mixed_rates_are_brought_to_the_slowest_and_it_says_so():
    fast, slow = walk(0, n_frames=160), walk(1, dt=0.2)
    found = survey({"fast": fast, "slow": slow})
    assert found.recordings[["dt", "recorded_dt"]].to_numpy().tolist() == [[0.2, 0.1], [0.2, 0.2]]
    assert "Brought 1 recording (fast) to the slowest, that of slow" in found.summary
    thinned = survey(
        {"fast": replace(fast.with_positions(lambda xy: xy[::2]), dt=0.2), "slow": slow}
    )
    pd.testing.assert_frame_equal(found.animals, thinned.animals)
    assert "Brought" not in thinned.summary


def test_resampling_interpolates_but_not_across_a_gap():
    line = np.arange(7.0)[:, None, None] * np.ones((1, 1, 2))
    line[4] = np.nan
    assert_allclose(resampled(Tracks(line), 1.5).sheep[:, 0, 0], [0, 1.5, 3, np.nan, 6])


def test_units_are_converted_or_the_recording_is_named(tmp_path):
    write_drives(tmp_path, 2)
    in_cm = as_rows(walk(2).with_positions(lambda xy: 100 * xy))
    write(tmp_path / "cm.csv", in_cm.rename(columns={"x_m": "x_cm", "y_m": "y_cm"}))
    write(tmp_path / "px.csv", as_rows(walk(3)).rename(columns={"x_m": "x_px", "y_m": "y_px"}))
    write(tmp_path / "bare.csv", as_rows(walk(4)).rename(columns={"x_m": "x", "y_m": "y"}))
    found = read(tmp_path)
    assert_allclose(found.tracks["cm"].sheep, walk(2).sheep)
    assert "lengths are in px" in found.failures["px"]
    assert "lengths are in no stated unit" in found.failures["bare"]
    assert "bare" in read(tmp_path, length_unit="m").tracks


# The call


def test_planted_paces_are_repeatable_and_identical_animals_are_not():
    paces = np.linspace(0.8, 1.2, 6)
    differing = survey([walk(seed, paces) for seed in range(5)])
    assert differing.repeatability.set_index("measure").loc["speed_mean", "low"] > 0.7
    alike = survey([walk(seed) for seed in range(5)]).repeatability.set_index("measure")
    assert alike.loc["speed_mean", "low"] == 0

    rows = differing.animals.query("recording == 'recording1'").set_index("animal")
    windows = observe(walk(0, paces)).markers.groupby("sheep")
    assert_allclose(rows["speed_mean"], windows["speed_mean"].mean())
    assert all(re.fullmatch("[a-z][a-z_]*", name) for name in differing.animals)


def test_a_mean_heading_is_a_direction():
    west = walk(0).with_positions(np.negative)
    assert (np.abs(survey(west).animals["heading_mean"]) > 2.8).all()
    assert observe(west).markers.groupby("sheep")["heading_mean"].mean().abs().min() < 2


def test_it_says_when_ids_do_not_recur_or_are_only_numbers():
    found = survey([walk(0, ids=IDS[:3]), walk(1, ids=IDS[3:])])
    assert "no id is in more than one recording" in found.summary
    assert found.repeatability["repeatability"].isna().all()
    assert "only count from 0" in survey([replace(walk(seed), ids=None) for seed in (0, 1)]).summary
    assert "only count from 0" not in survey([walk(0), walk(1)]).summary


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"group": "("}, "regular expression"),
        ({"group": "day"}, "nothing for the recording 'recording1'"),
        ({"horizon": 0}, "horizon must be"),
        ({"window": 500}, "none of the 2 recordings can be used; recording1: it has 80 frames"),
        ({"dog": "a"}, "takes none of the reader's options"),
    ],
)
def test_bad_input_is_refused_by_name(options, words):
    with pytest.raises(InputError, match=words):
        survey([walk(0), walk(1)], **options)


# The command


def test_bad_files_are_named_and_the_rest_is_saved(tmp_path, command):
    study = tmp_path / "study"
    for seed, name in enumerate(["day1_a", "day1_b", "=day2<i>"]):
        write(study / f"{name}.csv", walk(seed))
    (study / "broken.csv").write_bytes(b"\x00\x01\x02")
    write(study / "short.csv", walk(8, n_frames=10))
    shutil.copy(study / "day1_a.csv", study / "twin.csv")
    words = [
        "survey",
        study,
        "--out",
        study / "results",
        "--group",
        "day[0-9]|short",
        "--window",
        "2s",
    ]

    status, printed, errors = command(*words)
    assert (status, errors) == (1, "shepherdabm: left out 3 recordings\n")
    failures = pd.read_csv(study / "results/failures.csv", index_col="recording")["cause"]
    assert "cannot read broken.csv" in failures["broken"]
    assert "a window needs 20" in failures["short"]
    assert failures["twin"] == "it is a copy of day1_a"
    assert all(f"Left out {name}: {cause}" in printed for name, cause in failures.items())
    animals = pd.read_csv(study / "results/animals.csv")
    assert animals.groupby("group").size().to_dict() == {"day1": 12, "day2": 6}
    assert animals["recording"][0] == "'=day2<i>"
    page = (study / "results/report.html").read_text("utf-8")
    assert "=day2&lt;i&gt;" in page
    assert "<i>" not in page

    assert "not empty" in command(*words)[2]
    assert len(read(study).failures) == 2  # the results are not taken for recordings


@pytest.mark.slow
def test_workers_give_the_same_tables_with_a_marker_from_a_file(tmp_path, command):
    write_drives(tmp_path / "study")
    mine = tmp_path / "mine.py"
    mine.write_text("def northing(window):\n    return window.sheep[..., 1].mean(axis=0)\n")
    for workers in (1, 2):
        words = ["--file", mine, "--markers", "northing", "--workers", workers]
        assert (
            command("survey", tmp_path / "study", *words, "--out", tmp_path / f"{workers}")[0] == 0
        )
    alone, shared = (pd.read_csv(tmp_path / name / "repeatability.csv") for name in "12")
    pd.testing.assert_frame_equal(alone, shared)
    assert shared.set_index("measure").loc["northing", "low"] > 0.5


@pytest.mark.parametrize("name", ["survey", "fit"])
def test_the_folder_is_checked_before_anything_is_read(tmp_path, command, name):
    write(tmp_path / "study/monday/ewe.csv", pd.DataFrame({"no": ["positions"]}))
    mine = write(tmp_path / "mine/recordings.csv", pd.DataFrame({"my": ["notes"]}))
    for out, words in (
        ("study", "holds recordings"),
        ("study/monday", "holds recordings"),
        ("mine", "not an earlier result"),
        ("new", "cannot read ewe.csv"),
    ):
        status, _, errors = command(
            name, tmp_path / "study", "--out", tmp_path / out, "--overwrite"
        )
        assert (status, errors.count("\n")) == (2, 1)
        assert words in errors
    assert mine.read_text() == "my\nnotes\n"
    assert not (tmp_path / "new").exists()
