"""The `shepherdabm` command."""

from shepherdabm.cli.parser import main

__all__ = ["main"]
