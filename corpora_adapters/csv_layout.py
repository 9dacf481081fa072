"""Tells the layout of CSV and TSV as people save them: the separator, the quoting, and where the header is."""

import csv
import io
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

csv.field_size_limit(min(sys.maxsize, 2**31 - 1))  # The default of 128 kB is less than many documents.

SAMPLE_SIZE = 1 << 18  # How much of a file, in bytes or characters, its dialect is told from.
_SEPARATORS = ",\t;|"
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n', re.IGNORECASE)  # A first line that Excel understands.
_ROWS_FOR_DIALECT = 10_000
_ROWS_FOR_HEADER = 200
_MAX_TITLE_ROWS = 12  # A row of the usual width must come within this many.
_MIN_EVEN_SHARE = 0.5  # Of the rows, at least this share must have the usual width.
_SOUND_QUOTING_BONUS = 0.25  # Sound quoting outweighs this much of that share.

_COLUMN_NAME = re.compile(r"[^\n?!？。，]{1,60}")
_NUMBER = re.compile(r"[-+$]?[\d.,]+%?")
_MAX_WORDS_IN_NAME = 5


class Dialect(NamedTuple):
    """How a table's cells are separated."""

    separator: str
    quoted: bool  # If it is False, a quotation mark is text like any other.

    def rows(self, lines: Iterable[str], *, strict: bool = False) -> Iterator[list[str]]:
        """Split lines into rows of cells. With `strict`, unsound quoting raises `csv.Error`."""
        quoting = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(lines, delimiter=self.separator, quoting=quoting, strict=strict)  # type: ignore[arg-type]


def dialect_of(sample: str, name: str, *, is_whole: bool, separator: str | None = None) -> Dialect:
    """Return the dialect under which most rows have the same number of cells. The file's name only breaks ties.

    A `separator` that is stated elsewhere holds, if the sample has it at all.
    """
    declared = separator if separator and separator in sample else None
    if first_line := _DECLARED_SEPARATOR.match(sample):
        declared = first_line[1]
    preferred = "\t" if name.lower().endswith(".tsv") else ","
    best = Dialect(declared or preferred, quoted=True)
    best_rank = (0.0, 0, False)
    for dialect in _dialects_with(declared or _SEPARATORS):
        widths, is_sound = _row_widths(dialect, sample, is_whole=is_whole)
        usual_width = most_common(widths)
        if usual_width <= 1 or usual_width not in widths[:_MAX_TITLE_ROWS]:
            continue
        even_rows = widths.count(usual_width)
        even_share = even_rows / len(widths)
        score = even_share + _SOUND_QUOTING_BONUS if is_sound else even_share
        rank = (round(score, 1), even_rows, dialect.separator == preferred)
        if even_share >= _MIN_EVEN_SHARE and rank > best_rank:
            best, best_rank = dialect, rank
    return best


def _dialects_with(separators: str) -> Iterator[Dialect]:
    for separator in separators:
        yield Dialect(separator, quoted=True)
        if separator == "\t":  # Many TSV files are written without quoting.
            yield Dialect(separator, quoted=False)


def _row_widths(dialect: Dialect, sample: str, *, is_whole: bool) -> tuple[list[int], bool]:
    """Return each row's number of cells, and whether the quoting is sound. The sample may end in mid-row."""
    widths = [len(row) for row in islice(dialect.rows(io.StringIO(sample, newline="")), _ROWS_FOR_DIALECT) if row]
    whole_rows = len(widths) if is_whole else len(widths) - 1
    try:
        list(islice(dialect.rows(io.StringIO(sample, newline=""), strict=True), whole_rows))
    except csv.Error:
        return widths, False
    return widths[: max(whole_rows, 1)], True


def most_common(counts: Iterable[int]) -> int:
    """Return the most common of some counts, or 0 if there are none."""
    ranked = Counter(counts).most_common(1)
    return ranked[0][0] if ranked else 0


def filled_cells(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def first_table_row(rows: list[list[str]]) -> int:
    """Return where the table starts, below any title. Only a header can follow a title, so no data row is skipped."""
    header = _find_header(rows)
    if header is not None:
        return header
    first_filled = next((number for number, row in enumerate(rows) if filled_cells(row)), 0)
    if rows and _declares_separator(rows[first_filled]):
        return first_filled + 1
    return first_filled


def _find_header(rows: list[list[str]]) -> int | None:
    """Return the position of the header, or None if a full row of data comes before any."""
    fills = [filled_cells(row) for row in rows[:_ROWS_FOR_HEADER]]
    usual_fill = most_common(fill for fill in fills if fill)
    for number, fill in enumerate(fills):
        row = rows[number]
        is_last = number == len(rows) - 1
        is_full = fill >= usual_fill
        # A header may leave one name out, as pandas does above its index.
        may_lack_a_name = is_last or len(row) >= usual_fill or not (row and row[0].strip())
        if fill < max(2, usual_fill - 1) or not (is_full or may_lack_a_name):
            continue
        if looks_like_header(row):
            return number + 1 if not is_last and _groups_columns(row, rows[number + 1]) else number
        if is_full:
            return None
    return None


def _groups_columns(upper: list[str], lower: list[str]) -> bool:
    """Whether these are two header rows, of which the upper one only groups the columns, and so has gaps."""
    has_gaps = not all(cell.strip() for cell in upper[1:])
    return has_gaps and filled_cells(lower) == len(upper) and looks_like_header(lower)


def _declares_separator(row: list[str]) -> bool:
    """Whether a row is Excel's `sep=;` line, which has itself been split at that separator."""
    line = ",".join(row) + "\n"
    return _DECLARED_SEPARATOR.match(line) is not None


def looks_like_header(row: list[str]) -> bool:
    """Whether every cell could be a column's name: it is short, and neither a number nor a sentence."""
    cells = [cell.strip() for cell in row if cell.strip()]
    return bool(cells) and all(
        _COLUMN_NAME.fullmatch(cell) and not _NUMBER.fullmatch(cell) and len(cell.split()) <= _MAX_WORDS_IN_NAME
        for cell in cells
    )
