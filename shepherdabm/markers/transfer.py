"""Information transfer and storage (Schreiber 2000): M21 to M23, M26, M27 and M29 to M32."""

import numpy as np

from shepherdabm.core.arrays import EPS, Array, divide, mean_and_variance, stretches, wrap
from shepherdabm.markers.kraskov import kraskov
from shepherdabm.markers.windows import Values, Windows

EDGES = np.array([-1, -0.25, 0.25, 1])[:, None]  # between the five symbols, in mean sizes
NO_SIGN = 1e-12


def transfer(windows: Windows, estimator: str) -> Values:
    sheep = windows.moving_sheep
    with_centre = np.array([windows.centre[sheep], sheep])
    with_dog = np.array([with_centre[0] + 1 + windows.nearest_dog[sheep], sheep])
    with_centre, with_dog = (
        links.compress(windows.moves[links[0]], axis=1)
        for links in (with_centre, with_dog if windows.n_dogs else with_dog[:, :0])
    )
    couples = np.concatenate([windows.moving_pairs, with_centre, with_dog], axis=1)  # (2, C)
    n_pairs, n_couples = windows.moving_pairs.shape[1], couples.shape[1]
    partners = slice(n_pairs)
    centre = slice(n_pairs, n_couples - with_dog.shape[1])
    dog = slice(centre.stop, n_couples)

    # Links run both ways in each couple: first to second, then second to first.
    ends = windows.heading[1:-1].take(couples, axis=1)  # (L - 2, 2, C)
    relative = wrap(ends - ends[:, ::-1]).reshape(len(ends), -1)  # x: source less target
    estimate = _binned if estimator == "binned" else _by_neighbours
    local, storage = estimate(windows, relative, couples[::-1].ravel())
    forth, back = local[:, :n_couples], local[:, n_couples:]
    net = forth - back
    sign = (net > NO_SIGN).view(np.int8) - (net < -NO_SIGN).view(np.int8)

    m: Values = dict(zip((21, 22, 26, 27), np.full((4, windows.size), np.nan), strict=True))
    synchronicity = sign[:, centre] * np.abs(forth[:, centre] + back[:, centre])
    m[21][with_centre[1]], m[22][with_centre[1]] = mean_and_variance(synchronicity)
    m[26][sheep] = storage.sum(axis=0) / len(net)
    m[27][with_dog[1]] = (forth[:, dog] + back[:, dog]).sum(axis=0) / len(net)

    lead = np.array([net[:, partners].sum(axis=0), sign[:, partners].sum(axis=0, dtype=np.int16)])
    m[23], m[32] = windows.over_partners(lead[:, None] * [[1 / len(net)], [-1 / len(net)]])[0]
    m[29], m[30] = _ranks(np.array([m[32], m[27]]).reshape(2 * windows.n_windows, -1)).reshape(
        2, -1
    )
    m[31] = m[29] + m[30]
    return m


def _binned(windows: Windows, relative: Array, target: Array) -> tuple[Array, Array]:
    """Local transfer on each link and storage of each moving sheep, from one table a window."""
    sheep, window, n_windows = windows.moving_sheep, windows.window_of, windows.n_windows
    link_window = window[target]
    turn_size = _mean_size(windows.turn.take(sheep, axis=1), window[sheep], n_windows)
    turn = _symbols(windows.turn, turn_size[window])
    x = _symbols(relative, _mean_size(relative, link_window, n_windows)[link_window])
    history = 25 * window + (5 * turn[1:] + turn[:-1])  # the cell (window, y, p)

    cells = (5 * history).take(target, axis=1)
    cells += x
    ypx = np.bincount(cells.ravel(), minlength=125 * n_windows).reshape(-1, 5, 5, 5)
    yp = ypx.sum(axis=3, keepdims=True)
    px, p = ypx.sum(axis=1, keepdims=True), yp.sum(axis=1, keepdims=True)
    local = _log_ratio(ypx * p, px * yp).take(cells)

    cells = history.take(sheep, axis=1)
    yp = np.bincount(cells.ravel(), minlength=25 * n_windows).reshape(-1, 5, 5)
    y, p = yp.sum(axis=2, keepdims=True), yp.sum(axis=1, keepdims=True)
    return local, _log_ratio(yp * y.sum(axis=1, keepdims=True), y * p).take(cells)


def _mean_size(values: Array, window: Array, n_windows: int) -> Array:
    """Each window's mean absolute value of the columns that belong to it."""
    total = np.bincount(window, np.abs(values).sum(axis=0), n_windows)
    count = np.bincount(window, minlength=n_windows) * len(values)
    return np.maximum(divide(total, count, otherwise=0), 1e-6)


def _symbols(values: Array, size: Array) -> Array:
    """How many of its column's four edges each value exceeds."""
    exceeds = values > (EDGES * size + EPS)[:, None]
    return exceeds.view(np.int8).sum(axis=0, dtype=np.int8)


def _log_ratio(top: Array, bottom: Array) -> Array:
    """For counts. A cell with a count of zero is never looked up."""
    return np.log2(np.maximum(top, 1) / np.maximum(bottom, 1))


def _by_neighbours(windows: Windows, relative: Array, target: Array) -> tuple[Array, Array]:
    """The same local values as `_binned`, by Kraskov's method."""
    sheep, window = windows.moving_sheep, windows.window_of
    y, p = windows.turn[1:], windows.turn[:-1]
    local, storage = np.empty(relative.shape), np.empty((len(y), len(sheep)))
    for some in stretches(window[sheep, None]):
        own = sheep[some]
        storage[:, some] = kraskov(p[:, own], y[:, own])
        links = window[target] == window[own[0]]
        local[:, links] = kraskov(relative[:, links], y[:, target[links]], p[:, target[links]])
    return local, storage


def _ranks(values: Array) -> Array:
    """Rank within each row after rounding to 9 decimals: 1 is lowest, ties are averaged."""
    known = ~np.isnan(values)
    row = np.nonzero(known)[0]
    keys = np.rint(values[known] * 1e9).astype(np.int64) + (row << 44)  # rows never interleave
    ordered = np.sort(keys)
    places = ordered.searchsorted(keys) + ordered.searchsorted(keys, "right")
    ranks = np.full(values.shape, np.nan)
    ranks[known] = (places + 1) / 2 - row.searchsorted(row)
    return ranks
