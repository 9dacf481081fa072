"""JSON Lines: one document a line. Every line is checked here, but only those that may hold an item are parsed."""

import codecs
import dataclasses
import functools
import json
import re
from collections.abc import Iterator
from enum import StrEnum
from typing import Any

import msgspec
import numpy as np

from corpora_adapters import binary, compression, encoding, limits, record_text
from corpora_adapters.account import NoText
from corpora_adapters.batch import Batch, Positions, from_texts, has_words
from corpora_adapters.lines import line_blocks
from corpora_adapters.source import Source
from corpora_adapters.token_ids.recognise import MIN_IDS

SPLITS = True
_CHECKER = msgspec.json.Decoder(msgspec.Raw)  # Checks the syntax without building the values.
_PARSER = msgspec.json.Decoder()
_WHOLE_PARSER = json.JSONDecoder(strict=False, object_pairs_hook=record_text.json_object)
_PARSE_ERRORS = (ValueError, RecursionError)
_MAX_KEPT_TEXTS = 1024  # Of one batch. A record that may hold an item is asked for by several steps of a scan.
_MAX_UNJUDGED_LINE_BYTES = 32  # A line this short cannot be told to be binary.
# Each finds the rest of a line that may hold token ids: by a name, a list, or a string of numbers. They are apart
# because a pattern that starts with fixed bytes is searched for many times faster.
_NUMBERS = rb"(?:-?\d+(?:\.0)?[, \t]+){%d}-?\d" % (MIN_IDS - 1)
_SIGNS_OF_IDS = [
    re.compile(sign + rb".*") for sign in (rb'_ids"', rb'"tokens"', rb"\[[ \t]*" + _NUMBERS, rb'" *' + _NUMBERS)
]
_SIGN_OF_ONE_ID = re.compile(rb'_ids?"')


class JsonDamage(StrEnum):
    """What is wrong with a piece of JSON. The value is the reason that an audit stores."""

    INVALID_UTF8 = "invalid UTF-8"
    LONE_SURROGATE = "a lone surrogate"
    TOO_DEEP = "nested too deeply to parse"
    NOT_JSON = "not JSON"


def parse(line: bytes) -> tuple[Any, JsonDamage | None]:
    """Return a line's record, or failing that its raw text, and what is wrong with the line, if anything."""
    try:
        return _PARSER.decode(line), None
    except _PARSE_ERRORS:
        pass
    # The standard library is slower, but takes NaN, huge numbers and lone surrogates.
    line = line.removeprefix(codecs.BOM_UTF8)  # Files that were joined with `cat` have one on a later line.
    text = encoding.decode(line)
    try:
        record = json.loads(text, strict=False)
        json.dumps(record, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        return record, JsonDamage.LONE_SURROGATE
    except RecursionError:
        return text, JsonDamage.TOO_DEEP
    except ValueError:
        return text, JsonDamage.NOT_JSON
    return record, None if text.encode() == line else JsonDamage.INVALID_UTF8


def whole_record(line: bytes) -> Any:
    """Return a line's record as `parse` does, but more slowly, and with every value of a key that it repeats."""
    try:
        return _WHOLE_PARSER.decode(encoding.decode(line.removeprefix(codecs.BOM_UTF8)))
    except _PARSE_ERRORS:
        record, _ = parse(line)
        return record


def read(source: Source) -> Iterator[Batch]:
    account = source.account
    row = 0
    records = 0
    documents = 0  # The records, but for those of nothing but token ids that cannot be read.
    lines_not_json = 0
    has_text = False
    try:
        for block in line_blocks(source):
            if block is None:
                source.add_fault(row, f"the line {limits.TOO_LARGE}")
                row += 1
                continue
            if block.isspace():
                row += block.count(b"\n")
                continue
            sound_ends = source.reading.sound_lines(block)
            line_ends = _line_ends(block) if sound_ends is None else sound_ends
            batch = _batch(block, line_ends, row, source)
            row += len(line_ends)
            if not records and len(batch.rows):
                _check_layout(batch, source)
            records += len(batch.rows)
            if sound_ends is None and not _is_sound(block, len(batch.rows)):
                lines_not_json += _name_damaged_lines(block, batch, source)
            if source.reading.fields:
                for record in _records(batch):
                    source.reading.check_fields(record)
            if sound_ends is None:
                batch = _with_token_ids_read(block, batch, source)
            documents += len(batch.rows)
            has_text = has_text or any(has_words(batch.text(number)) for number in range(len(batch.rows)))
            yield batch
    finally:
        if not source.member:
            account.rows += row
        if has_text:
            account.documents += documents
    if records and lines_not_json == records and not source.span and not source.stream.fault:
        source.add_fault(
            None, "no line is JSON, so it was searched only as raw text; fetch it again, or rename it to .txt"
        )
    if not has_text:
        account.explain_no_text(NoText.SIDE_CAR)


def _line_ends(block: bytes) -> Positions:
    line_feeds = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n"))
    if block and not block.endswith(b"\n"):
        return np.append(line_feeds, len(block))
    return line_feeds


def _batch(block: bytes, ends: Positions, first_row: int, source: Source) -> Batch:
    """Make a batch of the block's lines, but for the blank ones."""
    starts = np.append(0, ends[:-1] + 1)[: len(ends)]
    rows = np.arange(first_row, first_row + len(ends))
    if (is_empty := starts == ends).any():
        starts, ends, rows = (column[~is_empty] for column in (starts, ends, rows))
    first_bytes = np.frombuffer(block, np.uint8)[starts]
    may_be_blank = np.flatnonzero(first_bytes <= ord(" ")).tolist()
    blank = [number for number in may_be_blank if not block[starts[number] : ends[number]].strip()]
    if blank:
        starts, ends, rows = (np.delete(column, blank) for column in (starts, ends, rows))
    fields = source.reading.fields

    @functools.lru_cache(_MAX_KEPT_TEXTS)
    def text(number: int) -> str:
        return record_text.text_of(whole_record(block[starts[number] : ends[number]].rstrip(b"\r")), fields)

    def record(number: int) -> Any:
        return parse(block[starts[number] : ends[number]])[0]

    return Batch(data=block, starts=starts, ends=ends, rows=rows, text=text, member=source.member, record=record)


def _is_sound(block: bytes, records: int) -> bool:
    """Whether each of a block's records is one JSON value in valid UTF-8."""
    try:
        return encoding.is_whole_utf8(block) and len(_CHECKER.decode_lines(block)) == records
    except _PARSE_ERRORS:
        return False


def _name_damaged_lines(block: bytes, batch: Batch, source: Source) -> int:
    """Put the damaged lines in the account, and return how many of them are not JSON at all."""
    lines_not_json = 0
    damaged_lines: dict[int, bytes] = {}
    for start, end, row in zip(batch.starts.tolist(), batch.ends.tolist(), batch.rows.tolist(), strict=True):
        line = block[start:end]
        _, damage = parse(line)
        if damage:
            source.add_damage(row, damage)
            damaged_lines[row] = line
        if damage is JsonDamage.NOT_JSON:
            lines_not_json += 1
            ends_file = end == len(block) and not source.stream.fault  # Only a file's last line has no line feed.
            if fault := _fault_behind(line, ends_file=ends_file):
                source.add_fault(row, fault)
                del damaged_lines[row]
    if encoding.is_undecodable(b"\n".join(damaged_lines.values())):
        source.add_undecodable(
            next((row for row, line in damaged_lines.items() if encoding.is_undecodable(line)), None)
        )
    return lines_not_json


def _fault_behind(line: bytes, *, ends_file: bool) -> str | None:
    """Return the fault that a line which is not JSON points to, if it is a sign that records were lost."""
    looks_binary = len(line) > _MAX_UNJUDGED_LINE_BYTES and binary.is_binary(line[: binary.SAMPLE_BYTES])
    if binary.ZERO_RUN in line or compression.detect(line):
        return "holds binary data in place of records; fetch the file again"
    if looks_binary:
        return "holds UTF-16 or binary data in place of records; convert those lines to UTF-8, or remove them"
    if b"}\r{" in line:
        return "its lines end in a bare carriage return; save it with line feeds"
    if ends_file and line.lstrip().startswith((b"{", b"[")):
        return "the file ends in the middle of a record; fetch it again"
    return None


def _records(batch: Batch) -> Iterator[Any]:
    for start, end in zip(batch.starts.tolist(), batch.ends.tolist(), strict=True):
        record, _ = parse(bytes(batch.data[start:end]))
        yield record


def _check_layout(batch: Batch, source: Source) -> None:
    """Look at the first record for a lone token id, which is no sign of ids in any later line."""
    if _SIGN_OF_ONE_ID.search(batch.data, int(batch.starts[0]), int(batch.ends[0])):
        source.reading.record_texts(source.member).check_layout(next(_records(batch)), int(batch.rows[0]))


def _with_token_ids_read(block: bytes, batch: Batch, source: Source) -> Batch:
    """Return the batch with its token ids decoded, or without the records that have only ids that cannot be read."""
    signs = [sign.start() for pattern in _SIGNS_OF_IDS for sign in pattern.finditer(block)]
    if not signs:
        return batch
    record_texts = source.reading.record_texts(source.member)
    texts: dict[int, str | None] = {}
    for number in np.unique(batch.ends.searchsorted(signs)).tolist():
        record = whole_record(block[batch.starts[number] : batch.ends[number]])
        texts[number] = record_texts.text_of(record, int(batch.rows[number]))
    kept = [number for number in range(len(batch.rows)) if texts.get(number, "") is not None]
    if source.reading.tokenizer:
        kept_texts = [texts.get(number) or batch.text(number) for number in kept]
        decoded = from_texts(kept_texts, batch.rows[kept].tolist(), source.member)
        return dataclasses.replace(decoded, record=lambda number: batch.record(kept[number]))
    return dataclasses.replace(
        batch,
        starts=batch.starts[kept],
        ends=batch.ends[kept],
        rows=batch.rows[kept],
        text=lambda number: batch.text(kept[number]),
        record=lambda number: batch.record(kept[number]),
    )
