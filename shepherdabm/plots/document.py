"""A page of text, tables and figures as one HTML file that needs nothing else."""

import io
from base64 import b64encode
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd


class Document:
    """Everything that goes in is escaped, so users' text stays text."""

    def __init__(self, title: str) -> None:
        self.title = title
        self._blocks: list[tuple[str, Any]] = []

    def heading(self, text: str) -> None:
        self._blocks.append(("heading", text))

    def text(self, *paragraphs: str) -> None:
        self._blocks += [("text", paragraph) for paragraph in paragraphs]

    def table(self, table: pd.DataFrame, folded_as: str = "") -> None:
        """With `folded_as`, the table is hidden behind those words until it is clicked."""
        rows = [[_cell(value) for value in row] for row in table.itertuples(index=False)]
        header = [str(name).replace("_", " ") for name in table.columns]
        self._blocks.append(("table", (header, rows, folded_as)))

    def figure(self, axes: Any, caption: str) -> None:
        """The figure that some axes are on."""
        image = io.BytesIO()
        np.ravel(axes)[0].figure.savefig(
            image, format="png", dpi=110, bbox_inches="tight", metadata={"Software": None}
        )
        self._blocks.append(("figure", (b64encode(image.getvalue()).decode(), caption)))

    def save(self, path: Path) -> None:
        template = jinja2.Template(
            Path(__file__).with_name("document.html").read_text("utf-8"), autoescape=True
        )
        path.write_text(template.render(title=self.title, blocks=self._blocks), encoding="utf-8")


def _cell(value: Any) -> str:
    if pd.isna(value):
        return "–"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return str(value)
