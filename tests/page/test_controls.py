"""The controls show the run as it is, and Open settles a recording before it replaces the run."""

import io
import zipfile

import numpy as np
import pytest
import user
from playwright.sync_api import expect
from user import FIELD, button, status

from shepherdabm import ShepherdModel, load_run
from shepherdabm.app import files, views
from shepherdabm.app.controller import Controller
from shepherdabm.app.opening import Opening
from shepherdabm.app.session import Session
from shepherdabm.core.checks import InputError

ROWS = [
    f"03/04/2020 10:00:{t:02},{name},{100 + t + i},{100 + i + t % 3}"
    for t in range(50)
    for i, name in enumerate(["Ada", "Bea", "Cleo", "Rex"])
]
AMBIGUOUS = "\n".join(["time,id,x,y", *ROWS]).encode()
PLAIN = AMBIGUOUS.replace(b"03/04/2020", b"2020-04-03")


@pytest.fixture
def controller():
    controller = Controller(n_sheep=5)
    yield controller
    controller.close()


def tell(controller, do, buffers=(), **message):
    controller._obey(controller.files, {"do": do, **message}, buffers)


def upload(controller, *uploads):
    tell(controller, "begin upload")
    for place, (_, content) in enumerate(uploads):
        tell(controller, "upload", [content], file=place)
    tell(controller, "read", files=[(name, len(content)) for name, content in uploads])


def run_zip():
    session = Session(n_sheep=3)
    session.advance(25)
    return files.zipped(*session.keep())


def with_zip_field(content, offset, value):
    """The same zip, with one byte of its first directory entry changed."""
    at = content.index(b"PK\x01\x02") + offset
    return content[:at] + bytes([value]) + content[at + 1 :]


def test_a_mix_takes_the_names_of_types():
    def mix(text):
        return ShepherdModel(scenario=text).recipe["scenario"]

    assert mix("Scout:30, control detractor:70") == "A1:30, A2:70"
    assert (mix("nomad"), mix("classic"), mix("scout:20, classic:80")) == ("A4:1", "S5", "S1")
    with pytest.raises(InputError, match="did you mean scout"):
        mix("scouts:1")
    with pytest.raises(InputError, match="names A1 twice"):
        mix("scout, A1")


def test_reset_forgets_attention():
    session = Session()
    session.set_eta(0.9)
    assert session.settings.eta == 0.9
    session.restart()
    assert session.settings.eta == session.model.eta == 0.5


@pytest.mark.parametrize("window", [6, 9])
def test_a_trait_is_charted_up_to_the_newest_window(window):
    session = Session(window=window, n_sheep=4)
    session.selected, session.tab = 0, "sheep"
    session.advance(window + 9)
    for _ in range(2):
        session.advance(2)
        chart = np.frombuffer(views.panels_view(session)["body"]["traits"][0]["estimates"])
        assert chart[-3] == session.frame


def test_files_that_cannot_be_opened_are_named_and_the_run_stays(controller):
    model, good = controller.session.model, run_zip()
    for uploads, cause in [
        ([("cut.zip", good[:-200])], "cannot read cut.zip"),
        ([("locked.zip", with_zip_field(good, 8, 1))], "locked with a password"),
        ([("newer.zip", with_zip_field(good, 6, 99))], "cannot read newer.zip"),
        ([("run.zip", good), ("flock.csv", PLAIN)], "open it without flock.csv"),
        ([("flock.csv", PLAIN)] * 2, "2 of the files are called flock.csv"),
    ]:
        upload(controller, *uploads)
        assert cause in controller.message.value[0]
    tell(controller, "read", files=[("lost.csv", 10)])
    assert "lost.csv did not arrive" in controller.message.value[0]
    assert controller.session.model is model

    with zipfile.ZipFile(io.BytesIO(good)) as archive:
        upload(controller, *((name, archive.read(name)) for name in archive.namelist()))
    assert (controller.session.model, controller.session.last) == (None, 25)
    assert not controller.refused


def test_choices_belong_to_one_opening(controller):
    upload(controller, ("first.csv", AMBIGUOUS))
    preview = controller.files.preview
    assert [each["name"] for each in preview["options"] if each["asked"]] == ["date_order"]
    assert "--" not in preview["problem"]
    tell(controller, "choose", name="date_order", value="day_first")
    tell(controller, "pick dog", animal="Rex", dog=True)
    assert controller.session.model
    tell(controller, "open")
    assert controller.session.saved.tracks.n_dogs == 1

    tell(controller, "read again")
    tell(controller, "choose", name="fps", value="quick")
    preview = controller.files.preview
    assert "must be a number" in preview["problem"]
    assert [each["name"] for each in preview["options"] if each["asked"]] == ["fps"]
    tell(controller, "cancel")
    tell(controller, "read again")
    assert controller.files.preview["animals"][-1] == ("Rex", True)
    assert not controller.files.preview["problem"]

    upload(controller, ("second.csv", PLAIN))
    assert not any(each["value"] for each in controller.files.preview["options"])
    assert controller.session.saved.tracks.n_dogs == 1
    tell(controller, "open")
    assert controller.session.saved.tracks.n_dogs == 0


def test_a_world_is_assumed_by_name_or_fitted_and_never_read_from_a_file():
    opening = Opening([("flock.csv", PLAIN)]).pick_dog("Rex", True)
    assert opening.run.world is None
    assert opening.choose("assume_world", "paddock").run.world.fence == 250
    assert "without a World" in opening.choose("assume_world", "fitted").run.tracks.notes[-1]
    assert "must be one of" in opening.choose("assume_world", "field.geojson").problem
    with pytest.raises(InputError, match="an option must be"):
        opening.choose("recogniser", "own.json")


def test_a_new_window_observes_a_recording_again():
    session = Session()
    session.replay(files.recording([("flock.csv", PLAIN)]))
    session.seek(30)
    session.set_window("10 s")
    assert (session.model, session.frame, session.analysis.settings.window) == (None, 30, 10)
    with pytest.raises(InputError):
        session.set_window(2)
    assert session.keep()[1].settings.window == 10


def test_typing_at_human_speed(open_page):
    page = open_page()
    user.pause(page)
    box, mix = page.get_by_label("Or your own mix"), "scout:1, nomad:x"
    box.press_sequentially(mix[:9], delay=120)
    page.locator(FIELD).evaluate("() => document.querySelector('[title^=\"Start this\"]').click()")
    expect(page.locator(FIELD)).to_have_attribute("data-run", "2")  # the side bar is drawn again
    page.keyboard.type(mix[9:], delay=120)
    page.keyboard.press("Enter")
    expect(status(page)).to_contain_text("the share of A4 must be")
    expect(box).to_have_value(mix)
    page.keyboard.press("Backspace")
    page.keyboard.type("3\n", delay=120)
    expect(status(page)).to_contain_text("restarted with the new mix")
    expect(box).to_have_value("scout:1, nomad:3")

    user.enter(page, "Flock size", 0)
    expect(status(page)).to_contain_text("from 1 to 5,000")
    user.enter(page, "Flock size", 20)
    expect(status(page)).not_to_contain_text("from 1 to 5,000")


def test_sliders_show_the_model_and_give_the_keys_back(open_page, tmp_path):
    page = open_page()
    user.pause(page)
    user.choose(page, "Herded by", "Furthest")
    expect(status(page)).to_contain_text("new dog.")
    user.restart(page, lambda: user.enter(page, "Dogs", 2))
    user.step_to(page, 3)
    speed = user.slider(page, "Speed", ".dog")
    user.drag(page, speed, 0.75)
    expect(speed).to_contain_text("3.00")
    page.keyboard.press("Home")
    expect(page.locator(FIELD)).to_have_attribute("data-frame", "0")
    expect(speed).to_contain_text("3.00")

    page.keyboard.press("n")
    expect(page.locator(".controls")).to_contain_text("Sheep 0")
    cohesion = user.slider(page, "Cohesion")
    user.drag(page, cohesion, 1)
    expect(cohesion).to_contain_text("3.00")
    saved = load_run(user.download(page, tmp_path / "run.zip"))
    assert (saved.recipe["dog"], saved.tracks.n_dogs) == ("Furthest", 2)
    user.choose(page, "Change", f"({saved.truth.birth_kinds[0]})")
    expect(cohesion).to_contain_text("varies")
    expect(user.slider(page, "Separation")).not_to_contain_text("varies")

    # A held key repeats faster than the server answers, and its repeats do not queue up.
    page.evaluate("""() => { for (let i = 0; i < 50; i++) document.body.dispatchEvent(
        new KeyboardEvent("keydown", {key: "ArrowRight", repeat: i > 0, bubbles: true})) }""")
    assert load_run(user.download(page, tmp_path / "run.zip")).tracks.n_frames == 5

    user.drag(page, user.slider(page, "Attention"), 1)
    expect(user.slider(page, "Attention")).to_contain_text("1.00")
    button(page, "Reset").click()
    expect(user.slider(page, "Attention")).to_contain_text("0.50")
    expect(speed).to_contain_text("1.50")
