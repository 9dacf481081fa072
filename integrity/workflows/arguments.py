"""Arguments as callers give them."""

import os
from typing import Any

_SUFFIXES = (".jsonl", ".json", ".gz", ".zst", ".parquet", ".txt", ".csv")


def several(value: Any, *, split: bool = False) -> tuple[Any, ...]:
    """None, one name or path, or a list of them, as a tuple. With `split`, "A,B" is two."""
    values = () if value is None else (value,) if isinstance(value, str | os.PathLike) else tuple(value)
    return tuple(part.strip() for entry in values for part in entry.split(",") if part.strip()) if split else values


def sources(value: Any) -> tuple[Any, ...]:
    """One source of records, or a list of them, as a tuple. A list of flat dicts or of numbers is one source."""
    if value is None or (isinstance(value, list | tuple) and not value):
        return ()
    is_one = not isinstance(value, list | tuple) or all(isinstance(entry, dict | int | float) for entry in value)
    return (value,) if is_one else tuple(value)


def as_paths(corpus: Any) -> list[str]:
    """The corpus as paths, patterns and URLs; empty if it is the documents themselves."""
    entries = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
    if not isinstance(entries, list | tuple) or not all(isinstance(entry, str | os.PathLike) for entry in entries):
        return []
    is_paths = (
        entries is not corpus
        or any(isinstance(entry, os.PathLike) for entry in entries)
        or all(map(_could_be_path, entries))
    )
    return [os.fspath(entry) for entry in entries] if is_paths else []


def _could_be_path(text: str) -> bool:
    """A mistyped path must be an error, not a one-word document in which nothing is found."""
    if not 0 < len(text) < 1000 or "\n" in text or text.startswith("<"):
        return False
    return (
        os.path.exists(text)
        or text.lower().endswith(_SUFFIXES)
        or (" " not in text and (text.isascii() or "/" in text))
    )
