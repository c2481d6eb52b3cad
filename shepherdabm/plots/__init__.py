"""Matplotlib pictures of runs."""
