"""Finds the table of items in a JSON object, and refuses what is not plainly one.

Totals, settings and training logs are full of numbers too. Read as items, they would give a confident wrong answer.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from integrity.errors import InputError
from integrity.records.names import name_key
from integrity.scores.choice import USUAL_METRICS
from integrity.scores.columns import ID_COLUMNS, QUESTION_COLUMNS, SUBJECT_COLUMNS, column_named, columns_of
from integrity.scores.tables.table import Table
from integrity.scores.values import as_score, is_score

# A key with one of these words names a figure or a setting, and not an item.
_WORDS_OF_TOTALS = frozenset((
    *USUAL_METRICS, "version", "total", "count", "num", "mean", "average", "avg", "overall", "std", "stderr", "loss",
    "precision", "recall", "bleu", "chrf", "rouge", "rougel", "wer", "perplexity", "exact", "rate", "epoch", "seed",
    "runtime", "temperature", "top", "shot", "hits", "ndcg", "mrr",
))  # fmt: skip
_COLUMNS_OF_TRAINING_LOGS = ("step", "globalstep", "learningrate", "lr")
_FEWEST_KEYS_OF_A_LONG_MAPPING = 20
_FEWEST_WORDS_OF_A_QUESTION = 4
# One character, a hash, or a number after at most two letters, as in `q1a` and `algebra_7`.
_SHORT_ID = re.compile(r"^.$|^[0-9a-f]+$|(^|[^a-z0-9])[a-z]{0,2}\d")
_MAX_KEYS_LISTED = 12


def records_inside(document: dict[str, Any], source: str) -> list[Any]:
    """Return the items of a JSON object: a list of records in it, its columns, its entries by id, or itself."""
    tables = [value for value in document.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if tables_of_items := [table for table in tables if _describes_items(table[0])]:
        return max(tables_of_items, key=len)
    id_column = column_named(list(document), ID_COLUMNS)
    if id_column and isinstance(document[id_column], list):
        rows = len(document[id_column])
        columns = {name: cells for name, cells in document.items() if isinstance(cells, list) and len(cells) == rows}
        return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    if id_column and column_named(list(document), USUAL_METRICS):
        return [document]  # It is a file of JSON Lines with one line.
    if all(map(is_score, document.values())) and _are_ids(document):
        return [{"id": item_id, "score": score} for item_id, score in document.items()]
    if len(document) > 1 and all(_is_entry_of_item(key, value) for key, value in document.items()):
        return [{"id": item_id, **record} for item_id, record in document.items()]
    raise _refusal(source, "is neither a known harness's log nor a table of items", "keys", document)


def refuse_totals(table: Table) -> None:
    """Refuse a table without ids or questions whose rows are benchmarks, metrics, systems or steps of training."""
    if table.id_column and name_key(table.id_column) != "unnamed0":  # That is only the row number from pandas.
        return
    if column_named(table.columns, QUESTION_COLUMNS):
        return
    if column_named(table.columns, _COLUMNS_OF_TRAINING_LOGS):
        raise _refusal(
            table.source, "has a row for each step of training, and not for each item", "columns", table.columns
        )
    labels = [
        column_named(table.columns, SUBJECT_COLUMNS),
        column_named(table.columns, ("metric",)),
        table.system_column,
    ]
    named = [column for column in labels if column]
    if named and len(set(zip(*map(table.cells, named), strict=True))) == len(table.records):
        if _has_results_of_items(table):
            return
        problem = f"has one row for each {' and '.join(named)}, and not for each item"
        raise _refusal(table.source, problem, "columns", table.columns)


def _has_results_of_items(table: Table) -> bool:
    """Say whether the rows are items after all, as when a column `task` holds `Sums/7`, or all results are 0 or 1."""
    subject_column = column_named(table.columns, SUBJECT_COLUMNS)
    if not subject_column:
        return False
    cells = [cell for record in table.records for cell in record.values() if cell not in (None, "") and is_score(cell)]
    are_numbered = all(subject[-1:].isdigit() for subject in table.cells(subject_column))
    return are_numbered or all(as_score(cell) in (0, 1) for cell in cells)


def _describes_items(record: dict[str, Any]) -> bool:
    """Say whether a record has an item's id or question, or a score or a prediction under a usual name."""
    names = (*ID_COLUMNS, *QUESTION_COLUMNS, *USUAL_METRICS, "prediction", "pred", "output")
    is_named_figure = name_key("".join(record)) in ("namevalue", "namescore", "keyvalue")
    return not is_named_figure and column_named(columns_of([record]), names) is not None


def _are_ids(scores: Mapping[str, Any]) -> bool:
    """Say whether the keys of a mapping to numbers are items' ids."""
    pass_or_fail = all(as_score(score) in (0, 1) for score in scores.values())
    if pass_or_fail and _are_numbered_in_turn(list(scores)):
        return True
    if column_named(list(scores), USUAL_METRICS):
        return False
    if len(scores) >= _FEWEST_KEYS_OF_A_LONG_MAPPING:
        return sum(map(_is_named_as_total, scores)) < len(scores) / 2 or all(key[-1:].isdigit() for key in scores)
    names = [key for key in scores if len(key.split()) < _FEWEST_WORDS_OF_A_QUESTION]
    if pass_or_fail:  # A program's figure is seldom named with hyphens, as the problem `exact-sum` is.
        return not any(_is_named_as_total(name) for name in names if "-" not in name)
    if any(map(_is_named_as_total, names)):
        return False
    # `math500` and `aime24` end in a number too, but differ in the rest.
    differ_only_in_numbers = len(names) > 1 and len({re.sub(r"\d+", "", name) for name in names}) == 1
    return differ_only_in_numbers or all(_SHORT_ID.search(name.lower()) for name in names)


def _are_numbered_in_turn(keys: list[str]) -> bool:
    """Say whether keys count up from 0 or 1 after one word, as `f1, f2, f3` do, and `pass@1, pass@2` do not."""
    word = keys[0].rstrip("0123456789") if len(keys) > 1 else "@"
    countings = [[f"{word}{first + step}" for step in range(len(keys))] for first in (0, 1)]
    return "@" not in word and keys in countings


def _is_named_as_total(key: str) -> bool:
    return not _WORDS_OF_TOTALS.isdisjoint(re.findall(r"f1|[a-z]+", key.lower()))


def _is_entry_of_item(key: str, value: Any) -> bool:
    return key[-1:].isdigit() and isinstance(value, dict) and _describes_items(value)


def _refusal(source: str, problem: str, kind: str, keys: Iterable[str]) -> InputError:
    names = list(keys)
    listed = ", ".join(names[:_MAX_KEYS_LISTED])
    if len(names) > _MAX_KEYS_LISTED:
        listed += f" and {len(names) - _MAX_KEYS_LISTED:,} more"
    return InputError(
        f"{source}: {problem}. Its {kind} are {listed}. "
        "Give the log that has each item's result, or a table with `id` and `score`."
    )
