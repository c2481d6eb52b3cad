"""Batches, training, evaluation and the paper's study."""
