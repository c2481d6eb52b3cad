"""Failures in a user's code, in one line."""

from pathlib import Path
from traceback import extract_tb


def explain(error: BaseException) -> str:
    """What was raised, and on which line of the file that the catcher called into."""
    what, called = str(error), extract_tb(error.__traceback__)[1:]
    places = [
        (each.filename, each.lineno) for each in called if each.filename == called[0].filename
    ]
    if isinstance(error, SyntaxError) and error.filename:
        what, places = error.msg, [(error.filename, error.lineno)]
    where = f" ({Path(places[-1][0]).name}, line {places[-1][1]})" if places else ""
    return " ".join(f"{type(error).__name__}: {what}".removesuffix(": ").split()) + where
