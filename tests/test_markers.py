import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree
from scipy.special import digamma
from scipy.stats import rankdata

from shepherdabm import InputError, Tracks
from shepherdabm.core.arrays import to_complex, to_xy
from shepherdabm.core.settings import Settings
from shepherdabm.markers import MARKERS, flock_shape, kraskov, sliding_markers, window_markers
from shepherdabm.markers.complexity import effort_to_compress
from shepherdabm.markers.similarity import time_warp

GOLDEN = Path(__file__).with_name("golden")
ESTIMATORS = pytest.mark.parametrize("estimator", ["binned", "kraskov"])
SEEDS = pytest.mark.parametrize("seed", range(4))


def m(values, *numbers):
    """Columns by marker number."""
    return values[..., np.array(numbers) - 1].squeeze(-1 if len(numbers) == 1 else ())


def walk(headings, start=0j):
    return start + np.concatenate([np.zeros_like(headings[:1]), np.exp(1j * headings).cumsum(0)])


def scene(seed, n_sheep=8, n_frames=20, size=12):
    """Random walkers as points; the last is the dog."""
    rng = np.random.default_rng(seed)
    headings = rng.normal(0, 0.8, (n_frames - 1, n_sheep + 1)).cumsum(0)
    return walk(headings, to_complex(rng.uniform(0, size, (n_sheep + 1, 2))))


def markers_of(points, goal=30 + 5j, **options):
    xy = to_xy(np.ascontiguousarray(points))
    return window_markers(xy[:, :-1], xy[:, -1], (goal.real, goal.imag), **options)


@pytest.mark.parametrize("name", ["grazing_w20", "herded_w20", "herded_w60", "large_flock_w20"])
def test_golden_values(name):
    case = json.loads((GOLDEN / f"{name}.json").read_text())
    found = window_markers(case["sheep"], case["dog"], case["goal"], case["dt"])
    assert_allclose(found, np.array(case["markers"], float), rtol=0, atol=1e-6)


def test_kraskov_matches_jidt():
    case = json.loads((GOLDEN / "ksg.json").read_text())
    found = kraskov(case["source"], case["target"], case["past"])
    assert_allclose(found, case["local_bits"], rtol=0, atol=1e-6)


@pytest.mark.parametrize("n_samples", [5, 64, 1000])
def test_kraskov_counts_as_a_tree_does(n_samples):
    columns = np.random.default_rng(1).normal(size=(3, n_samples)).cumsum(0)
    x, y, p = (columns - columns.mean(1, keepdims=True)) / columns.std(1, keepdims=True)
    radius = KDTree(np.c_[x, y, p]).query(np.c_[x, y, p], 5, p=np.inf)[0][:, -1] - 1e-12

    def psi(points):
        return digamma(
            KDTree(points).query_ball_point(points, radius, p=np.inf, return_length=True)
        )

    expected = (digamma(4) - psi(np.c_[x, p]) - psi(np.c_[y, p]) + psi(np.c_[p])) / np.log(2)
    assert_allclose(kraskov(*columns), expected, atol=1e-9)


def test_kraskov_on_known_distributions():
    rng = np.random.default_rng(0)
    x, noise = rng.normal(size=(2, 4000))
    assert kraskov(x, x + noise).mean() == pytest.approx(0.5, abs=0.05)
    assert kraskov(*rng.integers(2, size=(3, 2000))).mean() == pytest.approx(0, abs=0.05)
    assert not kraskov(np.ones(4000), x, noise).any()


def test_a_straight_walk_by_hand():
    sheep = to_xy(np.arange(6)[:, None] * [3j, 3j] + [0, 4])
    found = window_markers(sheep, goal=(0, 100), dt=0.5)[0]
    assert_allclose(m(found, 1, 2, 3, 4, 5, 6), [6, 6, 6, 0, np.pi / 2, 0], atol=1e-12)
    assert_allclose(m(found, 11, 13, 14, 15, 24, 28, 41, 42), [0, 0, 0, 1, 0, 0, 0, 0], atol=1e-12)
    assert_allclose(m(found, 17, 18, 19, 20), [4, 0, 4, 4])
    assert np.isnan(m(found, 7, 8, 9, 10, 27, 30, 31)).all()


def test_turning_through_west_is_a_small_turn():
    sheep = walk(np.radians([179, -179, 179, -179, 179]))
    assert m(window_markers(to_xy(sheep[:, None])), 14) == pytest.approx(np.radians(2))


def test_a_pause_is_no_turn():
    sheep = 1j * np.array([0, 1, 1, 2, 2, 3])
    assert m(window_markers(to_xy(sheep[:, None])), 14) == 0


def test_exposure_by_hand():
    # In a row from the dog at 10, 11 and 30; the centre is at 17.
    found = markers_of(np.tile([10, 11, 30, 0j], (6, 1)))
    assert_allclose(m(found, 7), [1, 1 / (1 + 121 / (6 * 17)), 1 / (1 + 2 * 900 / (13 * 17))])
    assert_allclose(m(found, 9), [3 / 2, 3 / 2, 3 / 2])


def test_time_units_follow_dt():
    slow, fast = markers_of(scene(0)), markers_of(scene(0), dt=0.1)
    factors = np.ones(42)
    for power, numbers in {1: [1, 2, 3, 14], 2: [4, 11, 13], 4: [12]}.items():
        factors[np.array(numbers) - 1] = 10**power
    assert_allclose(fast, slow * factors)


def plain_effort(symbols):
    text, passes = "".join(chr(65 + symbol) for symbol in symbols), 0
    while len(set(text)) > 1:
        pair = max(map("".join, pairwise(text)), key=text.count)
        text, passes = text.replace(pair, chr(200 + passes)), passes + 1
    return passes


def test_effort_to_compress():
    assert effort_to_compress(np.array([[1, 2, 1, 2, 2, 2, 2], [3] * 7])).tolist() == [5, 0]
    rng = np.random.default_rng(0)
    for length, n_symbols in [(5, 2), (8, 2), (19, 2), (19, 8), (99, 3), (250, 8)]:
        rows = rng.integers(n_symbols, size=(60, length))
        rows[::2] = np.sort(rows[::2])
        assert effort_to_compress(rows).tolist() == [plain_effort(row) for row in rows]


@pytest.mark.parametrize(("length", "band"), [(5, 1), (9, 2), (14, 3), (40, 8)])
def test_time_warping_against_the_plain_recurrence(length, band):
    a, b = np.random.default_rng(0).uniform(-np.pi, np.pi, (2, length, 3))
    total = np.full((length + 1, length + 1, 3), np.inf)
    total[0, 0] = 0
    for i, j in np.ndindex(length, length):
        if abs(i - j) <= band:
            best = np.min([total[i, j], total[i, j + 1], total[i + 1, j]], axis=0)
            total[i + 1, j + 1] = best + np.abs(np.angle(np.exp(1j * (a[i] - b[j]))))
    assert_allclose(time_warp(a, b, band), total[-1, -1])


@pytest.mark.parametrize("side", [8, 20])
@pytest.mark.parametrize("dog", [-40 + 3j, 25 + 25j, 90 + 25j])
def test_a_large_flock_against_the_plain_definitions(dog, side):
    points = scene(1, n_sheep=side**2, n_frames=6, size=50)
    points[:, -1] = dog
    sheep, found = points[:, :-1] - dog, markers_of(points)
    seen_from = sheep[:, None, :] / np.sign(sheep)[:, :, None]
    between = (seen_from.real > 0) & (seen_from.real < np.abs(sheep)[..., None] - 1e-9)
    blockers = (between & (np.abs(seen_from.imag) <= 2)).sum(-1)
    centre = sheep.mean(1, keepdims=True)
    awareness = 1 / (1 + blockers * np.abs(sheep) ** 2 / np.abs((sheep - centre) * centre))
    assert_allclose(m(found, 7), awareness.mean(0))

    apart, far = np.abs(sheep[:, :, None] - sheep[:, None]), np.abs(sheep)
    order = np.ceil(side * (far - far.min(1)[:, None]) / np.ptp(far, axis=1)[:, None] - 1e-9)
    assert_allclose(m(found, 9), (side**2 / order.clip(1) / (apart <= 2).sum(-1)).mean(0))

    homes = sheep.mean(0)
    place = rankdata(np.abs(homes[:, None] - homes), axis=1)
    partners = ((place <= 21) | (place.T <= 21)) & (place > 1)
    assert_allclose(m(found, 18), [apart[:, i, row].var() for i, row in enumerate(partners)])
    assert_allclose(m(found, 29), rankdata(m(found, 32).round(9)))


def test_tied_partners_go_by_index():
    # Sheep 0 has 24 others at one distance. They have each other, so only 1 to 20 are partners.
    sheep = np.zeros((6, 25), complex)
    sheep[:, 1:] = 100
    sheep[:, 21:] += 1j * np.array([5, -5, 5, -5, 5, -5])[:, None]
    assert m(window_markers(to_xy(sheep)), 19)[0] == 100


@SEEDS
@pytest.mark.parametrize("n_sheep", [8, 30])
def test_shifting_and_renumbering_change_nothing(seed, n_sheep):
    points = scene(seed, n_sheep)
    found = markers_of(points)
    assert_allclose(markers_of(points + 500 - 70j, 530 - 65j), found, atol=1e-7)
    order = np.random.default_rng(seed).permutation(n_sheep)
    assert_allclose(markers_of(points[:, [*order, -1]]), found[order], atol=1e-9)


@SEEDS
@pytest.mark.parametrize(("angle", "changed"), [(1.0, [5, 28, 42]), (3 * np.pi / 4, [5])])
def test_turning_changes_only_the_compass(seed, angle, changed):
    turn = np.exp(1j * angle)
    found, turned = markers_of(scene(seed)), markers_of(scene(seed) * turn, (30 + 5j) * turn)
    kept = [marker.number for marker in MARKERS if marker.number not in changed]
    assert_allclose(m(turned, *kept), m(found, *kept), atol=1e-7)
    assert_allclose(np.exp(1j * m(turned, 5)), np.exp(1j * m(found, 5)) * turn)


@SEEDS
@ESTIMATORS
def test_transfer_finds_a_planted_leader(seed, estimator):
    rng = np.random.default_rng(seed)
    leader = rng.normal(0, 0.6, 100).cumsum()
    headings = leader[:-1, None] + rng.normal(0, 0.1, (99, 6))
    headings[:, seed] = leader[1:]
    found = window_markers(to_xy(walk(headings, 5 * np.arange(6))), estimator=estimator)
    assert m(found, 23).argmax() == seed


@ESTIMATORS
def test_an_absent_sheep_leaves_the_others_as_without_it(estimator):
    points = scene(0)
    without = markers_of(np.delete(points, 2, axis=1), estimator=estimator)
    points[7, 2] = np.nan
    found = markers_of(points, estimator=estimator)
    assert np.isnan(found[2]).all()
    assert_array_equal(np.delete(found, 2, axis=0), without)


def test_a_dog_with_a_gap_is_no_dog():
    points = scene(0)
    points[3, -1] = np.nan
    assert_array_equal(markers_of(points), window_markers(to_xy(points)[:, :-1], goal=(30, 5)))


@ESTIMATORS
@pytest.mark.parametrize("n_sheep", [5, 24])
def test_many_windows_in_a_pass_equal_one_at_a_time(estimator, n_sheep):
    points = scene(2, n_sheep, n_frames=70)
    points[:30, 0] = points[30, 0]
    points[40, 1] = points[62, -1] = np.nan
    settings = Settings(window=12, estimator=estimator)
    together = sliding_markers(points[:, :-1], points[:, -1:], 30 + 5j, settings)
    alone = [markers_of(points[at : at + 12], estimator=estimator) for at in range(0, 59, 3)]
    assert_allclose(together, alone, atol=1e-10)


def test_a_still_flock_has_exactly_the_markers_that_need_no_heading():
    found = markers_of(np.tile(scene(0)[0], (20, 1)))
    defined = [number + 1 for number in np.flatnonzero(~np.isnan(found).any(axis=0))]
    assert defined == [1, 2, 3, 4, 7, 8, 9, 10, 11, 12, 13, 17, 18, 19, 20]


def test_flock_shape_by_hand():
    now = np.array([[2 + 1j, 2 - 1j, -2 + 1j, -2 - 1j, np.nan]])
    assert_allclose(flock_shape(now - 1, now), [[5**0.5, 1, 2]])
    assert_allclose(flock_shape(now - [1j, 1j, 1j, -1j, 0], now), [[5**0.5, 0.5, 0.5]])
    assert_allclose(flock_shape(now, now), [[5**0.5, np.nan, np.nan]])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: window_markers(np.zeros((5, 3, 2))), "window must be a whole number from 6"),
        (lambda: window_markers(np.zeros((9, 3, 3))), r"shape \(frames, sheep, 2\)"),
        (lambda: window_markers(np.zeros((9, 3, 2)), np.zeros((8, 2))), r"dog must have shape \(9"),
        (lambda: window_markers(np.zeros((9, 3, 2)), dt=0), "dt must be"),
        (lambda: window_markers(np.full((9, 3, 2), 1e200)), "beyond the limit"),
        (lambda: Tracks(np.zeros((9, 2, 2)), ids=["a", "a"]), "2 sheep have the id 'a'"),
    ],
)
def test_bad_input_is_named(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
