"""Arguments as callers give them."""

import itertools
import os
from collections.abc import Collection, Iterator, Mapping, Set
from typing import Any

_SUFFIXES = (".jsonl", ".json", ".gz", ".zst", ".parquet", ".txt", ".csv")
_PEEKED = 3  # entries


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


def paths_or_records(source: Any, *, strictly: bool = False) -> tuple[list[str], Any]:
    """The paths, patterns and URLs that it names, and None; or else no paths, and the records themselves.

    Paths that were searched as text would give a false "clean", so any collection of them is known as such.
    `strictly` is for questions, where a list of single words is no list of mistyped paths.
    """
    if isinstance(source, str | os.PathLike):
        return [str(os.fspath(source))], None
    if isinstance(source, Iterator):
        head = list(itertools.islice(source, 1))
        source = itertools.chain(head, source)
        if not any(map(_is_path, head)):
            return [], source
    elif (
        not isinstance(source, Collection)
        or isinstance(source, Mapping)
        or hasattr(source, "columns")
        or not isinstance(next(iter(source), None), str | os.PathLike)
    ):
        return [], source
    entries = sorted(source, key=str) if isinstance(source, Set) else list(source)
    if all(isinstance(entry, str | os.PathLike) for entry in entries) and (
        any(map(_is_path, entries[:_PEEKED])) or (not strictly and all(map(_could_be_path, entries)))
    ):
        return [str(os.fspath(entry)) for entry in entries], None
    return [], entries


def _is_path(entry: Any) -> bool:
    if not isinstance(entry, str) or not 0 < len(entry) < 1000 or "\n" in entry:
        return isinstance(entry, os.PathLike)
    is_named = entry.lower().endswith(_SUFFIXES)
    return (is_named and " " not in entry) or ((is_named or os.sep in entry.strip(os.sep)) and os.path.exists(entry))


def _could_be_path(entry: "str | os.PathLike[str]") -> bool:
    """A mistyped path must be an error, not a one-word document in which nothing is found."""
    text = os.fspath(entry)
    if not 0 < len(text) < 1000 or "\n" in text or text.startswith("<"):
        return False
    return (
        os.path.exists(text)
        or text.lower().endswith(_SUFFIXES)
        or (" " not in text and (text.isascii() or "/" in text))
    )
