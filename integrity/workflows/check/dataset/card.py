"""Reads what a data set says of itself: its Croissant file, and the release date there or in its card."""

import contextlib
import re
from pathlib import Path
from typing import Any

from integrity import dates
from integrity.benchmark.selection.card import Card
from integrity.records.read import find_json

CROISSANT_NAMES = ("croissant*.json*", "metadata.json*")
_RELEASE_DATE_KEYS = ("release_date", "released", "date", "date_published", "datepublished", "published")
_RELEASE_DATE_IN_PROSE = re.compile(
    r"""
    (?:releas|publish)\w*\W+ (?:\w+\W+){0,3}?                            # "released", and up to three more words
    ( \d{4}-\d\d(?:-\d\d)?                                               # 2024-05, or 2024-05-17
    | (?:\d{1,2}[ ])? [a-z]{3,9}\.?[ ] (?:\d{1,2},?[ ])? (?:19|20)\d\d   # 17 May 2024, May 17, 2024, or "in 2024"
    )
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A row of the table that `check` writes for a card. It names each topic that the card lacks.
_OWN_TABLE_ROW = re.compile(r"^\|\s*[a-z\\-]+\s*\|\s*(pass|fail|warn|manual|not\\?_run)\s*\|.*$", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\A\s*---\s*\n.*?\n---\s*(\n|$)", re.DOTALL)


def prose_of(card: Card) -> str:
    """Return what the authors wrote in a card, without its metadata and without the results of an earlier check."""
    return _OWN_TABLE_ROW.sub("", _FRONT_MATTER.sub("", card.text))


def read_croissant(folder: Path) -> dict[str, Any]:
    """Return the data set's description in the Croissant format, or an empty object if it has none."""

    def describes_a_dataset(document: Any) -> bool:
        return isinstance(document, dict) and "Dataset" in str(document.get("@type"))

    for pattern in CROISSANT_NAMES:
        if croissant := find_json(folder, pattern, describes_a_dataset):
            return croissant
    return {}


def stated_release_date(card: Card, croissant: dict[str, Any]) -> dates.Period | None:
    """Return the first release date that can be read: from the card's metadata, the Croissant file, or the prose."""
    candidates = [
        *(card.metadata.get(key) for key in _RELEASE_DATE_KEYS),
        croissant.get("datePublished"),
        *_RELEASE_DATE_IN_PROSE.findall(_OWN_TABLE_ROW.sub("", card.text)),
    ]
    for candidate in filter(None, candidates):
        with contextlib.suppress(ValueError):
            return dates.parse(re.sub(r"^(in|on) ", "", candidate) if isinstance(candidate, str) else candidate)
    return None
