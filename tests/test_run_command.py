import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from shepherdabm import InputError, Sheep, load_run, repeat_run, save_run

SHORT = ["run", "--max-steps", 80]


def test_a_saved_run_repeats_byte_for_byte(command, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    flags = ["--scenario", "A1:1,shy(2,1,2,1):1", "--set", "A1_speed=1.2", "--window", 10]
    status, out, _ = command(*SHORT, *flags, "--out", first)
    assert status == 0
    assert f"seed {load_run(first).recipe['run_seed']}" in out
    assert command("run", "--repeat", first, "--out", second)[0] == 0
    names = {path.name for path in first.iterdir()}
    assert names >= {"run.json", "tracks.csv", "truth.csv", "flock.csv", "markers.csv"}
    for name in names:
        assert (first / name).read_bytes() == (second / name).read_bytes()


def test_live_changes_are_saved_and_repeated(simulate, tmp_path):
    model = simulate(0)
    model.dog.speed = 2
    for tick in range(150):
        model.step()
        if tick == 100:
            model.sheep[4].cohesion, model.dog.when_near, model.observer.eta = 2, "stand still", 0.3
    save_run(model, tmp_path / "run")
    saved = load_run(shutil.make_archive(tmp_path / "zipped", "zip", tmp_path, "run"))
    assert_array_equal(saved.tracks.sheep, model.tracks.sheep)
    assert_array_equal(saved.truth.kinds, model.truth.kinds)
    assert saved.world == model.world
    assert repeat_run(saved).truth.changes == model.truth.changes
    for name, table in model.observer.report().tables.items():
        pd.testing.assert_frame_equal(saved.report().tables[name], table)


def test_sheep_that_draw_their_own_weights_repeat(simulate, tmp_path):
    class Varied(Sheep):
        def __init__(self, model, index):
            super().__init__(model, index)
            self.speed = model.rng.uniform(0.5, 1.5)

    model = simulate(80, scenario=Varied)
    save_run(model, tmp_path)
    assert_array_equal(repeat_run(tmp_path).tracks.sheep, model.tracks.sheep)


def test_earlier_results_are_kept_unless_asked(command, tmp_path):
    command(*SHORT, "--seed", 1, "--out", tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    status, _, errors = command(*SHORT, "--seed", 2, "--out", tmp_path)
    assert (status, load_run(tmp_path).recipe["run_seed"]) == (2, 1)
    assert "--overwrite" in errors
    assert command(*SHORT, "--seed", 2, "--out", tmp_path, "--overwrite")[0] == 0
    assert load_run(tmp_path).recipe["run_seed"] == 2
    assert command(*SHORT, "--unobserved", "--out", tmp_path, "--overwrite")[0] == 0
    assert not (tmp_path / "sheep.csv").exists()
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--scenario", "clasic"], "S5 (classic)"),
        (["--dog-speed", -1], "from 0 to 100"),
        (["--set", "A1_speed=-1"], "A1_speed must be"),
        (["--set", "A1_speed"], "NAME=VALUE"),
        (["--window", 3], "from 6 to 1,000"),
        (["--n-sheep", 10**9], "from 1 to 5,000"),
        (["--n-sheep", "many"], "not 'many'"),
        (["--n-sheep", 5000], "would not fit"),
        (["--sheeps", 3], "unrecognized"),
        (["--repeat", "nowhere"], "no run.json"),
    ],
)
def test_bad_input_gets_one_line(command, flags, cause):
    status, out, errors = command("run", *flags)
    assert (status, out, errors.count("\n")) == (2, "", 1)
    assert cause in errors


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("tracks.csv", lambda text: "".join(text.splitlines(True)[:-3]), "should have"),
        ("tracks.csv", lambda text: text[:-5], "cut short"),
        ("tracks.csv", lambda text: text.replace('"dog","dog"', '"0","dog"'), "reordered"),
        ("run.json", lambda text: text[:50], "cannot read"),
        ("run.json", lambda text: json.dumps(json.loads(text) | {"format": 99}), "format 99"),
    ],
)
def test_a_damaged_run_is_refused(simulate, tmp_path, name, damage, cause):
    save_run(simulate(5), tmp_path)
    (tmp_path / name).write_text(damage((tmp_path / name).read_text()))
    with pytest.raises(InputError, match=cause):
        load_run(tmp_path)


def test_a_repeat_that_differs_says_so(simulate, tmp_path):
    model = simulate(5)
    model.state.sheep[:] += 1
    model.step()
    save_run(model, tmp_path)
    with pytest.raises(InputError, match="differs from the saved tracks"):
        repeat_run(tmp_path)


def test_help_and_the_kernel_import_nothing_heavy():
    code = (
        "import sys, shepherdabm.markers, shepherdabm.cli.parser as p; p.build_parser().format_help();"
        "print(*{'mesa', 'pandas', 'sklearn', 'solara'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
