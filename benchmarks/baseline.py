"""The markers' measures as a user would get them: pair by pair, from libraries.

It does the same kinds of work on the same data. Its values differ in detail, because the
libraries neither wrap angles nor pool counts over the flock.
"""

from itertools import combinations, pairwise

import numpy as np
import pyinform
from dtaidistance import dtw
from scipy import signal, stats
from scipy.spatial.distance import cdist


def library_markers(sheep, dog, goal):
    n_frames, n_sheep, _ = sheep.shape
    band = n_frames // 5
    centre = sheep.mean(axis=1)
    steps = np.diff(np.concatenate([sheep, centre[:, None], dog[:, None]], axis=1), axis=0)
    heading = np.ascontiguousarray(np.unwrap(np.arctan2(steps[..., 1], steps[..., 0]), axis=0).T)
    direction, turn = np.exp(1j * heading), np.diff(heading)
    symbols = np.digitize(turn, np.abs(turn).mean() * np.array([-1, -0.25, 0.25, 1]))
    apart = np.array([cdist(frame, frame) for frame in sheep])

    pairs = np.full((n_sheep, n_sheep, 8), np.nan)
    for i, j in combinations(range(n_sheep), 2):
        lags = signal.correlate(direction[i], direction[j], method="direct").real
        peak = lags[n_frames - 2 - band : n_frames - 1 + band].max()
        warping = dtw.distance_fast(heading[i], heading[j], window=band + 1, use_pruning=False)
        net = np.subtract(*both_ways(symbols[i], symbols[j]))
        for a, b, sign in ((i, j, 1), (j, i, -1)):
            flows = liang(heading[a, :-1], heading[b, :-1], turn[a])
            pairs[a, b] = peak, warping, sign * net.mean(), sign * np.sign(net).mean(), *flows

    awareness, risk = exposure(sheep, dog, centre, apart)
    rows = []
    for i in range(n_sheep):
        speed = np.linalg.norm(steps[:, i], axis=1)
        acceleration = np.linalg.norm(np.diff(steps[:, i], axis=0), axis=1)
        others, partners = np.delete(apart[:, i], i, axis=1), np.delete(pairs[i], i, axis=0)
        led, leads = both_ways(symbols[-2], symbols[i])
        series = speed, acceleration, awareness[:, i], risk[:, i], others
        sector = np.round(heading[i] / (np.pi / 4)).astype(int) % 8
        rows.append([
            *partners.mean(axis=0), *partners.var(axis=0),
            *(f(x) for x in (*series, np.sign(led - leads) * abs(led + leads)) for f in (np.mean, np.var)),
            np.linalg.norm(sheep[-1, i] - sheep[0, i]),
            np.linalg.norm(sheep[0, i] - goal) - np.linalg.norm(sheep[-1, i] - goal),
            stats.circmean(heading[i]), stats.circvar(heading[i]),
            acceleration.sum(), np.abs(turn[i]).mean(), others.max(), others.min(),
            pyinform.active_info(symbols[i], k=1),
            np.add(*both_ways(symbols[-1], symbols[i])).mean(),
            effort_to_compress(sector),
            stats.entropy(np.abs(np.fft.fft(direction[i])) ** 2),
            stats.entropy(np.bincount(sector)),
        ])  # fmt: skip
    table = np.array(rows)
    return table, stats.rankdata(table[:, [3, -4]], axis=0)


def both_ways(a, b):
    return pyinform.transfer_entropy(a, b, k=1, local=True), pyinform.transfer_entropy(
        b, a, k=1, local=True
    )


def liang(own, other, turn):
    design = np.column_stack([np.ones(len(own)), own, other])
    fit = np.linalg.lstsq(design, turn)[0]
    covariance = np.cov(own, other, bias=True) + 1e-12
    flow = fit[2] * covariance[0, 1] / covariance[0, 0]
    noise = np.mean((turn - design @ fit) ** 2) / (2 * covariance[0, 0]) + 1e-12
    return abs(flow) / (abs(flow) + noise), flow / (abs(flow) + abs(fit[1]) + noise), fit[1], noise


def exposure(sheep, dog, centre, apart):
    offset = (sheep - dog[:, None]) @ [1, 1j]
    far, middle = np.abs(offset), ((centre - dog) @ [1, 1j])[:, None]
    seen = offset[:, None] / np.sign(offset)[..., None]
    blockers = ((abs(seen.imag) <= 2) & (seen.real > 0) & (seen.real < far[..., None])).sum(-1)
    depth = (far - far.min(1, keepdims=True)) / np.ptp(far, axis=1, keepdims=True)
    order = np.ceil(np.ceil(far.shape[1] ** 0.5) * depth).clip(1)
    awareness = 1 / (1 + blockers * far**2 / np.abs((offset - middle) * middle))
    return awareness, far.shape[1] / (order * (apart <= 2).sum(-1))


def effort_to_compress(symbols):
    text, passes = "".join(map(str, symbols)), 0
    while len(set(text)) > 1:
        pair = max(map("".join, pairwise(text)), key=text.count)
        text, passes = text.replace(pair, chr(200 + passes)), passes + 1
    return passes
