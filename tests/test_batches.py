import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pytest
from distributed import Client
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from shepherdabm import Dog, InputError, Sheep, ShepherdModel, batch
from shepherdabm.experiments.batches.journal import Journal
from shepherdabm.files.tables import write_table

SWEEP = ["batch", "--scenario", "S5", "S7", "--max-steps", "250", "--seeds", "10"]
POSIX = pytest.mark.skipif(os.name != "posix", reason="it sends signals")


def launch(folder, *flags, **popen):
    command = [sys.executable, "-m", "shepherdabm", *SWEEP, "--out", folder, *flags]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, start_new_session=True, **quiet, **popen)


def wait_for_rows(process, folder, count):
    runs = folder / "runs.csv"
    for _ in range(6000):
        assert process.poll() is None, process.stderr.read()
        if runs.exists() and runs.read_bytes().count(b"\n") > count:
            return
        time.sleep(0.01)
    raise AssertionError("no rows came")


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """`runs.csv` of SWEEP, from one worker that nothing disturbed."""
    folder = tmp_path_factory.mktemp("whole")
    batch({"max_steps": 250, "scenario": ["S5", "S7"]}, seeds=10, out=folder, workers=1)
    return (folder / "runs.csv").read_bytes()


def test_rows_and_summary_match_the_models(tmp_path):
    sweep = {"scenario": "S5", "A7_speed": [1, 1.2], "max_steps": 700}
    result = batch(sweep, seeds=[3, 4, 5, 6], out=tmp_path, keep=["tracks", "tables"])
    runs = result.runs
    assert runs["seed"].tolist() == [3, 4, 5, 6] * 2
    model = ShepherdModel(scenario="S5", A7_speed=1.2, max_steps=700, run_seed=4)
    model.run_model()
    row = runs.iloc[5]
    assert (row["steps"], row["success"]) == (model.tick, model.succeeded)
    assert row["type_accuracy"] == model.scores["type_accuracy"]
    assert row["share_collecting"] == (model.truth.situations[1:] == "collecting").mean()
    tracks = pd.read_parquet(tmp_path / "runs/5/tracks.parquet")
    assert_array_equal(tracks.query("role == 'dog'")[["x", "y"]], model.tracks.dog)
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / "runs/5/sheep.parquet"), model.observer.report().sheep
    )

    first, cell = runs[:4], result.summary.iloc[0]
    wilson = stats.binomtest(first["success"].sum(), 4).proportion_ci(method="wilson")
    assert_allclose([cell["success_low"], cell["success_high"]], wilson, atol=1e-12)
    student = stats.ttest_1samp(first["dog_distance"], 0).confidence_interval()
    assert_allclose([cell["dog_distance_low"], cell["dog_distance_high"]], student)
    assert (tmp_path / "summary.png").read_bytes().startswith(b"\x89PNG")


@POSIX
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_batch_resumes(command, tmp_path, whole, stop):
    with launch(tmp_path, "--workers", "2") as process:
        wait_for_rows(process, tmp_path, 3)
        process.send_signal(signal.SIGSTOP)  # so that it cannot finish first
        assert "is running" in command(*SWEEP, "--out", tmp_path)[2]
        os.killpg(process.pid, stop)
        process.send_signal(signal.SIGCONT)
        errors = process.stderr.read()
    assert process.returncode == (130 if stop == signal.SIGINT else -9)
    assert "Traceback" not in errors
    done = len(pd.read_csv(tmp_path / "runs.csv"))
    assert 3 <= done < 20
    with (tmp_path / "runs.csv").open("ab") as file:
        file.write(b'19,"S7",2')  # as if the power had failed
    assert command(*SWEEP, "--out", tmp_path, "--workers", 1)[::2] == (
        0,
        "",
    )  # no bar, for this is a pipe
    assert (tmp_path / "runs.csv").read_bytes() == whole


@POSIX
def test_a_full_disk_leaves_whole_rows(command, tmp_path, whole):
    import resource

    with launch(
        tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1500, 1500)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},  # or Python would keep half a .pyc
    ) as process:
        errors = process.stderr.read()
    assert process.returncode == 1 and "too large" in errors and "Traceback" not in errors
    lines = (tmp_path / "runs.csv").read_bytes().splitlines(keepends=True)
    assert len(lines) > 3 and set(lines) < set(whole.splitlines(keepends=True))
    assert command(*SWEEP, "--out", tmp_path, "--workers", 1)[0] == 0
    assert (tmp_path / "runs.csv").read_bytes() == whole


@pytest.mark.slow
@POSIX
def test_a_dask_cluster_that_loses_a_worker(tmp_path, whole):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    address, elsewhere = f"tcp://127.0.0.1:{port}", tmp_path / "elsewhere"
    elsewhere.mkdir()
    with ExitStack() as stack:

        def dask(*words):
            flags = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *words, *flags], cwd=elsewhere
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        dask("scheduler", "--port", port)
        workers = [dask("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        with launch("sweep", "--scheduler", address, cwd=tmp_path) as process:
            wait_for_rows(process, tmp_path / "sweep", 4)
            workers[0].kill()
            errors = process.stderr.read()
    assert process.returncode == 0, errors
    assert (tmp_path / "sweep/runs.csv").read_bytes() == whole
    assert not any(elsewhere.iterdir())


def test_failing_runs_are_recorded_and_the_rest_go_on(command, tmp_path):
    class Unlucky(Dog):
        def aim(self, flock):
            if self.model.run_seed == 1:
                raise RuntimeError("no\nluck")
            if self.model.run_seed == 3:
                os._exit(1)
            return super().aim(flock)

    status, _, errors = command(
        "batch", "--dog", "Unlucky", "--max-steps", 30, "--seeds", 6, "--out", tmp_path
    )
    runs = pd.read_csv(tmp_path / "runs.csv")
    assert status == 1 and "2 runs failed" in errors
    assert runs["outcome"].eq("error").tolist() == [False, True, False, True, False, False]
    assert runs["error"][1] == "RuntimeError: no luck" and "died" in runs["error"][3]
    assert pd.read_csv(tmp_path / "summary.csv")[["runs", "failed"]].to_numpy().tolist() == [[4, 2]]
    trace = (tmp_path / "runs/1/traceback.txt").read_text()
    assert ", in aim" in trace and trace.endswith("RuntimeError: no\nluck\n")
    assert not (tmp_path / "runs/0").exists()


def test_a_batch_in_which_every_run_fails_raises(command, tmp_path):
    class Broken(Dog):
        def aim(self, flock):
            raise KeyError("gate")

    with pytest.raises(ChildProcessError, match=r"every run .* KeyError: 'gate'") as caught:
        batch({"dog": Broken}, seeds=2, out=tmp_path, workers=1)
    assert ", in aim" in caught.value.__notes__[0]
    status, _, errors = command("batch", "--dog", "Broken", "--seeds", 2, "--out", tmp_path)
    assert status == 1 and "every run" in errors and "traceback.txt" in errors


def test_a_users_summary_is_never_replaced(tmp_path):
    def sweep():
        return batch({"max_steps": 5, "observed": False}, seeds=2, out=tmp_path, workers=1)

    whole, rows = sweep().summary, (tmp_path / "runs.csv").read_bytes()
    (tmp_path / "runs.csv").write_bytes(rows[:-5])
    assert sweep().summary.equals(whole)  # its own summary is replaced
    (tmp_path / "summary.csv").write_text("mine")
    assert sweep().summary.equals(whole)
    (tmp_path / "runs.csv").write_bytes(rows[:-5])
    with pytest.raises(InputError, match=r"summary\.csv is not an earlier result"):
        sweep()
    assert (tmp_path / "summary.csv").read_text() == "mine"


def test_classes_of_ones_own_reach_the_workers(tmp_path):
    class Hasty(Sheep):
        kind = "=hasty"
        speed = 2.0

    class Counting(ShepherdModel):
        model_reporters = ShepherdModel.model_reporters | {
            "pace": lambda model: model.sheep[0].speed
        }

    sweep = {"scenario": [Hasty, "A7:1"], "max_steps": 5, "observed": False}
    runs = batch(sweep, seeds=1, out=tmp_path, model=Counting).runs
    assert runs["pace"].tolist() == [2, 1]
    assert runs["scenario"][0].startswith("'=hasty(")


def test_a_line_of_the_journal_is_that_of_any_table(tmp_path):
    row = {"run": 0, "=a": "=1", "b": "'-x", "c": 'a="b', "d": np.nan, "e": None, "f": np.True_}
    row |= {"g": np.float32(0.1), "h": 1 / 3, "i": 2**63 - 1, "j": 2**70}
    Journal(tmp_path / "runs.csv", list(row), 1).add(row)
    write_table(pd.DataFrame([row]), tmp_path / "table.csv")
    assert (
        (tmp_path / "runs.csv").read_text()
        == (tmp_path / "table.csv").read_text()
        == (
            '"run","\'=a","b","c","d","e","f","g","h","i","j"\n'
            f'0,"\'=1","\'\'-x","a=""b",,,true,0.1,{1 / 3},{2**63 - 1},"{2**70}"\n'
        )
    )


def test_workers_import_nothing_that_only_summaries_and_training_need():
    code = (
        "import sys, shepherdabm.experiments.batches, shepherdabm.experiments.dataset;"
        "print(*{'scipy.stats', 'scipy.optimize', 'sklearn', 'matplotlib', 'mesa'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["mesa"]


def test_an_edited_class_is_a_different_sweep(tmp_path):
    def sweep(speed):
        dog = type("Edited", (Dog,), {"speed": speed})
        return batch({"dog": dog, "max_steps": 10, "observed": False}, seeds=1, out=tmp_path)

    assert sweep(1).runs.equals(sweep(1).runs)
    with pytest.raises(InputError, match="a different sweep"):
        sweep(3)


def test_a_toml_file_is_the_same_sweep_as_its_flags(command, tmp_path):
    text = 'Seeds = 2\nmax-steps = 20\nscenario = ["s3", "S9"]\n[A4]\nspeed = [1, 1.5]\n'
    (tmp_path / "sweep.toml").write_text(text, encoding="utf-8-sig")
    out = ["--out", tmp_path / "out"]
    assert command("batch", tmp_path / "sweep.toml", *out)[0] == 0
    flags = ["batch", "--set", "A4_speed=1,1.5", "--scenario", "S3", "S9", "--max-steps", 20]
    written = (tmp_path / "out/runs.csv").stat().st_mtime_ns
    assert command(*flags, "--seeds", 2, *out)[0] == 0
    assert (tmp_path / "out/runs.csv").stat().st_mtime_ns == written
    assert "a different sweep" in command(*flags, "--seeds", 3, *out)[2]
    assert "holds other files" in command(*flags, "--out", tmp_path)[2]
    (tmp_path / "out/runs.csv").write_text("run;seed\n0;0\n")
    assert "has been edited" in command(*flags, "--seeds", 2, *out)[2]


@pytest.mark.parametrize(
    ("parameters", "how", "cause"),
    [
        ({"n_sheep": [20, 0]}, {}, "n_sheep must be"),
        ({"n_sheep": [20, 20.0]}, {}, "a value twice"),
        ({"n_sheep": []}, {}, "0 values"),
        ({"n_sheep": [20, 5000], "window": [20, 500]}, {}, "at most 200"),
        ({"scenario": ["S1", "S99"]}, {}, "not 'S99'"),
        ({"scenario": "S5", "A4_speed": [1, 2]}, {}, "would change nothing"),
        ({"n_sheep": [20, 5000]}, {}, "would not fit"),
        ({"sheeps": 3}, {}, "no parameter"),
        ({"run_seed": [1, 2]}, {}, "from `seeds`"),
        ({"recogniser": "nowhere.json"}, {}, "cannot read"),
        ({"n_sheep": range(1, 1000), "max_steps": range(1, 1000)}, {}, "number of combinations"),
        ({}, {"seeds": 0}, "seeds must be"),
        ({}, {"seeds": 10**12}, "seeds must be"),
        ({}, {"workers": 0}, "workers must be"),
        ({}, {"keep": "all"}, "keep must be"),
    ],
)
def test_a_bad_sweep_is_refused_before_anything_is_written(tmp_path, parameters, how, cause):
    with pytest.raises(InputError, match=cause):
        batch(parameters, out=tmp_path / "out", **how)
    assert not (tmp_path / "out").exists()
