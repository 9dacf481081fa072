"""Finds a table's columns by the names that people usually give them.

Each list of names starts with the likeliest, and is spelt as `records.names.name_key` spells a column: in lower case,
without spaces or underscores.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from integrity.records.names import name_key

ID_COLUMNS = (
    "id", "itemid", "questionid", "taskid", "docid", "exampleid", "sampleid", "instanceid", "problemid", "uniqueid",
    "qid", "uid", "item", "testindex", "segmentid", "idx", "index", "key", "row", "unnamed0",
)  # fmt: skip
SUBJECT_COLUMNS = ("subject", "task", "subtask", "category", "benchmark", "dataset")
QUESTION_COLUMNS = ("question", "problem", "query", "input", "text", "source", "prompt")
PROMPT_COLUMNS = ("promptid", "promptvariant", "variant", "template", "templateid", "paraphrase", "prompt")


def column_named(columns: Sequence[str], names: tuple[str, ...]) -> str | None:
    """Return the column that has the earliest of these names, or None if no column has any of them."""
    by_name = {name_key(column): column for column in reversed(columns)}
    return next((by_name[name] for name in names if name in by_name), None)


def columns_of(records: Iterable[dict[str, Any]]) -> list[str]:
    """Return every key that any record has, in the order in which they first appear."""
    distinct_headers = dict.fromkeys(map(tuple, records))
    return list(dict.fromkeys(str(key) for header in distinct_headers for key in header))
