"""CSV and TSV: one document a row."""

import csv
import io
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from corpora_adapters import csv_layout, encoding, limits
from corpora_adapters.batch import Batch
from corpora_adapters.errors import UnreadableError
from corpora_adapters.source import Source
from corpora_adapters.stream import Stream

SPLITS = False
_ROWS_FOR_HEADER = 20
_MAX_TITLE_CHARACTERS = 100  # A line above the header is a title, unless it is longer than this.


class Row(NamedTuple):
    number: int | None  # Among the rows of data. A title, the header and an empty row have None.
    cells: list[str]
    text: str  # As it stands in the file.


class Rows:
    """Iterating over it gives the rows of a table.

    `dialect`, the columns' `names` and `header_position` (-1 if there is no header) are known from the start. `is_cut`
    says at the end whether the last row was left open. `errors` is the handler for bytes that are not UTF-8.
    """

    def __init__(self, stream: Stream, name: str, errors: str = encoding.AS_WINDOWS_1252) -> None:
        head = stream.head(csv_layout.SAMPLE_SIZE)
        self.dialect = csv_layout.dialect_of(encoding.decode(head), name, is_whole=len(head) < csv_layout.SAMPLE_SIZE)
        self.is_cut = False
        self._file = io.TextIOWrapper(stream, encoding.UTF_8, errors, newline="")  # type: ignore[type-var]
        self._lines_of_row: list[str] = []  # A row has several lines if a cell holds a line break.
        self._characters_of_row = 0
        self._is_at_end = False

        self._later_rows = self._split()
        self._first_rows = list(islice(self._later_rows, _ROWS_FOR_HEADER))
        first_cells = [cells for cells, _ in self._first_rows]
        table_start = csv_layout.first_table_row(first_cells)
        has_header = table_start < len(first_cells) and csv_layout.looks_like_header(first_cells[table_start])
        self.header_position = table_start if has_header else -1
        self.names = [cell.strip() for cell in first_cells[table_start]] if has_header else []

    def __iter__(self) -> Iterator[Row]:
        number = 0
        for position, (cells, text) in enumerate(chain(self._first_rows, self._later_rows)):
            is_title = position < self.header_position and len(text) <= _MAX_TITLE_CHARACTERS
            if is_title or position == self.header_position or not csv_layout.filled_cells(cells):
                yield Row(None, cells, text)
            else:
                yield Row(number, cells, text)
                number += 1

    def record(self, cells: list[str]) -> dict[str, str]:
        """Return a row as a record. A column whose name is missing or repeated is named by its position."""
        record: dict[str, str] = {}
        for position, cell in enumerate(cells):
            name = self.names[position] if position < len(self.names) else ""
            if not name or name in record:
                name = f"{position}_" if str(position) in record else str(position)
            record[name] = cell
        return record

    def _split(self) -> Iterator[tuple[list[str], str]]:
        """Yield each row's cells, and the text that they were read from."""
        try:
            for cells in self.dialect.rows(self._lines()):
                self.is_cut = self._is_at_end  # The parser asks past a row's end only if a quotation is open.
                yield cells, "".join(self._lines_of_row)
                self._lines_of_row = []
                self._characters_of_row = 0
        except csv.Error as error:
            raise UnreadableError(f"is not a sound table ({error})") from None

    def _lines(self) -> Iterator[str]:
        while line := self._read_line():
            self._lines_of_row.append(line)
            yield line
        self._is_at_end = True

    def _read_line(self) -> str:
        """Read a line in portions, so that one which is past the limit is refused before it is held twice."""
        portions = []
        while portion := self._file.readline(limits.BLOCK_BYTES):
            self._characters_of_row += len(portion)
            if self._characters_of_row >= limits.MAX_DOCUMENT_BYTES:
                raise UnreadableError(f"a row {limits.TOO_LARGE}, or close its quotation mark")
            portions.append(portion)
            if portion[-1] in "\r\n":
                break
        return "".join(portions)


def read(source: Source) -> Iterator[Batch]:
    rows = Rows(source.checked_stream(), source.name)
    records = ((row.number, rows.record(row.cells)) for row in rows if row.number is not None)
    yield from source.reading.batches(records, source.member)
    if rows.is_cut:
        raise UnreadableError("ends inside a quoted cell: it is cut short, or a quotation mark is never closed")
