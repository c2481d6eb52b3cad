"""`shepherdabm run`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from shepherdabm.checks import InputError
from shepherdabm.cli.parser import read_weights
from shepherdabm.experiments.runs import check_repeat, restart, save_run
from shepherdabm.herding import ShepherdModel
from shepherdabm.kinds import SITUATIONS, describe
from shepherdabm.recordings import check_folder, load_run


def main(
    out: Path | None = None,
    overwrite: bool = False,
    repeat: Path | None = None,
    weights: Sequence[str] = (),
    observed: bool = True,
    **options: Any,
) -> None:
    options |= {
        name: each[0] if len(each) == 1 else each for name, each in read_weights(weights).items()
    }
    if repeat and options:
        raise InputError(f"--repeat takes every parameter from {repeat}; drop {', '.join(options)}")
    saved = load_run(repeat) if repeat else None
    model = (
        restart(saved, observed=observed) if saved else ShepherdModel(observed=observed, **options)
    )
    if out:
        check_folder(out, overwrite)

    n_steps = saved.tracks.n_frames - 1 if saved else model.max_steps
    for _ in tqdm(range(n_steps), desc="herding", unit="step", leave=False):
        model.step()
        if not model.running:
            break
    if saved:
        check_repeat(model, saved)
    print(*summary(model), sep="\n")
    if out:
        save_run(model, out, overwrite=overwrite)
        print(f"Saved in {out}")


def summary(model: ShepherdModel) -> list[str]:
    parameters = model.parameters
    lines = [
        f"{describe(model.recipe['scenario'])}, {parameters.n_sheep} sheep, "
        f"{parameters.layout.replace('_', ' ')}, seed {model.run_seed}",
        f"Outcome: {model.outcome} after {model.tick:,} steps",
    ]
    if model.observed:
        seen = model.observer.analysis.findings.situation
        shares = np.bincount(seen, minlength=len(SITUATIONS)) / len(seen)
        parts = ", ".join(
            f"{name} {share:.0%}" for name, share in zip(SITUATIONS[:3], shares, strict=False)
        )
        right = np.mean(seen == model.truth.situation_codes)
        lines.append(f"Situations: {parts} ({right:.1%} right)")
    return lines
