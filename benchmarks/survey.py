"""Time small and large surveys, from CSV files to tables, through Python and the command.

The command starts Python, chooses its own workers and writes `report.html`. Each figure is one run.
"""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from flocks import drive, long_table
from timing import heading, row, seconds, spell

from shepherdabm import survey

SIZES = [(4, 300, 14), (30, 300, 14), (6, 3000, 40)]  # recordings, frames, sheep


def write_study(folder, n_recordings, n_frames, n_sheep):
    folder.mkdir()
    for seed in range(n_recordings):
        long_table(drive(seed, n_frames, n_sheep)).to_csv(folder / f"drive{seed}.csv", index=False)


def command(*words):
    start = "import sys; from shepherdabm.cli import main; sys.exit(main())"
    subprocess.run([sys.executable, "-c", start, *words], check=True, capture_output=True)


def main():
    survey([drive(0, 100, 5)])  # so that no row pays for imports
    heading("recordings", "frames", "sheep", "one worker", "two", "speed-up", "the command")
    for size in SIZES:
        with TemporaryDirectory() as scratch:
            write_study(study := Path(scratch, "study"), *size)
            one, two = (seconds(partial(survey, study, workers=n)) for n in (1, 2))
            whole = seconds(partial(command, "survey", study, "--out", Path(scratch, "out")))
        row(*(f"{n:,}" for n in size), spell(one), spell(two), f"{one / two:.2f}×", spell(whole))


if __name__ == "__main__":
    main()
