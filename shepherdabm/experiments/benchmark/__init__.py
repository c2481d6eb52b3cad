"""The standard tasks on which dogs are compared."""

from shepherdabm.experiments.benchmark.runner import Benchmark, benchmark

__all__ = ["Benchmark", "benchmark"]
