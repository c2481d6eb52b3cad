"""A sweep written as TOML."""

import tomllib
from pathlib import Path
from typing import Any

from shepherdabm.core.checks import InputError, plain
from shepherdabm.experiments.batches.sweep import as_list


def read_sweep_file(path: Path) -> dict[str, Any]:
    """A TOML file's keys. `A4.speed`, or `speed` under `[A4]`, is `A4_speed`."""
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path} as TOML: {error}") from None
    flat: dict[str, Any] = {}
    for key, value in table.items():
        prefix = "" if plain(key) == "parameters" else f"{key}_"
        inner = (
            {prefix + name: each for name, each in value.items()}
            if isinstance(value, dict) and plain(key) != "scenario"
            else {key: value}
        )
        flat |= {plain(name): each for name, each in inner.items()}
    if "layout" in flat:
        layouts = as_list("layout", flat["layout"])
        flat["layout"] = [
            path.parent / name if Path(name).suffix else name for name in map(str, layouts)
        ]
    if "recogniser" in flat:
        flat["recogniser"] = [
            path.parent / str(file) for file in as_list("recogniser", flat["recogniser"])
        ]
    return flat
