"""Web archives: WARC with its pages reduced to text, WET, and WAT, which holds no text.

A page becomes text in three steps, a module each. `framing` cuts the archive into records, `payload` takes the body
out of a record's HTTP response and decodes it, and `html_text` removes the markup.
"""

import dataclasses
import functools
from collections.abc import Iterator

import numpy as np

from corpora_adapters import encoding
from corpora_adapters.account import NoText
from corpora_adapters.batch import Batch, batched
from corpora_adapters.errors import UnreadableError
from corpora_adapters.formats.warc import framing, payload
from corpora_adapters.limits import HEAD_BYTES
from corpora_adapters.source import Source

SPLITS = False
_EXTRACTED_TEXT_TYPE = b"conversion"  # The records of a WET file.
_TYPES_WITH_CONTENT = (_EXTRACTED_TEXT_TYPE, b"response", b"resource", b"continuation")
_TYPES_WITHOUT_CONTENT = (b"warcinfo", b"request", b"metadata", b"revisit")
_MIN_BATCH_RECORDS = 16  # Each batch has a fixed cost.


def read(source: Source) -> Iterator[Batch]:
    for batch in batched(_documents(source), source.account, source.member):
        yield dataclasses.replace(batch, record=functools.partial(_headers_as_record, batch))
    if not source.account.documents:
        source.account.explain_no_text(NoText.CRAWL_METADATA)


def _headers_as_record(batch: Batch, number: int) -> dict[str, str]:
    """Return a document's headers as text. WARC 1.0 puts angle brackets around an address, and most writers do not."""
    record = {encoding.decode(name): encoding.decode(value) for name, value in batch.record(number).items()}
    if "warc-target-uri" in record:
        record["warc-target-uri"] = record["warc-target-uri"].strip("<>")
    return record


def _documents(source: Source) -> Iterator[tuple[int, str, dict[bytes, bytes]] | Batch]:
    """Yield each document's row, text and headers. Rows count the records that hold content, pictures among them."""
    row = 0
    for record in framing.records(source.stream):
        if isinstance(record, framing.TextRun):
            yield from _documents_of_run(record, row, source)
            row += len(record.starts)
            continue
        if not record.has_right_length:
            source.add_damage(row, "its Content-Length is wrong")  # It may hide another record, so it is searched.
        elif _is_about_the_crawl(record):
            continue
        elif record.type not in _TYPES_WITH_CONTENT:
            source.add_damage(row, "a record of an unknown type")
        try:
            text = _text_of(record, source, row)
        except UnreadableError as error:
            source.add_fault(row, str(error))
            text = None
        if text is not None:
            yield row, text, record.headers
        row += 1


def _documents_of_run(
    run: framing.TextRun, first_row: int, source: Source
) -> Iterator[tuple[int, str, dict[bytes, bytes]] | Batch]:
    """Yield a run as a batch that is searched in place or, if it is short or may not be UTF-8, record by record."""
    count = len(run.starts)
    has_zero_bytes = not np.frombuffer(run.data, np.uint8).min()  # UTF-16 of English text is valid UTF-8 too.
    if count < _MIN_BATCH_RECORDS or has_zero_bytes or not encoding.is_whole_utf8(run.data):
        for number, row in enumerate(range(first_row, first_row + count)):
            yield row, _extracted_text(run.block(number), source, row), run.headers(number)
        return
    yield Batch(
        data=run.data,
        starts=np.array(run.starts, np.int64),
        ends=np.array(run.ends, np.int64),
        rows=np.arange(first_row, first_row + count),
        text=lambda number: run.block(number).decode(),
        member=source.member,
        record=run.headers,
    )


def _is_about_the_crawl(record: framing.Record) -> bool:
    target = record.headers.get(b"warc-target-uri", b"").lstrip(b"<")
    return record.type in _TYPES_WITHOUT_CONTENT or target.startswith((b"metadata:", b"dns:"))


def _text_of(record: framing.Record, source: Source, row: int) -> str | None:
    if record.type == _EXTRACTED_TEXT_TYPE:
        return _extracted_text(record.block, source, row)
    return payload.text_of(record, source, row)


def _extracted_text(block: bytes, source: Source, row: int) -> str:
    """Decode a record of a WET file. It ought to be UTF-8, so it is searched as that even if it looks like UTF-16."""
    detected = encoding.detect(block[:HEAD_BYTES]) if 0 in block else None
    if detected and detected.startswith(encoding.WIDE_PREFIXES):
        return f"{encoding.decode(block, detected)}\n{encoding.decode(block)}"
    return source.decode(block, row)
