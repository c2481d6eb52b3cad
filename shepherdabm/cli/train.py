"""`shepherdabm train`."""

from pathlib import Path
from typing import Any

from shepherdabm.experiments.training import train
from shepherdabm.storage.writing import check_file, whole_file


def main(out: Path = Path("recogniser.json"), overwrite: bool = False, **options: Any) -> None:
    check_file(out, overwrite)
    if "types" in options:
        options["types"] = ", ".join(options["types"])
    with whole_file(out) as scratch:
        recogniser = train(**options, progress=True)
        recogniser.save(scratch)
    window = "any window" if recogniser.window is None else f"window {recogniser.window}"
    print(f"It knows {', '.join(recogniser.kinds)}, at {window}. Use it with --recogniser {out}")
