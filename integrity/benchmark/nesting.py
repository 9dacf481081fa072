"""Finds the records in a JSON document: an array, `examples[]`, SQuAD's nesting, or records keyed by id."""

from typing import Any

from integrity.errors import InputError

_LISTS = ("examples", "test", "questions", "data", "items", "instances", "rows", "samples", "problems", "records")
_QUESTION_KEYS = frozenset(("question", "problem", "prompt", "query", "input", "text", "instruction"))


def records_in(document: Any, where: str) -> list[Any]:
    if not isinstance(document, dict):
        return flattened(document if isinstance(document, list) else [document])
    if (
        any(isinstance(value, str) and key.lower() in _QUESTION_KEYS for key, value in document.items())
        and "examples" not in document
    ):
        return [document]
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    key = next((key for name in _LISTS for key in lists if key.lower() == name), None)
    tables = [name for name, value in lists.items() if isinstance(value[0], dict)]
    if (key and key in tables) or (key and len(lists) == 1):
        return flattened(lists[key])
    if len(tables) == 1:
        return flattened(lists[tables[0]])
    if tables:
        raise InputError(
            f"{where}: holds several lists of records ({', '.join(tables)}). Save the one to scan as a file of its own."
        )
    values = list(document.values())
    if lists and len(lists) == len(document) and len(set(map(len, values))) == 1:  # one list a column
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(value, dict) for value in values):
        if not _QUESTION_KEYS.isdisjoint(map(str.lower, document)):  # as pandas writes it: one mapping a column
            return [{name: column.get(row) for name, column in document.items()} for row in values[0]]
        return [{"id": name, **record} for name, record in document.items()]
    return flattened([document])


def flattened(records: list[Any]) -> list[Any]:
    """One record for each question of SQuAD's articles and paragraphs; other records as they are."""
    if not records or not isinstance(records[0], dict) or not {"paragraphs", "qas"} & records[0].keys():
        return records
    found = []
    for record in records:
        key = next(
            (key for key in ("paragraphs", "qas") if isinstance(record, dict) and isinstance(record.get(key), list)),
            None,
        )
        if key is None or not all(isinstance(inner, dict) for inner in record[key]):
            found.append(record)
        else:
            shared = {name: value for name, value in record.items() if name != key}
            found += flattened([{**shared, **inner} for inner in record[key]])
    return found
