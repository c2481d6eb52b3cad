"""The page in Chromium, beside Mesa's SolaraViz. Usage: python benchmarks/page.py [MINUTES]

With MINUTES it also plays and resets for that long, and prints the memory in use.
"""

import os
import sys
import time
from pathlib import Path
from statistics import median
from subprocess import DEVNULL

import psutil
from timing import heading, row

from shepherdabm.cli.app import SOLARA_SETTINGS, solara_assets

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/page"))
import user
from harness import SCREEN, browsing, serving

QUIET = {"stdout": DEVNULL, "stderr": DEVNULL}
# Screen frames in which `read` gives something new, per second.
RATE = """([read, seconds]) => new Promise((done) => {
  let [count, last, start] = [0, eval(read), performance.now()];
  requestAnimationFrame(function look(now) {
    const value = eval(read);
    [count, last] = [count + (value !== last), value];
    const elapsed = (now - start) / 1000;
    elapsed < seconds ? requestAnimationFrame(look) : done(count / elapsed);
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
FRAME = "document.querySelector('.field canvas').dataset.frame"
NUDGE = (
    "document.querySelector('[role=slider]').dispatchEvent("
    "new KeyboardEvent('keydown', {keyCode: 39, bubbles: true}))"
)
NEWEST = "document.querySelector('.events .own')?.textContent"


def ours(browser, minutes):
    start = time.perf_counter()
    with serving(**QUIET) as (url, server):
        page = browser.new_page(viewport=SCREEN)
        page.goto(url, wait_until="commit")
        page.wait_for_selector(".field canvas[data-frame]")
        row("first picture", f"{time.perf_counter() - start:.1f} s", "5 s")
        for n_sheep, target in ((20, 55), (200, 30), (2000, "")):
            user.restart(page, lambda n=n_sheep: user.enter(page, "Flock size", n + 1))
            user.restart(page, lambda n=n_sheep: user.enter(page, "Flock size", n))
            user.play_to(page, 150)
            row(
                f"new steps shown a second, {n_sheep} sheep",
                f"{page.evaluate(RATE, [FRAME, 10]):.0f}",
                target,
            )

        user.restart(page, lambda: user.enter(page, "Flock size", 20))
        page.get_by_role("tab", name="Log").click()
        delays("a slider, while playing", page, NUDGE, NEWEST)
        user.pause(page)
        delays(
            "the Step button", page, "document.querySelectorAll('.player button')[2].click()", FRAME
        )
        page.get_by_role("tab", name="Flock").click()
        memory(page, psutil.Process(server.pid), minutes)
        page.close()


def delays(control, page, act, read):
    times = [page.wait_for_timeout(200) or page.evaluate(DELAY, [act, read]) for _ in range(15)]
    row(
        f"{control}, until the result shows",
        f"{median(times):.0f} ms, at worst {max(times):.0f}",
        "100 ms",
    )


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
            "bounded",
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
        rate = page.evaluate(RATE, ["document.querySelector('img.widget-image')?.src", 10])
        row("new steps shown a second, SolaraViz on Mesa's boids", f"{rate:.1f}", "")


if __name__ == "__main__":
    heading("measure", "result", "target")
    with browsing() as browser:
        ours(browser, int(sys.argv[1]) if sys.argv[1:] else 0)
        solara_viz(browser)
