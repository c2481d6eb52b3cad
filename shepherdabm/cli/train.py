"""`shepherdabm train`."""

from pathlib import Path
from typing import Any

from shepherdabm.recognition.recogniser import recogniser_output
from shepherdabm.training.trainer import train


def main(out: Path = Path("recogniser.json"), overwrite: bool = False, **options: Any) -> None:
    recogniser_output(out, overwrite).check()
    if "types" in options:
        options["types"] = ", ".join(options["types"])
    recogniser = train(**options, progress=True)
    recogniser.save(out, overwrite=overwrite)
    window = "any window" if recogniser.window is None else f"window {recogniser.window}"
    flags = f"--recogniser {out}"
    if recogniser.markers:
        flags += f", your --file, and --markers {' '.join(recogniser.markers)}"
    print(f"It knows {', '.join(recogniser.kinds)}, at {window}. Use it with {flags}")
