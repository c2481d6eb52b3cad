"""Nothing of the user's is lost, and no result is ever half written."""

import errno
import os
import shutil
import struct
import subprocess
import sys
import tracemalloc
import zipfile
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest
from PIL import Image

from shepherdabm import InputError, ShepherdModel, load_run, plots, save_run
from shepherdabm.recognition import load_recogniser

POSIX = pytest.mark.skipif(os.name != "posix", reason="it needs links, fork or resource limits")
RUN = ["run", "--max-steps", 25, "--n-sheep", 4]


def contents(folder):
    return {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


@pytest.fixture(scope="module")
def models(simulate):
    return simulate(25, n_sheep=4), simulate(25, n_sheep=4, run_seed=2, observed=False)


@pytest.fixture
def saved(models, tmp_path):
    """A folder with the first model's run, and a file of the user's."""
    save_run(models[0], tmp_path / "run")
    (tmp_path / "run/notes.txt").write_text("mine")
    return tmp_path / "run"


@pytest.fixture
def replaced(models, saved, tmp_path):
    """What that folder holds once the second model's run has replaced the first."""
    folder = shutil.copytree(saved, tmp_path / "replaced")
    save_run(models[1], folder, overwrite=True)
    return contents(folder)


@pytest.mark.parametrize(
    "words",
    [
        "observe run/tracks.csv",
        "observe run",
        "observe run/run.json",
        pytest.param("observe soft.csv", marks=POSIX),
        pytest.param("observe hard.csv", marks=POSIX),
        "run --repeat run",
        "run --max-steps 25 --recogniser run/recogniser.json",
        "observe copy.csv --recogniser run/recogniser.json",
    ],
)
def test_no_command_replaces_what_it_reads(command, simulate, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    save_run(simulate(25, n_sheep=4, recogniser=load_recogniser()), "run")
    shutil.copy("run/tracks.csv", "copy.csv")
    if os.name == "posix":
        Path("soft.csv").symlink_to("run/tracks.csv")
        Path("hard.csv").hardlink_to("run/tracks.csv")
    before = contents(tmp_path)
    status, _, errors = command(*words.split(), "--out", "run", "--overwrite")
    assert status == 2 and "is being read" in errors
    assert contents(tmp_path) == before
    if "copy.csv" in words:  # without the recogniser it reads nothing there
        assert command("observe", "copy.csv", "--out", "run", "--overwrite")[0] == 0


def test_a_recording_named_like_a_result_survives(command, saved, tmp_path):
    (folder := tmp_path / "d").mkdir()
    shutil.copy(saved / "tracks.csv", folder / "flock.csv")
    status, _, errors = command("observe", folder / "flock.csv", "--out", folder, "--overwrite")
    assert status == 2 and "is being read" in errors
    assert contents(folder) == {"flock.csv": (saved / "tracks.csv").read_bytes()}


@pytest.mark.parametrize("name", ["truth.csv", "run.json"])
def test_a_users_file_is_never_replaced(command, saved, tmp_path, name):
    (tmp_path / "new").mkdir()
    for folder in (tmp_path / "new", saved):
        (folder / name).write_text('{"format": 1}')
        before = contents(folder)
        status, out, errors = command(*RUN, "--out", folder, "--overwrite")
        assert (status, out) == (2, "") and "is not an earlier result" in errors
        assert contents(folder) == before


def test_a_users_truth_outlives_two_observations(command, saved, tmp_path):
    (folder := tmp_path / "d").mkdir()
    (folder / "truth.csv").write_text("mine")
    for _ in range(2):
        assert command("observe", saved / "tracks.csv", "--out", folder, "--overwrite")[0] == 0
    assert (folder / "truth.csv").read_text() == "mine"


def test_a_recogniser_replaces_only_a_recogniser(command, tmp_path):
    recogniser, path = load_recogniser(), tmp_path / "mine.json"
    path.write_text("{}")
    assert "not an earlier result" in command("train", "--out", path, "--overwrite")[2]
    with pytest.raises(InputError, match="not an earlier result"):
        recogniser.save(path, overwrite=True)
    assert path.read_text() == "{}"
    shutil.copy(Path(__file__).with_name("released") / "recogniser.json", path)
    with pytest.raises(InputError, match="exists"):
        recogniser.save(path)
    recogniser.save(path, overwrite=True)
    assert contents(tmp_path) == {"mine.json": recogniser.to_json().encode()}


def test_a_film_is_a_gif_and_replaces_only_a_film(models, tmp_path):
    report = models[0].observer.report()
    with pytest.raises(InputError, match=r"must end in \.gif"):
        plots.animate(report, tmp_path / "a.mp4")
    Image.new("P", (720, 423)).save(tmp_path / "mine.gif")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="not an earlier result"):
        plots.animate(report, tmp_path / "mine.gif")
    assert contents(tmp_path) == before and list(before) == ["mine.gif"]
    for n_pictures in (1, 3, 2):
        plots.animate(report, tmp_path / "a.gif", n_pictures=n_pictures)
        with Image.open(tmp_path / "a.gif") as gif:
            assert gif.n_frames == n_pictures


@pytest.mark.parametrize(
    "words",
    [
        "run --out {}/a",
        "run --animate {}/a.gif",
        "observe nothing.csv --out {}/a",
        "train --out {}/a.json",
        "batch --out {}/a",
        "study --out {}/a",
    ],
)
def test_an_unwritable_out_is_found_before_the_work(command, tmp_path, monkeypatch, words):
    def refuse(_):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(ShepherdModel, "step", None)
    Path("file").touch()
    said = "shepherdabm: file is a file, not a folder\n"
    assert command(*words.format("file/below").split()) == (2, "", said)
    monkeypatch.setattr(Path, "touch", refuse)
    said = "shepherdabm: cannot write in .: Permission denied\n"
    assert command(*words.format("new").split()) == (2, "", said)
    assert list(contents(tmp_path)) == ["file"]


def at_call(patch, nth, action):
    """Do something before the nth rename, sync or removal."""
    calls = count()

    def wrap(real):
        def call(*args, **kwargs):
            if next(calls) == nth:
                action()
            return real(*args, **kwargs)

        return call

    for name in ("replace", "fsync", "rmdir"):
        patch.setattr(os, name, wrap(getattr(os, name)))
    return calls


def full_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


def save_and_fail(model, folder, nth):
    with pytest.MonkeyPatch.context() as patch:
        calls = at_call(patch, nth, full_disk)
        try:
            save_run(model, folder, overwrite=True)
        except OSError as error:
            assert error.errno == errno.ENOSPC
        return next(calls) > nth


def save_and_die(model, folder, nth):
    if child := os.fork():
        return os.waitpid(child, 0)[1] != 0
    try:
        at_call(pytest.MonkeyPatch(), nth, lambda: os._exit(1))
        save_run(model, folder, overwrite=True)
    finally:
        os._exit(0)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("save", [save_and_fail, pytest.param(save_and_die, marks=POSIX)])
def test_a_run_is_replaced_whole_wherever_saving_stops(models, saved, replaced, tmp_path, save):
    def visible(folder):
        return {name: data for name, data in contents(folder).items() if name[0] != "."}

    versions, seeds = {1: contents(saved), 2: replaced}, []
    for nth in count():
        folder = shutil.copytree(saved, tmp_path / str(nth))
        if not save(models[1], folder, nth):
            break
        assert any(visible(folder).items() <= each.items() for each in versions.values())
        seeds.append(load_run(folder).recipe["run_seed"])
        assert visible(folder) == versions[seeds[-1]]
        save_run(models[1], folder, overwrite=True)
        assert contents(folder) == replaced
    assert seeds.count(1) > 10 and seeds.count(2) > 4


def test_every_file_is_synced_before_it_is_renamed(models, tmp_path, monkeypatch):
    synced, renamed, replace = set(), [], os.replace

    def rename(source, target):
        if Path(source).is_file():
            renamed.append(Path(source).stat().st_ino in synced)
        replace(source, target)

    monkeypatch.setattr(os, "fsync", lambda file: synced.add(os.fstat(file).st_ino))
    monkeypatch.setattr(os, "replace", rename)
    save_run(models[1], tmp_path)
    load_recogniser().save(tmp_path / "mine.json")
    assert renamed == [True] * 5


def test_two_writers_take_turns(models, saved, replaced, tmp_path):
    def save(model, folder, overwrite):
        try:
            save_run(model, folder, overwrite=overwrite)
        except InputError as error:
            return str(error)
        return "saved"

    either = [contents(saved), replaced]
    with ThreadPoolExecutor(2) as pool:
        for turn in range(5):
            assert set(pool.map(save, models, [saved] * 2, [True] * 2)) == {"saved"}
            assert contents(saved) in either
            said = list(pool.map(save, models, [tmp_path / str(turn)] * 2, [False] * 2))
            assert said.count("saved") == 1 and "is not empty" in "".join(said)
            assert load_run(tmp_path / str(turn)).recipe["run_seed"] == 1 + said.index("saved")


def test_leftovers_are_cleared(models, tmp_path):
    (tmp_path / ".writing-k3j2_x9a").mkdir()
    (tmp_path / ".writing-k3j2_x9a/tracks.csv").write_text("half")
    save_run(models[1], tmp_path)
    assert sorted(contents(tmp_path)) == ["run.json", "tracks.csv", "truth.csv", "truth_sheep.csv"]


def zip_of(folder, method=zipfile.ZIP_DEFLATED, padding=0):
    """A zip whose last entry is run.json, followed by so many megabytes of spaces."""
    path = folder.with_suffix(".zip")
    with zipfile.ZipFile(path, "w", method, compresslevel=1) as archive:
        for table in folder.glob("*.csv"):
            archive.write(table, table.name)
        with archive.open("run.json", "w") as file:
            file.write((folder / "run.json").read_bytes())
            for _ in range(padding):
                file.write(b" " * 10**6)
    return path


def alter(path, offset, layout, value):
    """Set a field of the last entry in a zip's directory."""
    data = bytearray(path.read_bytes())
    struct.pack_into(layout, data, data.rindex(b"PK\x01\x02") + offset, value)
    path.write_bytes(data)
    return path


def grown(path, size):
    os.truncate(path, size)
    return path.parent


def garbled(path):
    data = path.read_bytes()
    at = data.index(b"run.json") + len("run.json")
    path.write_bytes(data[:at] + b"\xff" * 20 + data[at + 20 :])
    return path


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda run: zip_of(run, padding=100), "it unpacks to 100,"),
        (lambda run: alter(zip_of(run), 24, "<I", 4 * 10**9), "it unpacks to 4,000,"),
        (lambda run: alter(zip_of(run, padding=100), 24, "<I", 5000), "Bad CRC"),
        (lambda run: alter(zip_of(run), 8, "<H", 1), "locked with a password"),
        (lambda run: zip_of(run, zipfile.ZIP_BZIP2), "unusual method"),
        (lambda run: garbled(zip_of(run)), "while decompressing"),
        (lambda run: grown(zip_of(run), 3000) / "run.zip", "not a zip file"),
        (lambda run: grown(run / "run.json", 10**8), "run.json has 100,000,000 bytes"),
        (lambda run: grown(run / "tracks.csv", 10**8), "tracks.csv has 100,000,000 bytes"),
    ],
)
def test_a_huge_or_damaged_run_is_refused_in_little_memory(saved, make, cause):
    assert load_run(zip_of(saved)).tracks.n_frames == 26
    path = make(saved)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=cause):
            load_run(path)
        assert tracemalloc.get_traced_memory()[1] < 5 * 10**6
    finally:
        tracemalloc.stop()


@POSIX
def test_a_full_disk_leaves_the_earlier_run(saved):
    import resource

    before = contents(saved)
    done = subprocess.run(
        [sys.executable, "-B", "-m", "shepherdabm", *map(str, RUN), "--out", saved, "--overwrite"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "too large" in done.stderr and "Traceback" not in done.stderr
    assert contents(saved) == before
