"""Work shared over the machine's cores, with a progress bar."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from joblib import Parallel, delayed
from tqdm import tqdm

Result = TypeVar("Result")


def in_parallel(
    job: Callable[[Any], Result], cases: Sequence[Any], title: str, progress: bool
) -> Iterator[Result]:
    """`map(job, cases)`, in order."""
    results = Parallel(n_jobs=-1, return_as="generator")(delayed(job)(case) for case in cases)
    return iter(tqdm(results, title, len(cases), leave=False, disable=not progress))
