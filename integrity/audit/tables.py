"""The audit's Parquet tables: their columns, and writing and reading them. docs/audit.md describes the columns."""

import contextlib
import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from integrity.audit.arrow_columns import column_of
from integrity.audit.layout import path_of
from integrity.audit.migration import ADDED_COLUMNS
from integrity.errors import InputError
from integrity.files import printable, replacing

Columns = Mapping[str, Sequence[Any]]
"""Some rows of a table, as a list of Python values for each column."""

_ITEM_COLUMNS = {"benchmark": pa.string(), "id": pa.string()}
_PLACE_COLUMNS = {"shard": pa.string(), "row": pa.int64()}
_MATCH_COLUMNS = {
    **_ITEM_COLUMNS,
    **_PLACE_COLUMNS,
    "start": pa.int64(),
    "end": pa.int64(),
    "score": pa.float64(),
    "answer_found": pa.bool_(),
    "doubt": pa.string(),
    "item": pa.int64(),
}
_TEXT_COLUMNS = {"before": pa.large_string(), "text": pa.large_string(), "after": pa.large_string()}
_FOUND_COLUMNS = {"solution_found": pa.bool_(), "passage_found": pa.bool_()}
_PART_COLUMNS = {"part": pa.string(), "field": pa.string()}
_ACROSS_COLUMNS = {"first_row": pa.int64(), "last_row": pa.int64()}
DOCUMENT_COLUMNS = {
    "document_id": pa.string(),
    "url": pa.string(),
    "source": pa.string(),
    "kept_fields": pa.list_(pa.struct({"field": pa.string(), "value": pa.string()})),
    "document_key": pa.string(),
    "match_key": pa.string(),
}
"""What a match keeps of its document. Any of these may give an item's text away, so a redacted report has none."""
SCHEMAS = {
    "items": pa.schema(
        {
            **_ITEM_COLUMNS,
            "row": pa.int64(),
            "verdict": pa.string(),
            "score": pa.float64(),
            "answer_found": pa.bool_(),
            "documents": pa.int64(),
            "reason": pa.string(),
            "subject": pa.string(),
            **_FOUND_COLUMNS,
            "new": pa.bool_(),
        }
    ),
    "matches": pa.schema({**_MATCH_COLUMNS, **_FOUND_COLUMNS, **_PART_COLUMNS, **_ACROSS_COLUMNS, **DOCUMENT_COLUMNS}),
    "excerpts": pa.schema(
        {**_MATCH_COLUMNS, **_TEXT_COLUMNS, **_FOUND_COLUMNS, **_PART_COLUMNS, **_ACROSS_COLUMNS, **DOCUMENT_COLUMNS}
    ),
    "parts": pa.schema(
        {
            **_ITEM_COLUMNS,
            "item": pa.int64(),
            **_PART_COLUMNS,
            **_PLACE_COLUMNS,
            "start": pa.int64(),
            "end": pa.int64(),
            **_TEXT_COLUMNS,
        }
    ),
    "benchmark": pa.schema(
        {
            **_ITEM_COLUMNS,
            "question": pa.large_string(),
            "choices": pa.list_(pa.large_string()),
            "answer": pa.large_string(),
            "context": pa.large_string(),
            "label": pa.string(),
            "unchecked": pa.string(),
            "record": pa.large_string(),
            "further_prompts": pa.list_(pa.large_string()),
            "other_answers": pa.list_(pa.large_string()),
            "solution": pa.large_string(),
            "further_solutions": pa.list_(pa.large_string()),
            "unused": pa.list_(pa.struct({"field": pa.string(), "text": pa.large_string()})),
            "is_pair": pa.bool_(),
            "is_reversible": pa.bool_(),
        }
    ),
    "rules": pa.schema({**_ITEM_COLUMNS, "rule": pa.string(), "verdict": pa.string(), "share": pa.float64()}),
    "canaries": pa.schema({"canary": pa.string(), **_PLACE_COLUMNS}),
    "shards": pa.schema(
        {
            "shard": pa.string(),
            "status": pa.string(),
            "reason": pa.string(),
            "format": pa.string(),
            "documents": pa.int64(),
            "bytes": pa.int64(),
            "damaged": pa.int64(),
            "size": pa.int64(),
            "corpus": pa.int64(),
            "location": pa.string(),
            "relative": pa.string(),
            "identity": pa.string(),
        }
    ),
}

_TYPES_WITH_REPEATS = (pa.string(), pa.int64(), pa.float64())  # worth Parquet's dictionary encoding; long texts are not
_ROWS_PER_BATCH = 1 << 16


def from_columns(columns: Columns, schema: pa.Schema) -> pa.Table:
    """Make a table from Python values."""
    return pa.Table.from_arrays([_column(columns[field.name], field.type) for field in schema], schema=schema)


def _column(values: Sequence[Any], column_type: pa.DataType) -> Any:
    try:
        return column_of(values, column_type)
    except UnicodeEncodeError:  # a lone surrogate, from a damaged document or a file's name
        return column_of(printable(list(values)), column_type)


def columns_of(rows: Sequence[Mapping[str, Any]], name: str) -> Columns:
    """Turn rows of the table `name` into columns."""
    return {column: [row[column] for row in rows] for column in SCHEMAS[name].names}


def rows_of(columns: Columns) -> Iterator[dict[str, Any]]:
    """Turn columns into rows."""
    return (dict(zip(columns, values, strict=False)) for values in zip(*columns.values(), strict=True))


@contextlib.contextmanager
def writer(folder: Path, name: str) -> Iterator[Callable[[Columns], None]]:
    """Give a function that adds rows to a table. The file appears only when the context ends without an error."""
    with replacing(path_of(folder, name)) as file, _parquet_writer(file, name) as parquet:
        yield lambda columns: parquet.write_table(from_columns(columns, SCHEMAS[name]))


def encode(name: str, columns: Columns) -> memoryview:
    """Return the content of a whole table's file."""
    content = io.BytesIO()
    with _parquet_writer(content, name) as parquet:
        parquet.write_table(from_columns(columns, SCHEMAS[name]))
    return content.getbuffer()


def _parquet_writer(file: IO[bytes], name: str) -> pq.ParquetWriter:
    return pq.ParquetWriter(
        file,
        SCHEMAS[name],
        write_statistics=False,
        use_dictionary=[field.name for field in SCHEMAS[name] if field.type in _TYPES_WITH_REPEATS],
        memory_pool=pa.system_memory_pool(),
    )


def write(folder: Path, name: str, columns: Columns) -> None:
    """Write a whole table at once."""
    with writer(folder, name) as add_rows:
        add_rows(columns)


def read(folder: Path, name: str, columns: list[str] | None = None) -> pa.Table:
    """Read a table, or some of its columns, as today's format has them."""
    with _opened(folder, name) as parquet:
        return _migrated(parquet.read(columns, use_threads=False), name, columns)


def empty(name: str) -> pa.Table:
    return pa.Table.from_batches([], SCHEMAS[name])


def batches(folder: Path, name: str, columns: list[str] | None = None) -> Iterator[pa.Table]:
    """Read a table a portion at a time. There may be more matches than fit in memory."""
    with _opened(folder, name) as parquet:
        for batch in parquet.iter_batches(_ROWS_PER_BATCH, columns=columns, use_threads=False):
            yield _migrated(pa.Table.from_batches([batch]), name, columns)


def _migrated(table: pa.Table, name: str, columns: list[str] | None) -> pa.Table:
    """Add those of the wanted columns that a table lacks because an earlier format wrote it."""
    for column, value in ADDED_COLUMNS.get(name, {}).items():
        if column not in table.column_names and (columns is None or column in columns):
            field = SCHEMAS[name].field(column)
            added = from_columns({column: [value] * table.num_rows}, pa.schema([field]))
            table = table.append_column(field, added[column])
    return table.select(columns) if columns else table


@contextlib.contextmanager
def _opened(folder: Path, name: str) -> Iterator[pq.ParquetFile]:
    """Open a table, and turn any failure to read it into an `InputError`."""
    path = path_of(folder, name)
    try:
        with path.open("rb") as file:
            # Pre-buffering leaves Python objects with Arrow's threads, which abort a process that is then exiting.
            yield pq.ParquetFile(file, pre_buffer=False)
    except (OSError, pa.ArrowException) as error:
        raise InputError(
            f"{path} is missing or damaged ({error}). Run the scan again; it reuses its checkpoints."
        ) from None
