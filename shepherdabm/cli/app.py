"""`shepherdabm app`: serve the page on loopback, with nothing fetched and nothing sent."""

import gc
import os
import socket
import sysconfig
import warnings
from pathlib import Path

from shepherdabm.app import LAUNCH_OPTIONS
from shepherdabm.checks import InputError, Range
from shepherdabm.settings import Settings

HOST = "127.0.0.1"
USUAL_PORTS = range(8765, 8865)
SOLARA_SETTINGS = {
    "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false",
    "SOLARA_ASSETS_PROXY": "false",
    "SOLARA_ASSETS_CDN": "/static/assets",
    "SOLARA_ASSETS_EXTRA_LOCATIONS": str(Path(sysconfig.get_path("data"), "share/solara/cdn")),
    "SOLARA_KERNEL_CULL_TIMEOUT": "30m",  # how long a run outlives a lost connection
    "SOLARA_THEME_SHOW_BANNER": "false",
    "SOLARA_THEME_VARIANT": "light",
}


def main(port: int | None = None, no_open: bool = False, recogniser: str | None = None) -> None:
    ports = USUAL_PORTS if port is None else [Range(1, 65535, whole=True).check("port", port)]
    free = next(filter(_is_free, ports), None)
    if free is None:
        raise InputError(f"port {ports[0]} is in use; choose another with --port")
    if recogniser:
        from shepherdabm.recognition import load_recogniser

        own = load_recogniser(recogniser)
        LAUNCH_OPTIONS.update(recogniser=own, window=own.window or Settings.window)
    os.environ.update(SOLARA_SETTINGS)
    warnings.filterwarnings("ignore", "Cookies with samesite")  # about https, which loopback lacks
    gc.disable()  # until the page is loaded: a quarter of start-up is otherwise spent on it
    from solara.__main__ import cli  # it reads its settings on import

    flags = ["--host", HOST, "--port", str(free), "--no-open" if no_open else "--open"]
    flags += ["--production", "--no-check-version"]
    cli(["run", "shepherdabm.app.page", *flags], standalone_mode=False)


def _is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True
