"""The Solara page. It shows and steers; the science is all in the layers below."""

from typing import Any

# Model parameters from the command, for every browser's first run
LAUNCH_OPTIONS: dict[str, Any] = {}
