"""What a user does to the page."""

from playwright.sync_api import expect

FIELD = ".field canvas"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def frame(page):
    return int(page.locator(FIELD).get_attribute("data-frame"))


def play_to(page, step, speed=None):
    if speed:
        page.get_by_label("Playing speed").select_option(str(speed))
    if button(page, "Play").count():
        button(page, "Play").click()
    page.wait_for_function(
        f"document.querySelector('{FIELD}').dataset.frame >= {step}", timeout=90_000
    )


def pause(page):
    if button(page, "Pause").count():
        button(page, "Pause").click()
    return settle(page)


def settle(page):
    """Waits until the field and the panels show one frame and stay there, and returns it."""
    for _ in range(100):
        before = frame(page)
        page.wait_for_timeout(250)
        if before == frame(page) == int(page.locator(".panels").get_attribute("data-frame")):
            return before
    raise AssertionError("the page never came to rest")


def choose(page, label, option):
    page.locator(".v-select", has=page.get_by_label(label, exact=True)).click()
    page.locator(".menuable__content__active").get_by_role("option", name=option).click()


def enter(page, label, text):
    box = page.get_by_label(label, exact=True)
    box.fill(str(text))
    box.press("Enter")
    box.blur()


def restart(page, act):
    run = page.locator(FIELD).get_attribute("data-run")
    act()
    expect(page.locator(FIELD)).not_to_have_attribute("data-run", run)


def slider(page, words, among=".controls"):
    return page.locator(f"{among} .slider", has_text=words).first


def drag(page, control, share):
    """Drags a slider's thumb to a share of its track."""
    track = control.locator(".v-slider").bounding_box()
    control.locator(".v-slider__thumb").hover()
    page.mouse.down()
    page.mouse.move(track["x"] + share * track["width"], track["y"] + track["height"] / 2, steps=6)
    page.mouse.up()


def look(page, mode="Follow flock"):
    """Waits until the camera has glided there."""
    button(page, mode).click()
    expect(button(page, mode)).to_have_class("on")
    expect(page.locator(FIELD)).to_have_attribute("data-gliding", "false")


def places(page):
    return page.locator(FIELD).evaluate("canvas => canvas.places")


def click_sheep(page, sheep):
    x, y = places(page)[sheep]
    page.locator(FIELD).click(position={"x": x, "y": y})


def picture(page, selector):
    return page.locator(selector).first.evaluate("canvas => canvas.toDataURL()")


def download(page, path):
    with page.expect_download() as pending:
        button(page, "Download").click()
    pending.value.save_as(path)
    return path


def upload(page, *paths):
    page.locator(".files input[type=file]").set_input_files(paths)


def status(page):
    return page.get_by_role("status").first


def step_to(page, step):
    """From a paused run's frame, by the keys."""
    twenties, ones = divmod(step - frame(page), 20)
    for key in ["Shift+ArrowRight"] * twenties + ["ArrowRight"] * ones:
        page.keyboard.press(key)
    expect(page.locator(FIELD)).to_have_attribute("data-frame", str(step))


def on_field(page, x, y):
    """Where on the screen a point of the field is, once the camera has come to rest."""
    resting = f"""([x, y]) => new Promise(async (found) => {{
        const canvas = document.querySelector("{FIELD}");
        for (let still = 0; still < 3; still = canvas.dataset.gliding === "true" ? 0 : still + 1) {{
            await new Promise(requestAnimationFrame);
        }}
        const [[right, down], box] = [canvas.camera.toScreen(x, y), canvas.getBoundingClientRect()];
        found([box.x + right, box.y + down]);
    }})"""
    return page.evaluate(resting, [x, y])
