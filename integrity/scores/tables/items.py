"""Decides which item each of a system's rows is about, and why an item has several rows."""

import re
from collections import Counter
from collections.abc import Sequence

from integrity.errors import InputError
from integrity.records.names import name_key
from integrity.scores.columns import PROMPT_COLUMNS, QUESTION_COLUMNS, SUBJECT_COLUMNS, column_named
from integrity.scores.tables.table import Table

_MAX_NAMES_LISTED = 4
_SETTING_COLUMN = re.compile(
    r"(n|num)?(few)?shots?|(global)?steps?|temp(erature)?|top[pk]|lr|learningrate|split|filter|lang(uage)?"
)


def item_ids(table: Table, notes: list[str]) -> list[str]:
    """Return each row's item: its id, with its subject if the ids start again in each, or else its position."""
    if not table.id_column:
        return [str(position) for position in range(len(table.records))]
    ids = table.cells(table.id_column)
    if "" in ids:
        raise InputError(
            f"{table.source}, row {table.rows[ids.index('')]}: {table.id_column!r} is empty. "
            "Give the row its item's id, or remove it."
        )
    subject_column = column_named(table.columns, SUBJECT_COLUMNS)
    if subject_column and _has_repeats(ids):
        subjects = table.cells(subject_column)
        qualified_ids = [f"{subject}/{item_id}" for subject, item_id in zip(subjects, ids, strict=True)]
        if len(set(qualified_ids)) > len(set(ids)):
            notes.append(f"the ids start again in each {subject_column}, so an item is <{subject_column}>/<id>")
            return qualified_ids
    return ids


def prompt_variants(table: Table, ids: list[str]) -> list[str] | None:
    """Return each row's prompt variant, or None unless items were asked in several ways."""
    column = column_named(table.columns, PROMPT_COLUMNS)
    if not column or not _has_repeats(ids):
        return None
    variants = table.cells(column)
    # A column with more values than any item has rows holds the prompts' whole texts, and not the names of variants.
    return variants if 1 < len(set(variants)) <= _most_rows_of_an_item(ids) else None


def question_texts(table: Table, ids: list[str], *, has_variants: bool) -> dict[str, str]:
    """Return each item's question by its id, or nothing if the table has no column that tells items apart by text."""
    columns = [column for column in table.columns if not (has_variants and name_key(column) == "prompt")]
    column = column_named(columns, QUESTION_COLUMNS)
    if not column:
        return {}
    texts = {
        item_id: record[column]
        for item_id, record in zip(ids, table.records, strict=True)
        if isinstance(record.get(column), str)
    }
    # A column such as `source` may hold a few names that many items share.
    return texts if len(set(texts.values())) > len(texts) / 2 else {}


def column_averaged_over(table: Table, ids: list[str], score_paths: list[str], reserved: Sequence[str]) -> str:
    """Return a column of names or settings that tells an item's rows apart, or else an empty string.

    Such rows are averaged like samples, but may be several systems'. A `reserved` column is one that --where may name.
    """
    if not _has_repeats(ids):
        return ""
    most_rows = _most_rows_of_an_item(ids)
    reserved_keys = {name_key(column) for column in reserved}
    for column in table.columns:
        is_setting = bool(_SETTING_COLUMN.fullmatch(name_key(column)))
        if name_key(column) in reserved_keys or (column in score_paths and not is_setting):
            continue
        cells = table.cells(column)
        names = set(cells)
        if len(names) > most_rows:
            continue
        distinct_rows = len(set(zip(ids, cells, strict=True)))
        # Values that differ only in their digits, such as run1 and run2, do number the samples.
        differ_in_words = len({re.sub(r"\d+", "", name) for name in names}) > 1
        if (is_setting and distinct_rows > len(set(ids))) or (differ_in_words and distinct_rows == len(ids)):
            return column
    return ""


def warning_about_average(table: Table, column: str) -> str:
    """Say that the rows which a column tells apart were averaged, and how to keep them apart."""
    names = sorted(set(table.cells(column)))
    return (
        f"{table.source}: averaged the rows that differ in {column!r} ({', '.join(names[:_MAX_NAMES_LISTED])}). "
        f"Choose one with --where {column}={names[0]}. If those are different systems, rename the column to `system`."
    )


def _has_repeats(ids: list[str]) -> bool:
    return len(set(ids)) < len(ids)


def _most_rows_of_an_item(ids: list[str]) -> int:
    return max(Counter(ids).values())
