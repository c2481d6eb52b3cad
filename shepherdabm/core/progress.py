"""The one progress bar."""

from collections.abc import Iterable
from multiprocessing import parent_process
from threading import Event, Thread
from typing import Any

from tqdm.auto import tqdm

DELAY = 1.0  # seconds, within which a job needs no bar
TICK = 0.25  # seconds between redraws, while nothing is finished


def progress_bar(
    title: str, items: Iterable[Any] | None = None, *, shown: bool = True, **options: Any
) -> tqdm:
    """A tqdm bar that appears once a job proves slow, and is gone when the job is done.

    It shows in a terminal or a notebook: never in a log or a pipe, and never from a worker.
    Loop over it, or use it in a `with`.
    """
    hidden = not shown or parent_process() is not None
    return _TickingBar(items, title, leave=False, delay=DELAY, disable=hidden or None, **options)


def stopwatch(title: str, *, shown: bool = True) -> tqdm:
    """For a `with` block that has nothing to count: its title, and the time so far."""
    return progress_bar(title, shown=shown, bar_format="{desc}: {elapsed}")


class _TickingBar(tqdm):
    """tqdm draws only when an item ends, so a slow first one would leave the screen blank."""

    _ticker: Thread | None = None

    def __init__(self, *args: Any, **options: Any) -> None:
        # Every tick may draw, and none of them counts toward the rate.
        super().__init__(*args, miniters=0, smoothing=0, **options)
        if not self.disable:
            self._closing = Event()
            self._ticker = Thread(target=self._tick, daemon=True)
            self._ticker.start()

    def _tick(self) -> None:
        while not self._closing.wait(TICK):
            self.update(0)

    def close(self) -> None:
        if self._ticker and not self._closing.is_set():
            self._closing.set()
            self._ticker.join()  # or it could draw a bar that has been wiped
        super().close()
