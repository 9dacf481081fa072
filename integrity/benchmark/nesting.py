"""Finds the records in a JSON document: an array, `examples[]`, SQuAD's nesting, or records keyed by id."""

from typing import Any

from integrity.errors import InputError

_LIST_NAMES = ("examples", "test", "questions", "data", "items", "instances", "rows", "samples", "problems", "records")
_QUESTION_KEYS = frozenset(("question", "problem", "prompt", "query", "input", "text", "instruction"))


def stated_part(document: Any, key: str | None, where: str) -> Any:
    """Return what a JSON file holds under the key that its card states, or else all of it."""
    if key is None:
        return document
    if not isinstance(document, dict) or not isinstance(document.get(key), list | dict):
        raise InputError(f"{where}: has no records under {key!r}, which the card gives as its `field`. Mend the card.")
    return document[key]


def records_in(document: Any, where: str) -> list[Any]:
    """Return the records of a JSON file that holds one value."""
    if not isinstance(document, dict):
        return without_articles(document if isinstance(document, list) else [document])
    has_question = any(isinstance(value, str) and key.lower() in _QUESTION_KEYS for key, value in document.items())
    if has_question and "examples" not in document:
        return [document]
    list_key = _key_of_records(document, where)
    if list_key:
        return without_articles(document[list_key])
    values = list(document.values())
    if values and all(isinstance(value, list) and value for value in values) and len(set(map(len, values))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]  # one list a column
    if values and all(isinstance(value, dict) for value in values):
        if not _QUESTION_KEYS.isdisjoint(map(str.lower, document)):  # as pandas writes it: one mapping a column
            return [{name: column.get(row) for name, column in document.items()} for row in values[0]]
        return [{"id": name, **record} for name, record in document.items()]
    return without_articles([document])


def _key_of_records(document: dict[str, Any], where: str) -> str | None:
    """Return the key of the list that holds the records, if one does."""
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    usual_key = next((key for name in _LIST_NAMES for key in lists if key.lower() == name), None)
    tables = [key for key, value in lists.items() if isinstance(value[0], dict)]
    if usual_key and (usual_key in tables or len(lists) == 1):
        return usual_key
    if len(tables) > 1:
        raise InputError(
            f"{where}: holds several lists of records ({', '.join(tables)}). Save the one to scan as a file of its own."
        )
    return tables[0] if tables else None


def without_articles(records: list[Any]) -> list[Any]:
    """Give one record for each question of SQuAD's articles, and other records as they are.

    The questions are then the file's records, as they are in the Hub's copy of SQuAD, and each has a row of its own.
    """
    if not records or not isinstance(records[0], dict) or not _has_inner_records(records[0], "paragraphs"):
        return records
    if not any("qas" in paragraph or "question" in paragraph for paragraph in records[0]["paragraphs"]):
        return records  # These paragraphs are the passage of one question.
    paragraphs = [paragraph for record in records for paragraph in _spread(record, "paragraphs")]
    return [question for paragraph in paragraphs for question in _spread(paragraph, "qas")]


def _has_inner_records(record: Any, key: str) -> bool:
    inner = record.get(key) if isinstance(record, dict) else None
    return isinstance(inner, list) and all(isinstance(element, dict) for element in inner)


def _spread(record: Any, key: str) -> list[Any]:
    if not _has_inner_records(record, key):
        return [record]
    shared = {name: value for name, value in record.items() if name != key}
    return [shared | inner for inner in record[key]]
