"""CSV and TSV."""

import codecs
import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from integrity.records.parse_table import UNNAMED_COLUMN
from integrity.records.read import RecordFile, read_records, read_text
from integrity.records.write import needs_quoting_in_tsv
from integrity.workflows.release.stored.base import Entry, StoredFile


class TableFile(StoredFile):
    """A table. Its copy has the same separator, line ending and cells, is UTF-8, and has a header only if it had."""

    def __init__(self, path: Path, content: RecordFile) -> None:
        super().__init__(path, content)
        self.has_header = content.has_header
        self.separator = content.separator or ","
        self._line_ending = "\r\n" if "\r" in read_text(path) else "\n"
        with path.open("rb") as file:
            # Excel reads a table as UTF-8 only if it starts with this mark.
            self._encoding = "utf-8-sig" if file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8 else "utf-8"

    def read_back(self, path: Path) -> list[Any]:
        return read_records(path, lambda rows: self.has_header, self.separator).records

    def encoded(self, entries: Sequence[Entry]) -> bytes:
        records = [self.changed(entry) for entry in entries]
        rows = [list(record.values()) for record in records]
        if self.has_header:
            is_unnamed = [name == f"{UNNAMED_COLUMN}{column}" for column, name in enumerate(records[0])]
            rows.insert(0, ["" if unnamed else name for name, unnamed in zip(records[0], is_unnamed, strict=True)])
        text = io.StringIO()
        if self.separator == "\t" and not any(needs_quoting_in_tsv(cell) for row in rows for cell in row):
            text.writelines("\t".join(row) + self._line_ending for row in rows)  # Most readers expect no quoting.
        else:
            csv.writer(text, delimiter=self.separator, lineterminator=self._line_ending).writerows(rows)
        return text.getvalue().encode(self._encoding)
