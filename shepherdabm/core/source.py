"""What tells two copies of one version apart, such as a clone before and after an edit."""

import hashlib
from pathlib import Path

ROOT = Path(__file__).parent.parent
ONLY_SHOWING = ("app", "cli", "plots")  # packages on which no result depends


def source_digest() -> str:
    """Of the package's code and trained networks as they are on disk, where workers read them."""
    digest = hashlib.sha256()
    for names in sorted(path.relative_to(ROOT).parts for path in ROOT.rglob("[!.]*")):
        if names[0] not in ONLY_SHOWING and names[-1].endswith((".py", ".json")):
            digest.update(ROOT.joinpath(*names).read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]
