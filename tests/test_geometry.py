import numpy as np
import pytest
import shapely

from shepherdabm import Dog, Layout, ShepherdModel
from shepherdabm.core.arrays import to_complex, to_xy
from shepherdabm.core.geometry import Ground, ground_of, to_corners
from shepherdabm.core.layouts import box

UTM = 712_345.678 + 9_876_543.21j
FIELD = box(0, 0, 100, 100)
WALL = box(49, 0, 51, 80)
CUP = [(40, 30), (70, 30), (70, 70), (40, 70), (40, 68), (68, 68), (68, 32), (40, 32)]


def ground(fence, *obstacles):
    return ground_of(fence and to_corners("", fence), tuple(to_corners("", o) for o in obstacles))


def turn(rng, n=None):
    return np.exp(2j * np.pi * rng.random(n))


def star(rng, n, radius):
    angles = 2 * np.pi * (np.arange(n) + 0.9 * rng.random(n)) / n
    return radius * rng.uniform(0.3, 1, n) * np.exp(1j * angles)


def random_field(rng, origin):
    """Blobs, thin walls that cross them and the fence, and pairs that share a corner or a side."""
    fence, obstacles = star(rng, rng.integers(5, 15), 100), []
    for place in 50 * rng.random(3) * turn(rng, 3):
        blob = place + star(rng, rng.integers(5, 9), 15)
        thin = to_complex(box(0, 0, rng.uniform(10, 90), 10 ** rng.uniform(-6, 0))) * turn(rng)
        wedge = [blob[0], blob[1], blob[0] + blob[1] - place]
        obstacles += [blob, blob[2] + thin, np.array(wedge), rng.choice(fence) + thin]
    return [to_xy(corners + origin).tolist() for corners in (fence, *obstacles)]


def free_ground(fence, *obstacles):
    solid = shapely.union_all([shapely.Polygon(each) for each in obstacles])
    return shapely.Polygon(fence).difference(solid)


def points_on(free, rng, n):
    xy = rng.uniform(free.bounds[:2], free.bounds[2:], (20 * n, 2))
    return to_complex(xy[shapely.contains_xy(free.buffer(-0.01), *xy.T)][:n])


def lines(start, end):
    return shapely.linestrings(to_xy(np.stack([start, end], axis=-1)))


def trespasses(walls, free, start, end):
    """A move that bent round a corner has a way that is no longer than the move asked for."""
    stop = walls.slide(start, end.copy())
    parts = shapely.get_parts(free)
    before, after = (shapely.contains_xy(parts[:, None], p.real, p.imag) for p in (start, stop))
    wrong = ~(before & after).any(axis=0)
    shapely.prepare(free)
    for at in np.flatnonzero(~wrong & ~shapely.covers(free, lines(start, stop))):
        reach = shapely.Point(start[at].real, start[at].imag).buffer(abs(end - start)[at] * 1.01)
        ends = shapely.multipoints(to_xy(np.array([start[at], stop[at]])))
        wrong[at] = not any(p.covers(ends) for p in shapely.get_parts(free & reach))
    return stop, wrong.sum()


@pytest.mark.parametrize("origin", [0, UTM])
@pytest.mark.parametrize("seed", range(6))
def test_nothing_passes_through_a_wall_or_sticks_to_one(seed, origin):
    rng = np.random.default_rng(seed)
    field = random_field(rng, origin)
    walls, free = ground(*field), free_ground(*field)
    corners = to_complex(shapely.get_coordinates(free))
    points = points_on(free, rng, 100)
    assert trespasses(Ground(), free, points, points + 30 * turn(rng, 100))[1] > 10
    for _ in range(25):
        at_a_joint = np.sign(corners[abs(corners - points[:, None]).argmin(axis=1)] - points)
        heading = np.where(rng.random(100) < 0.5, at_a_joint, turn(rng, 100))
        moves = heading * 10 ** rng.uniform(-3, 3, 100)
        points, n_wrong = trespasses(walls, free, points, points + moves)
        assert n_wrong == 0

    start = points.repeat(50)
    end = start + 0.5 * turn(rng, len(start))
    can = shapely.covers(free.buffer(-0.0009, join_style="mitre"), lines(start, end))
    can &= shapely.contains_xy(free.buffer(-0.01), end.real, end.imag)
    can &= shapely.distance(shapely.multipoints(to_xy(corners)), lines(start, end)) > 0.003
    assert can.sum() > 1000
    assert np.array_equal(walls.slide(start, end.copy())[can], end[can])


@pytest.mark.parametrize("origin", [0, UTM])
@pytest.mark.parametrize("angle", [0, 0.3, 2])
def test_a_slide_goes_past_the_joints_of_a_wall(angle, origin):
    spin = np.exp(1j * angle)
    bricks = [to_xy(to_complex(box(x, -1, x + 1, 0)) * spin + origin) for x in range(30)]
    walls, points = ground(None, *bricks), origin + spin * (np.linspace(0.5, 1.5, 11) + 0.5j)
    for _ in range(50):
        points = walls.slide(points, points + (0.5 - 1j) * spin)
    assert (points - origin) / spin == pytest.approx(np.linspace(25.5, 26.5, 11), abs=0.01)


@pytest.mark.parametrize("origin", [0, UTM])
@pytest.mark.parametrize("bend", [1e-8, 1e-6, 1e-3, 1, 3, 3.14])
def test_pushing_along_a_wall_does_not_open_the_next_joint(bend, origin):
    rng = np.random.default_rng(0)
    spin, after = turn(rng), 100 * np.exp(1j * bend)
    corners = [-100, 0, after] + ([100j] if bend < 2 else [])
    fence = to_xy(np.array(corners) * spin + origin)
    walls, points = ground(fence.tolist()), np.full(200, origin + (-90 + 0.01j) * spin)
    points = walls.slide(points, points - 1j * spin)
    for _ in range(40):
        dip = np.exp(-1j * 10 ** rng.uniform(-10, 0, 200))
        points = walls.slide(points, points + rng.uniform(0, 10, 200) * dip * spin)
    assert shapely.contains_xy(shapely.Polygon(fence), points.real, points.imag).all()
    assert np.median(((points - origin) / spin).real) > -2


def test_a_polygon_stops_moves_as_the_square_does():
    rng = np.random.default_rng(0)
    start = to_complex(rng.uniform(1, 99, (500, 2)))
    end = start + 60 * turn(rng, 500)
    clipped = to_complex(to_xy(end).clip(0, 100))
    assert ground(FIELD).slide(start, end.copy()) == pytest.approx(clipped, abs=0.002)


def test_a_move_ends_in_the_same_place_in_any_batch():
    rng = np.random.default_rng(0)
    field = random_field(rng, 0)
    walls, start = ground(*field), points_on(free_ground(*field), rng, 2000).reshape(100, 20)
    end = start + 20 * turn(rng, start.shape)
    together = walls.slide(start, end.copy())
    assert (together != end).mean() > 0.2
    assert np.array_equal(together, [*map(walls.slide, start, end.copy())])


@pytest.mark.parametrize(
    ("obstacles", "start", "target", "bends"),
    [
        ([WALL], 10 + 90j, 90 + 90j, []),
        ([WALL], 10 + 10j, 90 + 10j, [49 + 80j, 51 + 80j]),
        ([box(40, 20, 60, 60)], 10 + 45j, 90 + 45j, [40 + 60j, 60 + 60j]),
        ([box(40, 20, 60, 60)], 10 + 35j, 90 + 35j, [40 + 20j, 60 + 20j]),
        ([CUP], 60 + 55j, 90 + 55j, [40 + 68j, 40 + 70j, 70 + 70j]),
        (
            [box(30, 0, 50, 50), box(50, 50, 70, 80)],
            40 + 60j,
            60 + 40j,
            [50 + 80j, 70 + 80j, 70 + 50j],
        ),
        ([WALL], 10 + 10j, 90 - 10j, [49 + 80j, 51 + 80j]),
    ],
)
def test_the_shortest_way(obstacles, start, target, bends):
    walls, way = ground(FIELD, *obstacles), [start]
    while way[-1] != target and len(way) < 10:
        way.append(walls.towards(way[-1], target))
    assert way[1:-1] == pytest.approx(bends, abs=0.003)
    assert [*walls.slide(np.array(way[:-2], complex), np.array(way[1:-1], complex))] == way[1:-1]


def test_many_ways_at_once_are_those_of_each_alone():
    walls, rng = ground(FIELD, CUP, box(10, 10, 90, 12)), np.random.default_rng(0)
    points, targets = points_on(walls.region, rng, 60), to_complex(rng.uniform(-9, 109, (60, 2)))
    points[0] = np.nan
    bends = walls.towards(points, targets, 2.0)
    pairs = zip(points.tolist(), targets.tolist(), strict=True)
    assert bends.tolist() == [walls.towards(*pair, 2.0) for pair in pairs]
    assert 10 < (bends != targets).sum() < 50


def steps_to_arrive(obstacles, start, target, **options):
    class Naive(Dog):
        def aim(self, flock):
            return "driving", target

    layout = Layout(
        fence=box(0, 0, 300, 300),
        obstacles=obstacles,
        goal=(20, 280),
        sheep_start=box(280, 280, 290, 290),
        dog_start=start,
    )
    model = ShepherdModel(
        layout=layout, dog=Naive, n_sheep=2, run_seed=0, observed=False, **options
    )
    while abs(model.dog.point - target) > model.dog.speed and model.tick < 400:
        model.step()
    return model.tick


@pytest.mark.parametrize(("speed", "noise"), [(1.5, 0), (1.5, 0.3), (0.7, 0.3), (4, 0.3)])
@pytest.mark.parametrize(
    ("obstacles", "metres"),
    [
        ([], 30),
        ([CUP], 23.85 + 2 + 30 + 25),
        ([box(75, 0, 75.001, 100)], 2 * 47.43),
        ([box(75, 0, 76, 90), box(75, 90.5, 76, 300)], 38.08 + 1 + 37.7),
    ],
)
def test_a_dog_that_only_names_its_aim_gets_there(obstacles, metres, speed, noise):
    n_steps = steps_to_arrive(obstacles, (60, 55), 90 + 55j, dog_speed=speed, dog_noise=noise)
    assert metres / speed - 1.01 <= n_steps <= 1.1 * metres / speed + 4


def test_a_fast_flock_stays_on_its_side_of_a_thin_wall():
    def furthest(obstacles):
        starts = {"sheep_start": box(30, 30, 45, 70), "dog_start": (10, 50)}
        layout = Layout(fence=FIELD, obstacles=obstacles, goal=(1, 1), pen_radius=0.1, **starts)
        fast = {"scenario": "racer(1, 2, 1, 40)", "dog_speed": 60, "n_dogs": 3}
        model = ShepherdModel(layout=layout, run_seed=0, max_steps=100, observed=False, **fast)
        model.run_model()
        return np.array([model.tracks.sheep[..., 0].max(), model.tracks.dogs[..., 0].max()])

    assert furthest([box(50, 0, 50.000001, 100)]).max() < 50 < furthest([]).min()
