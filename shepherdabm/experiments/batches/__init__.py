"""Sweeps of parameters over seeds, which reach the disk as they finish and can be resumed."""

from shepherdabm.experiments.batches.runner import Batch, batch
from shepherdabm.experiments.batches.sweep_file import read_sweep_file

__all__ = ["Batch", "batch", "read_sweep_file"]
