"""Turns what a pipeline hands over into the text that a scan would search, and refuses what cannot be read."""

import datetime
import math
import numbers
import os
import uuid
import warnings
from collections.abc import Iterable, Mapping, Set
from typing import Any

from corpora_adapters import binary, encoding, record_text
from corpora_adapters.account import ReadAccount
from corpora_adapters.errors import UnreadableError
from corpora_adapters.memory import as_records
from corpora_adapters.token_ids import recognise
from corpora_adapters.token_ids.records import RecordTexts
from integrity.errors import InputError
from integrity.workflows.incomplete import IncompleteWarning

# The values that a scan either reads, or passes over because they hold no text.
_PLAIN_TYPES = (str, bytes, type(None), numbers.Number, datetime.date, datetime.time, datetime.timedelta, uuid.UUID)
_TOKEN_IDS = "holds token ids without their text. Decode them first"


def documents_of(batch: Any) -> Iterable[Any]:
    """Return the documents of a batch: any iterable of them, a table, or a mapping of columns."""
    if isinstance(batch, str | bytes):
        raise InputError("a batch of texts is needed, and this is one text. Call flags([text]), or match(text).")
    if isinstance(batch, Set):
        raise InputError("the batch is a set, so the flags would be in no known order. Pass a list.")
    return as_records(batch, "batch")


def searched_text(document: Any, fields: tuple[str, ...], position: int | None = None) -> str:
    """Return a document's text. An error names the document by its `position` in a batch."""
    try:
        return _text_of(document, fields)
    except UnreadableError as error:
        which = "the document" if position is None else f"document {position} of the batch"
        raise InputError(f"{which} {error}.") from None


def _text_of(document: Any, fields: tuple[str, ...]) -> str:
    if isinstance(document, str):
        if recognise.holds_ids(document):
            _warn_of_numbers()
        return document
    chosen = {path: values for path in fields if (values := record_text.values_at(document, [path]))}
    document = _plain(chosen or document)
    if document is None or (isinstance(document, float) and math.isnan(document)):  # pandas has NaN for None.
        return ""
    if isinstance(document, bytes):
        document = _decoded(document)
    if isinstance(document, str):
        return _text_of(document, fields)
    if not isinstance(document, dict | list):
        raise UnreadableError(f"is of the type {type(document).__name__}. Pass a string, a dict or a list of messages")
    return _text_of_record(document, fields)


def _text_of_record(record: dict[Any, Any] | list[Any], fields: tuple[str, ...]) -> str:
    if isinstance(record, list) and record and all(isinstance(value, numbers.Number) for value in record):
        raise UnreadableError(_TOKEN_IDS)
    # Each record is read as the first of its own file, so that its batch has no bearing on its verdict.
    account = ReadAccount()
    reader = RecordTexts(account, fields, tokenizer=None, member="")
    reader.check_layout(record, row=0)
    text = reader.text_of(record, row=0)
    if text is not None and not account.unread:
        return text
    ids = recognise.ids_in(record, fields)
    if ids.sequences or ids.has_undecodable or not ids.doubtful:
        raise UnreadableError(f"{_TOKEN_IDS}, or name the text with text_field")
    _warn_of_numbers()
    return record_text.text_of(record, fields)


def _warn_of_numbers() -> None:
    """A web page may be nothing but numbers, so such a text must not stop a pipeline."""
    message = "a text is nothing but numbers, and was searched as it stands. If they are token ids, decode them first."
    warnings.warn(message, IncompleteWarning, stacklevel=2)


def _decoded(data: bytes) -> str:
    text, is_understood = encoding.decode_checked(data)
    if not is_understood or binary.is_binary(data[: binary.SAMPLE_BYTES]):
        raise UnreadableError("is bytes that are not text in a known encoding. Decompress or decode it first")
    return text


def _plain(value: Any) -> Any:
    """Return a value as dicts, lists and scalars. A scan's reader would pass over any other object in silence."""
    if isinstance(value, _PLAIN_TYPES):
        return value
    if type(value).__name__ == "NAType":  # It is what pandas has for None in a column of strings.
        return None
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(element) for element in value]
    if hasattr(value, "as_py"):  # It is a scalar of Arrow.
        return _plain(value.as_py())
    if hasattr(value, "to_dict") and hasattr(value, "index"):  # It is a row of a data frame.
        return _plain(value.to_dict())
    if hasattr(value, "tolist"):  # It is an array or a tensor.
        return _plain(value.tolist())
    if isinstance(value, os.PathLike):
        raise UnreadableError("holds a path in place of text. Read the file first, or search it with scan")
    raise UnreadableError(
        f"holds an object of the type {type(value).__name__}, which cannot be read as text. "
        "Pass strings, dicts and lists, or name the text with text_field"
    )
