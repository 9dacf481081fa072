"""Parquet and Arrow."""

import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from corpora_adapters import compression
from integrity.records.read import RecordFile
from integrity.workflows.release.stored.base import Entry, StoredFile

_PARQUET_SIGNATURE = b"PAR1"
_ARROW_FILE_SIGNATURE = b"ARROW1"
_ARROW_STREAM_SIGNATURE = b"\xff\xff\xff\xff"
_FEATURES_KEY = b"huggingface"  # Under this key of a schema's metadata, `datasets` describes each column.
_PARQUET_CODEC_NAMES = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}  # Reading and writing name these differently.
TEXT_FEATURE = {"dtype": "string", "_type": "Value"}


def _content_of(path: Path) -> bytes:
    data = path.read_bytes()
    codec = compression.detect(data)
    return b"".join(compression.decompress(codec, io.BytesIO(data).read)) if codec else data


def is_columnar(path: Path) -> bool:
    return _content_of(path).startswith((_PARQUET_SIGNATURE, _ARROW_FILE_SIGNATURE, _ARROW_STREAM_SIGNATURE))


class ColumnarFile(StoredFile):
    """A file with a schema, which its copy keeps. A column that is added holds text."""

    def __init__(self, path: Path, content: RecordFile) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        super().__init__(path, content)
        data = _content_of(path)
        self.is_parquet = data.startswith(_PARQUET_SIGNATURE)
        self._is_stream = data.startswith(_ARROW_STREAM_SIGNATURE)
        if self.is_parquet:
            parquet = pq.ParquetFile(pa.BufferReader(data))
            first_group = parquet.metadata.row_group(0)
            self._codec = first_group.column(0).compression
            self._rows_in_a_group = first_group.num_rows or None
            self._table = parquet.read(use_threads=False)
        else:
            self._table = (pa.ipc.open_stream if self._is_stream else pa.ipc.open_file)(data).read_all()

    def encoded(self, entries: Sequence[Entry]) -> bytes:
        import pyarrow as pa
        import pyarrow.parquet as pq

        changed_names = list(dict.fromkeys(name for entry in entries for name in entry.changes))
        schema = _with_text_columns(self._table.schema, changed_names)
        records = [self.changed(entry) for entry in entries]
        positions = [entry.row - 1 for entry in entries]
        columns = [
            pa.array([record.get(field.name) for record in records], field.type)
            if field.name in changed_names or _keeps_unused_values(field.type)
            else self._table[field.name].take(positions)
            for field in schema
        ]
        table = pa.Table.from_arrays(columns, schema=schema)
        sink = io.BytesIO()
        if self.is_parquet:
            codec = _PARQUET_CODEC_NAMES.get(self._codec, self._codec)
            pq.write_table(table, sink, compression=codec, row_group_size=self._rows_in_a_group)
        else:
            with (pa.ipc.new_stream if self._is_stream else pa.ipc.new_file)(sink, schema) as writer:
                writer.write_table(table)
        return sink.getvalue()


def _keeps_unused_values(column_type: Any) -> bool:
    """Say whether a selection of a column's rows would still carry the values of the others, held back or not."""
    return "dictionary<" in str(column_type) or "_view" in str(column_type)


def _with_text_columns(schema: Any, names: Sequence[str]) -> Any:
    """Add a column of text for each of the names that the schema lacks."""
    import pyarrow as pa

    added = [name for name in names if name not in schema.names]
    metadata = dict(schema.metadata or {})
    if added and _FEATURES_KEY in metadata:
        described = json.loads(metadata[_FEATURES_KEY])
        described.get("info", {}).get("features", {}).update(dict.fromkeys(added, TEXT_FEATURE))
        metadata[_FEATURES_KEY] = json.dumps(described).encode()
    return pa.schema([*schema, *(pa.field(name, pa.string()) for name in added)], metadata=metadata)
