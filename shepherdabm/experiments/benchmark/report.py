"""The benchmark's tables for reading: as Markdown, and as a page with a figure."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from shepherdabm.experiments.batches.readable import markdown, readable
from shepherdabm.experiments.benchmark.runs import Plan
from shepherdabm.experiments.benchmark.tables import whole_parts
from shepherdabm.files.tables import write_table
from shepherdabm.plots.axes import blank
from shepherdabm.plots.comparisons import comparison_size, plot_comparison
from shepherdabm.plots.document import Document

NOTE = (
    "Brackets hold 95% intervals. Restricted steps are the mean up to the step limit, at which an "
    "unfinished run counts. Finished steps are among the pairs in which both runs finished."
)
TITLES = {
    "overview": "Overview: the ratio is to Furthest, on the seeds that both have",
    "results": "Each dog on all its seeds, for each part and its pieces",
    "comparison": "Against Furthest, on the seeds that both have",
    "teams": "Scattered flocks: larger teams against smaller",
    "recognition": "Does recognition help? Differences are from knowing what is recognised",
    "cost": "Processor time for a step with 20 sheep, which depends on the machine",
}


def as_markdown(tables: dict[str, pd.DataFrame]) -> str:
    sections = (f"## {title}\n\n{markdown(table)}" for title, table in _sections(tables))
    return "\n\n".join([NOTE, *sections])


def write_up(tables: dict[str, pd.DataFrame], plan: Plan, folder: Path) -> None:
    for name, table in tables.items():
        write_table(table, folder / f"{name}.csv")
    page = Document("Benchmark of dogs")
    page.text(f"Seeds count from {plan.first_seed:,}. {NOTE}")
    if plan.max_steps:
        page.text(f"Runs stop after {plan.max_steps:,} steps, which is not the standard limit.")
    if "comparison" in tables:
        rows = whole_parts(tables["comparison"])
        panels = plot_comparison(rows, blank(comparison_size(rows), ncols=3))
        panels[0].figure.savefig(folder / "benchmark.png", dpi=120)
        page.figure(panels, "Each dog against Furthest, on the same seeds.")
    for title, table in _sections(tables):
        page.heading(title)
        page.table(table)
    page.save(folder / "report.html")


def _sections(tables: dict[str, pd.DataFrame]) -> Iterator[tuple[str, pd.DataFrame]]:
    for name in filter(tables.__contains__, TITLES):
        yield TITLES[name], readable(tables[name]).map(_cell)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "–" if pd.isna(value) else f"{round(value, 2):g}"
    return str(value)
