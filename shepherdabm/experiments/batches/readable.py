"""Tables of estimates as people read them."""

import pandas as pd


def readable(table: pd.DataFrame) -> pd.DataFrame:
    """As text, with each interval in the cell of its estimate. `failed` shows if any did."""
    none_failed = "failed" in table and not table["failed"].any()
    shown = table.drop(columns="failed") if none_failed else table
    for name in table:
        if f"{name}_low" in table:
            ends = [f"{name}_low", f"{name}_high"]
            estimates = table[[name, *ends]].to_numpy()
            shown = shown.drop(columns=ends).assign(
                **{name: [in_words(name, *each) for each in estimates]}
            )
    return shown.rename(columns=lambda name: name.replace("_", " "))


def in_words(measure: str, value: float, low: float, high: float) -> str:
    """Such as "0.84 (0.80 to 0.88)"."""
    if pd.isna(value):
        return "–"
    sign = "+" if measure.endswith("difference") else ""
    digits = ".1%" if "success" in measure else ".2f" if measure.endswith("ratio") else ",.0f"
    form = f"{sign}z{digits}"
    return f"{value:{form}}" + ("" if pd.isna(low) else f" ({low:{form}} to {high:{form}})")


def markdown(table: pd.DataFrame) -> str:
    rows = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in rows)
