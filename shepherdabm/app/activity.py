"""What the server is busy with, for the page to show if it takes a while."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stderr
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


def without_bars() -> AbstractContextManager[Any]:
    """The server's terminal counts as a log, where errors are written and no bar is drawn."""
    log: Any = _Log(sys.stderr)
    return redirect_stderr(log)


class _Log:
    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def isatty(self) -> bool:
        return False
