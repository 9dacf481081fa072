"""Parquet: one document a row. It is read a row group at a time, in small batches."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from corpora_adapters import columns
from corpora_adapters.account import NoText
from corpora_adapters.batch import Batch
from corpora_adapters.errors import UnreadableError
from corpora_adapters.formats import parquet_size
from corpora_adapters.limits import BLOCK_BYTES
from corpora_adapters.read_ahead import expect_reads
from corpora_adapters.source import Source

SPLITS = True
_MAX_BATCH_ROWS = 1024
_MAX_SHARED_BYTES = 32 * BLOCK_BYTES  # What a batch would decode to if every row were the largest.


def read(source: Source) -> Iterator[Batch]:
    with source.seekable() as file:
        try:
            parquet = open_file(file)
            names = columns.names_to_read(parquet.schema_arrow, source.reading)
            all_names = parquet.schema_arrow.names
        except columns.ARROW_ERRORS as error:
            raise UnreadableError(f"is cut short or corrupt ({error}); fetch the file again") from None
        groups = _groups_in_span(parquet.metadata, source.span)
        total_rows = sum(parquet.metadata.row_group(group).num_rows for group in groups)
        if not source.member:
            source.account.rows += total_rows
        largest_rows = parquet_size.largest_rows(file, parquet.metadata, groups, names, source.reading.allowance)
        expect_reads(file, _column_ranges(parquet, groups, names))
        first_row = 0
        for group in groups:
            record_batches = group_batches(parquet, group, names, largest_rows[group])
            try:
                for batch in columns.read(record_batches, source.reading, source.member, first_row, all_names):
                    yield batch
                    source.report_progress(int(batch.rows[-1]) / total_rows)
            except columns.ARROW_ERRORS as error:
                source.add_fault(first_row, f"row group {group} is corrupt ({error}); fetch the file again")
            first_row += parquet.metadata.row_group(group).num_rows
        if not total_rows:
            source.account.explain_no_text(NoText.NO_RECORDS)


def open_file(file: IO[bytes]) -> pq.ParquetFile:
    """Open a file to be read in small steps. With the default buffering, a row group is held in memory twice over."""
    return pq.ParquetFile(file, pre_buffer=False, buffer_size=BLOCK_BYTES, page_checksum_verification=True)


def group_batches(
    parquet: pq.ParquetFile, group: int, names: list[str] | None = None, largest_row: int = 0
) -> Iterator[pa.RecordBatch]:
    """Yield the named columns of a row group, or all of them, and check that no row is missing.

    `largest_row` is in bytes. It matters where rows share values, since the footer then understates their size.
    """
    metadata = parquet.metadata.row_group(group)
    rows_that_fit = metadata.num_rows * columns.BATCH_BYTES // max(metadata.total_byte_size, 1)
    batch_rows = min(_MAX_BATCH_ROWS, max(1, rows_that_fit), max(1, _MAX_SHARED_BYTES // max(largest_row, 1)))
    rows_read = 0
    for batch in parquet.iter_batches(batch_rows, row_groups=[group], columns=names, use_threads=False):
        rows_read += batch.num_rows
        yield batch
    if rows_read != metadata.num_rows and names != []:
        raise OSError(f"{rows_read} of its {metadata.num_rows} rows are there")


def _column_ranges(parquet: pq.ParquetFile, groups: list[int], names: list[str] | None) -> Iterator[tuple[int, int]]:
    """Yield where the named columns of some row groups lie in the file. A nested column has a range for each leaf."""
    leaves = [leaf for leaf, path in enumerate(parquet.reader.column_paths) if names is None or path[0] in names]
    for group in groups:
        row_group = parquet.metadata.row_group(group)
        for leaf in leaves:
            chunk = row_group.column(leaf)
            start = min(chunk.data_page_offset, chunk.dictionary_page_offset or chunk.data_page_offset)
            yield start, start + chunk.total_compressed_size


def _groups_in_span(metadata: pq.FileMetaData, span: tuple[int, int] | None) -> list[int]:
    """Return the row groups that start in a span, going by their sizes, so that each falls to exactly one piece."""
    groups = []
    offset = 0
    for group in range(metadata.num_row_groups):
        if span is None or span[0] <= offset < span[1]:
            groups.append(group)
        row_group = metadata.row_group(group)
        offset += sum(max(0, row_group.column(column).total_compressed_size) for column in range(row_group.num_columns))
    return groups
