"""How complex a sheep's sequence of headings is: M28, M41 and M42."""

import numpy as np

from shepherdabm.core.arrays import EPS, TINY, Array, chunks
from shepherdabm.markers.windows import Values, Windows

N_SECTORS = 8


def complexity(windows: Windows) -> Values:
    n_steps = windows.n_steps
    sector = np.floor(windows.heading * (4 / np.pi) + (0.5 + EPS)).astype(int) & (N_SECTORS - 1)
    cells = sector * windows.size + windows.bodies
    visits = np.bincount(cells.ravel(), minlength=N_SECTORS * windows.size)
    # Unit directions have a total power of L², by Parseval's theorem.
    power = (np.abs(np.fft.fft(windows.direction, axis=0)) / n_steps) ** 2

    effort = np.zeros(windows.size)
    for some in chunks(len(windows.moving_sheep), 50_000 // n_steps):  # bounds the table of pairs
        sheep = windows.moving_sheep[some]
        effort[sheep] = effort_to_compress(sector.T[sheep])
    return {
        28: effort,
        41: _entropy(power) / np.log2(n_steps),
        42: _entropy(visits.reshape(N_SECTORS, -1) / n_steps),
    }


def _entropy(shares: Array) -> Array:
    return np.abs((shares * np.log2(shares + TINY)).sum(axis=0))


def effort_to_compress(sequences: Array) -> Array:
    """Nagaraj's (2013) count of the passes that make each row of small whole numbers constant.

    The rows lie end to end in one array, and each pass serves them all. A row leaves once no
    pair repeats in it: from there every pass shortens it by one, until one symbol is left.
    """
    n_rows, length = sequences.shape
    effort = np.zeros(n_rows, int)
    rows, lengths = np.arange(n_rows), np.full(n_rows, length)
    symbols = np.append(sequences, 0)  # one spare, so that every symbol has a successor
    places = np.arange(sequences.size)
    n_symbols = symbols.max() + 1
    passes = 0
    while len(rows):
        ends = lengths.cumsum()
        starts, last = ends - lengths, ends - 1
        place = places[: ends[-1]]
        first, second = symbols[:-1], symbols[1:]

        # In a run such as 2 2 2 2, only every other pair counts.
        same = first == second
        same[last] = False
        run_start = np.maximum.accumulate(place * ~np.concatenate(([False], same[:-1])))
        counted = ~(same & ((place - run_start) & 1 == 1))
        counted[last] = False

        pair = first * n_symbols + second
        pair += (places[: len(rows)] * n_symbols**2).repeat(lengths)
        pair[~counted] = len(rows) * n_symbols**2
        frequency = np.bincount(pair)
        frequency[-1] = 0
        # The most frequent pair has the highest score and, of equals, the earliest.
        best = np.minimum.reduceat(place - frequency.take(pair) * len(place), starts)
        count, winner = np.divmod(best, len(place))

        varied = run_start[last] != starts
        goes_on = varied & (count < -1)
        effort[rows] = passes + varied * (lengths - 1)

        replaced = pair == pair[winner].repeat(lengths)
        first[replaced] = n_symbols
        kept = np.append(goes_on.repeat(lengths), True)
        kept[1:] &= ~replaced
        kept[-1] = True
        symbols = symbols.compress(kept)
        rows, lengths = rows[goes_on], (lengths + count)[goes_on]
        n_symbols += 1
        passes += 1
    return effort
