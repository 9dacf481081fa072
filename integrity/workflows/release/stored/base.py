"""What every format of stored file offers."""

import abc
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from integrity.records.read import RecordFile, read_records


class Entry(NamedTuple):
    """A record to write."""

    row: int
    """Where it stands in the original file, as `RecordFile.rows` counts."""
    changes: dict[str, Any]
    """The new value of each column that changes or is added."""


class StoredFile(abc.ABC):
    """A file of records, with all that is needed to write another like it."""

    def __init__(self, path: Path, content: RecordFile) -> None:
        self.path = path
        self.records: dict[int, Any] = self.records_in(content)
        """The records as they are stored, by their rows."""
        self.beside_records: Any = None
        """What else the file holds, which every copy of it keeps."""

    def records_in(self, content: RecordFile) -> dict[int, Any]:
        return dict(zip(content.rows, content.records, strict=True))

    def read_back(self, path: Path) -> list[Any]:
        """Read the records of a file that `encoded` made."""
        return list(self.records_in(read_records(path)).values())

    def changed(self, entry: Entry) -> Any:
        record = self.records[entry.row]
        return record | entry.changes if entry.changes else record

    @abc.abstractmethod
    def encoded(self, entries: Sequence[Entry]) -> bytes:
        """Return the content, before any compression, of a file with these records in this order."""
