"""Reorders an item's choices inside its own record, and moves the key with them."""

import json
import re
import string
from random import Random
from typing import Any

from corpora_adapters.records import is_answer_key
from integrity.benchmark.fields import Fields, value_at
from integrity.benchmark.item import Item
from integrity.benchmark.values import as_choices, as_text
from integrity.workflows.perturb.unsafe import UnsafeError

_JOINED = r"\s*(?:,|and|or|nor|&|/|\+|but not|und|oder|et|ou|y|o|e|и|или|和|与|及|或|、|，)\s*(?:(?:and|or)\s+)?"
_LETTER = r"(?<![A-Za-z0-9'’])\(?[A-Ja-j]\)?(?![A-Za-z0-9'’])"
_OF_OTHERS = re.compile(
    r"\b(above|below|foregoing|preceding|aforementioned|former|latter|of these)\b"
    r"|\b(all|none|both|neither|either|any|each|one|two|three|some) (of )?(the "
    r")?(these|those|them|this|other|others|previous|following|listed|options?|answers?|choices?|statements?)\b"
    r"|^\W*(all|none|both|neither|either|other)\b\W*((are|is) "
    r"\w+\W*)?$|\b(options?|choices?|answers?|alternatives?) \(?[a-j\d]\b"
    r"|\b(first|last|other) "
    r"(two|three)\W*$|^\W*(aucune?|toutes|tous|keine?|alle|ningun[ao]|todas|nessuna|tutte|все|ни)\b"
    r"|\b(first|second|third|fourth|last) (two |three "
    r")?(options?|choices?|answers?)\b|以上|上述|前[两二三]|都[是不对正]|[均皆][是不对正可]|[两二三]者",
    re.IGNORECASE,
)
_OF_LETTERS = re.compile(
    rf"{_LETTER}{_JOINED}{_LETTER}|\([A-Ea-e]\)|\b[A-E] (?:only|(?:and|or) [A-E])\b|\b(?i:only|both|as|except) "
    rf"[A-E]\b|^[A-E]{{2,4}}\W*$"
)
_OF_NUMBERS = re.compile(
    rf"^\W*(?:(?i:both|only|neither|either) )?\(?([1-4]|I{{1,3}}|i{{1,3}})\)?{_JOINED}\(?([2-5]|II|III|IV|ii|iii|iv)\b"
)
_QUESTION_REFERS = re.compile(r"\b(options?|choices?|answers?) \(?[A-E]\b|选项\s*[A-E]")
_KEY = re.compile(r"(\s*\(?)([A-Za-z]|\d{1,2})((?:\.0)?[).]?\s*)")
_LABELLED = re.compile(r"\s*(?:\(?[A-Za-z][).:]|[-*])\s*")


def check(item: Item) -> None:
    for choice in item.choices:
        numbers = _OF_NUMBERS.match(choice)
        # Numbers are safe when they are those of statements in the question.
        unlisted = numbers and not all(
            re.search(rf"(?<!\w){number}[.):]", item.question) for number in numbers.groups()
        )
        if _OF_OTHERS.search(choice) or _OF_LETTERS.search(choice) or unlisted:
            raise UnsafeError("a choice may refer to other choices")
    if _QUESTION_REFERS.search(item.question):
        raise UnsafeError("the question refers to a choice by its label")


def new_order(item: Item, rng: Random) -> list[int]:
    """For each place, the choice that goes there. The right one always moves, so a remembered key is wrong."""
    if not item.label:
        raise UnsafeError("its answer is none of its choices")
    if len(set(item.choices)) < len(item.choices) or len(item.choices) < 2:
        raise UnsafeError("its choices are not all different")
    key, order = string.ascii_uppercase.index(item.label), list(range(len(item.choices)))
    while order[key] == key:
        rng.shuffle(order)
    return order


def reorder(record: dict[str, Any], fields: Fields, item: Item, order: list[int], labels: str | None) -> None:
    """`labels` replaces the choices' own labels, where the record spells them out."""
    old = string.ascii_uppercase.index(item.label)
    new = order.index(old)
    own = as_choices(value_at(record, fields.choices[0])).labels if len(fields.choices) == 1 else ()
    if labels and not any(own):
        raise UnsafeError("its record has no labels for --labels to change")
    if labels and len(labels) < len(order):
        raise UnsafeError(f"it has {len(order)} choices, and --labels only {len(labels)} characters")
    spelt = re.compile(rf"\({item.label}\)|\b(?i:answer|option|choice)(?: is|:)? {item.label}\b")
    texts = [
        value
        for name, value in record.items()
        if isinstance(value, str) and name not in (fields.question, fields.answer, *fields.choices)
    ]
    if any(len(text) > 8 and spelt.search(text) for text in texts):
        raise UnsafeError("another of its fields spells out the key")
    if fields.answer in fields.choices:
        raise UnsafeError("its choices have no order in the file")
    if not fields.choices:
        _put(record, fields.question, _inline(item, as_text(value_at(record, fields.question or "")), order))
    elif len(fields.choices) > 1:
        cells = [value_at(record, path) for path in fields.choices]
        for path, at in zip(fields.choices, order, strict=False):
            _put(record, path, cells[at])
    else:
        _put(record, fields.choices[0], _reordered(value_at(record, fields.choices[0]), item, order, labels))
    # A record may give its key twice, as a letter and as an index.
    others = [name for name in record if is_answer_key(name) and name not in (*fields.choices, fields.question)]
    for path in dict.fromkeys(filter(None, [fields.answer, *others])):
        value = value_at(record, path)
        if not (isinstance(value, str) and value.strip() == item.answer.strip() and fields.literal):
            _put(record, path, _moved_key(value, old, new, own, labels))


def _moved_key(value: Any, old: int, new: int, own: tuple[str, ...], labels: str | None) -> Any:
    if isinstance(value, list) and len(value) == 1:
        return [_moved_key(value[0], old, new, own, labels)]
    if isinstance(value, bool) or not (found := _KEY.fullmatch(as_text(value))):
        return value
    key = found[2]
    if any(own) and key.upper() == own[old].upper():
        moved = labels[new] if labels else own[new]
    elif key.isdecimal() and int(key) - old in (0, 1):
        moved = str(int(key) + new - old)
    elif key.upper() == string.ascii_uppercase[old]:
        moved = chr(ord(key) + new - old)
    else:
        return value
    return f"{found[1]}{moved}{found[3]}" if isinstance(value, str) or not moved.isdecimal() else type(value)(moved)


def _reordered(value: Any, item: Item, order: list[int], labels: str | None) -> Any:
    if isinstance(value, str):  # a list in one cell
        return json.dumps([item.choices[at] for at in order], ensure_ascii=False)
    if isinstance(value, dict):
        if any(isinstance(inner, list) for inner in value.values()):
            return {
                key: (list(labels[: len(order)]) if labels else inner)
                if key == "label" or not isinstance(inner, list)
                else [inner[at] for at in order]
                for key, inner in value.items()
            }
        keys = [key for key, inner in value.items() if inner is not None]
        if as_choices(value).marked is not None:
            return {keys[at]: value[keys[at]] for at in order}
        return {key: value[keys[at]] for key, at in zip(labels or keys, order, strict=False)}
    if isinstance(value[0], dict):
        return [
            value[at]
            | ({"label": labels[place] if labels else value[place]["label"]} if "label" in value[place] else {})
            for place, at in enumerate(order)
        ]
    if as_choices(value).labels:  # "A. text"
        heads = [as_text(entry)[: -len(choice) or None] for entry, choice in zip(value, item.choices, strict=True)]
        heads = [re.sub(r"\w", labels[place], head, count=1) if labels else head for place, head in enumerate(heads)]
        return [head + item.choices[at] for head, at in zip(heads, order, strict=True)]
    return [value[at] for at in order]


def _inline(item: Item, question: str, order: list[int]) -> str:
    """Options that are the last lines of the question."""
    lines = question.split("\n")
    end = max(at for at, line in enumerate(lines) if line.strip().endswith(item.choices[-1])) + 1
    for place, at in enumerate(order, end - len(order)):
        head = _LABELLED.match(lines[place])
        lines[place] = (head[0] if head else "") + item.choices[at]
    return "\n".join(lines)


def _put(record: Any, path: str | None, value: Any) -> None:
    if path and isinstance(record, dict) and path in record:
        record[path] = value
    elif path and "." in path and isinstance(record, dict):
        key, rest = path.split(".", 1)
        _put(record.get(key), rest, value)
