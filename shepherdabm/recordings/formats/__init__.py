"""An adapter for each format. Each gives tables whose columns are named as the file names them."""

from shepherdabm.recordings.formats.loading import Table, load

__all__ = ["Table", "load"]
