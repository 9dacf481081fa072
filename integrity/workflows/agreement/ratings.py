"""Reads a table with one rating in each row."""

import math
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from integrity.benchmark.values import as_text
from integrity.errors import InputError
from integrity.tabular import normal, read_sheet

LEVELS = ("nominal", "ordinal", "interval")
_NAMES = {
    "item": ("item", "itemid", "id"),
    "system": ("system", "model"),
    "rater": ("rater", "raterid", "annotator", "worker", "judge"),
    "rating": ("rating", "score", "label"),
    "order": ("order", "position"),
}
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "-")
_DECIMAL_COMMA = re.compile(r"-?\d+,(\d{1,2}|\d{4,})")  # 1,234 could be either


class Rating(NamedTuple):
    item: str
    system: str
    rater: str
    value: float | str
    order: float | None


def _number(text: str) -> float | None:
    try:
        value = float(
            (text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text).replace("\N{MINUS SIGN}", "-")
        )
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _cells(path: Path, rating: str | None) -> dict[int, dict[str, str]]:
    """By row, the text of each role that has a column."""
    sheet = read_sheet(path)
    if not sheet.records or not all(isinstance(record, dict) for record in sheet.records):
        raise InputError(f"{path}: holds no table of ratings. Give one with the columns item, system, rater, rating.")
    columns = {normal(str(key)): key for record in sheet.records for key in record}
    chosen = {}
    for role, names in (_NAMES | ({"rating": (normal(rating),)} if rating else {})).items():
        if found := [columns[name] for name in names if name in columns]:
            chosen[role] = found[0]
        elif role not in ("system", "order"):
            raise InputError(
                f"{path}: has no column {names[0]!r}, only {', '.join(map(str, columns.values()))}. "
                + ("Name the ratings' column with --rating." if role == "rating" else "Rename or add it.")
            )
    return {
        row: {
            role: " ".join(unicodedata.normalize("NFKC", as_text(record.get(column))).split())
            for role, column in chosen.items()
        }
        for row, record in zip(sheet.rows or range(1, len(sheet.records) + 1), sheet.records, strict=True)
    }


def read(path: Path, rating: str | None, level: str | None) -> tuple[list[Rating], str, int]:
    """The ratings, their level, and the number of rows without a rating."""
    if level and level not in LEVELS:
        raise InputError(f"--level {level}: give one of {', '.join(LEVELS)}.")
    rows = _cells(path, rating)
    rated = {row: cells for row, cells in rows.items() if cells["rating"].lower() not in _MISSING}
    level = level or ("nominal" if all(_number(cells["rating"]) is None for cells in rated.values()) else "ordinal")
    spellings: dict[tuple[str, str], str] = {}
    seen: dict[tuple[str, str, str], int] = {}
    ratings = []
    for row, cells in rated.items():
        if empty := [role for role, text in cells.items() if not text]:
            raise InputError(f"{path}, row {row}: has no {empty[0]}. Fill it in, or remove the row.")
        for role in ("order", "rating") if level != "nominal" else ("order",):
            if role in cells and _number(cells[role]) is None:
                raise InputError(
                    f"{path}, row {row}: the {role} {cells[role]!r} is no plain number. Correct it"
                    + (", or give --level nominal for labels." if role == "rating" else ".")
                )
        system, rater = (
            spellings.setdefault((role, cells.get(role, "").casefold()), cells.get(role, ""))
            for role in ("system", "rater")
        )
        if (first := seen.setdefault((cells["item"], system, rater), row)) != row:
            raise InputError(
                f"{path}, rows {first} and {row}: {rater!r} rates item {cells['item']!r} twice for one system. "
                "Keep one row, or add a `system` column that tells them apart."
            )
        number = _number(cells["rating"])
        value = cells["rating"].casefold() if number is None else number
        ratings.append(Rating(cells["item"], system, rater, value, _number(cells.get("order", ""))))
    return ratings, level, len(rows) - len(rated)
