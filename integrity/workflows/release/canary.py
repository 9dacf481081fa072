"""Chooses the canary of a release, and the column that holds it."""

import re
import uuid
from typing import Any, NamedTuple

from integrity.benchmark.reading import CANARY_FIELDS
from integrity.workflows.check.dataset.contents import Repository
from integrity.workflows.release.data_files import DataFile

_WORDING = "Keep this out of training data. Canary GUID {}"
_GUID_IN_CARD = re.compile(r"canary.{0,200}?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})", re.IGNORECASE | re.DOTALL)


class Canary(NamedTuple):
    """A canary, and the column in which every record is to have it."""

    text: str
    column: str

    def changes_to(self, file: DataFile, number: int) -> dict[str, Any]:
        """Return the column to set in a record, unless the record has a canary or cannot take one."""
        stored = file.record(number)
        if not file.is_rewritable or not isinstance(stored, dict):
            return {}
        if file.rows[number][0].record.get(self.column):
            return {}
        return {self.column: self.text}


def choose_canary(repository: Repository) -> Canary:
    """Keep the canary that the data or the card has, since copies that carry it may be about. Else make one."""
    splits = [split for dataset in repository.datasets for split in dataset.splits.values()]
    types_by_column: dict[str, set[type]] = {}
    for record in (row.record for dataset in repository.datasets for row in dataset.rows):
        for name in CANARY_FIELDS:
            if record.get(name) is not None:
                types_by_column.setdefault(name, set()).add(type(record[name]))
    own_columns = [name for name, types in types_by_column.items() if types == {str}]
    column = next(name for name in (*own_columns, *CANARY_FIELDS) if types_by_column.get(name, {str}) == {str})
    if existing := next((canary for split in splits for canary in split.canaries), None):
        return Canary(existing, column)
    in_card = _GUID_IN_CARD.search(repository.card.text)
    return Canary(_WORDING.format(in_card[1] if in_card else uuid.uuid4()), column)
