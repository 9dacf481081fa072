"""Writes Parquet and Arrow files again, with the same types and codec."""

from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from corpora_adapters import columns, encoding, record_text
from corpora_adapters.errors import UnreadableError
from corpora_adapters.formats import Format, arrow, parquet
from corpora_adapters.rewrite.edits import Edits, Replacements
from corpora_adapters.source import Source
from corpora_adapters.token_ids.recognise import holds_ids

_MAX_GROUP_BYTES = 128 << 20  # A larger row group is written as several, to bound memory.

BatchEditor = Callable[[Iterable[pa.RecordBatch], int], Iterator[pa.RecordBatch]]
"""Takes some batches and the number of their first row, and yields what is to be written in their place."""
SchemaEditor = Callable[[pa.Schema], pa.Schema]


def write(
    source: Source,
    file_format: Format,
    target: IO[bytes],
    edit: BatchEditor,
    edit_schema: SchemaEditor = lambda schema: schema,
) -> None:
    write_file = _write_parquet if file_format is Format.PARQUET else _write_arrow
    with source.seekable() as file:
        try:
            write_file(file, target, edit, edit_schema)
        except (pa.ArrowException, UnicodeError) as error:
            raise UnreadableError(f"cannot be written again with the same schema ({error})") from None


def _write_parquet(file: IO[bytes], target: IO[bytes], edit: BatchEditor, edit_schema: SchemaEditor) -> None:
    original = parquet.open_file(file)
    first_row = 0
    with _writer_like(original, edit_schema(original.schema_arrow), target) as writer:
        for group in range(original.metadata.num_row_groups):
            held: list[pa.RecordBatch] = []
            held_bytes = 0
            for batch in edit(parquet.group_batches(original, group), first_row):
                held.append(batch)
                held_bytes += batch.nbytes
                if held_bytes > _MAX_GROUP_BYTES:
                    writer.write_table(pa.Table.from_batches(held, writer.schema))
                    held = []
                    held_bytes = 0
            if held:
                writer.write_table(pa.Table.from_batches(held, writer.schema))
            first_row += original.metadata.row_group(group).num_rows


def _writer_like(original: pq.ParquetFile, schema: pa.Schema, target: IO[bytes]) -> pq.ParquetWriter:
    """Open a writer with the original's codec, and its way of storing timestamps and lists."""
    stored_codec = original.metadata.row_group(0).column(0).compression if original.num_row_groups else "NONE"
    return pq.ParquetWriter(
        target,
        schema,
        compression=stored_codec.replace("UNCOMPRESSED", "NONE").removesuffix("_RAW"),  # As the writer names them.
        use_deprecated_int96_timestamps=any(column.physical_type == "INT96" for column in original.schema),
        use_compliant_nested_type=not any(".list.item" in column.path for column in original.schema),
    )


def _write_arrow(file: IO[bytes], target: IO[bytes], edit: BatchEditor, edit_schema: SchemaEditor) -> None:
    if arrow.is_file_format(file):
        writer = pa.ipc.new_file(target, edit_schema(pa.ipc.open_file(file).schema))
    else:
        writer = pa.ipc.new_stream(target, edit_schema(pa.ipc.open_stream(file).schema))
    with writer:
        for batch in edit(arrow.record_batches(file), 0):
            writer.write_batch(batch)


def edited_batches(
    batches: Iterable[pa.RecordBatch], first_row: int, source: Source, edits: Edits
) -> Iterator[pa.RecordBatch]:
    """Yield the slices between the edited rows, and those rows that stay. Not every Arrow type can be filtered."""
    for batch in batches:
        slice_start = 0
        for position in range(batch.num_rows):
            if first_row + position not in edits.rows:
                continue
            if position > slice_start:
                yield batch.slice(slice_start, position - slice_start)
            slice_start = position + 1
            edited = _edited_row(batch.slice(position, 1), first_row + position, source, edits)
            if edited is not None:
                yield edited
        if slice_start < batch.num_rows:
            yield batch.slice(slice_start)
        first_row += batch.num_rows


def _edited_row(single_row: pa.RecordBatch, row: int, source: Source, edits: Edits) -> pa.RecordBatch | None:
    text_names = columns.names_with_text(single_row.schema, source.reading)
    record = columns.first_record(single_row.select(text_names))
    has_token_ids = holds_ids(columns.first_record(single_row))  # They would still hold what is cut.
    replacements = edits.decide(row, [] if has_token_ids else record_text.strings_of(record, edits.fields))
    if not replacements:
        return None
    edited_columns = [
        _edited_column(column, replacements) if name in text_names else column
        for name, column in zip(single_row.schema.names, single_row.columns, strict=True)
    ]
    return pa.RecordBatch.from_arrays(edited_columns, schema=single_row.schema)


def _edited_column(column: pa.Array, replacements: Replacements) -> pa.Array:
    values = column.to_pylist()
    edited = _with_strings_replaced(values, replacements)
    return column if edited == values else pa.array(edited, column.type)


def _with_strings_replaced(value: Any, replacements: Replacements) -> Any:
    if isinstance(value, dict):
        return {key: _with_strings_replaced(inner, replacements) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_with_strings_replaced(inner, replacements) for inner in value)
    if isinstance(value, bytes) and encoding.decode(value) in replacements:
        return replacements[encoding.decode(value)].encode()
    return replacements.get(value, value) if isinstance(value, str) else value
