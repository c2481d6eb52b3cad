"""Files to Tracks, and back."""

from shepherdabm.recordings.reader import open_run, read_tracks
from shepherdabm.recordings.saved import SavedRun, load_run, saving, write_run
from shepherdabm.recordings.writing import (
    check_file,
    check_folder,
    claiming,
    filling,
    whole_file,
    write_table,
)

__all__ = [
    "SavedRun",
    "check_file",
    "check_folder",
    "claiming",
    "filling",
    "load_run",
    "open_run",
    "read_tracks",
    "saving",
    "whole_file",
    "write_run",
    "write_table",
]
