"""`shepherdabm run`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from shepherdabm.cli.parser import read_weights
from shepherdabm.cli.summary import findings
from shepherdabm.core.checks import InputError, count
from shepherdabm.core.kinds import describe
from shepherdabm.core.progress import progress_bar
from shepherdabm.experiments.runs import check_repeat, restart, snapshot
from shepherdabm.herding import ShepherdModel
from shepherdabm.herding.scoring import Scores
from shepherdabm.recordings.sources import source_files
from shepherdabm.storage.saved import RunFolder, load_run, recogniser_files


def main(
    out: Path | None = None,
    overwrite: bool = False,
    repeat: Path | None = None,
    animate: Path | None = None,
    weights: Sequence[str] = (),
    observed: bool = True,
    **options: Any,
) -> None:
    options |= {
        name: each[0] if len(each) == 1 else each for name, each in read_weights(weights).items()
    }
    observed = options.pop("observed", observed)
    if repeat and options:
        raise InputError(f"--repeat takes every parameter from {repeat}; drop {', '.join(options)}")
    saved = load_run(repeat) if repeat else None
    model = (
        restart(saved, observed=observed) if saved else ShepherdModel(observed=observed, **options)
    )
    for name in () if saved else model.setup.idle_weights:
        raise InputError(f"{name} would change nothing: the flock has no sheep of that type")
    if not saved:
        model.setup.check_size()
    inputs = source_files(repeat) if repeat else recogniser_files(vars(model.observer.settings))
    if Path(layout := str(options.get("layout", ""))).is_file():
        inputs.append(Path(layout))
    folder = RunFolder(out, overwrite, inputs) if out else None
    if folder:
        folder.check_run(snapshot(model), observed)
    if animate:
        from shepherdabm.plots import film  # matplotlib is slow to import

        if not observed:
            raise InputError("--animate needs an observed run")
        film.film_output(animate, overwrite, inputs).check()

    n_steps = saved.tracks.n_frames - 1 if saved else model.max_steps
    for _ in progress_bar("herding", range(n_steps), unit="step"):
        model.step()
        if not model.running:
            break
    if saved:
        check_repeat(model, saved)
    print(*summary(model), sep="\n")
    if folder:
        folder.save(snapshot(model), model.observer.report() if observed else None)
        print(f"Saved in {out}")
    if animate:
        film.animate(model.observer.report(), animate, model.truth)
        print(f"Drawn in {animate}")


def summary(model: ShepherdModel) -> list[str]:
    field = (model.setup.layout.name or "layout").replace("_", " ")
    lines = [
        f"{describe(model.recipe['scenario'])}, {model.n_sheep} sheep, "
        f"{count(model.n_dogs, 'dog')}, {field}, seed {model.run_seed}",
        f"Outcome: {model.outcome} after {model.tick:,} steps",
    ]
    if model.observed:
        report = model.observer.report()
        scores = model.scores or Scores(report, model.truth).shares()  # a repeat may stop midway
        right = (
            f"{name.split('_')[0]} {share:.1%}" for name, share in scores.items() if share >= 0
        )
        lines += [*findings(report), f"Right: {', '.join(right)}"]
    return lines
