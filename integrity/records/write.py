"""Writes a small file of records, in the format and with the codec that its name says."""

import csv
import io
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from corpora_adapters import compression
from integrity.errors import InputError
from integrity.files import replacing
from integrity.records.parse_table import UNNAMED_COLUMN

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".arrow")
Records = Sequence[dict[str, Any]]


def suffix_of(path: Path) -> str:
    """Return the suffix that says a file's format: ".csv" for "A.CSV.gz"."""
    return Path(compression.without_suffix(path.name)).suffix.lower()


def refuse_overwriting(output: Path, source: Path | None) -> None:
    """Raise `InputError` if writing `output` would change the input file or folder `source`."""
    if source and output.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{output}: is the input, or lies in it. Choose another name with -o.")


def write_records(
    path: Path,
    records: Records,
    *,
    header: bool = True,
    separator: str | None = None,
    wrapper: Callable[[Records], Any] | None = None,
) -> None:
    """Write records to a file, atomically.

    `header` and `separator` are for a table, which has tabs only if it is named .tsv. `wrapper` is for a .json file,
    and turns the records into the document that holds them.
    """
    suffix = suffix_of(path)
    if suffix not in SUFFIXES:
        raise InputError(f"{path}: cannot tell the format to write. End the name in one of {', '.join(SUFFIXES)}.")
    if suffix == ".tsv":
        data = _as_table(records, "\t", has_header=header)
    elif suffix == ".csv":
        data = _as_table(records, separator if separator and separator != "\t" else ",", has_header=header)
    elif suffix in (".parquet", ".arrow"):
        data = _as_columnar(path, records)
    elif suffix == ".json":
        data = _as_json(wrapper(records) if wrapper else records, indent=1)
    else:
        data = b"".join(_as_json(record) for record in records)
    write_compressed(path, data)


def write_compressed(path: Path, data: bytes) -> None:
    """Write a file atomically, with the codec that its name says, if it says one."""
    codec = next((codec for codec in compression.CODECS if path.name.lower().endswith(codec.suffixes)), None)
    with replacing(path) as file:
        if codec:
            with codec.writer(file) as compressed:
                compressed.write(data)
        else:
            file.write(data)


def _column_names(records: Records) -> list[str]:
    """Return every key of any record, in the order in which they first appear."""
    return list(dict.fromkeys(key for record in records for key in record))


def _as_json(value: Any, indent: int | None = None) -> bytes:
    return json.dumps(value, ensure_ascii=False, indent=indent, default=str).encode("utf-8", "replace") + b"\n"


def _as_table(records: Records, separator: str, *, has_header: bool) -> bytes:
    names = _column_names(records)
    rows = [[_as_cell(record.get(name)) for name in names] for record in records]
    if has_header:
        rows.insert(0, ["" if name.startswith(UNNAMED_COLUMN) else name for name in names])
    text = io.StringIO()
    if separator == "\t" and not any(needs_quoting_in_tsv(cell) for row in rows for cell in row):
        text.writelines("\t".join(row) + "\n" for row in rows)  # Most readers of TSV expect no quoting.
    else:
        csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode("utf-8", "replace")


def _as_cell(value: Any) -> str:
    if isinstance(value, list | tuple | dict):
        return _as_json(value).decode().strip()
    return "" if value is None else str(value)


def needs_quoting_in_tsv(cell: str) -> bool:
    return cell.startswith('"') or any(character in cell for character in "\t\r\n")


def _as_columnar(path: Path, records: Records) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet as pq

    open_writer = pq.ParquetWriter if suffix_of(path) == ".parquet" else pa.ipc.new_stream
    sink = io.BytesIO()
    try:
        table = pa.table({name: [record.get(name) for record in records] for name in _column_names(records)})
        with open_writer(sink, table.schema) as writer:
            writer.write_table(table)
    except pa.ArrowException as error:
        raise InputError(f"{path}: the records do not fit one schema ({error}). Write JSON Lines instead.") from None
    return sink.getvalue()
