"""Reads the tables of an audit of format 1 as those of today's format. It changes no file.

Format 1 knew an item's question, choices, answer and context, and searched for nothing without the question. So every
one of its matches is of the question and within one record, and what it never looked for is null. In audit.json, the
keys that it lacks default to null in the same way, as `settings.tokenizer` does. It knew no hosted index, so `hosted`
and the `commands` of `cutoffs` are empty. It counted no documents, so `documents_contaminated` is null and `sources` is
empty, until a review counts them by corpus.
"""

from typing import Any

from integrity.audit.parts import Part

FIRST_FORMAT_WITH_PARTS = 2

_NOT_LOOKED_FOR = {"solution_found": None, "passage_found": None}
_NOT_KEPT: dict[str, Any] = {
    "document_id": None,
    "url": None,
    "source": None,
    "kept_fields": [],
    "document_key": None,
    "match_key": None,
}
_MATCH_COLUMNS = {
    **_NOT_LOOKED_FOR,
    "part": Part.QUESTION,
    "field": None,
    "first_row": None,
    "last_row": None,
    **_NOT_KEPT,
}

ADDED_COLUMNS: dict[str, dict[str, Any]] = {
    "items": {**_NOT_LOOKED_FOR, "new": None},
    "matches": _MATCH_COLUMNS,
    "excerpts": _MATCH_COLUMNS,
    "benchmark": {
        "further_prompts": [],
        "other_answers": [],
        "solution": "",
        "further_solutions": [],
        "unused": [],
        "is_pair": False,
        "is_reversible": False,
    },
}
"""For each table, the columns that format 1 lacks, and the value that each of its rows has there."""
