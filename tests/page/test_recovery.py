"""A run outlives its socket, its tab and its server, and a link is not trusted."""

import base64
import zlib
from dataclasses import replace
from urllib.parse import urlsplit

import numpy as np
import pytest
import user
from harness import APP, serving
from playwright.sync_api import expect
from user import FIELD, button, status

from shepherdabm import load_run
from shepherdabm.app import links
from shepherdabm.app.session import OPENING, Session
from shepherdabm.core.checks import InputError
from shepherdabm.core.layouts import as_layout

RUN = {"format": 1, "recipe": OPENING, "changes": [], "last": 30, "frame": 10}
OWN_DOG = "from shepherdabm import Dog\n\n\nclass Collie(Dog):\n    speed = 2.5\n"
NOTE_SOCKETS = """
window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(...given) { super(...given); sockets.push(this); }
};
"""


def restored(link):
    session = Session()
    links.restore(session, link)
    while session.rebuilding:
        session.rebuild(0)
    return session


def test_a_link_gives_the_same_run_changes_and_step():
    layout = replace(as_layout("gate"), goal=(40, 30), name="drawn")
    mix = "scout:1, timid(2.5, 1, 2.5, 1):2"
    first = Session(layout=layout, scenario=mix, dog="ByHand", n_dogs=2, n_sheep=6, window=8)
    first.model.dog.send_to(250.123, 100)
    first.advance(25)
    first.change(first.members("timid"), speed=2.0)
    first.set_eta(0.9)
    first.advance(20)
    first.change(first.model.dogs, when_near="stand_still")
    first.seek(12)

    again = restored(links.describe(first))
    assert (again.frame, again.last, again.settings.eta) == (12, 45, 0.9)
    assert again.model.log.script == first.model.log.script
    for session in (first, again):
        session.advance(60)
    assert np.array_equal(again.model.tracks.sheep, first.model.tracks.sheep)
    assert np.array_equal(again.model.tracks.dogs, first.model.tracks.dogs)
    assert (again.model.layout, again.model.window) == (layout, 8)


def test_a_run_is_rebuilt_in_slices_and_is_described_in_full_meanwhile():
    run = RUN | {"changes": [[2000, "dog", "speed", 2.0]], "last": 5000}
    session = Session()
    links.restore(session, links.pack(run))
    session.rebuild(0)
    assert 0 < session.last < 2000
    assert links.unpack(links.describe(session)) == run
    session.restart()
    assert session.rebuilding is None


def with_recipe(**values):
    return links.pack(RUN | {"recipe": OPENING | values})


BAD_LINKS = {
    "layout file": (with_recipe(layout="field.geojson"), "layout must be one of"),
    "second spelling": (with_recipe(Layout="field.geojson"), "nothing else"),
    "recogniser": (with_recipe(recogniser="own.json"), "nothing else"),
    "marker": (with_recipe(markers="pace"), "nothing else"),
    "step limit": (with_recipe(max_steps=10**7), "nothing else"),
    "unknown dog": (with_recipe(dog="mine.Collie"), "dog must be one of"),
    "list": (with_recipe(scenario=["S1"]), "damaged"),
    "flock": (with_recipe(n_sheep=10**6), "from 1 to 5,000"),
    "steps": (links.pack(RUN | {"last": 10**6}), "from 0 to 5,150"),
    "memory": (
        links.pack(RUN | {"recipe": OPENING | {"n_sheep": 2000}, "last": 100_000}),
        "would not fit",
    ),
    "attribute": (links.pack(RUN | {"changes": [[1, "dog", "aim", 1]]}), "name must be one of"),
    "value": (links.pack(RUN | {"changes": [[1, "dog", "speed", -1]]}), "speed must be"),
    "target": (links.pack(RUN | {"changes": [[1, "dog 2", "speed", 1]]}), "does not have"),
    "late change": (links.pack(RUN | {"changes": [[31, 0, "speed", 1]]}), "from 0 to 30"),
    "short change": (links.pack(RUN | {"changes": [[1]]}), "damaged"),
    "format": (links.pack(RUN | {"format": 2}), "another version"),
    "cut short": (links.pack(RUN)[:-9], "cut short"),
    "no text": ("é%", "damaged"),
    "long": ("A" * (links.MAX_LETTERS + 1), "too large"),
    "packed tightly": (
        base64.urlsafe_b64encode(zlib.compress(b" " * 2 * links.MAX_UNPACKED)).decode(),
        "too large",
    ),
}


@pytest.mark.parametrize("case", BAD_LINKS)
def test_a_bad_link_is_refused_and_changes_nothing(case):
    (link, cause), session = BAD_LINKS[case], Session(run_seed=3)
    session.advance(2)
    before = links.describe(session)
    with pytest.raises(InputError, match=cause):
        links.restore(session, link)
    assert links.describe(session) == before


def change_a_run(page):
    """Leaves it paused at step 41, with a change at step 20."""
    user.pause(page)
    user.restart(page, lambda: user.enter(page, "Seed", 5))
    user.step_to(page, 20)
    user.choose(page, "Close to a sheep, it", "stands still")
    expect(status(page)).not_to_contain_text("restarted")
    user.step_to(page, 41)


def expect_that_run(page, path):
    expect(status(page)).to_have_text("The run is back at step 41.")
    expect(page.locator(FIELD)).to_have_attribute("data-frame", "41")
    expect(page.get_by_label("Seed", exact=True)).to_have_value("5")
    expect(page.locator(".controls .dog")).to_contain_text("stands still")
    saved = load_run(user.download(page, path / "run.zip"))
    assert saved.truth.script == ((20, "dog", "when_near", "stand_still"),)
    assert saved.tracks.n_frames == 42


def test_a_reload_and_a_link_bring_the_run_back(open_page, tmp_path):
    page = open_page()
    change_a_run(page)
    button(page, "Link").click()
    link = page.get_by_role("textbox", name="Link").input_value()
    page.reload()
    expect_that_run(page, tmp_path)

    other = open_page(link)
    expect_that_run(other, tmp_path)
    other.goto(link[:-9])
    expect(status(other)).to_contain_text("cut short")
    user.step_to(other, 42)


@pytest.mark.slow
def test_a_run_waits_for_a_server_that_has_its_dog(open_page, tmp_path):
    (own := tmp_path / "mine.py").write_text(OWN_DOG)
    with serving([*APP, "--file", own]) as (url, _):
        page = open_page(url)
        user.restart(page, lambda: user.choose(page, "Herded by", "Collie"))
        change_a_run(page)
    port = urlsplit(url).port
    with serving(port=port):
        expect(status(page)).to_contain_text("not 'Collie'")
    with serving([*APP, "--file", own], port=port):
        expect_that_run(page, tmp_path)
        expect(user.slider(page, "Speed", ".dog")).to_contain_text("2.50")


def test_a_dropped_socket_is_told_and_the_run_plays_on(open_page):
    page = open_page(prepare=lambda page: page.add_init_script(NOTE_SOCKETS))
    user.play_to(page, 10, 15)
    # The requests of the last moment go unanswered, and the notice may be up only briefly.
    step = page.evaluate("""() => new Promise((resolve) => {
        const notice = document.querySelector(".offline"), socket = sockets.at(-1);
        const frame = () => Number(document.querySelector(".field canvas").dataset.frame);
        new MutationObserver(() => notice.hidden || resolve(frame())).observe(notice, {attributes: true});
        let lost = 0;
        socket.send = () => ++lost === 2 && socket.close();
    })""")
    user.play_to(page, step + 10)
    expect(page.locator(".offline")).to_be_hidden()
    assert page.evaluate("sockets.length") > 1  # in the same page, with no reload


@pytest.mark.slow
def test_the_run_comes_back_from_a_restarted_server(open_page, tmp_path):
    with serving() as (url, _):
        page = open_page(url)
        change_a_run(page)
    expect(page.get_by_role("alert").filter(has_text="connection")).to_be_visible()
    with serving(port=urlsplit(url).port):
        expect_that_run(page, tmp_path)
        user.play_to(page, 50)
