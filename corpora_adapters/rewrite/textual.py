"""Writes JSON, tables and text again. What is kept is copied and not parsed, so it stays the same byte for byte."""

import codecs
import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import IO

from corpora_adapters import csv_layout, encoding, limits
from corpora_adapters.errors import UnreadableError
from corpora_adapters.formats import Format, delimited, json_array, jsonl
from corpora_adapters.identify import Opened
from corpora_adapters.lines import line_blocks
from corpora_adapters.rewrite.edits import Edits, Replacements
from corpora_adapters.source import Source
from corpora_adapters.token_ids.records import cuttable_strings

# This error handler gives one character for each byte that is not UTF-8, as a scan does, and can be undone.
KEEP_BYTES = "surrogateescape"
DAMAGED_JSON = "its JSON is damaged, so its records cannot be told apart; mend it and scan again"
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"', re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")


def write(blocks: Iterable[bytes], opened: Opened, target: IO[bytes]) -> bool:
    """Write blocks of UTF-8 in the encoding that the original had, and return whether anything was kept."""

    def write_block(block: bytes) -> None:
        target.write(block.decode().encode(opened.encoding) if opened.encoding and opened.is_transcoded else block)

    if opened.has_bom:
        write_block(codecs.BOM_UTF8)
    is_anything_left = False
    for block in blocks:
        write_block(block)
        is_anything_left = True
    return is_anything_left


def _edited_json_lines(source: Source, edits: Edits) -> Iterator[bytes]:
    row = 0
    for block in line_blocks(source):
        kept = []
        for line in io.BytesIO(block or b""):
            kept.append(_edited_line(line, row, edits) if row in edits.rows else line)
            row += 1
        yield b"".join(kept)


def _edited_line(line: bytes, row: int, edits: Edits) -> bytes:
    _, damage = jsonl.parse(line.rstrip(b"\r\n"))
    record = jsonl.whole_record(line.rstrip(b"\r\n"))
    is_raw_text = damage and isinstance(record, str)
    replacements = edits.decide(row, [] if is_raw_text else cuttable_strings(record, edits.fields))
    if not replacements:
        return b""
    return to_bytes(_with_strings_replaced(line.decode("utf-8", KEEP_BYTES), replacements))


def _edited_json_array(source: Source, edits: Edits) -> Iterator[bytes]:
    elements = json_array.Elements(source.stream, KEEP_BYTES)
    # The opening bracket stands before the first element. If that is dropped, the bracket replaces the next comma.
    pending_opening = ""
    for row, element in enumerate(elements):
        before = pending_opening if pending_opening and "[" not in element.before else element.before
        text = element.text
        if row in edits.rows:
            record = jsonl.whole_record(to_bytes(text))
            if isinstance(record, int):
                raise UnreadableError(
                    "is one array of token ids, and cannot be rewritten; clean the text that it is of"
                )
            replacements = edits.decide(row, cuttable_strings(record, edits.fields))
            if not replacements:
                pending_opening = before if "[" in before else ""
                continue
            text = _with_strings_replaced(text, replacements)
        pending_opening = ""
        yield to_bytes(before + text)
    if elements.damage:
        raise UnreadableError(DAMAGED_JSON)
    yield to_bytes(pending_opening + elements.rest)


def _edited_table(source: Source, edits: Edits) -> Iterator[bytes]:
    rows = delimited.Rows(source.stream, source.name, KEEP_BYTES)
    for row in rows:
        if row.number is None or row.number not in edits.rows:
            yield to_bytes(row.text)
            continue
        scanned_cells = [_as_scanned(cell) for cell in row.cells]
        replacements = edits.decide(row.number, cuttable_strings(rows.record(scanned_cells), edits.fields))
        if replacements:
            cells = [replacements.get(scanned, cell) for scanned, cell in zip(scanned_cells, row.cells, strict=True)]
            line_ending = row.text[len(row.text.rstrip("\r\n")) :]
            yield to_bytes(_joined_cells(cells, rows.dialect) + line_ending)


def _joined_cells(cells: list[str], dialect: csv_layout.Dialect) -> str:
    if not dialect.quoted:
        return dialect.separator.join(cells)
    line = io.StringIO()
    csv.writer(line, delimiter=dialect.separator).writerow(cells)
    return line.getvalue().removesuffix("\r\n")


def _edited_text(source: Source, edits: Edits) -> Iterator[bytes]:
    data = source.stream.read(limits.MAX_DOCUMENT_BYTES + 1)
    if len(data) > limits.MAX_DOCUMENT_BYTES:
        raise UnreadableError(f"is one document, which {limits.TOO_LARGE} and scan again")
    text = encoding.decode(data)
    if replacements := edits.decide(0, [text]):
        yield replacements[text].encode()


def _edited_notebook(source: Source, edits: Edits) -> Iterator[bytes]:
    """Drop the notebook. Its text is joined from many lines in many places, so a span cannot be cut from it."""
    edits.decide(0, [])
    return iter(())


# For each format, the function that yields the edited file in UTF-8.
EDITORS: dict[Format, Callable[[Source, Edits], Iterator[bytes]]] = {
    Format.JSON_LINES: _edited_json_lines,
    Format.JSON: _edited_json_array,
    Format.TABLE: _edited_table,
    Format.TEXT: _edited_text,
    Format.NOTEBOOK: _edited_notebook,
}


def _with_strings_replaced(json_text: str, replacements: Replacements) -> str:
    """Return JSON with some of its strings replaced, and with its numbers, order and spacing as they were."""

    def replace(literal: re.Match[str]) -> str:
        replacement = replacements.get(json.loads(_as_scanned(literal[0]), strict=False))
        if replacement is None:
            return literal[0]
        needs_escapes = literal[0].isascii() or _SURROGATE.search(replacement) is not None
        return json.dumps(replacement, ensure_ascii=needs_escapes)

    return _JSON_STRING.sub(replace, json_text)


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", KEEP_BYTES)


def _as_scanned(text: str) -> str:
    """Return a text that was decoded to keep its bytes as the scan saw it."""
    return encoding.decode(to_bytes(text))
