"""Puts the options of one file's items into other orders, and makes sure that each answer stays right."""

import dataclasses
import json
import re
import string
from collections.abc import Mapping, Sequence
from typing import Any

from integrity.benchmark.choices import as_choices
from integrity.benchmark.fields import value_at
from integrity.benchmark.item import Item
from integrity.benchmark.keys import KEY
from integrity.benchmark.options import with_options_apart
from integrity.benchmark.parts import read_items
from integrity.benchmark.values import as_text, unpacked
from integrity.workflows.perturb.choices import move_choices, set_value
from integrity.workflows.perturb.keys import KeyMove, letter_at, moved_key, position_of
from integrity.workflows.perturb.unsafe import UnsafeError
from integrity.workflows.release.data_files import DataFile
from integrity.workflows.release.further_columns import first_key_of, further_columns
from integrity.workflows.release.option_safety import closing_options, refuse_unsafe_item
from integrity.workflows.release.stored import ColumnarFile

NOT_READ_BACK = "its options or its key cannot be written back as they were spelt"
_LEAST_ROWS_FOR_A_PATTERN = 3

Record = dict[str, Any]


class OptionMover:
    """Knows how one file writes its options and its keys."""

    def __init__(self, file: DataFile, *, counts_from_zero: bool) -> None:
        """`counts_from_zero` says that another file of the repository has the key 0."""
        self._file = file
        self._fields = file.fields
        items = {number: with_options_apart(rows[0].item) for number, rows in file.rows.items()}
        self.items = {number: item for number, item in items.items() if len(item.choices) > 1}
        """The items that have options, by their records' numbers."""
        self._closing_options = closing_options(self.items.values())
        self._records = {number: file.rows[number][0].record for number in self.items}
        answers = {number: self._answer_of(number) for number in self.items}
        in_words = [
            text in map(str.strip, self.items[number].choices) and text != self.items[number].label
            for number, text in answers.items()
            if text
        ]
        self._answers_are_texts = 2 * sum(in_words) > len(in_words)
        self._numbered_keys = {
            number: int(key[1])
            for number, text in answers.items()
            if not self._answers_are_texts and (key := KEY.fullmatch(text)) and key[1].isdecimal()
        }
        rights = {number: position_of(item.label) for number, item in self.items.items() if item.label}
        self._columns = further_columns(
            file.fields, [(self._records[number], right) for number, right in rights.items()]
        )
        main_keys = [file.fields.answer] if file.fields.answer and not self._answers_are_texts else []
        self._key_paths = [*main_keys, *self._columns.keys]
        self._why_unsafe = self._why_file_is_unsafe(counts_from_zero=counts_from_zero)

    def refuse_unsafe(self, number: int) -> None:
        """Raise `UnsafeError` if a record's options must stay in their order."""
        if self._why_unsafe:
            raise UnsafeError(self._why_unsafe)
        item, record = self.items[number], self._records[number]
        if self._answers_are_texts and item.label and self._answer_of(number) != item.answer.strip():
            raise UnsafeError("its answer is withheld, or is none of its options")
        others = {path: value for path in self._columns.unmoved if (value := value_at(record, path)) is not None}
        refuse_unsafe_item(item, others, has_numbered_key=number in self._numbered_keys)
        if item.choices[-1].strip() in self._closing_options:
            raise UnsafeError("an option or the question may refer to an option by its place")
        for path in self._columns.doubtful_keys:
            if first_key_of(others.get(path), position_of(item.label)) is not None:
                raise UnsafeError(f"{path!r} may be a second key")
        cells = [value_at(record, path) for path in self._fields.choices]
        if len({type(cell) for cell in cells[: len(item.choices)]}) > 1:
            raise UnsafeError("its options' columns are of different types")
        is_keyed_by_option = len(cells) == 1 and isinstance(cells[0], dict) and set(item.choices) <= set(cells[0])
        if is_keyed_by_option and isinstance(self._file.stored, ColumnarFile):
            raise UnsafeError("its options have no order in the file")

    def changes_for(self, orders: Mapping[int, list[int]]) -> dict[int, Record]:
        """Return the columns that change in each record. A record that would not be read back rightly is left out."""
        moved = {number: self._moved(number, order) for number, order in orders.items()}
        # The original records are read along, since it takes a whole file to tell how its keys count.
        parsed = self._file.parsed
        records = [*moved.values(), *parsed.records]
        joint = dataclasses.replace(parsed, records=records, rows=list(range(len(records))))
        read_back = read_items(joint, self._fields, [""] * len(records), subject=None).items
        changes = {}
        for (number, record), item in zip(moved.items(), map(with_options_apart, read_back), strict=False):
            original = self._records[number]
            if _is_same_item(item, self.items[number], orders[number]):
                # Values are compared as text, because dicts are equal whatever the order of their keys.
                changes[number] = {name: value for name, value in record.items() if repr(value) != repr(original[name])}
        return changes

    def _answer_of(self, number: int) -> str:
        return as_text(value_at(self._records[number], self._fields.answer or "")).strip()

    def _why_file_is_unsafe(self, *, counts_from_zero: bool) -> str:
        file, fields = self._file, self._fields
        if file.why_fixed:
            return file.why_fixed
        if file.parsed.has_grouped_items:
            return "it is one of the items of a nested record"
        if fields.answer in fields.choices or not all(isinstance(file.record(number), dict) for number in self.items):
            return "its options have no order in the file"
        if not fields.choices and (fields.has_turns or fields.before_question):
            return NOT_READ_BACK
        if len(self.items) >= _LEAST_ROWS_FOR_A_PATTERN and len({item.choices for item in self.items.values()}) == 1:
            return "every item has the same options, which are classes"
        keys = self._numbered_keys
        has_last_key = any(key == len(self.items[number].choices) for number, key in keys.items())
        if keys and not (0 in keys.values() or has_last_key or counts_from_zero or self._labels_of(min(keys))):
            return "its key may count from 0 or from 1"
        return ""

    def _labels_of(self, number: int) -> tuple[str, ...]:
        paths = self._fields.choices
        return as_choices(value_at(self._records[number], paths[0])).labels if len(paths) == 1 else ()

    def _moved(self, number: int, order: list[int]) -> Record:
        item, original, fields = self.items[number], self._records[number], self._fields
        record = _copy_of(original)
        cell = value_at(original, fields.choices[0]) if len(fields.choices) == 1 else None
        if isinstance(cell, str):
            set_value(record, fields.choices[0], self._moved_cell(cell, item, order))
        else:
            move_choices(record, fields, item, order, labels=None)
        old_position = position_of(item.label)
        move = KeyMove(old_position, order.index(old_position), self._labels_of(number), new_labels=None)
        for path in self._key_paths:
            key = value_at(record, path)
            # Only the main key is written in the record's own labels. A further one may count from 0 beside "1".
            own_move = move if path == fields.answer else move._replace(record_labels=())
            set_value(record, path, self._moved_key(key, own_move))
        return record

    def _moved_key(self, key: Any, move: KeyMove) -> Any:
        """Move a key, also one that is the name of an option's column, or is like "option_b"."""
        if isinstance(key, list) and len(key) == 1:
            return [self._moved_key(key[0], move)]
        names = [path.rpartition(".")[2] for path in self._fields.choices]
        for labels in (names, move.record_labels):
            if len(labels) > 1 and key == labels[move.old_position] and not KEY.fullmatch(key):
                return labels[move.new_position]
        if isinstance(key, str) and (worded := re.fullmatch(r"((?:option|choice|answer)[ _]?)(\w+)", key, re.I)):
            return worded[1] + moved_key(worded[2], move)
        return moved_key(key, move)

    def _moved_cell(self, cell: str, item: Item, order: list[int]) -> str:
        """Reorder options that stand in one cell, and keep its spelling: JSON, Python's, or with separators."""
        packed = unpacked(cell)
        if packed is None:
            return _with_texts_exchanged(cell, item.choices, order)
        holder = {"options": packed}
        move_choices(holder, dataclasses.replace(self._fields, choices=("options",)), item, order, labels=None)
        if cell == repr(packed):
            return repr(holder["options"])
        return json.dumps(holder["options"], ensure_ascii=False)


def has_key_zero(file: DataFile) -> bool:
    """Say whether some answer of a file is the 0 that stands for its first option."""
    path = file.fields.answer or ""
    rows = (items[0] for items in file.rows.values())
    return any(row.item.label == letter_at(0) and as_text(value_at(row.record, path)) == "0" for row in rows)


def _with_texts_exchanged(cell: str, choices: Sequence[str], order: list[int]) -> str:
    """Put each option where another stood, and leave the labels and separators between them."""
    pieces = []
    for choice, source in zip(reversed(choices), reversed(order), strict=True):
        cell, _, after = cell.rpartition(choice)
        pieces += [after, choices[source]]
    return "".join([cell, *reversed(pieces)])


def _is_same_item(new: Item, old: Item, order: list[int]) -> bool:
    return (
        new.choices == tuple(old.choices[source] for source in order)
        and new.label == string.ascii_uppercase[order.index(position_of(old.label))]
        and (new.question, new.context, new.answer) == (old.question, old.context, old.answer)
    )


def _copy_of(record: Record) -> Record:
    return {name: _copy_of(value) if isinstance(value, dict) else value for name, value in record.items()}
