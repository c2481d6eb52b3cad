import os
from urllib.parse import urlsplit

import pytest
from harness import CHROMIUM, SCREEN, browsing, serving
from playwright.sync_api import expect

PATIENCE = 90_000  # milliseconds, for a loaded machine
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="package")
def browser():
    if CHROMIUM is None:
        stop = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        stop("the page's tests need chromium on the PATH")
    with browsing() as browser:
        yield browser


@pytest.fixture(scope="package")
def server(browser):
    with serving() as (url, process):
        yield url, process


@pytest.fixture
def open_page(browser, server):
    """Opens the page in a browser of its own, which must stay on loopback and raise no error."""
    contexts, requests, errors = [], [], []

    def open_page(url=None, prepare=None, **screen):
        contexts.append(browser.new_context(**{"viewport": SCREEN} | screen))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        if prepare:
            prepare(page)
        page.on("request", lambda request: requests.append(request.url))
        page.on("websocket", lambda socket: requests.append(socket.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url or server[0])
        page.wait_for_selector(".field canvas[data-frame]")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert {urlsplit(url.removeprefix("blob:")).hostname for url in requests} == {"127.0.0.1"}
    assert not errors
