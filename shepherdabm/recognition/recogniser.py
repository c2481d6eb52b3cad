"""What the observer has learnt, and its file format."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from shepherdabm.recognition.network import Scaled

FORMAT = 1
BUILT_IN = Path(__file__).with_name("default.json")


@dataclass(frozen=True, eq=False)
class Recogniser:
    situations: Scaled

    def save(self, path: Path) -> None:
        path.write_text(json.dumps({"format": FORMAT, "situations": self.situations.to_plain()}))


@cache
def load_recogniser(given: Any = None) -> Recogniser:
    return Recogniser(Scaled.from_plain(json.loads(BUILT_IN.read_text())["situations"]))
