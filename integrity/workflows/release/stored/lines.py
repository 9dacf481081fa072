"""JSON Lines, and plain text with an item on each line."""

import json
from collections.abc import Sequence
from pathlib import Path

from integrity.records.read import RecordFile, read_lines
from integrity.workflows.release.stored.base import Entry, StoredFile


class LinesFile(StoredFile):
    """A file with a record on each line. A line keeps its spelling unless one of its values changes."""

    def __init__(self, path: Path, content: RecordFile) -> None:
        super().__init__(path, content)
        lines = [line for line in read_lines(path) if line.strip()]
        if len(lines) != len(self.records):  # The records are JSON values of several lines each.
            lines = [json.dumps(record, ensure_ascii=False) for record in self.records.values()]
        self._lines = dict(zip(self.records, lines, strict=True))

    def encoded(self, entries: Sequence[Entry]) -> bytes:
        return "".join(f"{self._line_of(entry)}\n" for entry in entries).encode()

    def _line_of(self, entry: Entry) -> str:
        line = self._lines[entry.row]
        record = self.records[entry.row]
        if not entry.changes:
            return line
        if record and record.keys().isdisjoint(entry.changes):
            added = json.dumps(entry.changes, ensure_ascii=False).removeprefix("{")
            return f"{line.rstrip().removesuffix('}')}, {added}"
        return json.dumps(self.changed(entry), ensure_ascii=False)
