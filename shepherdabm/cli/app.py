"""`shepherdabm app`: serve the page on loopback, with nothing fetched and nothing sent."""

import gc
import os
import socket
import sysconfig
import warnings
from importlib import import_module
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from shepherdabm.app import LAUNCH_OPTIONS
from shepherdabm.cli.entry import heeding_ctrl_c
from shepherdabm.core.checks import InputError, Range
from shepherdabm.core.layouts import as_layout, name_or_layout
from shepherdabm.core.settings import Settings

HOST = "127.0.0.1"
USUAL_PORTS = range(8765, 8865)
PAGE = "shepherdabm.app.page"
WIDGET_PACKAGES = {
    "anywidget": "anywidget",
    "ipyvue": "jupyter-vue",
    "ipyvuetify": "jupyter-vuetify",
}
SOLARA_SETTINGS = {
    "SOLARA_MODE": "production",
    "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false",
    "SOLARA_ASSETS_PROXY": "false",
    "SOLARA_ASSETS_CDN": "/static/assets",
    "SOLARA_ASSETS_FONTAWESOME_ENABLED": "false",
    "SOLARA_SERVER_HTTP_GZIP": "false",  # on loopback, compressing only takes time
    "SOLARA_KERNEL_CULL_TIMEOUT": "30m",  # how long a run outlives a lost connection
    "SOLARA_THEME_SHOW_BANNER": "false",
    "SOLARA_THEME_VARIANT": "light",
}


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
    os.environ.update(SOLARA_SETTINGS | _jupyter_settings(), SOLARA_APP=PAGE)
    warnings.filterwarnings("ignore", "Cookies with samesite")  # about https, which loopback lacks
    gc.disable()  # a quarter of start-up is otherwise spent on it
    with heeding_ctrl_c(at_once=False):
        import_module("mesa")  # first: it searches every loaded module for its logger's name
        from shepherdabm.app.server import PageServer

        import_module(PAGE)
    gc.freeze()  # the libraries' objects stay for good; without them a collection takes no time
    gc.enable()
    PageServer(HOST, free, assets=assets, open_browser=not no_open).run()


def _launch_with(scenario: str | None, dog: str | None, markers: Any) -> None:
    """Set these, and try a first window here, so that a refusal comes before the page does."""
    from shepherdabm.app.session import Session

    given = {"scenario": scenario, "dog": dog, "markers": markers}
    LAUNCH_OPTIONS.update({name: value for name, value in given.items() if value})
    if dog:
        LAUNCH_OPTIONS["n_dogs"] = len(dog.split(","))
    session = Session(**LAUNCH_OPTIONS)
    session.advance(session.settings.window)


def solara_assets() -> Path:
    """The folder of the scripts and fonts that Solara would otherwise fetch."""
    folder = "share/solara/cdn"
    return _data_root("solara-assets", folder) / folder


def _jupyter_settings() -> dict[str, str]:
    """Where Solara is to look for the widgets' scripts."""
    roots = dict.fromkeys(
        _data_root(package, f"share/jupyter/nbextensions/{extension}")
        for package, extension in WIDGET_PACKAGES.items()
    )
    return {
        "JUPYTER_PATH": os.pathsep.join(str(root / "share/jupyter") for root in roots),
        "JUPYTER_CONFIG_PATH": os.pathsep.join(str(root / "etc/jupyter") for root in roots),
    }


def _data_root(package: str, folder: str) -> Path:
    """Where pip put a package's data: beside its code after --target, and otherwise above it."""
    code = Path(str(distribution(package).locate_file(""))).absolute()
    for root in (code, *code.parents, Path(sysconfig.get_path("data"))):
        if (root / folder).is_dir():
            return root
    raise FileNotFoundError(f"the page needs {folder}, which is missing; reinstall {package}")


def _is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True
