"""Making recognisers from simulated runs."""

from shepherdabm.training.trainer import train

__all__ = ["train"]
