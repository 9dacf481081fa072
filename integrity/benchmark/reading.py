"""Reads a benchmark's file into records, whatever its format and nesting."""

import dataclasses
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from integrity.benchmark import nesting
from integrity.benchmark.fields import Fields
from integrity.benchmark.header import has_header
from integrity.benchmark.item import BenchmarkFile
from integrity.benchmark.values import as_text
from integrity.errors import InputError
from integrity.records.read import RecordFile, read_records
from integrity.records.stated_format import NOTHING_STATED, StatedFormat

CANARY_FIELDS = ("canary", "Canary", "canary_string", "Canary String", "canary_guid")
_RECORDS_SEARCHED_FOR_CANARY_FIELDS = 50
_CANARY_WITH_GUID = re.compile(r"canary.*[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE | re.DOTALL)
_QUOTED_CHARACTERS = 40
_MARKDOWN_FENCE = "```"  # It closes a table that was copied from a page or a chat.


def read_file(path: Path, stem: str, asked: Fields, stated: StatedFormat = NOTHING_STATED) -> BenchmarkFile:
    """Read one file. The fields that the user named help to tell whether a table has a header."""
    content = read_records(path, lambda rows: has_header(rows, asked), stated.separator)
    if content.document is None:
        records = nesting.without_articles(content.records)
    else:
        records = nesting.records_in(nesting.stated_part(content.document, stated.key_of_records, str(path)), str(path))
    rows = content.rows if len(records) == len(content.rows) else list(range(1, len(records) + 1))
    return _file_of(dataclasses.replace(content, records=records, rows=rows), str(path), stem)


def file_in_memory(records: list[Any], features: Any = None) -> BenchmarkFile:
    """Treat records in memory as a benchmark's only file. `features` are a Hugging Face data set's."""
    file = _file_of(RecordFile.numbered(records), None, "benchmark")
    if not isinstance(features, Mapping):
        return file
    names = {column: getattr(feature, "names", None) for column, feature in features.items()}
    class_names = {column: tuple(map(str, classes)) for column, classes in names.items() if classes}
    return dataclasses.replace(file, class_names=class_names)


def _file_of(content: RecordFile, path: str | None, stem: str) -> BenchmarkFile:
    has_unnamed_cells = bool(content.records) and isinstance(content.records[0], list | tuple)
    records = content.records
    if has_unnamed_cells:
        records = list(map(_with_numbered_columns, records))
    records = [{"question": record} if isinstance(record, str) else record for record in records]
    file = BenchmarkFile(
        path=path,
        stem=stem,
        records=records,
        rows=content.rows,
        positions=list(range(len(records))),
        header=content.has_header and not has_unnamed_cells,
        separator=content.separator,
        class_names=_class_names(content.schema_metadata),
    )
    for row, record in zip(file.rows, records, strict=True):
        if not isinstance(record, dict):
            quoted = str(record)[:_QUOTED_CHARACTERS]
            raise InputError(f"{file.where}, row {row}: {quoted!r} is neither a record nor a question. Remove it.")
    if file.separator and records and as_text(list(records[-1].values())).strip() == _MARKDOWN_FENCE:
        file = file.keeping(range(len(records) - 1))
    return _with_canaries(file if file.header else _with_canary_column_named(file), content.document)


def _with_canary_column_named(file: BenchmarkFile) -> BenchmarkFile:
    """Name the last column of a table without a header, if each of its cells is the same canary."""
    if not file.records or not file.records[0]:
        return file
    column, first_cell = list(file.records[0].items())[-1]
    if not _CANARY_WITH_GUID.search(first_cell) or any(record.get(column) != first_cell for record in file.records):
        return file
    records = [
        {CANARY_FIELDS[0] if name == column else name: cell for name, cell in record.items()} for record in file.records
    ]
    return dataclasses.replace(file, records=records)


def _class_names(schema_metadata: dict[bytes, bytes] | None) -> dict[str, tuple[str, ...]]:
    """Read the names of each ClassLabel column, which Hugging Face's `datasets` keeps in a table's schema."""
    try:
        features = json.loads((schema_metadata or {})[b"huggingface"])["info"]["features"]
        return {
            column: tuple(map(str, feature["names"]))
            for column, feature in features.items()
            if isinstance(feature, dict) and isinstance(feature.get("names"), list)
        }
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError):  # The names only add spellings.
        return {}


def _with_numbered_columns(cells: Any) -> Any:
    if not isinstance(cells, list | tuple):
        return cells
    return {str(column): as_text(cell) for column, cell in enumerate(cells)}


def _with_canaries(file: BenchmarkFile, document: Any) -> BenchmarkFile:
    """Collect the file's canary strings, and drop a record that holds nothing else."""
    wrappers = [document] if isinstance(document, dict) else []
    first_holders = [*wrappers, *file.records[:_RECORDS_SEARCHED_FOR_CANARY_FIELDS]]
    names = [name for name in CANARY_FIELDS if any(name in holder for holder in first_holders)]
    if not names:
        return file
    values = (holder.get(name) for name in names for holder in (*wrappers, *file.records))
    canaries = dict.fromkeys(value for value in values if isinstance(value, str) and value.strip())
    kept = [index for index, record in enumerate(file.records) if record.keys() - names]
    return dataclasses.replace(file.keeping(kept), positions=list(range(len(kept))), canaries=tuple(canaries))
