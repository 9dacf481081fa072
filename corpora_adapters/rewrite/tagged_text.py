"""Adds fields to the records of JSON and of tables. They go at the end, and all other bytes stay as they are."""

import io
import json
from collections.abc import Callable, Iterator

import msgspec

from corpora_adapters.errors import UnreadableError
from corpora_adapters.formats import Format, delimited, json_array, jsonl
from corpora_adapters.lines import line_blocks
from corpora_adapters.rewrite.tags import Tags
from corpora_adapters.rewrite.textual import DAMAGED_JSON, KEEP_BYTES, to_bytes
from corpora_adapters.source import Source

_KEYS_PARSER = msgspec.json.Decoder(dict[str, msgspec.Raw])  # It checks the values without building them.


def _tagged_json_lines(source: Source, tags: Tags) -> Iterator[bytes]:
    row = 0
    for block in line_blocks(source):
        lines = []
        for line in io.BytesIO(block or b""):
            lines.append(line if line.isspace() else _tagged_json(line, row, tags))
            row += 1
        yield b"".join(lines)


def _tagged_json_array(source: Source, tags: Tags) -> Iterator[bytes]:
    elements = json_array.Elements(source.stream, KEEP_BYTES)
    for row, element in enumerate(elements):
        yield to_bytes(element.before) + _tagged_json(to_bytes(element.text), row, tags)
    if elements.damage:
        raise UnreadableError(DAMAGED_JSON)
    yield to_bytes(elements.rest)


def _tagged_json(value: bytes, row: int, tags: Tags) -> bytes:
    try:
        record = _KEYS_PARSER.decode(value)
    except (ValueError, RecursionError):
        record = jsonl.whole_record(value.rstrip(b"\r\n"))  # It also takes NaN, and bytes that are not UTF-8.
    if not isinstance(record, dict):
        tags.pass_over(row, "is not a JSON object")
        return value
    tags.check_free(record, f"row {row}")
    members = msgspec.json.encode(tags.take(row))[1:-1]
    end = len(value[: value.rindex(b"}")].rstrip())
    return b"".join((value[:end], b"," if record else b"", members, value[end:]))


def _tagged_table(source: Source, tags: Tags) -> Iterator[bytes]:
    rows = delimited.Rows(source.stream, source.name, KEEP_BYTES)
    tags.check_free(rows.names, "its header")
    is_below_header = False
    for position, row in enumerate(rows):
        padding = [""] * (len(rows.names) - len(row.cells))
        added: list[str] = []
        if position == rows.header_position:
            added = list(tags.usual)
            is_below_header = True
        elif row.number is None:
            if is_below_header and len(row.cells) > 1:  # A row of empty cells stays as wide as the others.
                added = [""] * len(tags.usual)
        elif not is_below_header:
            tags.pass_over(row.number, "has no header above it")
        elif len(row.cells) > len(rows.names):
            # It cannot be passed over, since its last cells would then stand in the added columns.
            raise UnreadableError(f"row {row.number} has more cells than the header; mend it and scan again")
        else:
            values = tags.take(row.number).values()
            added = [*padding, *(value if isinstance(value, str) else json.dumps(value) for value in values)]
        cells = row.text.rstrip("\r\n")
        yield to_bytes(rows.dialect.separator.join([cells, *added]) + row.text[len(cells) :])


# For each format, the function that yields the tagged file in UTF-8.
TAGGERS: dict[Format, Callable[[Source, Tags], Iterator[bytes]]] = {
    Format.JSON_LINES: _tagged_json_lines,
    Format.JSON: _tagged_json_array,
    Format.TABLE: _tagged_table,
}
