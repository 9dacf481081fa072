"""From a record's raw values to an item's texts: choices in any shape, and answers given as keys."""

import ast
import contextlib
import json
import re
import string
from collections.abc import Sequence
from typing import Any, NamedTuple

_TEXT_KEYS = ("text", "content", "value", "para", "choice", "option", "sentence")
_LABELLED = re.compile(r"\(?([A-Za-z]|\d{1,2})[).:]\s*(.*)", re.DOTALL)
_SEQUENCE = list, tuple
_KEY = re.compile(r"\(?([A-Za-z]|\d{1,2})(?:\.0)?[).]?")


class Choices(NamedTuple):
    texts: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()  # the file's own, where it has them
    marked: int | None = None  # the right one, where the choices themselves say so


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, dict):
        key = next((key for key in _TEXT_KEYS if key in value), None)
        return as_text(value[key] if key else list(value.values()))
    if isinstance(value, list | tuple):
        return "\n".join(filter(None, map(as_text, value)))
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value)


def first_answer(value: Any) -> Any:
    """Of several accepted answers, as in SQuAD, the first."""
    while True:
        if isinstance(value, dict) and (key := next((key for key in _TEXT_KEYS if key in value), None)):
            value = value[key]
        elif isinstance(value, list | tuple):
            value = value[0] if value else None
        else:
            return value


def as_choices(value: Any) -> Choices:
    if isinstance(value, str):
        value = _unpacked(value)
    if isinstance(value, dict):
        return _from_mapping(value)
    if not isinstance(value, _SEQUENCE) or not value:
        return Choices()
    if isinstance(value[0], dict):
        return Choices(
            tuple(map(as_text, value)),
            tuple(str(choice.get("label", "")) for choice in value if isinstance(choice, dict)),
        )
    texts = tuple(map(as_text, value))
    if _LABELLED.match(texts[-1]) and len(texts) > 1:
        found = [match for text in texts if (match := _LABELLED.match(text))]
        labels = "".join(match[1] for match in found)
        if len(found) == len(texts) and string.ascii_uppercase.startswith(labels.upper()):
            return Choices(tuple(match[2] for match in found), tuple(labels))
    return Choices(texts)


def _from_mapping(value: dict[str, Any]) -> Choices:
    texts = value.get("text", value.get("choices"))
    if isinstance(texts, list):
        labels, marks = value.get("label") or (), value.get("labels") or ()
        return Choices(
            tuple(map(as_text, texts)), tuple(map(str, labels)), list(marks).index(1) if 1 in marks else None
        )
    value = {key: inner for key, inner in value.items() if inner is not None}
    scores = list(value.values())
    if (
        scores
        and all(isinstance(score, int | float) for score in scores)
        and not all(len(key) == 1 and key.isalpha() for key in value)
    ):
        return Choices(tuple(value), (), scores.index(max(scores)))
    return Choices(tuple(map(as_text, scores)), tuple(value))


def _unpacked(cell: str) -> Any:
    """A list that was saved into one cell: as JSON, as Python or NumPy print it, or with separators."""
    cell = cell.strip()
    if cell[:1] in ("[", "{"):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(cell)
        quoted = re.findall(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""", cell)
        with contextlib.suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
            # NumPy prints no commas, and Python would run the strings together.
            return (
                [ast.literal_eval(text) for text in quoted]
                if quoted and cell[0] == "[" and "{" not in cell[:3]
                else ast.literal_eval(cell)
            )
    separator = next((separator for separator in ("\n", "|", ";") if separator in cell), ",")
    return [part.strip() for part in cell.split(separator) if part.strip()]


def resolve(answers: Sequence[Any], choices: Sequence[Choices]) -> tuple[list[int | None], str]:
    """Which choice each answer names, and a warning if that took a guess.

    Whether "2" is a choice's text or a position, and from 0 or from 1, is settled once for the whole file.
    """
    texts = [as_text(answer).strip() for answer in answers]
    keyed = [(text, own) for text, own in zip(texts, choices, strict=True) if text and own.texts]
    literal = all(text in map(str.strip, own.texts) for text, own in keyed) and not all(
        _is_letter_key(text, own) for text, own in keyed
    )
    if all(type(answer) is int and 0 <= answer < len(own.texts) for answer, own in zip(answers, choices, strict=True)):
        literal = False
    literal = literal and not all(text in own.labels for text, own in keyed)
    numbers = [
        (int(key[1]), len(own.texts))
        for text, own in keyed
        if len(text) < 7 and not own.labels and (key := _KEY.fullmatch(text)) and key[1].isdecimal()
    ]
    from_one = all(number > 0 for number, _ in numbers) and any(number == count for number, count in numbers)
    warning = ""
    if (
        len({number for number, _ in numbers}) > 1
        and not literal
        and not from_one
        and all(number > 0 for number, _ in numbers)
    ):
        warning = "the answers are numbers that could count the choices from 0 or from 1; taken as from 0."
    return [_position(text, own, literal, from_one) for text, own in zip(texts, choices, strict=True)], warning


def _is_letter_key(text: str, choices: Choices) -> bool:
    return len(text) == 1 and text in string.ascii_uppercase[: len(choices.texts)]


def _position(text: str, choices: Choices, literal: bool, from_one: bool) -> int | None:
    if not text or not choices.texts:
        return choices.marked
    if not literal and (key := _KEY.fullmatch(text)):
        labels = [label.upper() for label in choices.labels]
        if key[1].upper() in labels[: len(choices.texts)]:
            return labels.index(key[1].upper())
        at = int(key[1]) - from_one if key[1].isdecimal() else ord(key[1].upper()) - ord("A")
        if 0 <= at < len(choices.texts):
            return at
    stripped = [choice.strip() for choice in choices.texts]
    return stripped.index(text) if text in stripped else choices.marked
