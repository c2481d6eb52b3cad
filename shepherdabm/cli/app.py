"""`shepherdabm app`: serve the page on loopback, with nothing fetched and nothing sent."""

import gc
import os
import socket
import warnings
from importlib import import_module
from threading import Thread
from typing import Any

from shepherdabm.app import LAUNCH_OPTIONS
from shepherdabm.app.activity import without_bars
from shepherdabm.app.environment import SOLARA_SETTINGS, jupyter_settings, solara_assets
from shepherdabm.cli.entry import heeding_ctrl_c
from shepherdabm.core.checks import InputError, Range
from shepherdabm.core.layouts import as_layout, name_or_layout
from shepherdabm.core.settings import Settings

HOST = "127.0.0.1"
USUAL_PORTS = range(8765, 8865)


def main(
    port: int | None = None,
    no_open: bool = False,
    recogniser: str | None = None,
    layout: str | None = None,
    scenario: str | None = None,
    dog: str | None = None,
    markers: Any = None,
) -> None:
    ports = USUAL_PORTS if port is None else [Range(1, 65535, whole=True).check("port", port)]
    free = next(filter(_is_free, ports), None)
    if free is None:
        raise InputError(f"port {ports[0]} is in use; choose another with --port")
    if recogniser:
        from shepherdabm.recognition import load_recogniser

        own = load_recogniser(recogniser)
        LAUNCH_OPTIONS.update(recogniser=own, window=own.window or Settings.window)
    if layout:
        LAUNCH_OPTIONS["layout"] = name_or_layout(as_layout(layout))
    if scenario or dog or markers or recogniser:
        _launch_with(scenario, dog, markers)
    assets = solara_assets()
    os.environ.update(SOLARA_SETTINGS | jupyter_settings(), SOLARA_APP="shepherdabm.app.shell")
    warnings.filterwarnings("ignore", "Cookies with samesite")  # about https, which loopback lacks
    gc.disable()  # a quarter of start-up is otherwise spent on it
    with heeding_ctrl_c(at_once=False):
        from shepherdabm.app.server import PageServer
    loading = Thread(target=_load_page)
    loading.start()
    try:
        with without_bars():
            PageServer(HOST, free, assets=assets, loading=loading, open_browser=not no_open).run()
    finally:
        loading.join()


def _load_page() -> None:
    import_module("shepherdabm.app.page")
    gc.freeze()  # the libraries' objects stay for good; without them a collection takes no time
    gc.enable()


def _launch_with(scenario: str | None, dog: str | None, markers: Any) -> None:
    """Set these, and try a first window here, so that a refusal comes before the page does."""
    from shepherdabm.app.session import Session

    given = {"scenario": scenario, "dog": dog, "markers": markers}
    LAUNCH_OPTIONS.update({name: value for name, value in given.items() if value})
    if dog:
        LAUNCH_OPTIONS["n_dogs"] = len(dog.split(","))
    session = Session(**LAUNCH_OPTIONS)
    session.advance(session.settings.window)


def _is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True
