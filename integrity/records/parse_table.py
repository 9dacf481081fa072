"""Parses CSV and TSV into records."""

import csv
import io
from collections import Counter
from collections.abc import Callable
from itertools import chain
from pathlib import Path

from corpora_adapters import csv_layout
from corpora_adapters.csv_layout import Dialect, filled_cells
from integrity.errors import InputError
from integrity.records.record_file import RecordFile

UNNAMED_COLUMN = "Unnamed: "  # With its position, this names a column whose header cell is empty, as in pandas.
_DOS_END_OF_FILE = "\x1a"
_GUESS_CHARACTERS = 1 << 16
_GUESS_LINES = 50

HeaderTest = Callable[[list[list[str]]], bool]
"""Is shown a table's rows, and says whether the first one names the columns."""


def looks_like_table(text: str) -> bool:
    """Whether a file is a table although its name does not say so, as with Excel's "Unicode text"."""
    sample = text[:_GUESS_CHARACTERS]
    lines = [line for line in sample.split("\n")[:_GUESS_LINES] if line.strip()]
    dialect = csv_layout.dialect_of(sample, "", is_whole=sample == text)
    first_row = next(dialect.rows(lines), [])
    if len(first_row) > 1 and csv_layout.looks_like_header(first_row) and not any(" " in cell for cell in first_row):
        return True
    lines_with_tabs = sum("\t" in line.strip() for line in lines)
    return lines_with_tabs > len(lines) / 2


def parse_table(path: Path, text: str, name: str, is_header: HeaderTest, separator: str | None = None) -> RecordFile:
    """Parse a record from each row, but for titles, empty rows and headers. `name` lacks any codec's suffix."""
    text = text.rstrip(_DOS_END_OF_FILE)
    sample = text[: csv_layout.SAMPLE_SIZE]
    dialect = csv_layout.dialect_of(sample, name, is_whole=sample == text, separator=separator)
    cells_by_row = _table_rows(_split_rows(path, text, dialect), is_header)
    if not cells_by_row:
        return RecordFile([], [])

    table = list(cells_by_row.values())
    has_header = is_header(table)
    if has_header:
        header = table[0]
        names = _column_names(path, header)
        # The header comes again further down where several files were joined.
        cells_by_row = {row: cells for row, cells in cells_by_row.items() if cells != header}
    else:
        header = []
        names = [str(column) for column in range(csv_layout.most_common(map(len, table)))]
    for row, cells in cells_by_row.items():
        if len(cells) > len(names) and filled_cells(cells[len(names) :]):
            raise InputError(
                f"{path}, row {row}: {len(cells)} cells where the table has {len(names)} columns. "
                f"Put quotation marks around any cell that holds {dialect.separator!r}."
            )
    body = list(cells_by_row.values())
    # Spreadsheets pad a table with columns that have neither a name nor any content.
    used_columns = [
        column for column in range(len(names)) if any(_cell(cells, column).strip() for cells in chain([header], body))
    ]
    if len(used_columns) == len(names) and set(map(len, body)) == {len(names)}:
        records = [dict(zip(names, cells, strict=True)) for cells in body]
    else:
        records = [{names[column]: _cell(cells, column) for column in used_columns} for cells in body]
    return RecordFile(records, list(cells_by_row), has_header=has_header, separator=dialect.separator)


def _split_rows(path: Path, text: str, dialect: Dialect) -> list[list[str]]:
    """Split a text into rows. A stray quotation mark is harmless, unless it swallows the rows below it."""
    sound_rows: list[list[str]] = []
    try:
        sound_rows.extend(dialect.rows(io.StringIO(text, newline=""), strict=True))
    except csv.Error as error:
        rows = list(dialect.rows(io.StringIO(text, newline="")))
        runs_to_the_end = "end of data" in str(error)  # The standard library says so only in its message.
        if runs_to_the_end or any("\n" in cell for cell in rows[len(sound_rows)]):
            raise InputError(
                f'{path}, row {len(sound_rows) + 1}: a quotation mark is never closed. Close it, or double it ("").'
            ) from None
        return rows
    return sound_rows


def _table_rows(rows: list[list[str]], is_header: HeaderTest) -> dict[int, list[str]]:
    """Return the rows below any title that are not empty, by their numbers from 1."""
    start = csv_layout.first_table_row(rows)
    if start and not is_header([cells for cells in rows[start:] if filled_cells(cells)]) and filled_cells(rows[0]) > 1:
        start = 0  # What seemed to be a title and a header are rows of data.
    return {row: cells for row, cells in enumerate(rows, 1) if row > start and "".join(cells).strip()}


def _column_names(path: Path, header: list[str]) -> list[str]:
    names = [cell.strip() or f"{UNNAMED_COLUMN}{column}" for column, cell in enumerate(header)]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{path}: two columns are named {name!r}. Rename one of them.")
    return names


def _cell(cells: list[str], column: int) -> str:
    """Return a row's cell. A row may leave out its last cells if they are empty."""
    return cells[column] if column < len(cells) else ""
