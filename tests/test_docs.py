import re
import shlex
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from shepherdabm.cli.parser import build_parser
from shepherdabm.core.parameters import Parameters
from shepherdabm.core.reading import Reading
from shepherdabm.core.settings import Settings
from shepherdabm.experiments.batches import read_sweep_file
from shepherdabm.experiments.batches.sweep import Sweep
from shepherdabm.markers import MARKERS

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page].read_text("utf-8"), re.S)


@pytest.mark.slow
@pytest.mark.parametrize("page", sorted(page for page in PAGES if blocks(page, "python")))
def test_the_examples_run_as_a_script(page, tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")
    (tmp_path / "example.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    run = subprocess.run(
        [sys.executable, "example.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert "Warning" not in run.stderr


def test_the_commands_and_the_sweep_file_parse(tmp_path):
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    commands = [
        shlex.split(line, comments=True)[1:] for line in lines if line.startswith("shepherdabm ")
    ]
    assert {build_parser().parse_args(words).command for words in commands} >= {
        "run",
        "batch",
        "observe",
    }
    (tmp_path / "sweep.toml").write_text(blocks("batches.md", "toml")[0])
    options = read_sweep_file(tmp_path / "sweep.toml")
    assert len(Sweep(options, options.pop("seeds"))) == 360


def test_every_marker_and_option_is_documented():
    text = {page: path.read_text("utf-8") for page, path in PAGES.items()}
    for marker in MARKERS:
        row = "| M{} | `{}` | {} | {} | {} | {} |"
        assert row.format(*marker[:5], "yes" * marker.depends_on_rate) in text["markers.md"]
    for options, page in (
        (Parameters, "model.md"),
        (Settings, "observer.md"),
        (Reading, "recordings.md"),
    ):
        for spec in fields(options):
            assert (
                f"`{spec.name}`" in text[page] or f"`--{spec.name.replace('_', '-')}" in text[page]
            )


def test_every_link_leads_somewhere():
    for path in PAGES.values():
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
            target = path.parent / file if file else path
            assert target.exists(), f"{path.name}: {file}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
                assert anchor in [
                    re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles
                ], f"{path.name}: {anchor}"
