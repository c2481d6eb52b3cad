"""What the page is sent, without a browser."""

import io
import sys
from dataclasses import replace

import numpy as np
import pytest

from shepherdabm import Tracks
from shepherdabm.app import views, whole
from shepherdabm.app.activity import without_bars
from shepherdabm.app.session import Session
from shepherdabm.app.views import log
from shepherdabm.app.views.progress import flock_in_words
from shepherdabm.core.arrays import to_xy
from shepherdabm.core.kinds import KINDS
from shepherdabm.core.progress import progress_bar
from shepherdabm.storage.saved import SavedRun


def live(steps, **options):
    session = Session(**options)
    session.advance(steps)
    return session


def replay(tracks):
    session = Session()
    session.replay(SavedRun(tracks, {}))
    return session


def tab(session, name, sheep=None):
    session.tab, session.selected = name, sheep
    return views.panels_view(session)["body"]


def walkers(n_frames=600, follows=False, **options):
    """Four animals that wander, of which the second may take the first's heading 5 frames later."""
    heading = np.random.default_rng(0).normal(0, 0.3, (n_frames + 5, 4)).cumsum(axis=0)
    now = heading[5:].copy()
    if follows:
        now[:, 1] = heading[:-5, 0]
    return Tracks(to_xy(np.exp(1j * now).cumsum(axis=0) + 100 + 100j), **options)


def holds(box, x, y):
    return box[0] <= x <= box[2] and box[1] <= y <= box[3]


@pytest.fixture(scope="module")
def finished():
    return live(5000)


def test_penned_sheep_are_counted_and_stay_in_the_picture(finished):
    counts = set()
    for frame in [0, *range(finished.last - 200, finished.last + 1)]:
        finished.seek(frame)
        view = views.field_view(finished)
        counts.add(len(view["penned"]))
        assert all(holds(view["flock_box"], *xy) for xy in finished.model.tracks.sheep[frame])
        assert (view["ending"] is None) == (frame < finished.last)
    assert {0, 20} < counts
    assert view["ending"] == (f"The flock is home after {finished.last:,} steps.", True)


def test_a_run_that_fails_says_how_far_it_got():
    session = live(50, max_steps=30)
    words = "after 30 steps, with 0 of 20 sheep penned."
    assert views.field_view(session)["ending"] == (f"Out of time {words}", False)
    session.replay(session.keep()[0])
    session.seek(30)
    assert views.field_view(session)["ending"] == (f"The saved run ends {words}", False)
    view = views.field_view(live(50, max_steps=30, layout="open_field"))
    assert view["penned"] is None and view["ending"][0].endswith("short of the goal.")


def test_the_whole_field_holds_all_of_a_goal_at_the_origin():
    assert holds(views.field_view(replay(walkers(30, goal=(0, 0))))["field_box"], 0, 0)
    assert not holds(views.field_view(replay(walkers(30)))["field_box"], 0, 0)
    view = views.field_view(live(0, layout="open_field"))
    x, y, radius = view["goal"]
    assert holds(view["field_box"], x - radius, y - radius)


def test_shares_use_the_whole_range_of_colours(finished):
    finished.colour_by = "share"
    finished.seek(300)
    levels = np.frombuffer(views.field_view(finished)["levels"], np.uint8)
    assert np.histogram(levels, 4, (0, 254))[0].all()
    finished.seek(0)
    assert "no interaction" in views.field_view(finished)["legend"]["entries"][0][0]


def test_the_count_of_right_types_agrees_with_the_crosses():
    session = live(300)
    session.change(session.members("A7"), **KINDS["A4"]._asdict())
    session.advance(1)
    n_wrong = len(views.field_view(session)["wrong"])
    n_named = 20 - session.moment.kinds.count("unknown")
    assert n_wrong > 3
    accuracy = views.panels_view(session)["summary"]["accuracy"]
    assert accuracy.endswith(f", {n_named - n_wrong} of {n_named} types now")


def test_kept_labels_follow_the_window_a_change_and_attention():
    session = live(20, n_sheep=6, scenario="S5")
    first = session.labels
    session.change(session.model.sheep[:1], **KINDS["A4"]._asdict())
    assert session.labels is first  # the change acts on the next step
    session.advance(1)
    assert session.labels.true == ["A4", *first.true[1:]] and first.true[0] == "A7"
    session.seek(20)
    assert session.labels == first
    session.set_eta(1)
    assert len(session.labels.attention) > len(first.attention) > 0
    session.seek(0)
    assert session.labels.attention == []


def test_types_and_scenarios_are_explained():
    session = live(0, scenario="S1", n_sheep=5)
    assert flock_in_words(session) == "these sheep: 4 classic (A7), 1 scout (A1)"
    tips = {name: tip for name, _, tip in views.field_view(session)["legend"]["entries"]}
    assert tips["scout (A1)"] == "cohesion 0.5, separation 2, dog repulsion 0.5, speed 1.5"
    assert "not shown enough" in tips["unknown"]


def test_long_jobs_are_announced_and_always_end(monkeypatch):
    monkeypatch.setattr("shepherdabm.observation.logs.POSITIONS_PER_PASS", 1)
    session, jobs = Session(), []
    session.activity.announce = jobs.append
    session.replay(SavedRun(walkers(200), {}))
    start, first, *_, last, end = jobs
    assert (start, end) == ({"words": "Observing"}, {}) and 0 < first["share"] < last["share"] == 1
    for name, words in (("sheep", "Fitting"), ("leaders", "Looking")):
        jobs.clear()
        tab(session, name, 0), tab(session, name, 0)
        assert [job.get("words", "")[:7] for job in jobs] == [words, ""]
    with pytest.raises(ZeroDivisionError), session.activity.doing("Dividing") as done:
        done(1 / 0)
    assert jobs[-2:] == [{"words": "Dividing"}, {}]


def test_the_servers_terminal_gets_errors_and_no_bars(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := io.StringIO())
    terminal.isatty = lambda: True
    with without_bars(), progress_bar("fitting") as bar:
        assert bar.disable
        print("an error", file=sys.stderr)
    with progress_bar("fitting") as bar:
        assert not bar.disable
    assert "an error" in terminal.getvalue()


def test_the_log_groups_changes_and_uses_the_side_bars_words():
    session = live(3)
    session.change(session.members("A7"), **KINDS["A4"]._asdict())
    session.advance(1)
    session.change(session.model.sheep[:2], speed=2.0)
    session.change(session.model.sheep[:2], speed=0.1 + 0.2)
    session.change(session.model.dogs, flock_radius_factor=2.0, when_near="stand_still")
    assert [row[:2] for row in tab(session, "events")["rows"]] == [
        (4, "Set the move close to a sheep of the dog to standing still"),
        (4, "Set tolerance of the dog to 2"),
        (4, "Set speed of sheep 0 and 1 to 0.3"),
        (3, "Made every classic (A7) into the type nomad (A4)"),
    ]


def test_the_log_goes_back_to_the_start(finished, monkeypatch):
    finished.seek(finished.last)
    everything = tab(finished, "events")
    assert not everything["more"]
    assert everything["rows"][-1].step == finished.totals.relabelled.array[0, 0]
    monkeypatch.setattr(log, "PAGE", 3)
    monkeypatch.setattr(finished, "log_pages", 2)
    assert tab(finished, "events") == {"rows": everything["rows"][:6], "more": True}


def test_dated_tracks_show_the_time_of_day():
    session = replay(walkers(30, dt=60, start=1441868400, time_unit="s"))
    session.seek(5)
    assert views.player_view(session)["clock"].endswith("2015-09-10 07:05:00 UTC")
    session = replay(walkers(30, dt=60, start=140, time_unit="s"))
    session.seek(5)
    assert views.player_view(session)["clock"].endswith("300 s")


def test_the_planners_intention():
    assert views.field_view(live(25))["plan"] is None
    session = live(1, dog="Planner", n_sheep=5)
    assert "until its first plan" in views.field_view(session)["plan"]["words"]
    session.advance(25)
    view, plan = views.field_view(session)["plan"], session.model.dog.plan
    assert plan.name in view["words"]
    assert np.frombuffer(view["points"], complex)[-1] == plan.dogs[-1, 0]
    session.seek(3)
    assert "points" not in views.field_view(session)["plan"]


def test_a_recording_has_fitted_traits_and_a_run_has_types():
    body = tab(replay(walkers(2000)), "sheep", 2)
    assert (body["kind"], body["beliefs"], body["traits"]) == (None, [], [])
    inertia = body["fitted"]["rows"][0]
    assert inertia["name"] == "inertia" and 0.8 < float(inertia["text"].split()[0]) < 1.1
    assert "whole recording" in body["fitted"]["note"]
    body = tab(live(30), "sheep", 2)
    assert body["fitted"] is None and len(body["beliefs"]) == 8


@pytest.mark.parametrize("n_frames", [1, 8])
def test_a_short_recording_shows_no_traits_and_no_leader(n_frames):
    session = replay(walkers(n_frames))
    assert not tab(session, "sheep", 0)["fitted"]["rows"]
    assert tab(session, "leaders")["verdict"].startswith("No leader was found")


def test_who_leads():
    tracks = replace(walkers(follows=True), dt=0.5, time_unit="s")
    session = replay(tracks)
    assert "leading" not in vars(session.whole)
    body = tab(session, "leaders")
    assert body["pairs"] == ["Sheep 0 leads Sheep 1 by 2.5 s"]
    assert tab(replay(walkers()), "leaders")["pairs"] == []
    session.restart()
    assert views.panels_view(session)["tab"] == "flock"


def test_a_recording_that_is_too_large_says_where_to_go(monkeypatch):
    monkeypatch.setattr(whole, "MOST_POSITIONS", 100)
    monkeypatch.setattr(whole, "MOST_PAIRS", 100)
    session = replay(walkers(30))
    assert "too large" in tab(session, "sheep", 0)["fitted"]["note"]
    assert "shepherdabm observe" in tab(session, "leaders")["verdict"]
