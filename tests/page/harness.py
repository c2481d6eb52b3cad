"""A real server and a real browser, for the page's tests and benchmarks."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress

from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
SCREEN = {"width": 1366, "height": 768}
APP = [sys.executable, "-m", "shepherdabm", "app", "--no-open"]


@contextmanager
def serving(command=APP, port=None, **popen):
    """Yields the address and the process."""
    if port is None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen([*command, "--port", str(port)], **popen) as server:
        try:
            for _ in range(6000):
                assert server.poll() is None, "the server has stopped"
                with suppress(OSError), direct.open(f"{url}/readyz", timeout=30):
                    break
                time.sleep(0.03)
            yield url, server
        finally:
            server.kill()


@contextmanager
def browsing():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        yield browser
        browser.close()
