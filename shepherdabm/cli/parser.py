"""The command's words and flags."""

import re
from argparse import SUPPRESS, ArgumentParser
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn

from shepherdabm.core.checks import Choice, InputError, number


class _Parser(ArgumentParser):
    def __init__(self, **kwargs: Any) -> None:
        # Only the flags that are given reach a subcommand, so each default is written once.
        super().__init__(argument_default=SUPPRESS, allow_abbrev=False, **kwargs)
        # In "--goal -3,5" the second word is a value, as it is from Python 3.14.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def build_parser() -> ArgumentParser:
    from shepherdabm.core.reading import Reading  # these load numpy, so not until Ctrl-C is heeded
    from shepherdabm.core.settings import Settings

    parser = _Parser(prog="shepherdabm", description="Herd a flock, and recognise what it does.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    app = command("app", "Open the page in a browser.")
    app.add_argument(
        "--port", type=number, help="port on 127.0.0.1 (default: a free one from 8765)"
    )
    app.add_argument("--no-open", action="store_true", help="do not open a browser")
    app.add_argument("--recogniser", metavar="FILE", help="a file from `shepherdabm train`")
    app.add_argument("--layout", help="the field to start in: a name or a GeoJSON file")
    app.add_argument("--scenario", help="the flock to start with: S1 to S11, or a mix")
    app.add_argument("--dog", help="a dog's name, or one for each dog, with commas")
    _add_own_file(app)

    run = command("run", "Simulate and observe one run.")
    _add_out(run)
    run.add_argument("--animate", type=Path, metavar="FILE.gif", help="draw the run")
    run.add_argument("--repeat", type=Path, metavar="DIR", help="repeat a saved run")
    run.add_argument(
        "--seed",
        "--run-seed",
        dest="run_seed",
        metavar="SEED",
        type=number,
        help="default: drawn and recorded",
    )
    _add_model(run)

    batch = command("batch", "Run every combination of some parameters' values, over many seeds.")
    batch.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="SWEEP.toml",
        default=None,
        help="the sweep; flags override it",
    )
    _add_resumable(batch)
    batch.add_argument("--seeds", type=number, help="runs of each combination (default: 10)")
    batch.add_argument("--first-seed", type=number, help="where the seeds start (default: 0)")
    batch.add_argument(
        "--keep",
        nargs="*",
        metavar="WHAT",
        help="also each run's tracks, tables, or both, as Parquet",
    )
    batch.add_argument("--scheduler", metavar="ADDRESS", help="send the runs to a Dask cluster")
    _add_model(batch, nargs="+")

    benchmark = command("benchmark", "Compare dogs, yours included, on a standard set of tasks.")
    _add_resumable(benchmark)
    _add_own_file(benchmark, markers=False)
    benchmark.add_argument("--dog", dest="dogs", nargs="+", metavar="NAME", help="dogs to add")
    benchmark.add_argument("--without", nargs="+", metavar="NAME", help="Dog, Planner or both")
    benchmark.add_argument(
        "--parts", nargs="+", metavar="PART", help="such as paddock or walls (default: all)"
    )
    benchmark.add_argument(
        "--seeds", type=number, help="of each paddock scenario; the rest scale (default: 16)"
    )
    benchmark.add_argument(
        "--first-seed", type=number, help="where the seeds start (default: 5,000)"
    )
    benchmark.add_argument("--max-steps", type=number, help="one step limit for every part")
    benchmark.add_argument("--quick", action="store_true", help="one seed, and no recognition")

    observe = command("observe", "Run the observer on recorded tracks, or on a saved run.")
    observe.add_argument(
        "files", nargs="+", type=Path, metavar="FILE", help="tables, a .npy array, or a folder"
    )
    _add_out(observe)
    observe.add_argument(
        "--assume-world",
        metavar="LAYOUT",
        help="read types by the model's constants, in a named layout or a GeoJSON file; "
        "or 'fitted', to find the constants from the whole recording",
    )
    _add_fields(observe, "reading", Reading)
    _add_fields(observe, "the observer", Settings)

    fit = command("fit", "Learn each animal's rule from one recording or several.")
    _add_recordings(fit)
    _add_fields(fit, "reading", Reading)

    survey = command("survey", "Measure the animals of many recordings, and their repeatability.")
    _add_recordings(survey)
    survey.add_argument(
        "--group",
        metavar="PATTERN",
        help="finds the day or trial in a recording's name, such as 'trial[0-9]+'",
    )
    survey.add_argument("--workers", type=number, help="processes (default: up to one a core)")
    _add_fields(survey, "reading", Reading)
    _add_fields(survey, "the observer", Settings)

    study = command("study", "Repeat the paper's experiments, and write a report.")
    study.add_argument(
        "--out", type=Path, metavar="DIR", help="the same command resumes here (default: study)"
    )
    study.add_argument("--quick", action="store_true", help="a rough version, from far fewer runs")

    train = command("train", "Rebuild the recogniser, or train one for your own types or window.")
    _add_out(train, "FILE", "where to write it (default: recogniser.json)")
    train.add_argument("--types", nargs="+", help="types to add, such as 'timid(2.5, 1, 2.5, 1)'")
    _add_own_file(train)
    train.add_argument("--window", type=number, help="the one window it is for (default: any)")
    train.add_argument(
        "--runs",
        dest="n_runs",
        metavar="RUNS",
        type=number,
        help="runs to learn from (default: 1,100)",
    )
    train.add_argument(
        "--planner", action="store_true", help="rebuild the planner's outlook instead"
    )

    evaluate = command("evaluate", "Print how right the observer is on runs that it never saw.")
    evaluate.add_argument(
        "--seeds",
        dest="n_seeds",
        metavar="SEEDS",
        type=number,
        help="of each scenario (default: 10)",
    )
    _add_fields(evaluate, "the observer", Settings)
    return parser


def _add_out(
    parser: ArgumentParser, kind: str = "DIR", what: str = "folder for the results"
) -> None:
    parser.add_argument("--out", type=Path, metavar=kind, help=what)
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results")


def _add_resumable(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, metavar="DIR", required=True, help="the same command resumes here"
    )
    parser.add_argument("--workers", type=number, help="processes (default: one for each core)")


def _add_own_file(parser: Any, markers: bool = True) -> None:
    parser.add_argument(
        "--file",
        dest="own_file",
        type=Path,
        metavar="FILE.py",
        help="Python that defines your own sheep, dogs and markers",
    )
    if markers:
        parser.add_argument("--markers", nargs="*", metavar="NAME", help="markers from that file")


def _add_recordings(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="files, folders or saved runs"
    )
    _add_out(parser)
    parser.add_argument(
        "--files",
        metavar="HOW",
        help="'together' if a folder's files are one recording, or 'apart' (default: judged)",
    )
    parser.add_argument(
        "--horizon", type=number, help="time ahead to predict (default: 1, or a longer frame)"
    )


def _add_model(parser: ArgumentParser, nargs: str | None = None) -> None:
    from shepherdabm.core.parameters import Parameters
    from shepherdabm.core.settings import Settings

    herd = _add_fields(parser, "the herd", Parameters, nargs)
    herd.add_argument(
        "--set",
        dest="weights",
        action="extend",
        nargs="+",
        metavar="NAME=VALUE",
        help=f"a type's weight, such as A4_dog_repulsion={'1.5,1.9' if nargs else '1.5'}",
    )
    observer = _add_fields(parser, "the observer", Settings, nargs)
    observer.add_argument(
        "--unobserved", dest="observed", action="store_false", help="only record positions"
    )


def _add_fields(parser: ArgumentParser, title: str, options: Any, nargs: str | None = None) -> Any:
    """A flag for each field of a dataclass, with its meaning and default."""
    group = parser.add_argument_group(title)
    for spec in fields(options):
        if spec.name == "markers":
            _add_own_file(group)
            continue
        meaning, valid = spec.metadata["meaning"], spec.metadata["valid"]
        meaning += f": {valid}" if isinstance(valid, Choice) else ""
        meaning += "" if spec.default is None else f" (default: {spec.default})"
        group.add_argument(
            "--" + spec.name.replace("_", "-"),
            type=number if valid else str,
            nargs=nargs,
            metavar="X",
            help=meaning.replace("%", "%%"),
        )
    return group


def read_weights(assignments: Sequence[str]) -> dict[str, list[Any]]:
    """The values of `--set NAME=A,B`."""
    pairs = [assignment.partition("=") for assignment in assignments]
    for name, equals, _ in pairs:
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, such as A4_dog_repulsion=1.5, not {name!r}")
    return {name: [number(value) for value in values.split(",")] for name, _, values in pairs}
