"""A batch on one worker and on two. Usage: python benchmarks/batches.py [SEEDS]"""

import subprocess
import sys
import time
from contextlib import suppress
from tempfile import TemporaryDirectory

import psutil
from timing import heading, row

SWEEP = ["batch", "--scenario", "S1", "S5", "--n-sheep", "20", "50"]


def measure(n_workers, n_seeds):
    """Seconds, and the most memory that all its processes held in each half of the time."""
    with TemporaryDirectory() as folder:
        flags = ["--seeds", n_seeds, "--workers", str(n_workers), "--out", folder]
        start, memory = time.perf_counter(), []
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = psutil.Popen([sys.executable, "-m", "shepherdabm", *SWEEP, *flags], **quiet)
        while command.poll() is None:
            with suppress(psutil.Error):
                memory.append(
                    sum(each.memory_info().rss for each in [command, *command.children()])
                )
            time.sleep(0.5)
        assert command.returncode == 0
        return (
            time.perf_counter() - start,
            max(memory[: len(memory) // 2]),
            max(memory[len(memory) // 2 :]),
        )


if __name__ == "__main__":
    heading("workers", "seconds", "throughput", "peak MB, first half", "peak MB, second half")
    results = {n: measure(n, (sys.argv[1:] or ["60"])[0]) for n in (1, 2)}
    for n, (seconds, *peaks) in results.items():
        row(
            n,
            f"{seconds:.0f}",
            f"{results[1][0] / seconds:.2f}",
            *(f"{peak / 1e6:.0f}" for peak in peaks),
        )
