"""Cells of text as numbers and as ids."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from shepherdabm.core.checks import InputError, Range, count
from shepherdabm.core.world import MAX_SHEEP
from shepherdabm.files.tables import FORMULA

FLOAT = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


def plain_text(column: pd.Series) -> pd.Series:
    """With full-width digits and the like as the ordinary ones."""
    text = column.astype("str")
    return text if text.str.isascii().all() else text.str.normalize("NFKC")


def to_numbers(column: pd.Series, decimal: str | None, notes: list[str]) -> Any:
    """Floats, in which whatever is missing or unreadable is NaN."""
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(float, na_value=np.nan)
    text = plain_text(column).str.replace(r"^\s*\+|[\s'’]", "", regex=True).str.replace("−", "-")
    text = _with_decimal_points(text, decimal)
    readable = text.str.fullmatch(FLOAT).to_numpy(bool)
    numbers = np.full(len(text), np.nan)
    numbers[readable] = pa.array(text[readable]).cast(pa.float64())
    junk = text[~readable]
    junk = junk[junk.str.contains(r"\d")]
    if len(junk) > max(0.1 * len(text), 1):
        raise InputError(
            f"{len(junk):,} cells are not plain numbers, such as {junk.iloc[0][:40]!r}"
        )
    if len(junk):
        notes.append(
            f"Took {count(len(junk), 'unreadable cell')}, such as {junk.iloc[0][:40]!r}, as missing."
        )
    return numbers


def _with_decimal_points(text: pd.Series, decimal: str | None) -> pd.Series:
    """The cells themselves say what a comma is, unless all are like 1,234."""
    commas = text[text.str.fullmatch(r"-?[\d.]*,[\d,.]*(?:[eE].*)?")]
    if commas.empty:
        return text
    if commas.str.contains(r",\d*[.,]").any():
        decimal = "point"
    elif not commas.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}").all():
        decimal = "comma"
    elif text.str.contains(".", regex=False).any():
        decimal = "point"
    elif decimal is None:
        raise InputError(
            f"{commas.iloc[0]} could be either of two numbers; say which with --decimal point or comma"
        )
    if decimal == "point":
        return text.str.replace(",", "")
    return text.mask(text.str.contains(","), text.str.replace(".", "").str.replace(",", "."))


def tidy_ids(ids: pd.Series) -> tuple[Any, list[Any]]:
    """Each row's animal, or -1 if it has none, and their names in natural order: 2 before 10."""
    codes, raw = pd.factorize(ids)
    Range(0, 4 * MAX_SHEEP).check("the number of animals (see --id-column)", len(raw))
    names = [tidy_id(name) for name in raw.tolist()]
    ordered = sorted(set(names) - {""}, key=_natural)
    places = {name: at for at, name in enumerate(ordered)}
    return np.array([*(places.get(name, -1) for name in names), -1], np.int16).take(codes), ordered


def tidy_id(name: Any) -> Any:
    if isinstance(name, float) and name.is_integer():  # whole numbers, in a column that had gaps
        return int(name)
    if isinstance(name, int):
        return name
    name = str(name).strip()
    return name[1:] if re.match(f"'{FORMULA}", name) else name


def _natural(name: Any) -> tuple[list[str], str]:
    return [
        part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(name))
    ], str(name)
