import zipfile

import psutil
import pytest
import user
from playwright.sync_api import expect
from user import FIELD, button, status

from shepherdabm import load_run, repeat_run, save_run


@pytest.fixture
def page(open_page):
    return open_page()


def test_a_gate_and_three_dogs(page, tmp_path):
    def wall_pixels():
        """Of the walls' colour, down the middle of the whole field."""
        user.pause(page)
        user.look(page, "Whole field")
        return page.locator(FIELD).evaluate("""canvas => {
            const {data} = canvas.getContext("2d").getImageData(canvas.width / 2, 0, 1, canvas.height);
            return data.filter((red, i) => i % 4 == 0 && red > data[i + 1] + 5 && red < 210).length;
        }""")

    in_the_paddock = wall_pixels()
    user.restart(page, lambda: user.choose(page, "Layout", "gate"))
    user.restart(page, lambda: user.enter(page, "Dogs", 3))
    user.play_to(page, 20)
    assert in_the_paddock < 100 < wall_pixels()
    assert len(user.places(page)) == 23
    again = repeat_run(user.download(page, tmp_path / "run.zip"))
    assert (again.layout, again.n_dogs) == ("gate", 3)


def test_the_camera(page):
    def scale():
        return float(page.locator(FIELD).get_attribute("data-scale"))

    user.play_to(page, 450, 300)
    user.pause(page)
    user.look(page)
    following = scale()
    user.look(page, "Whole field")
    whole, (x, y) = scale(), user.places(page)[0]
    assert 1.4 < whole < 2.4 < following
    page.locator(FIELD).hover(position={"x": x, "y": y})
    page.mouse.wheel(0, -400)
    page.wait_for_function(f"document.querySelector('{FIELD}').dataset.scale > {1.5 * whole}")
    assert user.places(page)[0] == pytest.approx([x, y], abs=3)
    box = page.locator(FIELD).bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + x, box["y"] + y - 60, steps=4)
    page.mouse.up()
    page.wait_for_function(f"document.querySelector('{FIELD}').places[0][1] < {y - 50}")
    page.keyboard.press("f")
    expect(button(page, "Follow flock")).to_have_class("on")
    expect(page.locator(FIELD)).to_have_attribute("data-gliding", "false")
    assert scale() == pytest.approx(following, rel=0.05)


def test_colours_legends_and_the_graph(page):
    user.play_to(page, 120, 300)
    user.pause(page)
    expect(page.locator(".legend")).to_contain_text("scout (A1)")
    user.look(page)
    pictures = set()
    for colouring in ("true type", "recognised type", "speed mean", "net transfer"):
        page.get_by_label("Colour by").select_option(label=colouring)
        user.settle(page)
        pictures.add(user.picture(page, FIELD))
    assert len(pictures) == 4
    expect(page.locator(".legend .ramp")).to_be_visible()

    key = page.locator(".player .key")
    for situation in ("approaching", "collecting", "driving", "finished", "idle"):
        expect(key).to_contain_text(situation)
    expect(key).not_to_contain_text("unknown")
    page.get_by_role("tab", name="Associations").click()
    page.wait_for_function("document.querySelector('[data-edges]')?.dataset.edges >= 30")


def test_stepping_by_button_and_key(page):
    user.restart(page, button(page, "Reset").click)
    button(page, "Step").click()
    assert user.settle(page) == 1
    for key, frame in [("Shift+ArrowRight", 21), ("ArrowLeft", 20), ("Home", 0), ("End", 21)]:
        page.keyboard.press(key)
        assert user.settle(page) == frame
    page.keyboard.press("[")
    expect(page.get_by_label("Playing speed")).to_have_value("30")
    page.keyboard.press("Space")
    user.play_to(page, 30)


def test_scrubbing_back_shows_what_the_observer_knew_then(page):
    def shown():
        user.settle(page)
        return page.locator(".summary").inner_text(), user.picture(page, ".heat")

    user.restart(page, button(page, "Reset").click)
    for _ in range(6):
        page.keyboard.press("Shift+ArrowRight")
    assert user.settle(page) == 120
    then = shown()
    user.play_to(page, 400, 300)
    latest = user.pause(page)
    assert shown() != then

    page.get_by_label("Timeline").click(position={"x": 200, "y": 30})
    frame = user.settle(page)
    assert 0 < frame < latest
    expect(page.locator(".clock")).to_contain_text("Looking back")
    for _ in range(abs(frame - 120)):
        page.keyboard.press("ArrowLeft" if frame > 120 else "ArrowRight")
    assert shown() == then


def test_the_observer_notices_a_change_and_the_saved_run_repeats(page, tmp_path):
    user.restart(page, lambda: user.choose(page, "Scenario", "all swarm detractor"))
    expect(status(page)).to_contain_text("these sheep: 20 swarm detractor (A3).")
    user.restart(page, lambda: user.choose(page, "Layout", "open field"))
    user.play_to(page, 170, 300)
    step, run = user.pause(page), page.locator(FIELD).get_attribute("data-run")
    user.look(page)
    user.click_sheep(page, 5)
    inspector = page.locator(".inspector")
    expect(inspector.locator("h2")).to_have_text("Sheep 5")
    expect(inspector.locator(".labels b").first).to_have_text("swarm detractor (A3)")
    expect(inspector.locator(".reason")).to_contain_text("It has reacted to the dog")
    expect(inspector.locator(".markers tr")).to_have_count(42)
    expect(inspector.locator(".markers tr").nth(2)).to_contain_text("How fast it walks")

    user.drag(page, user.slider(page, "Dog repulsion"), 0.8)
    expect(user.slider(page, "Dog repulsion")).to_contain_text("2.40")
    user.play_to(page, step + 150)
    user.pause(page)
    assert float(inspector.locator(".charts b").nth(2).inner_text().split()[0]) > 1.7
    expect(inspector.locator(".labels b").first).not_to_have_text("swarm detractor (A3)")
    expect(page.locator(FIELD)).to_have_attribute("data-run", run)
    page.get_by_role("tab", name="Log").click()
    expect(page.locator(".events")).to_contain_text("Set dog repulsion of sheep 5 to 2.4")

    saved = load_run(user.download(page, tmp_path / "run.zip"))
    assert saved.truth.changes[-1] == (step, 5, "dog_repulsion", 2.4)
    assert repeat_run(saved).tick == saved.tracks.n_frames - 1


def test_a_type_the_dog_and_eta_change_live(page, tmp_path):
    user.play_to(page, 60, 300)
    step = user.pause(page)
    user.choose(page, "Change", "All dispersed swarmer")
    expect(user.slider(page, "Separation")).to_contain_text("3.00")
    user.choose(page, "Or make it a…", "nomad")
    expect(user.slider(page, "Dog repulsion")).to_contain_text("1.90")
    user.drag(page, user.slider(page, "Speed", ".dog"), 0.75)
    user.choose(page, "Close to a sheep, it", "stands still")
    user.drag(page, user.slider(page, "Attention"), 1)
    button(page, "Step").click()
    assert user.settle(page) == step + 1

    saved = load_run(user.download(page, tmp_path / "run.zip"))
    assert sorted(saved.truth.kinds[-1]) == ["A1"] * 4 + ["A4"] * 4 + ["A7"] * 12
    model = repeat_run(saved)
    assert (model.dog.speed, model.dog.when_near, model.observer.eta) == (3, "stand_still", 1)
    assert "sheep.csv" in zipfile.ZipFile(tmp_path / "run.zip").namelist()


def test_restarting_says_so_a_bad_value_keeps_the_run_and_names_stay_text(page, tmp_path):
    user.pause(page)
    for label, value in [
        ("Flock size", 7),
        ("Seed", 5),
        ("Window", 30),
        ("Or your own mix", "A2, A3"),
    ]:
        user.restart(page, lambda label=label, value=value: user.enter(page, label, value))
        expect(status(page)).to_contain_text("has restarted")
    user.play_to(page, 20)
    step = user.pause(page)
    for label, value, cause in [
        ("Flock size", 0, "from 1 to 5,000"),
        ("Seed", "abc", "not 'abc'"),
        ("Window", 2, "from 6"),
        ("Or your own mix", "A9:1", "sheep type must be"),
    ]:
        user.enter(page, label, value)
        expect(status(page)).to_contain_text(cause)
    user.enter(page, "Flock size", 7)  # as it was
    saved = load_run(user.download(page, tmp_path / "run.zip"))
    assert saved.tracks.sheep.shape == (step + 1, 7, 2)
    assert (saved.recipe["run_seed"], saved.settings["window"]) == (5, 30)

    name = "<img src=x id=planted>{{7*7}}"
    user.restart(page, lambda: user.enter(page, "Or your own mix", f"{name}(1, 2, 1, 1.2)"))
    expect(page.locator(".v-select").first).to_contain_text(name)
    user.enter(page, "Or your own mix", f"{name}:1")
    expect(status(page)).to_contain_text(name)
    assert page.locator("#planted").count() == 0


def test_a_saved_run_replays_and_a_broken_one_changes_nothing(page, simulate, tmp_path):
    save_run(simulate(300, scenario="S7", n_sheep=9), tmp_path / "run")
    step = user.pause(page)
    (tmp_path / "broken.zip").write_bytes(b"PK\x03\x04 and no more")
    user.upload(page, tmp_path / "broken.zip")
    expect(status(page)).to_contain_text("cannot read broken.zip")
    assert user.settle(page) == step

    user.restart(page, lambda: user.upload(page, *(tmp_path / "run").iterdir()))
    user.play_to(page, 300, 300)
    expect(page.locator(".clock")).to_have_text("Replay · step 300 of 300")
    expect(page.locator("b.flock")).to_contain_text("S7")
    assert len(user.places(page)) == 10
    user.restart(page, lambda: user.upload(page, user.download(page, tmp_path / "again.zip")))
    expect(status(page)).to_contain_text("Replaying again.zip.")


def test_a_recording_replays_once_its_options_are_given(page, tmp_path):
    rows = [
        f"03/04/2020 10:00:{t:02},{name},{t + i},{i + t % 3}"
        for t in range(50)
        for i, name in enumerate(["<b id=planted>ewe</b>", "=1+1", "Rex"])
        if (t // 10, i) != (3, 1)
    ]
    (tmp_path / "flock.csv").write_text("\n".join(["time,id,x,y", *rows]))
    user.upload(page, tmp_path / "flock.csv")
    dialog = page.get_by_role("dialog", name="Open a recording")
    dialog.get_by_label("Date order").select_option("day_first")
    dialog.get_by_label("Rex").check()
    expect(dialog).to_contain_text("a dog (Rex)")
    user.restart(page, button(dialog, "Open").click)
    user.play_to(page, 49)
    expect(page.locator(".accuracy")).to_contain_text("no truth")
    page.keyboard.press("n")
    expect(page.locator(".inspector h2")).to_have_text("Sheep <b id=planted>ewe</b>")
    expect(page.locator(".inspector .markers .number").first).not_to_have_text("–")
    expect(page.locator(".inspector .fit")).to_contain_text("whole recording")
    expect(page.locator(".inspector .beliefs")).to_be_hidden()
    page.get_by_role("tab", name="Leaders").click()
    expect(page.locator(".leaders .verdict")).to_contain_text("No leader was found")
    page.get_by_role("tab", name="Associations").click()
    expect(page.locator("[data-edges]")).to_be_visible()
    page.get_by_role("tab", name="Log").click()
    expect(page.locator(".events")).to_contain_text("2 sheep and a dog (Rex)")
    assert page.locator("#planted").count() == 0


def test_two_browsers_have_a_run_each(open_page):
    user.pause(first := open_page())
    second = open_page()
    user.play_to(second, 5)
    step = user.pause(second)
    user.restart(first, lambda: user.enter(first, "Flock size", 5))
    user.play_to(first, step + 20)
    assert (len(user.places(first)), len(user.places(second))) == (6, 21)
    assert user.settle(second) == step


def test_a_closed_tab_stops_its_run(page, server, browser):
    process, waiter = psutil.Process(server[1].pid), browser.new_page()

    def work():
        before = sum(process.cpu_times()[:2])
        waiter.wait_for_timeout(1000)
        return sum(process.cpu_times()[:2]) - before

    page.get_by_label("Playing speed").select_option("300")
    playing = work()
    page.close()
    work()
    assert work() < playing / 4
    waiter.close()


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process(server[1].pid).net_connections()
    assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
