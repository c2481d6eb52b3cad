"""Other people's files, as Tracks."""

from shepherdabm.recordings.reader import open_run, read_tracks

__all__ = ["open_run", "read_tracks"]
