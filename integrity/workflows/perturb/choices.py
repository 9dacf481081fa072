"""Reorders an item's choices inside its record, whatever the record's layout, and moves the key with them.

An `order` lists, for each place, the old position of the choice that goes there. `labels` are those of `--labels`,
which replace the labels that a record spells out.
"""

import copy
import json
import re
from random import Random
from typing import Any

from corpora_adapters.record_text import is_answer_key
from integrity.benchmark.choices import as_choices
from integrity.benchmark.fields import Fields, value_at
from integrity.benchmark.item import Item
from integrity.benchmark.keys import KEY, WORDED_KEY
from integrity.benchmark.values import as_text, right_marks
from integrity.workflows.perturb.keys import KeyMove, moved_key, position_of
from integrity.workflows.perturb.unsafe import UnsafeError

_LINE_LABEL = re.compile(r"\s*(?:\(?[A-Za-z][).:]|[-*])\s*")  # "(A) ", "a. " or a bullet
_LONGEST_BARE_KEY_CHARACTERS = 8  # A longer text that holds the key is prose, such as an explanation.


def new_order(item: Item, rng: Random) -> list[int]:
    """Draw an order in which the right choice moves, so that a remembered key is always wrong."""
    if not item.label:
        raise UnsafeError("its answer is none of its choices")
    if len(set(item.choices)) < len(item.choices) or len(item.choices) < 2:
        raise UnsafeError("its choices are not all different")
    right_position = position_of(item.label)
    order = list(range(len(item.choices)))
    while order[right_position] == right_position:
        rng.shuffle(order)
    return order


def reordered_record(
    original: dict[str, Any], fields: Fields, item: Item, order: list[int], labels: str | None
) -> dict[str, Any]:
    """Return a copy of the item's record, with its choices in the new order and its key moved."""
    record_labels = as_choices(value_at(original, fields.choices[0])).labels if len(fields.choices) == 1 else ()
    if record_labels == ("0", "1") and fields.answer and right_marks(value_at(original, fields.choices[0])):
        raise UnsafeError("its labels may number its choices or mark the right one")
    if labels and not any(record_labels):
        raise UnsafeError("its record has no labels for --labels to change")
    if labels and len(labels) < len(order):
        raise UnsafeError(f"it has {len(order)} choices, and --labels only {len(labels)} characters")
    if _prose_names_key(original, fields, item.label):
        raise UnsafeError("another of its fields spells out the key")
    if fields.answer in fields.choices:  # The right answer has one column, and the wrong ones have others.
        raise UnsafeError("its choices have no order in the file")

    record = copy.deepcopy(original)
    move_choices(record, fields, item, order, labels)
    old_position = position_of(item.label)
    _move_keys(record, fields, item, KeyMove(old_position, order.index(old_position), record_labels, labels))
    return record


def _prose_names_key(record: dict[str, Any], fields: Fields, label: str) -> bool:
    """Say whether a further field says something like "the answer is B", which would turn false."""
    mention = re.compile(rf"\({label}\)|\b(?i:answer|option|choice)(?: is|:)? {label}\b")
    further_values = (
        value for name, value in record.items() if name not in (fields.question, fields.answer, *fields.choices)
    )
    solution = (
        as_text(value_at(record, fields.solution)) if fields.solution and fields.solution != fields.answer else ""
    )
    return any(
        isinstance(value, str) and len(value) > _LONGEST_BARE_KEY_CHARACTERS and mention.search(value)
        for value in (*further_values, solution)
    )


def move_choices(record: dict[str, Any], fields: Fields, item: Item, order: list[int], labels: str | None) -> None:
    """Move the choices, which stand in the question's last lines, in a column each, or together in one field."""
    if not fields.choices:
        question = as_text(value_at(record, fields.question or ""))
        set_value(record, fields.question, _reordered_lines(question, item, order))
    elif len(fields.choices) > 1:
        cells = [value_at(record, path) for path in fields.choices]
        for path, source in zip(fields.choices, order, strict=False):  # The last columns may be empty.
            set_value(record, path, cells[source])
    else:
        (path,) = fields.choices
        set_value(record, path, _reordered_field(value_at(record, path), item, order, labels))


def _move_keys(record: dict[str, Any], fields: Fields, item: Item, move: KeyMove) -> None:
    """Move every key, since a record may give it twice: as a letter and as a number."""
    further_keys = [name for name in record if is_answer_key(name) and name not in (*fields.choices, fields.question)]
    for path in dict.fromkeys(filter(None, [fields.answer, *further_keys])):
        value = value_at(record, path)
        is_choice_text = fields.literal and isinstance(value, str) and value.strip() == item.answer.strip()
        if not is_choice_text:
            if path == fields.answer and _is_key_in_words(as_text(value).strip(), fields, move):
                raise UnsafeError("its key is written in words")
            set_value(record, path, moved_key(value, move))


def _is_key_in_words(key: str, fields: Fields, move: KeyMove) -> bool:
    """Say whether a key is like "option_b", or is the name of a choice's column and no letter or number."""
    names = [*(path.rpartition(".")[2] for path in fields.choices), *move.record_labels]
    return bool(WORDED_KEY.fullmatch(key) or (key and key in names and not KEY.fullmatch(key)))


def _reordered_lines(question: str, item: Item, order: list[int]) -> str:
    """Reorder the choices that end a question, one to a line. Each line keeps its label."""
    lines = question.split("\n")
    last_line = max(number for number, line in enumerate(lines) if line.strip().endswith(item.choices[-1]))
    for number, source in enumerate(order, start=last_line + 1 - len(order)):
        label = _LINE_LABEL.match(lines[number])
        lines[number] = (label[0] if label else "") + item.choices[source]
    return "\n".join(lines)


def _reordered_field(value: Any, item: Item, order: list[int], labels: str | None) -> Any:
    """Reorder a field that holds all of the choices."""
    if isinstance(value, str):  # a list written into one cell of a table
        return json.dumps([item.choices[source] for source in order], ensure_ascii=False)
    if isinstance(value, dict):
        if any(isinstance(inner, list) for inner in value.values()):
            return _reordered_parallel_lists(value, order, labels)
        return _reordered_mapping(value, order, labels)
    if isinstance(value[0], dict):
        return _reordered_objects(value, order, labels)
    if as_choices(value).labels:
        return _reordered_labelled_texts(value, item, order, labels)
    return [value[source] for source in order]


def _reordered_parallel_lists(lists: dict[str, Any], order: list[int], labels: str | None) -> dict[str, Any]:
    """Reorder {"text": [...], "label": [...]}. The labels keep their order."""
    reordered = {}
    for name, values in lists.items():
        if name != "label" and isinstance(values, list):
            reordered[name] = [values[source] for source in order]
        elif labels:
            reordered[name] = list(labels[: len(order)])
        else:
            reordered[name] = values
    return reordered


def _reordered_mapping(mapping: dict[str, Any], order: list[int], labels: str | None) -> dict[str, Any]:
    """Reorder {"swift": 0, "heron": 1}, whose keys are the choices, or {"A": "swift", "B": "heron"}."""
    keys = [key for key, value in mapping.items() if value is not None]
    if as_choices(mapping).marked is not None:
        return {keys[source]: mapping[keys[source]] for source in order}
    return {label: mapping[keys[source]] for label, source in zip(labels or keys, order, strict=False)}


def _reordered_objects(objects: list[dict[str, Any]], order: list[int], labels: str | None) -> list[dict[str, Any]]:
    """Reorder [{"label": "A", "text": "swift"}, ...]. The labels keep their order."""
    reordered = []
    for place, source in enumerate(order):
        choice = dict(objects[source])
        is_mark = right_marks(objects) and objects[place].get("label") in (0, 1)  # which moves with its choice
        if "label" in objects[place] and not is_mark:
            choice["label"] = labels[place] if labels else objects[place]["label"]
        reordered.append(choice)
    return reordered


def _reordered_labelled_texts(texts: list[Any], item: Item, order: list[int], labels: str | None) -> list[str]:
    """Reorder ["A. swift", "B. heron"]. The labels keep their order and their punctuation."""
    reordered = []
    for place, source in enumerate(order):
        text = as_text(texts[place])
        prefix = text[: len(text) - len(item.choices[place])]
        if labels:
            prefix = re.sub(r"\w", labels[place], prefix, count=1)
        reordered.append(prefix + item.choices[source])
    return reordered


def set_value(record: Any, path: str | None, value: Any) -> None:
    """Replace the value at a dotted path. A path that the record lacks changes nothing."""
    if not path or not isinstance(record, dict):
        return
    if path in record:
        record[path] = value
    elif "." in path:
        key, inner_path = path.split(".", 1)
        set_value(record.get(key), inner_path, value)
