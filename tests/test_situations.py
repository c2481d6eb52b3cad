"""Whether the dog is herding at all, and the reasons given. Each claim has its control."""

import re
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from shepherdabm import Dog, ShepherdModel, Tracks, World, observe
from shepherdabm.core.arrays import to_xy
from shepherdabm.core.kinds import SITUATIONS
from shepherdabm.experiments.dog_controls import CONTROLS, dog_controls, jitter
from shepherdabm.herding.scoring import balanced_accuracy
from shepherdabm.recognition import SituationReader, TeamReader, load_recogniser

SQUARE = np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])
OPEN = World(fence=None, pen=None)


def tracks_of(sheep, dog, **known):
    return Tracks(to_xy(np.asarray(sheep, complex)), to_xy(np.asarray(dog, complex)), **known)


def situations(tracks, scale=2):
    """Of the step into each frame after the first."""
    reader = TeamReader(tracks, scale, load_recogniser().of_situations)
    return np.array(SITUATIONS)[reader.see(*tracks.points()[:2]).situation]


def herding(words):
    return np.isin(words, ["collecting", "driving"])


def winding_drive(rate, gap=6):
    """A minute at 1.5 m/s, with the dog on the flock's trail."""
    seconds = np.arange(60 * rate) / rate
    heading = np.exp(0.8j * np.sin(seconds / 4))
    centre = (1.5 / rate * heading).cumsum()
    return centre[:, None] + SQUARE, centre - gap * heading


@pytest.mark.parametrize("rate", [1, 10, 50])
@pytest.mark.parametrize("scale", [0.01, 1, 4])
def test_only_the_dog_behind_the_flock_herds(rate, scale):
    sheep, dog = winding_drive(rate)
    rng, seconds = np.random.default_rng(0), np.arange(len(dog)) / rate

    def found(dog):
        return situations(tracks_of(scale * sheep, scale * dog, dt=1 / rate))[5 * rate :]

    assert herding(found(dog)).mean() > 0.95
    assert set(found(np.full(len(dog), dog[0]))) == set(found(dog[0] - seconds)) == {"idle"}
    for false in (
        dog[0] + jitter(rng, len(dog), 0.3, 0),
        dog[0] + jitter(rng, len(dog), 1, np.exp(-1 / (3 * rate))),
        sheep.mean(axis=1) * 2 - dog,  # ahead of the flock, which walks toward it
        dog[0] + 1.5j * seconds,
    ):
        assert herding(found(false)).mean() < 0.05


def test_the_body_radius_sets_any_scale():
    sheep, dog = winding_drive(10)
    in_pixels = situations(tracks_of(500 * sheep, 500 * dog), scale=1000)
    assert_array_equal(in_pixels, situations(tracks_of(sheep, dog)))
    assert herding(in_pixels).mean() > 0.9


@pytest.mark.parametrize("world", [None, OPEN])
def test_approaching_needs_a_dog_that_closes_in(world):
    flock, steps = np.tile(SQUARE, (40, 1)), 1.5 * np.arange(40)

    def found(dog, sheep=flock):
        return set(situations(tracks_of(sheep, dog, world=world))[10:])

    assert found(200 - steps) == {"approaching"}
    assert found(200 + steps) == found(200 + 0 * steps) == {"idle"}
    assert found(200 * np.exp(1j * steps / 200)) == {"idle"}  # it circles
    assert found(200 - steps, flock - 2 * steps[:, None]) == {"idle"}  # they are quicker
    assert found(200 + 0 * steps, flock + steps[:, None]) == {"idle"}  # they come to it


@pytest.mark.parametrize("layout", ["paddock", "open_field"])
def test_a_dog_with_no_speed_is_idle_from_the_start(simulate, layout):
    model = simulate(60, layout=layout, dog_speed=0)
    assert set(model.truth.situations) == {"idle"}
    assert set(model.observer.report().flock["situation"][1:]) == {"idle"}
    moving = simulate(60, layout=layout)
    assert "idle" not in {*moving.truth.situations, *moving.observer.report().flock["situation"]}


@pytest.mark.parametrize("layout", ["paddock", "open_field"])
@pytest.mark.parametrize("stop", [10, 250])
def test_a_dog_that_is_stopped_is_idle_until_it_goes_on(simulate, layout, stop):
    model = simulate(stop, scenario="S5", layout=layout, observed=False)
    for speed in (0, 1.5):
        model.dog.speed = speed
        for _ in range(80):
            model.step()
    true, found = model.truth.situations[1:] == "idle", situations(model.tracks) == "idle"
    assert_array_equal(np.flatnonzero(true), stop + np.arange(80))
    assert found[stop + 25 : stop + 80].all()
    assert not found[:stop].any() and not found[stop + 85 :].any()


@pytest.mark.parametrize(
    "options", [{"layout": "open_field"}, {"scenario": "S9"}, {"dog_speed": 3}]
)
def test_stromboms_dog_is_never_idle(simulate, options):
    model = simulate(1200, observed=False, **options)
    found = situations(model.tracks)
    assert np.mean(found == "idle") < 0.002
    codes = np.array([*map(SITUATIONS.index, found)])
    assert balanced_accuracy(codes, model.truth.situation_codes[1:]) > 0.95


@pytest.mark.parametrize("world", [World(), None])
def test_a_dog_may_wait_beside_a_flock_that_it_has_pinned(world):
    centre = np.minimum(200 + np.arange(400), 249) + 100j
    sheep, dog = centre[:, None] + SQUARE, centre - 6
    assert herding(situations(tracks_of(sheep, dog, world=world))[20:]).all()
    there_already = np.full(400, dog[-1])
    assert set(situations(tracks_of(sheep, there_already, world=world))) == {"idle"}


class StandOff(Dog):
    def aim(self, flock):
        furthest = flock[np.abs(flock - self.goal).argmax()]
        return "driving", furthest + 28 * np.sign(furthest - self.goal)


def test_a_dog_that_stands_off_is_at_work(simulate):
    model = simulate(700, scenario="S5", dog=StandOff, observed=False)
    at_work = herding(model.truth.situations[1:])
    assert at_work.sum() > 300
    assert herding(situations(model.tracks))[at_work].mean() > 0.9
    mirrored = replace(model.tracks, dog=model.tracks.dog[:, ::-1])
    assert herding(situations(mirrored))[:300].mean() < 0.3


def recalls(model):
    found, true = situations(model.tracks), model.truth.situations[1:]
    assert min(np.sum(true == "collecting"), np.sum(true == "driving")) > 50
    return [np.mean(found[true == mode] == mode) for mode in ("collecting", "driving")]


@pytest.mark.parametrize("options", [{}, {"layout": "obstacles", "n_dogs": 3}])
def test_a_dog_of_another_style_collects_while_there_is_a_stray(simulate, options):
    model = simulate(600, scenario="S7", dog="Furthest", observed=False, **options)
    assert min(recalls(model)) > 0.95


@pytest.mark.parametrize("layout", ["paddock", "gate"])
def test_stromboms_dog_is_judged_by_its_own_flock_radius(simulate, layout):
    model = simulate(900, scenario="S5", layout=layout, flock_radius_factor=0.4, observed=False)
    sheep = model.tracks.points()[0][:-1]
    gathered = np.abs(sheep - sheep.mean(axis=1, keepdims=True)).max(axis=1) < 2 * 20 ** (2 / 3)
    fetches = gathered & (model.truth.situations[1:] == "collecting")
    assert fetches.sum() > 30
    assert np.mean(situations(model.tracks)[fetches] == "collecting") > 0.7


STEPS = np.arange(500)
CREEPING = 0.3 * STEPS[:, None] + SQUARE
ON_THE_SPOT = 0.75j * (-1) ** STEPS


@pytest.mark.parametrize("world", [OPEN, None])
@pytest.mark.parametrize(
    "place",
    [
        -30 + ON_THE_SPOT,
        -55 + ON_THE_SPOT,
        -30 + 5j * np.sin(STEPS / 3),
        -30 + 3 * 1j ** (STEPS / 3),
    ],
    ids=["holds station", "stands far off", "weaves", "circles"],
)
def test_a_dog_that_keeps_up_behind_a_slow_flock_is_driving(place, world):
    def found(dog):
        return situations(tracks_of(CREEPING, dog, world=world))

    way = 0.3 * STEPS
    assert set(found(way + place)[100:]) == {"driving"}
    assert "idle" not in found(way + place)[50:]
    for false in (place, way - place, way + 1j * place):  # left behind, ahead and alongside
        assert not herding(found(false)[100:]).any()
    stops = (way + place)[np.minimum(STEPS, 300)]
    assert set(found(stops)[330:]) == {"idle"}


def test_sheep_that_run_beyond_its_reach_count_against_a_lone_dog():
    dog = 0.3 * STEPS - 30 + ON_THE_SPOT

    def share(*others, dogs=dog):
        sheep = np.column_stack([CREEPING, *others])
        return herding(situations(tracks_of(sheep, dogs, world=OPEN)))[150:].mean()

    rests, runs = np.full(500, 400 + 0j), 500 + 0.3 * STEPS
    assert share(rests, runs) == 0
    assert share(rests, rests + 50) == share(runs + 50, runs) == 1
    assert share(rests, runs, dogs=np.column_stack([dog, runs - 10j])) == 1

    sheep = np.column_stack([CREEPING, rests, runs])
    live = SituationReader(tracks_of(sheep, dog, world=OPEN), 2)
    plain = [live.see(sheep[t : t + 2], dog[t : t + 2]).plain[0] for t in range(len(dog) - 1)]
    assert {SITUATIONS[code] for code in plain[150:]} == {"idle"}


def test_a_lame_sheep_does_not_make_the_dog_idle(simulate):
    model = simulate(200, scenario="S5", observed=False)
    model.sheep[0].speed = 0
    for _ in range(400):
        model.step()
    assert np.mean(situations(model.tracks) == "idle") < 0.01


def test_the_controls_of_the_accuracy_table():
    model = ShepherdModel(scenario="S5", run_seed=4)
    model.run_model()
    shares = dog_controls(model)
    real, *false = shares.values()
    assert list(shares) == list(CONTROLS)
    assert real > 0.99 and max(false) <= 0.05


@pytest.mark.parametrize("known", [{}, {"world": None, "goal": None}])
@pytest.mark.parametrize("style", ["Dog", "Furthest"])
def test_a_frame_at_a_time_is_the_same_as_all_at_once(simulate, style, known):
    model = simulate(500, scenario="S4", run_seed=3, dog=style, observed=False)
    rng, tracks = np.random.default_rng(0), replace(model.tracks, **known)
    sheep, dog = tracks.points()[0].copy(), tracks.points()[1][:, 0].copy()
    dog[300:380] = dog[300]
    dog[:3] = dog[100:110] = sheep[200:203] = sheep[rng.random(sheep.shape) < 0.02] = np.nan
    whole, reader = SituationReader(tracks, 2).see(sheep, dog), SituationReader(tracks, 2)
    parts = [reader.see(sheep[t : t + 2], dog[t : t + 2]) for t in range(len(dog) - 1)]
    assert_array_equal(np.concatenate([part.plain for part in parts]), whole.plain)
    assert_allclose(np.concatenate([part.conduct for part in parts]), whole.conduct, atol=1e-9)
    assert len(set(whole.plain)) >= 4


def why(sheep, dog, frame=None, **known):
    known = {"dt": 0.5, "world": OPEN, "length_unit": "yd", "time_unit": "s"} | known
    return observe(tracks_of(sheep, dog, **known)).why("situation", frame)


# Three sheep in single file, each of which goes 2 to the right in a frame.
FILE = 2.0 * np.arange(30)[:, None] + np.array([-1, -0.5, 1.5])


def test_why_a_dog_is_driving():
    assert why(FILE, 2.0 * np.arange(30) - 6) == (
        "The dog is driving. It is 5 yd from the nearest sheep and 6 yd from the flock's centre. "
        "In the 2 s up to frame 29 it covered 8 yd, making 8 yd toward the flock's centre; "
        "the sheep closest to it moved 8 yd away from it. "
        "Before its last step the furthest free sheep was 1.5 yd from the centre; "
        "the step was 0° off the line to that sheep and 0° off the line to the centre."
    )


def test_why_quotes_the_angles_of_the_last_step():
    dog = 2.0 * np.arange(30) - 6 + 0j
    dog[-1] += 2j
    assert "45° off the line to that sheep and 45° off the line to the centre" in why(FILE, dog)
    dog[-1] = dog[-2]
    reason = why(FILE, dog)
    assert "In the last step it stood still" in reason and "°" not in reason


def test_why_a_dog_that_keeps_up_is_driving():
    sheep, dog = 0.25 * STEPS[:, None] + SQUARE, 0.25 * STEPS - 30 + 1j * (STEPS % 4 > 1) * 2
    reason = why(sheep, dog)
    found = re.search(r"From frame (\d+) to (\d+) the flock's centre went (\S+) yd away", reason)
    start, end, retreat = map(float, found.groups())
    assert retreat == pytest.approx(0.25 * (end - start), abs=0.1) and retreat >= 16
    assert reason.startswith("The dog is driving.")
    assert "From frame" not in why(FILE, 2.0 * np.arange(30) - 6)


def test_why_a_standing_dog_is_idle():
    assert why(FILE, np.full(30, -6)) == (
        "The dog is idle. It is 63 yd from the nearest sheep and 64 yd from the flock's centre. "
        "In the 1 s up to frame 29 it went nowhere; the sheep closest to it moved 4 yd away from it."
    )


def test_why_a_leaving_dog_is_idle():
    reason = why(FILE, -6 - 0.5 * np.arange(30), frame=10, dt=1, time_unit=None)
    assert "30 yd from the nearest sheep and 31 yd from the flock's centre" in reason
    assert "In the 4 steps up to frame 10 it covered 2 yd and made no headway" in reason


def test_why_a_dog_is_approaching():
    reason = why(FILE, 300 - 3.0 * np.arange(30), frame=20)
    assert reason.startswith("The dog is approaching. It is 198 yd from the nearest sheep and 200")
    assert "covered 12 yd, making 12 yd toward the flock's centre and ending 20 yd nearer" in reason
    assert "the sheep closest to it moved 8 yd toward it" in reason


def test_why_a_dog_that_the_sheep_walk_toward_is_not_herding():
    # In each of two legs the sheep are wholly out of line, by 2: the score falls by 2.2 - 1.
    reason = why(FILE * 4 - 6 * np.arange(30)[:, None], 18 - 2.0 * np.arange(30), frame=2)
    assert (
        "Its score for moving with these sheep is -2.4, and herding needs more than 2.5" in reason
    )


def test_why_claims_nothing_that_was_not_seen():
    dog = 2.0 * np.arange(30) - 6
    dog[10] = np.nan
    assert why(FILE, dog, frame=10) == "No dog is seen in this frame."
    for frame in (0, 11):
        assert why(FILE, dog, frame) == (
            "The dog is 5 yd from the nearest sheep and 6 yd from the flock's centre, "
            "but the frame before does not show both."
        )
    assert why(FILE, dog, goal=(59, 0)) == "The flock's centre is 1 yd from the goal."
    assert "goal" not in why(FILE, dog, frame=5, goal=(59, 0))
