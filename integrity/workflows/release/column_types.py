"""Finds the types of a file's columns, under the names that Hugging Face's `datasets` has for them."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

_CELL_PATTERNS = {
    "int64": re.compile(r"-?(0|[1-9][0-9]{0,17})"),  # "007" is a name, and not a number.
    "float64": re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+]?[0-9]+)?|"),  # Only a float can be missing.
    "bool": re.compile(r"True|False|TRUE|FALSE|true|false"),
}
_TYPES_OF_VALUES: dict[str, set[type]] = {"bool": {bool}, "int64": {int}, "float64": {int, float}, "string": {str}}


def column_types(records: Sequence[dict[str, Any]], *, are_cells: bool) -> dict[str, str | None]:
    """Give each column's type, or None for one of lists or objects. A table's cells are all text as they are read."""
    names = dict.fromkeys(name for record in records for name in record)
    type_of = _type_of_cells if are_cells else _type_of_values
    return {name: type_of([record.get(name) for record in records]) for name in names}


def _type_of_cells(cells: Iterable[Any]) -> str | None:
    distinct = {cell or "" for cell in cells}
    fitting = (name for name, pattern in _CELL_PATTERNS.items() if all(map(pattern.fullmatch, distinct)))
    return next(fitting, "string") if any(distinct) else "string"


def _type_of_values(values: Iterable[Any]) -> str | None:
    types = {type(value) for value in values if value is not None}
    return next((name for name, allowed in _TYPES_OF_VALUES.items() if types and types <= allowed), None)
