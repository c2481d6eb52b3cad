import json
import re
import shlex
import subprocess
import sys
from dataclasses import fields
from importlib import import_module
from inspect import signature
from pathlib import Path

import pytest

from shepherdabm import Survey, fit_rule
from shepherdabm.cli.parser import build_parser
from shepherdabm.core.parameters import Parameters
from shepherdabm.core.reading import Reading
from shepherdabm.core.settings import Settings
from shepherdabm.experiments.batches import read_sweep_file
from shepherdabm.experiments.batches.runner import Batch
from shepherdabm.experiments.batches.sweep import Sweep
from shepherdabm.experiments.benchmark.runner import Benchmark
from shepherdabm.experiments.dataset import Dataset
from shepherdabm.markers import MARKERS
from shepherdabm.storage.saved import SavedRun

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
TOUR = ROOT / "docs/tour.ipynb"


def cells(kind):
    return [
        cell for cell in json.loads(TOUR.read_text("utf-8"))["cells"] if cell["cell_type"] == kind
    ]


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


def broken_links(text, path):
    """The relative links in a page's text that lead to no file, or to no heading in one."""
    broken = []
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(text)):
        target = path.parent / file if file else path
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path.name}: {file}#{anchor}")
    return broken


def prose(text):
    return re.sub(r"```.*?```", "", text, flags=re.S)


def anchors(path):
    titles = re.findall(r"^#+ (.*)", prose(path.read_text("utf-8")), re.M)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_every_link_leads_somewhere():
    texts = {path: path.read_text("utf-8") for path in [*PAGES.values(), ROOT / "CHANGELOG.md"]}
    texts[TOUR] = "".join(line for cell in cells("markdown") for line in cell["source"])
    assert [link for path, text in texts.items() for link in broken_links(text, path)] == []
    wrong = "[a](tour.ipynb) [b](#commands) [c](nowhere.md) [d](reference.md#nowhere)"
    assert len(broken_links(wrong, PAGES["reference.md"])) == 2


@pytest.fixture(scope="module")
def reference():
    """For each heading, the names in its tables' first column, each with its arguments."""
    _, *sections = re.split(
        r"^#+ `?([\w.]+)`?$", PAGES["reference.md"].read_text("utf-8"), flags=re.M
    )
    return {
        title: dict(
            entry
            for cell in re.findall(r"^\| (`.*?) \|", text, re.M)
            for entry in re.findall(r"`(\w+)(?:\((.*?)\))?`", cell)
        )
        for title, text in zip(sections[::2], sections[1::2], strict=True)
    }


def test_the_reference_is_complete(reference):
    commands = re.findall(r"^    (\w+)", build_parser().format_help(), re.M)
    assert sorted(reference["Commands"]) == sorted(commands)
    for module in ("shepherdabm", "shepherdabm.plots", "shepherdabm.envs"):
        assert sorted(reference[module]) == sorted(import_module(module).__all__)
    examples = [block for page in PAGES for block in blocks(page, "py(?:thon)?")]
    examples += ["".join(cell["source"]) for cell in cells("code")]
    imported = {
        (module, name)
        for module, names in re.findall(r"from (shepherdabm\S*) import (.*)", "\n".join(examples))
        for name in names.split(", ")
        if f"{module}.{name}" not in reference
    }
    assert ("shepherdabm.markers", "window_markers") in imported
    assert {
        (owner, name) for owner, name in imported if name not in reference.get(owner, ())
    } == set()


def test_the_reference_names_only_what_exists(reference, simulate):
    model = simulate(6, n_sheep=3)
    report = model.observer.report()
    made = [model, model.dog, model.observer, model.truth, model.tracks, report, report.at()]
    owners = {type(each).__name__: each for each in [*made, fit_rule(model.tracks)]}
    owners |= {each.__name__: each for each in (Batch, Benchmark, Dataset, SavedRun, Survey)}
    owners["Sheep"] = model.sheep[0]
    for title in reference.keys() - {"Reference", "Commands", "Modules", "Classes"}:
        owner = owners[title] if title in owners else import_module(title)
        known = {*dir(owner), *getattr(owner, "__dataclass_fields__", ())}
        assert reference[title] and reference[title].keys() <= known, title
        for name, arguments in reference[title].items():
            if arguments:
                taken = signature(getattr(owner, name)).parameters
                assert set(arguments.split(", ")) <= taken.keys(), f"{title}.{name}"


def test_the_tour_is_stored_without_outputs():
    stored = [
        (cell["outputs"], cell["execution_count"], cell["metadata"]) for cell in cells("code")
    ]
    assert stored and all(each == ([], None, {}) for each in stored)


@pytest.mark.slow
def test_the_tour_runs_and_shows_its_pictures(tmp_path, monkeypatch):
    import nbclient  # slow to import, and the quick tests do without
    import nbformat

    monkeypatch.delenv("MPLBACKEND", raising=False)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    tour = nbclient.execute(nbformat.read(TOUR, as_version=4), cwd=tmp_path)
    for cell in (cell for cell in tour.cells if cell.cell_type == "code"):
        n_pictures = sum("image/png" in output.get("data", ()) for output in cell.outputs)
        assert n_pictures == cell.source.count("plots.plot_"), cell.source
        assert [each.text for each in cell.outputs if each.get("name") == "stderr"] == []
