"""The one progress bar."""

from collections.abc import Iterable
from multiprocessing import parent_process
from typing import Any

from tqdm.auto import tqdm

DELAY = 1.0  # seconds, within which a job needs no bar


def progress_bar(
    title: str, items: Iterable[Any] | None = None, *, shown: bool = True, **options: Any
) -> tqdm:
    """A tqdm bar that appears once a job proves slow, and is gone when the job is done.

    It shows in a terminal or a notebook: never in a log or a pipe, and never from a worker.
    """
    hidden = not shown or parent_process() is not None
    return tqdm(items, title, leave=False, delay=DELAY, disable=hidden or None, **options)
