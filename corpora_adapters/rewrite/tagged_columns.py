"""Adds columns to Parquet and Arrow files, and to Hugging Face's descriptions of their columns."""

import contextlib
import json
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from corpora_adapters.rewrite.tags import Tag, Tags

_HUGGING_FACE_KEY = b"huggingface"  # In a schema's metadata.


def tagged_schema(schema: pa.Schema, tags: Tags) -> pa.Schema:
    """Return a schema with the tag's columns at its end."""
    tags.check_free(schema.names, "its schema")
    metadata = dict(schema.metadata or {})
    with contextlib.suppress(KeyError, TypeError, ValueError):  # Most files have no such description.
        description = json.loads(metadata[_HUGGING_FACE_KEY])
        description["info"]["features"] |= _features(tags.usual)
        metadata[_HUGGING_FACE_KEY] = json.dumps(description).encode()
    return pa.schema([*schema, *_fields(tags.usual)], metadata or None)


def tagged_batches(batches: Iterable[pa.RecordBatch], first_row: int, tags: Tags) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        row_tags = [tags.take(row) for row in range(first_row, first_row + batch.num_rows)]
        for field in _fields(tags.usual):
            batch = batch.append_column(field, pa.array([tag[field.name] for tag in row_tags], field.type))
        yield batch
        first_row += batch.num_rows


def tagged_dataset_info(original: bytes, tag: Tag) -> bytes:
    """Return a dataset_info.json that lists the tag's columns too. `load_from_disk` refuses columns that it lacks."""
    try:
        info = json.loads(original)
        info["features"] |= _features(tag)
    except (KeyError, TypeError, ValueError):
        return original
    return json.dumps(info, indent=2).encode()


def _fields(tag: Tag) -> list[pa.Field]:
    return [pa.field(name, pa.scalar(value).type) for name, value in tag.items()]


def _features(tag: Tag) -> dict[str, Any]:
    return {field.name: {"dtype": str(field.type), "_type": "Value"} for field in _fields(tag)}
