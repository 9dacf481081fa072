"""Identifies this code, so that work saved by other code is not reused."""

import hashlib
from pathlib import Path


def source_digest() -> str:
    return hashlib.sha256(
        b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    ).hexdigest()
