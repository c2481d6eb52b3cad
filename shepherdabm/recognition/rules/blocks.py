"""Cuts recordings into blocks, since one step is far from independent of the next."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array

MOST_BLOCKS = 30
SHORTEST = 4  # horizons in a block
ENOUGH_RECORDINGS = 8  # for each to be a block, uncut
N_FOLDS = 5  # of a lone recording


class Piece(NamedTuple):
    """Frames of a recording. Blocks are left out for intervals, and folds for errors."""

    recording: int
    frames: Array
    block: int
    fold: int


def cut(starts: Sequence[Array], span: int) -> list[Piece]:
    """`starts` are each recording's frames from which a horizon of `span` frames can be learned."""
    usable = [(number, frames) for number, frames in enumerate(starts) if len(frames)]
    if len(usable) >= ENOUGH_RECORDINGS:
        blocks = _groups(len(usable), MOST_BLOCKS)
        return [Piece(*whole, block, block) for whole, block in zip(usable, blocks, strict=True)]
    length = max(SHORTEST * span, sum(map(len, starts)) / MOST_BLOCKS)
    pieces: list[Piece] = []
    for fold, (number, frames) in enumerate(usable):
        for part in np.array_split(frames, max(int(len(frames) / length + 1e-9), 1)):
            pieces.append(Piece(number, part, len(pieces), fold))
    if len(usable) == 1:
        folds = _groups(len(pieces), N_FOLDS)
        pieces = [piece._replace(fold=fold) for piece, fold in zip(pieces, folds, strict=True)]
        for last in np.flatnonzero(np.diff(folds)):  # no step is predicted in two folds
            frames = pieces[last].frames
            pieces[last] = pieces[last]._replace(frames=frames[: len(frames) - span + 1])
    return pieces


def _groups(count: int, most: int) -> list[int]:
    """A number for each of `count` things, which puts them in even runs."""
    return [number * min(count, most) // count for number in range(count)]
