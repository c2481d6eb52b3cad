"""`shepherdabm train`."""

from pathlib import Path
from typing import Any

from shepherdabm.core.checks import InputError
from shepherdabm.recognition.recogniser import recogniser_output
from shepherdabm.training.outlook import outlook_output, train_outlook
from shepherdabm.training.trainer import train


def main(
    out: Path | None = None, overwrite: bool = False, planner: bool = False, **options: Any
) -> None:
    if not planner:
        return _recogniser(out or Path("recogniser.json"), overwrite, **options)
    if options:
        raise InputError("--planner takes only --out and --overwrite")
    output = outlook_output(out or Path("outlook.json"), overwrite)
    output.check()
    text = train_outlook()
    with output.writing() as scratch:
        scratch.write_text(text, "utf-8")
    print(f"Saved in {output.path}. The planner reads shepherdabm/tactics/outlook.json.")


def _recogniser(out: Path, overwrite: bool, **options: Any) -> None:
    recogniser_output(out, overwrite).check()
    if "types" in options:
        options["types"] = ", ".join(options["types"])
    recogniser = train(**options)
    recogniser.save(out, overwrite=overwrite)
    window = "any window" if recogniser.window is None else f"window {recogniser.window}"
    flags = f"--recogniser {out}"
    if recogniser.markers:
        flags += f", your --file, and --markers {' '.join(recogniser.markers)}"
    print(f"It knows {', '.join(recogniser.kinds)}, at {window}. Use it with {flags}")
