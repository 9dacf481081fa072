"""Writes a file of records again as it was stored, with only some of its records, and with changes to them."""

from pathlib import Path

from integrity.records.read import read_records
from integrity.records.stated_format import StatedFormat
from integrity.workflows.release.stored.base import Entry, StoredFile
from integrity.workflows.release.stored.columnar import ColumnarFile, is_columnar
from integrity.workflows.release.stored.json_document import JsonDocument
from integrity.workflows.release.stored.lines import LinesFile
from integrity.workflows.release.stored.table import TableFile

__all__ = ["ColumnarFile", "Entry", "JsonDocument", "LinesFile", "StoredFile", "TableFile", "open_stored"]


def open_stored(path: Path, stated: StatedFormat, *, has_header: bool) -> StoredFile:
    """Open a file by the class for its format. `has_header` matters only for a table."""
    content = read_records(path, lambda rows: has_header, stated.separator)
    if content.separator:
        return TableFile(path, content)
    if is_columnar(path):
        return ColumnarFile(path, content)
    if stated.key_of_records is not None and content.document is not None:
        return JsonDocument(path, content, stated.key_of_records)
    if JsonDocument.holds_records(path, content.document):
        return JsonDocument(path, content)
    return LinesFile(path, content)
