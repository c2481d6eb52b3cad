"""The `shepherdabm` command."""

from shepherdabm.cli.entry import main

__all__ = ["main"]
