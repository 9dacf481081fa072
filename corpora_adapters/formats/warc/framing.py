"""Cuts a web archive into its records, and checks the length of each.

warcio's own iterator will not do for this. It returns a record that is cut short without an error, and cannot go on
after one whose Content-Length is wrong.
"""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from corpora_adapters import binary, limits
from corpora_adapters.errors import UnreadableError
from corpora_adapters.stream import Stream

_VERSION_LINE = re.compile(rb"WARC/[01]\.\d+\r?\n")
_GAP = b"\r\n\r\n"  # What follows each record of a sound archive.
_GAP_AND_VERSION = re.compile(_GAP + rb"WARC/1\.[01]\r\n")
# The headers of a WET record as crawlers write them. Any other spelling of those that matter is left to `records`.
_TEXT_HEAD = re.compile(
    rb"""WARC/1\.[01]\r\n
    (?:
        WARC-Type:\ (?P<type>conversion)\r\n
        | Content-Length:\ (?P<length>\d{1,9})\r\n
        | WARC-Target-URI:\ <?(?!metadata:|dns:)\w[^\n]{0,4096}\n
        | (?!(?i:warc-type|content-length|warc-target-uri):)[-\w]{1,64}:[^\n]{0,4096}\n
    ){1,64}
    \r\n""",
    re.VERBOSE,
)
_MAX_VERSION_LINE_BYTES = 16
_MAX_HEADER_LINE_BYTES = 1 << 16
_MAX_HEADER_LINES = 1000
_MAX_LENGTH_DIGITS = 19  # As many as a 64-bit size has.
_CUT = "the archive ends in the middle of a record; fetch it again"


class Record(NamedTuple):
    """One record of a web archive."""

    headers: dict[bytes, bytes]  # By their names in lower case.
    block: bytes  # The content. If the declared length is wrong, it is all up to the next record.
    has_right_length: bool

    @property
    def type(self) -> bytes:
        return self.headers.get(b"warc-type", b"").lower()


class TextRun(NamedTuple):
    """Consecutive records of extracted text with nothing odd about them, which are left where they were read.

    The text of record k is `data[starts[k]:ends[k]]`.
    """

    data: memoryview
    starts: list[int]
    ends: list[int]

    def block(self, number: int) -> bytes:
        return bytes(self.data[self.starts[number] : self.ends[number]])

    def headers(self, number: int) -> dict[bytes, bytes]:
        record_start = self.ends[number - 1] + len(_GAP) if number else 0
        lines = io.BytesIO(self.data[record_start : self.starts[number]])
        lines.readline()  # The line with the version.
        return _read_headers(lines)


def records(stream: Stream) -> Iterator[Record | TextRun]:
    """Yield each record, or a run of them. One that is cut short is yielded too, before `UnreadableError`."""
    _read_up_to_record(stream)
    while True:
        if run := _read_text_run(stream):
            yield run
        if not stream.readline():  # The line with the version.
            return
        headers = _read_headers(stream)
        declared = headers.get(b"content-length", b"")
        length = int(declared) if declared.isdigit() and len(declared) <= _MAX_LENGTH_DIGITS else 0
        if length > limits.MAX_DOCUMENT_BYTES:
            raise UnreadableError(f"a record {limits.TOO_LARGE}")
        block = stream.read(length)
        gap = _read_up_to_record(stream)  # In a sound archive, this is two line breaks.
        has_stray_bytes = bool(gap.strip())
        if declared.isdigit() and not has_stray_bytes:
            yield Record(headers, block, has_right_length=True)
        else:
            yield Record(headers, block + gap, has_right_length=False)
        ends_in_mid_line = has_stray_bytes and not stream.head(1) and not gap.endswith(b"\n")
        if len(block) < length or ends_in_mid_line:
            raise UnreadableError(_CUT)
        if binary.ZERO_RUN in gap:
            raise UnreadableError("holds zeros in place of records; fetch it again")


def _read_text_run(stream: Stream) -> TextRun | None:
    """Read the ordinary WET records that come next and are wholly at hand. This is only a faster way to read them."""
    data = stream.buffered()
    starts, ends = [], []
    position = 0
    while (head := _TEXT_HEAD.match(data, position)) and head["type"] and head["length"]:
        start = head.end()
        length = int(head["length"])
        end = start + length
        if length > limits.MAX_DOCUMENT_BYTES or not _GAP_AND_VERSION.match(data, end):
            break
        starts.append(start)
        ends.append(end)
        position = end + len(_GAP)
    stream.skip_buffered(position)
    return TextRun(data[:position], starts, ends) if starts else None


def _read_headers(stream: Stream | io.BytesIO) -> dict[bytes, bytes]:
    headers = {}
    for _line_number in range(_MAX_HEADER_LINES):
        line = stream.readline(_MAX_HEADER_LINE_BYTES)
        if not line:
            raise UnreadableError(_CUT)
        if not line.strip():
            break
        name, _, value = line.partition(b":")
        headers[name.strip().lower()] = value.strip()
    return headers


def _read_up_to_record(stream: Stream) -> bytes:
    """Read and return all that stands before the next record, or before the end."""
    gap = bytearray()
    while first_byte := stream.head(1):  # Looking further at the end of a block would copy all of the next.
        if first_byte == b"W" and _VERSION_LINE.match(stream.head(_MAX_VERSION_LINE_BYTES)):
            break
        gap += stream.readline(limits.BLOCK_BYTES)
        if len(gap) > limits.MAX_DOCUMENT_BYTES:
            raise UnreadableError(f"a record {limits.TOO_LARGE}")
    return bytes(gap)
