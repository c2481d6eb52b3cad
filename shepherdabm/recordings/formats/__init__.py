"""An adapter for each format. Each gives tables whose columns are named as the file names them."""

from shepherdabm.recordings.formats.loading import Table, load
from shepherdabm.recordings.formats.text import NoPositions

__all__ = ["NoPositions", "Table", "load"]
