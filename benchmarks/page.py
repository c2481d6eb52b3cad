"""The page in Chromium, beside Mesa's SolaraViz. Usage: python benchmarks/page.py [MINUTES]

With MINUTES it also plays and resets for that long, and prints the memory in use.
"""

import os
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median
from subprocess import DEVNULL
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
from timing import heading, row, seconds

from shepherdabm.app.environment import SOLARA_SETTINGS, solara_assets

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/page"))
import user
from harness import SCREEN, browsing, serving

QUIET = {"stdout": DEVNULL, "stderr": DEVNULL}
# Screen frames in which `read` gives something new, per second, and the longest wait for one in ms.
RATE = """([read, seconds]) => new Promise((done) => {
  let count = 0, worst = 0, last, start, changed;
  requestAnimationFrame(function look(now) {
    const value = eval(read);
    if (start === undefined) [last, start, changed] = [value, now, now];
    worst = Math.max(worst, now - changed);
    if (value !== last) [count, last, changed] = [count + 1, value, now];
    const elapsed = (now - start) / 1000;
    elapsed < seconds ? requestAnimationFrame(look) : done([count / elapsed, worst]);
  });
})"""
# Milliseconds from `act` until `read` gives something new.
DELAY = """([act, read]) => new Promise((done) => {
  const [before, start] = [eval(read), performance.now()];
  eval(act);
  (function look() {
    eval(read) !== before ? done(performance.now() - start) : requestAnimationFrame(look);
  })();
})"""
FIELD = ".field canvas[data-frame]"
FRAME = "document.querySelector('.field canvas').dataset.frame"
NUDGE = (
    "document.querySelector('[role=slider]').dispatchEvent("
    "new KeyboardEvent('keydown', {keyCode: 39, bubbles: true}))"
)
STEP = "document.querySelectorAll('.player button')[2].click()"
NEWEST = "document.querySelector('.events .own')?.textContent"


def first_picture(browser):
    page, start = browser.new_page(viewport=SCREEN), time.perf_counter()
    with serving(**QUIET) as (url, _), page:
        page.goto(url, wait_until="commit")
        page.wait_for_selector(FIELD)
        return time.perf_counter() - start


def ours(browser, minutes):
    starts = [first_picture(browser) for _ in range(5)]
    row("first picture", f"{median(starts):.1f} s, at worst {max(starts):.1f}")
    page = browser.new_page(viewport=SCREEN)
    with serving(**QUIET) as (url, server):
        page.goto(url)
        page.wait_for_selector(FIELD)

        def enter(label, value):
            user.restart(page, partial(user.enter, page, label, value))

        def choose(label, option):
            user.restart(page, partial(user.choose, page, label, option))

        playing("20 sheep", page, 3)
        for n_sheep in (200, 2000):
            enter("Flock size", n_sheep)
            playing(f"{n_sheep:,} sheep", page, 6)

        enter("Flock size", 20)
        choose("Herded by", "Planner")
        playing("20 sheep and the planner", page, 4)
        choose("Herded by", "Strömbom")
        choose("Layout", "gate")
        enter("Dogs", 3)
        playing("20 sheep, three dogs and a gate", page, 3)

        enter("Dogs", 1)
        choose("Layout", "paddock")
        page.get_by_role("tab", name="Log").click()
        user.play_to(page, 1)
        delays("a slider, while playing", page, NUDGE, NEWEST)
        user.pause(page)
        delays("the Step button", page, STEP, FRAME)
        page.get_by_role("tab", name="Flock").click()
        memory(page, psutil.Process(server.pid), minutes)
        recording(page, n_animals=30, n_frames=3600)
        page.close()


def playing(run, page, duration):
    user.play_to(page, 60)
    rate(run, page, FRAME, duration)


def rate(run, page, read, duration):
    per_second, worst = page.evaluate(RATE, [read, duration])
    row(f"new steps shown a second, {run}", f"{per_second:.1f}, at worst {worst:.0f} ms apart")


def delays(control, page, act, read):
    times = [page.wait_for_timeout(200) or page.evaluate(DELAY, [act, read]) for _ in range(11)]
    row(f"{control}, until the result shows", f"{median(times):.0f} ms, at worst {max(times):.0f}")


def recording(page, n_animals, n_frames):
    """Animals that wander, in a CSV file."""
    angle = np.random.default_rng(0).normal(0, 0.3, (n_frames, n_animals)).cumsum(axis=0)
    points = np.exp(1j * angle).cumsum(axis=0).ravel().round(2)
    times, ids = np.divmod(np.arange(len(points)), n_animals)
    table = pd.DataFrame({"time": times, "id": ids, "x": points.real, "y": points.imag})
    dialog = page.get_by_role("dialog", name="Open a recording")

    def timed(part, act, result):
        row(part, f"{seconds(lambda: (act(), page.wait_for_selector(result))):.1f} s")

    with TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "flock.csv"), index=False)
        size = f"a recording of {n_animals} animals in {n_frames:,} frames"
        timed(f"{size}, until its preview", partial(user.upload, page, path), ".preview .notes li")
    timed("then Open", user.button(dialog, "Open").click, ".clock:has-text('Replay')")
    timed("its fitted traits", partial(page.keyboard.press, "n"), ".inspector .fit")
    timed("its leaders", page.get_by_role("tab", name="Leaders").click, ".leaders .verdict")


def memory(page, process, minutes):
    devtools = page.context.new_cdp_session(page)
    for minute in range(1, minutes + 1):
        for _ in range(4):
            user.button(page, "Reset").click()
            user.play_to(page, 1, 120)
            page.wait_for_timeout(15_000)
        devtools.send("HeapProfiler.collectGarbage")
        heap, server = devtools.send("Runtime.getHeapUsage")["usedSize"], process.memory_info().rss
        row(
            f"memory after minute {minute}",
            f"server {server / 1e6:.0f} MB, page {heap / 1e6:.0f} MB",
        )


def solara_viz(browser):
    app = "mesa.examples.basic.boid_flockers.app:page"
    command = [sys.executable, "-m", "solara", "run", app, "--host", "127.0.0.1"]
    command += ["--production", "--no-open", "--no-check-version"]
    assets = {"SOLARA_ASSETS_EXTRA_LOCATIONS": str(solara_assets())}
    with serving(command, env=os.environ | SOLARA_SETTINGS | assets, **QUIET) as (url, _):
        page = browser.new_page(viewport=SCREEN)
        page.goto(url)
        page.wait_for_selector("img.widget-image")
        page.get_by_role("slider").first.press("Home")  # the shortest play interval
        page.get_by_role("button", name="▶").click()
        picture = "document.querySelector('img.widget-image')?.src"
        page.wait_for_function(f"first => {picture} !== first", arg=page.evaluate(picture))
        rate("SolaraViz on Mesa's boids", page, picture, 5)


if __name__ == "__main__":
    heading("measure", "result")
    with browsing() as browser:
        ours(browser, int(sys.argv[1]) if sys.argv[1:] else 0)
        solara_viz(browser)
