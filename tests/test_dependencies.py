"""A batch notices whatever would change its rows, and nothing else."""

import linecache
import os
import subprocess
import sys

import pytest

from shepherdabm import Dog, InputError, batch
from shepherdabm.core import source
from shepherdabm.experiments.batches.dependencies import code_digests
from shepherdabm.storage import resumable

CODE = """
import functools, re, threading
from dataclasses import dataclass
import numpy as np
import pandas as pd
from shepherdabm import Dog

SWAY = 1.0
UNUSED = 5
OFFSETS = np.array([0.0, 0.25])
TABLE = pd.DataFrame({"name": ["ewe"], "weight": [60.0]})
WORDS, PATTERN, LOCK = {"come", "by", "away"}, re.compile("a+"), threading.Lock()

@dataclass
class Style:
    reach: float = 3.0

STYLE = Style(reach=4.0)

@functools.cache
def bend(turns=2):
    return SWAY + turns if turns < 9 else bend(turns - 1)

def scaled(factor):
    return lambda x: factor * x

half = scaled(0.5)

class Base(Dog):
    @property
    def lean(self):
        return 0.125

class Weaver(Base):
    width = 7

    def aim(self, flock):
        assert WORDS and PATTERN and LOCK and len(TABLE)  # a remark
        shift = sum(half(each) for each in OFFSETS) + bend() + STYLE.reach + self.lean
        mode, point = super().aim(flock)
        return mode, point + shift * self.width
"""


def as_cell(code, monkeypatch):
    """As a notebook runs it: only the line cache has the source, and no class can be looked up."""
    name = f"<cell {hash(code)}>"
    monkeypatch.setitem(linecache.cache, name, (len(code), None, code.splitlines(True), name))
    exec(compile(code, name, "exec"), space := {"__name__": "__main__"})
    return space["Weaver"]


def at_prompt(code, _):
    exec(code, space := {"__name__": "__main__"})
    return space["Weaver"]


@pytest.mark.parametrize("define", [as_cell, at_prompt])
@pytest.mark.parametrize(
    ("old", "new", "first"),
    [
        ("SWAY = 1.0", "SWAY = 1.5", "SWAY"),
        ("SWAY + turns", "SWAY - turns", "bend"),
        ("turns=2", "turns=3", "bend"),
        ("0.25]", "0.75]", "OFFSETS"),
        ("60.0", "61.0", "TABLE"),
        ('"away"', '"steady"', "WORDS"),
        ('"a+"', '"b+"', "PATTERN"),
        ("reach=4.0", "reach=5.0", "STYLE"),
        ("scaled(0.5)", "scaled(0.6)", "factor"),
        ("0.125", "0.375", "Base.lean"),
        ("width = 7", "width = 8", "Weaver.width"),
        ("+ shift", "- shift", "Weaver.aim"),
        ("UNUSED = 5", "UNUSED = 6\n\n", None),
        ("# a remark", "# another", None),
    ],
)
def test_an_edit_is_traced_to_its_place(monkeypatch, define, old, new, first):
    before = code_digests([define(CODE, monkeypatch)])
    after = code_digests([define(CODE.replace(old, new), monkeypatch)])
    assert next((name for name in after if after[name] != before.get(name)), None) == first


SCRIPT = """
import constants
from dogs import Weaver
from shepherdabm import batch

NUDGE, CALLS = 0.5, {"come", "by", "away", "steady"}

class Mine(Weaver):
    def aim(self, flock):
        from late import LAG
        mode, point = super().aim(flock)
        return mode, point + NUDGE * constants.GAIN + len(CALLS) + LAG

batch({"dog": Mine, "max_steps": 3, "observed": False}, seeds=1, out="out", workers=1)
"""


@pytest.mark.slow
def test_a_script_and_its_modules_from_new_processes(tmp_path):
    files = {"main.py": SCRIPT, "dogs.py": CODE, "constants.py": "GAIN = 2", "late.py": "LAG = 1"}

    def run(hash_seed, old="", new=""):
        for name, text in files.items():
            (tmp_path / name).write_text(text.replace(old, new))
        env = os.environ | {"PYTHONHASHSEED": str(hash_seed), "PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, "main.py"]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    assert run(1).returncode == 0
    rows = (tmp_path / "out/runs.csv").read_bytes()
    assert run(2, "# a remark", "# another").returncode == 0
    assert "NUDGE has changed" in run(3, "= 0.5,", "= 0.7,").stderr
    assert "module dogs has changed" in run(4, "SWAY = 1.0", "SWAY = 2.0").stderr
    assert "module constants has changed" in run(5, "GAIN = 2", "GAIN = 3").stderr
    assert "module late has changed" in run(6, "LAG = 1", "LAG = 2").stderr
    assert (tmp_path / "out/runs.csv").read_bytes() == rows


def test_a_change_that_the_workers_would_miss_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(Dog, "speed", 3.0)
    with pytest.raises(InputError, match=r"dog_speed is 3\.0 here but 1\.5 in the workers"):
        batch({"max_steps": 3}, seeds=1, out=tmp_path, workers=1)
    assert (tmp_path / "runs.csv").read_bytes().count(b"\n") == 1


def test_another_version_reads_a_sweep_but_never_adds_to_it(tmp_path, monkeypatch, caplog):
    def sweep():
        return batch({"max_steps": 3, "observed": False}, seeds=2, out=tmp_path, workers=1)

    runs, rows = sweep().runs, (tmp_path / "runs.csv").read_bytes()
    assert sweep().runs.equals(runs) and not caplog.text
    for what, cause in {"version": "shepherdabm 99", "source_digest": ".* source 99"}.items():
        with monkeypatch.context() as patch:
            patch.setattr(resumable, what, lambda *_: "99")
            caplog.clear()
            (tmp_path / "runs.csv").write_bytes(rows)
            assert sweep().runs.equals(runs) and "was made by shepherdabm" in caplog.text
            (tmp_path / "runs.csv").write_bytes(rows[:-5])
            with pytest.raises(InputError, match=f"this is {cause}"):
                sweep()
            assert (tmp_path / "runs.csv").read_bytes() == rows[:-5]


@pytest.mark.parametrize(
    ("name", "content", "counts"),
    [
        ("herding/dog.py", b"speed = 2\n", True),
        ("tactics/outlook.json", b"{}", True),
        ("herding/dog.py", b"speed = 1\r\n", False),
        ("herding/dog.pyc", b"compiled", False),
        ("plots/field.py", b"size = 2\n", False),
    ],
)
def test_which_edits_of_the_package_count(tmp_path, monkeypatch, name, content, counts):
    monkeypatch.setattr(source, "ROOT", tmp_path)
    for package in ("herding", "tactics", "plots"):
        (tmp_path / package).mkdir()
    (tmp_path / "herding/dog.py").write_bytes(b"speed = 1\n")
    before = source.source_digest()
    (tmp_path / name).write_bytes(content)
    assert (source.source_digest() != before) == counts
