"""The doubt by which an audit marks a match as a rewording, a translation or a rewrite."""

import re

_DOUBT = re.compile(r"it may be .+ there \(similarity [\d.]+\)")


def doubt_of_rewording(change: str, similarity: float) -> str:
    """Word the doubt. `change` is such as "reworded" or "translated into German"."""
    return f"it may be {change} there (similarity {similarity:.2f})"


def is_rewording(doubt: str | None) -> bool:
    return bool(doubt and _DOUBT.fullmatch(doubt))
