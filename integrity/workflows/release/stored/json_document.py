"""A JSON file that holds all of its records in one value."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from integrity.benchmark.nesting import records_in, stated_part
from integrity.records.read import RecordFile, read_text
from integrity.workflows.release.stored.base import Entry, StoredFile


class JsonDocument(StoredFile):
    """An array of records, or an object that holds them: under one key, by their ids, or as columns."""

    def __init__(self, path: Path, content: RecordFile, stated_key: str | None = None) -> None:
        self._stated_key = stated_key
        super().__init__(path, content)
        self._whole = content.document
        self._document = stated_part(content.document, stated_key, str(path))
        self._indent = 2 if "\n" in read_text(path).strip() else None
        self.key_of_records = _key_of(list(self.records.values()), self._document)
        """The key under which the array of records stands, if it stands under one."""
        if (key := stated_key or self.key_of_records) is not None:
            self.beside_records = content.document | {key: []}

    @property
    def is_array(self) -> bool:
        """Whether the records stand in an array, which is the only form in which `datasets` finds a row for each."""
        return isinstance(self._document, list) or self.key_of_records is not None

    @staticmethod
    def holds_records(path: Path, document: Any) -> bool:
        """Say whether a file's only value holds records, rather than being one."""
        return isinstance(document, list | dict) and records_in(document, str(path)) != [document]

    def records_in(self, content: RecordFile) -> dict[int, Any]:
        where = str(self.path)
        return dict(enumerate(records_in(stated_part(content.document, self._stated_key, where), where), 1))

    def encoded(self, entries: Sequence[Entry]) -> bytes:
        document = self._document_of(entries)
        if self._stated_key is not None:
            document = self._whole | {self._stated_key: document}
        return f"{json.dumps(document, ensure_ascii=False, indent=self._indent)}\n".encode()

    def _document_of(self, entries: Sequence[Entry]) -> Any:
        document = self._document
        records = [self.changed(entry) for entry in entries]
        if isinstance(document, list):
            return records
        if self.key_of_records is not None:
            return document | {self.key_of_records: records}
        if list(self.records[1]) != list(document):  # Each record stands under its id.
            keys = list(document)
            return {keys[entry.row - 1]: document[keys[entry.row - 1]] | entry.changes for entry in entries}
        columns = {name: [record[name] for record in records] for name in records[0]}
        first_column = next(iter(document.values()))
        if isinstance(first_column, list):
            return columns
        index = list(first_column)  # pandas writes a column as a mapping from each row's label.
        labels = [index[entry.row - 1] for entry in entries]
        return {name: dict(zip(labels, values, strict=True)) for name, values in columns.items()}


def _key_of(records: list[Any], document: Any) -> str | None:
    if not isinstance(document, dict):
        return None
    return next((key for key, value in document.items() if value == records), None)
