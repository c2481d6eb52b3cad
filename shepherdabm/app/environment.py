"""What Solara must be told before it is imported, so that it fetches nothing and sends nothing."""

import os
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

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


def solara_assets() -> Path:
    """The folder of the scripts and fonts that Solara would otherwise fetch."""
    folder = "share/solara/cdn"
    return _data_root("solara-assets", folder) / folder


def jupyter_settings() -> dict[str, str]:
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
