"""Reads a small file as people save it: JSON, JSON Lines, CSV, TSV, Parquet, Arrow or lines of text."""

import contextlib
import dataclasses
import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from corpora_adapters import encoding, limits
from corpora_adapters.errors import UnreadableError, describe
from corpora_adapters.expansion import Allowance
from corpora_adapters.formats import Format
from corpora_adapters.identify import Opened, as_utf8, decompressed, identify
from corpora_adapters.stream import READ_ERRORS, Stream
from integrity.errors import InputError
from integrity.records.parse_json import parse_json, parse_json_lines
from integrity.records.parse_table import HeaderTest, looks_like_table, parse_table
from integrity.records.record_file import RecordFile

__all__ = ["RecordFile", "find_json", "read_lines", "read_records", "read_text"]

_TEXT_FORMATS = (Format.JSON_LINES, Format.JSON, Format.TABLE, Format.TEXT)
_ENCODING_CHECK_BYTES = 1 << 20
_LINE_BREAK = re.compile(r"\r\n|\r|\n")  # `str.splitlines` would split at U+2028 and the like as well.


def read_records(path: Path, is_header: HeaderTest = lambda rows: True, separator: str | None = None) -> RecordFile:
    """Read a file's records, whatever its format, codec and encoding. A plain text gives one string for each line."""
    opened, data = _read_content(path)
    if opened.format in (Format.PARQUET, Format.ARROW):
        return _parse_columnar(path, data, opened.format)
    if opened.format is Format.EMPTY:
        return RecordFile([], [])
    if opened.format not in _TEXT_FORMATS:
        raise InputError(
            f"{path}: cannot read records from a {opened.format} file. Unpack it, or save it as JSON Lines or CSV."
        )
    if encoding.detect(data[:_ENCODING_CHECK_BYTES]) is None:  # This looks further than `identify` did.
        raise InputError(f"{path} {encoding.UNKNOWN_ENCODING}.")
    if opened.format is Format.JSON_LINES:
        return parse_json_lines(path, data)
    text = encoding.decode(data)
    if opened.format is Format.JSON:
        return parse_json(path, text)
    if opened.format is Format.TABLE or looks_like_table(text):
        return parse_table(path, text, opened.name, is_header, separator)
    lines_by_row = {row: line.strip() for row, line in enumerate(_LINE_BREAK.split(text), 1) if line.strip()}
    return RecordFile(list(lines_by_row.values()), list(lines_by_row))


def read_text(path: Path) -> str:
    """Read all of a text file, whatever its codec and encoding, without its byte order mark."""
    try:
        with path.open("rb") as file:
            content, _ = decompressed(Stream.of(file), _allowance_for(path.stat().st_size))
            stream, _, _ = as_utf8(content)
            text = encoding.decode(stream.read())
    except READ_ERRORS as error:
        raise InputError(f"{path}: {describe(error)}. Check the path.") from None
    if stream.fault:
        raise InputError(f"{path}: {stream.fault}.")
    return text


def read_lines(path: Path) -> list[str]:
    """Read every line of a text file, the empty ones too. Only a line feed ends a line."""
    lines = read_text(path).split("\n")
    if not lines[-1]:
        lines.pop()
    return [line.removesuffix("\r") for line in lines]


def find_json(folder: Path, pattern: str, fits: Callable[[Any], bool]) -> dict[str, Any]:
    """Return the first JSON object in a folder that fits, such as a harness's summary beside its samples, or `{}`."""
    for path in sorted(folder.glob(pattern)):
        with contextlib.suppress(InputError):
            document = read_records(path).document
            if fits(document):
                return dict(document)
    return {}


def _allowance_for(stored_bytes: int) -> Allowance:
    return Allowance(stored_bytes, limits.FREE_BYTES_IN_MEMORY)


def _read_content(path: Path) -> tuple[Opened, bytes]:
    try:
        with path.open("rb") as file:
            opened = identify(file, path.name, _allowance_for(path.stat().st_size))
            data = opened.stream.read()
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Check the path.") from None
    except READ_ERRORS as error:
        raise InputError(f"{path}: {describe(error)}.") from None
    if opened.stream.fault:
        raise InputError(f"{path}: {opened.stream.fault}.")
    return opened, data


def _parse_columnar(path: Path, data: bytes, file_format: Format) -> RecordFile:
    import pyarrow as pa
    import pyarrow.parquet as pq

    from corpora_adapters.formats import arrow, parquet_size

    file = io.BytesIO(data)
    allowance = _allowance_for(len(data))
    try:
        if file_format is Format.PARQUET:
            parquet = pq.ParquetFile(pa.BufferReader(data), pre_buffer=False)
            parquet_size.largest_rows(file, parquet.metadata, range(parquet.num_row_groups), None, allowance)
            table = parquet.read(use_threads=False)
        else:
            arrow.measure(file, allowance)
            table = pa.Table.from_batches(list(arrow.record_batches(file)))
        return dataclasses.replace(RecordFile.numbered(table.to_pylist()), schema_metadata=table.schema.metadata)
    except UnreadableError as error:
        raise InputError(f"{path}: {error}.") from None
    except (pa.ArrowException, ValueError, *READ_ERRORS) as error:
        raise InputError(f"{path} is cut short or corrupt ({error}). Fetch it again.") from None
