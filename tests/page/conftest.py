import os
from urllib.parse import urlsplit

import pytest
from harness import CHROMIUM, SCREEN, browsing, serving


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

    def open_page():
        contexts.append(browser.new_context(viewport=SCREEN))
        page = contexts[-1].new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("websocket", lambda socket: requests.append(socket.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(server[0])
        page.wait_for_selector(".field canvas[data-frame]")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert {urlsplit(url.removeprefix("blob:")).hostname for url in requests} == {"127.0.0.1"}
    assert not errors
