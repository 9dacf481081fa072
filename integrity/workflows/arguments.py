"""Arguments as callers give them."""

import os
from typing import Any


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
