"""Ctrl-C and a lack of memory end a command in one line, with no result."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import psutil
import pytest
from sklearn.neural_network import MLPClassifier

from shepherdabm.cli import train
from shepherdabm.training import fitting
from shepherdabm.workers.local import in_parallel

INTERRUPTED = "shepherdabm: interrupted\n"
POSIX = pytest.mark.skipif(os.name != "posix", reason="it sends signals")

# Ctrl-C comes while a module is being imported, and is swallowed there.
DURING_IMPORT = """
import signal, sys

def press(event, details):
    if event == "import" and details[0] == sys.argv[-1]:
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            pass

sys.addaudithook(press)
from shepherdabm.cli import main
sys.exit(main(sys.argv[1:-1]))
"""


def press_ctrl_c():
    signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize(
    ("words", "module"),
    [(["train"], "numpy"), (["train"], "sklearn"), (["app", "--no-open"], "uvicorn")],
)
def test_ctrl_c_during_start_up(tmp_path, words, module):
    command = [sys.executable, "-c", DURING_IMPORT, *words, module]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (130, INTERRUPTED)
    assert not any(tmp_path.iterdir())


@POSIX
def test_ctrl_c_while_the_workers_load(tmp_path):
    def has_worker(process):
        with suppress(psutil.Error):
            return any("--pipe" in child.cmdline() for child in process.children())

    command = [sys.executable, "-m", "shepherdabm", "train"]
    how = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with psutil.Popen(command, cwd=tmp_path, start_new_session=True, **how) as process:
        while process.poll() is None and not has_worker(process):
            time.sleep(0.005)
        time.sleep(0.05)  # until Python is up in it, and would print a traceback
        os.killpg(process.pid, signal.SIGINT)
        printed = process.communicate(timeout=60)[0]
    assert process.returncode == 130
    assert printed.endswith(INTERRUPTED) and "Traceback" not in printed
    assert not any(tmp_path.iterdir())


@pytest.mark.filterwarnings("ignore")  # as outside the tests, where a warning stops nothing
@pytest.mark.parametrize(
    "fit",
    [
        lambda *rows: fitting.fit_network(
            ("a", "b", "c"), *rows, hidden=(4,), epochs=2, progress=False
        ),
        lambda *rows: fitting.fit_classifier(
            ("a", "b", "c"), *rows, MLPClassifier((4,), max_iter=2)
        ),
    ],
    ids=["built-in", "own"],
)
def test_an_interrupted_fit_gives_no_classifier(monkeypatch, fit):
    monkeypatch.setattr(fitting, "FEWEST_ROWS_SEEN", 1)
    features, labels = np.random.default_rng(0).normal(size=(60, 3)), np.arange(60) % 3
    handler = signal.getsignal(signal.SIGINT)
    assert fit(features.copy(), labels).classifier is not None

    monkeypatch.setattr(MLPClassifier, "_backprop", lambda *_, **__: press_ctrl_c())
    with pytest.raises(KeyboardInterrupt):
        fit(features, labels)
    assert signal.getsignal(signal.SIGINT) is handler


def test_ctrl_c_that_a_library_turns_into_another_error(command, monkeypatch):
    def fail(pressed):
        try:
            if pressed:
                press_ctrl_c()
        finally:
            raise ImportError("initialization failed")

    monkeypatch.setattr(train, "main", lambda: fail(pressed=True))
    assert command("train") == (130, "", INTERRUPTED)
    monkeypatch.setattr(train, "main", lambda: fail(pressed=False))
    with pytest.raises(ImportError):
        command("train")


@pytest.mark.parametrize("where", ["here", "in a worker"])
def test_a_lack_of_memory(command, monkeypatch, where):
    def allocate(size):
        if where == "here":
            bytearray(size)
        else:
            in_parallel(bytearray, [size], "", progress=False)

    monkeypatch.setattr(train, "main", lambda: allocate(10))
    assert command("train") == (0, "", "")
    monkeypatch.setattr(train, "main", lambda: allocate(2**62))
    status, _, errors = command("train")
    assert status == 1 and errors.count("\n") == 1 and "out of memory" in errors
