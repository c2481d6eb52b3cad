"""Timing a job beside its baseline."""

import time
from statistics import median


def seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def race(*makers, rounds=5):
    """Median seconds of each job, taking turns. A maker sets its job up, untimed, and returns it."""
    laps = [[seconds(make()) for make in makers] for _ in range(rounds)]
    return [median(times) for times in zip(*laps, strict=True)]


def heading(*columns):
    print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|", flush=True)


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def spell(duration):
    scale, unit = (1, "s") if duration >= 1 else (1e3, "ms") if duration >= 1e-3 else (1e6, "µs")
    return f"{duration * scale:.3g} {unit}"
