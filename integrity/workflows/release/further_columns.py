"""Sorts the columns that have no role into further keys, which move with the options, and those that stay."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from corpora_adapters.record_text import is_answer_key
from integrity.benchmark.fields import Fields, value_at
from integrity.benchmark.keys import KEY, WORDED_KEY
from integrity.benchmark.reading import CANARY_FIELDS
from integrity.benchmark.values import as_text
from integrity.workflows.perturb.keys import position_of

_LEAST_SHARE_AGREEING = 0.9  # The other rows of a second key are taken for faults.
_MOST_CHANCE_OF_AGREEING = 1e-4
_FURTHER_NAMES_OF_KEYS = re.compile(r"correct|key|truth|^(gt|ans|cop)$", re.IGNORECASE)

Record = dict[str, Any]


class FurtherColumns(NamedTuple):
    """Dotted paths into a file's records."""

    keys: list[str]
    """Those that give the right option's place, whatever their names."""
    doubtful_keys: list[str]
    """Those that may do so, going by their names or by too few rows."""
    unmoved: list[str]
    """Those that could speak of the options but would not move with them, the doubtful keys among them."""


def further_columns(fields: Fields, answered: Sequence[tuple[Record, int]]) -> FurtherColumns:
    """Sort a file's columns, given each record with the position of its right option."""
    roles = (fields.question, fields.answer, fields.id, fields.subject, fields.context)
    known = {*roles, *fields.choices, *fields.before_question, *CANARY_FIELDS}
    paths = dict.fromkeys(path for record, _ in answered for path in _paths_in(record, known))
    times_by_position = Counter(right for _, right in answered)
    chance_in_a_row = max(times_by_position.values(), default=0) / max(len(answered), 1)
    columns = FurtherColumns([], [], [])
    for path in paths:
        values = [value_at(record, path) for record, _ in answered]
        first_keys = Counter(first_key_of(value, right) for value, (_, right) in zip(values, answered, strict=True))
        agreeing = max(first_keys[0], first_keys[1])
        is_named = is_answer_key(path) or bool(_FURTHER_NAMES_OF_KEYS.search(path))
        # Where the first option is always right, any column of ones agrees with it.
        is_beyond_chance = chance_in_a_row**agreeing <= _MOST_CHANCE_OF_AGREEING
        agrees = agreeing >= _LEAST_SHARE_AGREEING * len(answered)
        is_constant = all(value == values[0] for value in values)
        if agrees and (is_beyond_chance or (is_named and first_keys[0] == len(answered))):
            columns.keys.append(path)
        elif len(times_by_position) == 1 or not is_constant:
            # What stays the same while the answer varies, as an instruction does, belongs to no option.
            columns.unmoved.append(path)
            if is_named or (agrees and not is_constant):
                columns.doubtful_keys.append(path)
    return columns


def first_key_of(value: Any, right: int) -> int | None:
    """Say whether a value names the right position if keys count from 0, as letters do, or from 1, or not at all."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    text = as_text(value).strip()
    key = KEY.fullmatch(text) or WORDED_KEY.fullmatch(text)
    if key is None:
        return None
    offset = (int(key[1]) if key[1].isdecimal() else position_of(key[1].upper())) - right
    return offset if offset == 0 or (offset == 1 and key[1].isdecimal()) else None


def _paths_in(record: Record, known: set[str | None], prefix: str = "") -> Iterator[str]:
    for name, value in record.items():
        path = f"{prefix}{name}"
        if path in known:
            continue
        if isinstance(value, dict):
            yield from _paths_in(value, known, f"{path}.")
        else:
            yield path
