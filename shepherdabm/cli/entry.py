"""How a command starts and ends. Nothing slow is imported until a subcommand runs."""

import io
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from shepherdabm.cli.own_file import with_own_file
from shepherdabm.cli.parser import build_parser
from shepherdabm.core.checks import InputError


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status: 1 if it failed, 2 for bad input, 130 for Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name must not crash a console that lacks its letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with heeding_ctrl_c(at_once=False):
            options = vars(build_parser().parse_args(argv))
            command = import_module(f"shepherdabm.cli.{options.pop('command')}")
        with heeding_ctrl_c(at_once=True):
            return command.main(**with_own_file(options)) or 0
    except InputError as error:
        status, message = 2, str(error)
    except OSError as error:
        status, message = 1, str(error)
    except MemoryError:
        status, message = 1, "out of memory; ask for fewer sheep, steps or runs"
    except KeyboardInterrupt:
        status, message = 130, "interrupted"
    finally:
        if argv is None:  # the process is ending, and Python would report a Ctrl-C in its clean-up
            signal.signal(signal.SIGINT, signal.SIG_DFL)
    return fail(message, status)


def fail(message: str, status: int = 1) -> int:
    """Say in one line what went wrong, and return the exit status."""
    print("shepherdabm:", *message.splitlines(), file=sys.stderr)
    return status


@contextmanager
def heeding_ctrl_c(*, at_once: bool) -> Iterator[None]:
    """After Ctrl-C the block ends in KeyboardInterrupt, whatever a library has made of it.

    Imports are left to finish, not stopped `at_once`: they swallow the exception, or print it.
    """
    if threading.current_thread() is not threading.main_thread() or not callable(
        signal.getsignal(signal.SIGINT)
    ):
        yield  # Ctrl-C does not come here, as in a background job
        return
    pressed = False

    def note(*_: object) -> None:
        nonlocal pressed
        pressed = True
        if at_once:
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGINT, note)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
        if pressed:
            raise KeyboardInterrupt
