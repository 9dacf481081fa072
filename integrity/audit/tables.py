"""The audit's Parquet tables."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from integrity.audit.layout import path_of
from integrity.errors import InputError
from integrity.files import printable, replacing

_TEXT, _LONG, _INT, _FLOAT, _BOOL = pa.string(), pa.large_string(), pa.int64(), pa.float64(), pa.bool_()
_ITEM = [("benchmark", _TEXT), ("id", _TEXT)]
_PLACE = [("shard", _TEXT), ("row", _INT)]
_MATCH = [*_ITEM, *_PLACE, ("start", _INT), ("end", _INT), ("score", _FLOAT), ("answer_found", _BOOL), ("doubt", _TEXT)]
SCHEMAS = {
    "items": pa.schema(
        [
            *_ITEM,
            ("row", _INT),
            ("verdict", _TEXT),
            ("score", _FLOAT),
            ("answer_found", _BOOL),
            ("documents", _INT),
            ("reason", _TEXT),
            ("subject", _TEXT),
        ]
    ),
    "matches": pa.schema([*_MATCH, ("item", _INT)]),
    "excerpts": pa.schema([*_MATCH, ("item", _INT), ("before", _LONG), ("text", _LONG), ("after", _LONG)]),
    "benchmark": pa.schema(
        [
            *_ITEM,
            ("question", _LONG),
            ("choices", pa.list_(_LONG)),
            ("answer", _LONG),
            ("context", _LONG),
            ("label", _TEXT),
            ("unchecked", _TEXT),
            ("record", _LONG),
        ]
    ),
    "rules": pa.schema([*_ITEM, ("rule", _TEXT), ("verdict", _TEXT), ("share", _FLOAT)]),
    "canaries": pa.schema([("canary", _TEXT), *_PLACE]),
    "shards": pa.schema(
        [
            *[(name, _TEXT) for name in ("shard", "status", "reason", "format")],
            *[(name, _INT) for name in ("documents", "bytes", "damaged", "size", "corpus")],
            *[(name, _TEXT) for name in ("location", "relative", "identity")],
        ]
    ),
}
Columns = Mapping[str, Any]


@contextlib.contextmanager
def writer(folder: Path, name: str) -> Iterator[Callable[[Columns], None]]:
    """Write a table in portions, atomically."""
    schema = SCHEMAS[name]
    repeated = [field.name for field in schema if field.type in (_TEXT, _INT, _FLOAT)]
    with (
        replacing(path_of(folder, name)) as file,
        pq.ParquetWriter(
            file, schema, write_statistics=False, use_dictionary=repeated, memory_pool=pa.system_memory_pool()
        ) as parquet,
    ):
        yield lambda columns: parquet.write_table(
            pa.Table.from_arrays([_array(columns[field.name], field.type) for field in schema], schema=schema)
        )


def write(folder: Path, name: str, columns: Columns) -> None:
    with writer(folder, name) as add:
        add(columns)


def columns_of(rows: Sequence[Mapping[str, Any]], name: str) -> Columns:
    return {column: [row[column] for row in rows] for column in SCHEMAS[name].names}


def read(folder: Path, name: str, columns: list[str] | None = None) -> pa.Table:
    with _opened(folder, name) as parquet:
        return parquet.read(columns, use_threads=False)


def batches(folder: Path, name: str, columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
    with _opened(folder, name) as parquet:
        yield from parquet.iter_batches(1 << 16, columns=columns, use_threads=False)


@contextlib.contextmanager
def _opened(folder: Path, name: str) -> Iterator[pq.ParquetFile]:
    """Pre-buffering leaves Python objects with Arrow's threads, which abort a process that is then exiting."""
    try:
        with path_of(folder, name).open("rb") as file:
            yield pq.ParquetFile(file, pre_buffer=False)
    except (OSError, pa.ArrowException) as error:
        raise InputError(
            f"{path_of(folder, name)} is missing or damaged ({error}). Run the scan again; it reuses its checkpoints."
        ) from None


def _array(values: Any, kind: pa.DataType) -> pa.Array:
    """`pa.array` would do, but it imports pandas wherever that is installed, which takes longer than a small scan."""
    if isinstance(values, pa.ChunkedArray | pa.Array):
        return values
    if pa.types.is_list(kind):
        offsets = np.cumsum([0, *map(len, values)], dtype=np.int32)
        flat = _array([inner for value in values for inner in value], kind.value_type)
        return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(offsets)], children=[flat])
    valid = None
    if not isinstance(values, np.ndarray) and None in values:
        valid = pa.py_buffer(np.packbits(np.array([value is not None for value in values]), bitorder="little"))
        values = [("" if kind in (_TEXT, _LONG) else 0) if value is None else value for value in values]
    if kind in (_TEXT, _LONG):
        try:
            encoded = [value if isinstance(value, bytes) else value.encode() for value in values]
        except UnicodeEncodeError:
            encoded = [value.encode() for value in printable(list(values))]
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32 if kind == _TEXT else np.int64)
        return pa.Array.from_buffers(kind, len(values), [valid, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))])
    if kind == _BOOL:
        data = np.packbits(np.asarray(values, np.bool_), bitorder="little")
    else:
        data = np.ascontiguousarray(values, np.int64 if kind == _INT else np.float64)
    return pa.Array.from_buffers(kind, len(values), [valid, pa.py_buffer(data)])
