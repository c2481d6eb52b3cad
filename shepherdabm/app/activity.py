"""What the server is busy with, for the page to show if it takes a while."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Job = dict[str, Any]  # its words, and the share that is done if that is known; empty for none


class Activity:
    def __init__(self) -> None:
        self.announce: Callable[[Job], None] = lambda job: None  # until a page listens

    @contextmanager
    def doing(self, words: str) -> Iterator[Callable[[float], None]]:
        """Gives a function that takes the share done so far."""
        self.announce({"words": words})
        try:
            yield lambda share: self.announce({"words": words, "share": round(share, 2)})
        finally:
            self.announce({})
