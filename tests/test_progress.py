"""Slow work shows progress in a terminal, and nowhere else."""

import io
import re
import threading
from contextlib import redirect_stderr

import pytest

from shepherdabm import batch, make_dataset, repeat_run, save_run
from shepherdabm.cli import main
from shepherdabm.core import progress
from shepherdabm.core.progress import progress_bar, stopwatch
from shepherdabm.workers.local import in_parallel


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.drawn_on = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if text.strip():
            self.drawn_on.set()
        return super().write(text)


def titles(work, stream):
    """Of the bars that some work draws."""
    with redirect_stderr(stream):
        work()
    return set(re.findall(r"\r([a-z ]+):", stream.getvalue()))


@pytest.fixture
def at_once(monkeypatch):
    monkeypatch.setattr(progress, "DELAY", 0)


def test_a_bar_appears_during_a_slow_first_item_and_is_wiped(monkeypatch):
    monkeypatch.setattr(progress, "DELAY", 0.05)
    terminal, threads = Terminal(), set(threading.enumerate())
    for _ in progress_bar("slow", ["only"], file=terminal):
        assert terminal.drawn_on.wait(30) and "0/1" in terminal.getvalue()
    assert re.search(r"\r +\r$", terminal.getvalue())
    assert not [each for each in set(threading.enumerate()) - threads if "tick" in each.name]


@pytest.mark.parametrize(("delay", "expected"), [(0, {"work"}), (3600, set())])
def test_a_quick_job_shows_nothing(monkeypatch, delay, expected):
    monkeypatch.setattr(progress, "DELAY", delay)
    assert titles(lambda: stopwatch("work").close(), Terminal()) == expected


def test_a_worker_shows_nothing():
    def is_shown(_):
        class Screen(io.StringIO):
            def isatty(self):
                return True

        with progress_bar("work", file=Screen()) as bar:
            return not bar.disable

    assert in_parallel(is_shown, [0], "", False, n_workers=1) == [True]  # which is this process
    assert in_parallel(is_shown, [0], "", False, n_workers=2) == [False]


def test_runs_and_saved_runs(at_once, simulate, tmp_path):
    def work():
        save_run(simulate(3, observed=False), tmp_path, overwrite=True)
        repeat_run(tmp_path)

    def run():
        assert main(["run", "--max-steps", "3", "--unobserved"]) == 0

    assert titles(work, Terminal()) >= {"saving", "loading", "herding"}
    assert titles(run, Terminal()) == {"herding"}
    assert titles(work, io.StringIO()) == titles(run, io.StringIO()) == set()


def test_run_model(at_once, simulate):
    def work(**how):
        simulate(0, max_steps=3, observed=False).run_model(**how)

    assert titles(work, Terminal()) == {"herding"}
    assert titles(work, io.StringIO()) == titles(lambda: work(progress=False), Terminal()) == set()


def test_a_batch(at_once, tmp_path):
    def work(**how):
        batch({"max_steps": 3, "observed": False}, seeds=1, out=tmp_path, **how)

    assert titles(work, Terminal()) >= {"checking combinations", "runs", "summing up"}
    assert titles(work, io.StringIO()) == titles(lambda: work(progress=False), Terminal()) == set()


def test_a_data_set(at_once):
    def work(**how):
        make_dataset({"n_sheep": 5, "max_steps": 200}, n_runs=1, workers=1, **how)

    assert "watching sheep" in titles(work, Terminal())
    assert titles(work, io.StringIO()) == titles(lambda: work(progress=False), Terminal()) == set()
