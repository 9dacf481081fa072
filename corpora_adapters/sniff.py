"""Tells a file's format by its content. The name only settles what content cannot."""

import json
import re

from corpora_adapters import compression, encoding
from corpora_adapters.errors import UnreadableError

_JSON_LINES_NAMES = (".jsonl", ".ndjson", ".jsonlines", ".ldjson")
_JSON_NAMES = (*_JSON_LINES_NAMES, ".json", ".ipynb")
_TABLE_NAMES = (".csv", ".tsv")
_BINARY_NAMES = (".parquet", ".pq", ".arrow", ".feather", ".tar", ".zip", ".warc", ".wet")
_PAGE = re.compile(rb"\s*(<!--.*?-->\s*)?<(!doctype html|html|head|body|\?xml|error)\b", re.IGNORECASE | re.DOTALL)
_POINTER = re.compile(rb"version https://git-lfs\.|(\.\./)*(\.git)?/annex/objects/|# xet version")
_ERROR_KEYS = frozenset(("error", "errors", "message", "detail", "code", "status", "statuscode", "documentation_url"))
_OFFICE = re.compile(rb"\[Content_Types\]\.xml|_rels/\.rels|docProps/|xl/|word/|mimetypeapplication/vnd\.oasis")
_AGAIN = "fetch the file again"


def binary_format(head: bytes, name: str) -> str | None:
    if head.startswith(b"PAR1") and encoding.is_binary(head[:64]):
        return "parquet"
    if head.startswith((b"ARROW1\0", b"\xff\xff\xff\xff")):
        return "arrow"
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        if _OFFICE.match(head, 30) and not name.endswith(".zip"):
            raise UnreadableError("is an office document; save it as CSV or plain text")
        return "zip"
    if head[257:262] == b"ustar" or (name.endswith(".tar") and len(head) >= 512 and 0 in head[:512]):
        return "tar"
    if head.lstrip(b"\r\n").startswith((b"WARC/1.", b"WARC/0.")):
        return "warc"
    if head.startswith(b"%PDF-"):
        raise UnreadableError("is a PDF; extract its text, and scan that")
    return "media" if encoding.is_media(head) and not name.endswith(_JSON_NAMES + _BINARY_NAMES) else None


def text_format(head: bytes, name: str, *, whole: bool, should_be_packed: bool) -> str:
    """The format of UTF-8 content. `whole` says that the head is all of it."""
    promises_data = should_be_packed or name.endswith(_JSON_NAMES + _TABLE_NAMES + _BINARY_NAMES)
    start = head.lstrip()
    if not start and whole:
        if should_be_packed or name.endswith(_BINARY_NAMES):
            raise UnreadableError(f"is empty, which no such file can be; {_AGAIN}")
        return "empty"
    if _POINTER.match(start) and len(head) < 1024:
        raise UnreadableError("is a pointer to a download that never happened; run `git lfs pull` or fetch the file")
    if promises_data and (_PAGE.match(start) or (whole and _is_error_reply(start))):
        raise UnreadableError(f"is a web page or an error reply, not data; {_AGAIN}")
    if found := _json_format(start, name, whole):
        return found
    if encoding.is_binary(head):
        raise UnreadableError(
            "is of an unknown binary type; convert it to a supported format, or move it out of the corpus"
        )
    if name.endswith(_JSON_NAMES):
        return "jsonl"
    if name.endswith(_BINARY_NAMES) or (should_be_packed and whole and len(head) < 200):
        raise UnreadableError(f"is not what its name says: it starts {encoding.decode(start[:40])!r}; {_AGAIN}")
    return "table" if name.endswith(_TABLE_NAMES) else "text"


def is_packed_name(name: str) -> bool:
    return name.lower().endswith(compression.SUFFIXES)


def _json_format(start: bytes, name: str, whole: bool) -> str | None:
    if not start.startswith((b"{", b"[")):
        lines = start.split(b"\n", 6)[:-1]  # JSON Lines under any name, whose first line is damaged
        return (
            "jsonl"
            if sum(line.startswith(b'{"') and _parses(line) for line in lines) > max(1, len(lines) // 2)
            else None
        )
    named = name.endswith(_JSON_NAMES)
    first, _, rest = start.partition(b"\n")
    if name.endswith(".ipynb") and start.startswith(b"{"):
        return "notebook"
    if _parses(first) and (named or first.startswith(b"{") or b'"' in first):
        if rest.strip():
            return "jsonl" if named or rest.lstrip().startswith((b"{", b"[")) else None
        return "json" if first.startswith(b"[") else "jsonl"
    if re.match(rb'\{\s*"', first) and (
        not rest or any(line.startswith(b"{") and _parses(line) for line in rest.split(b"\n", 5)[:5])
    ):
        return "jsonl"
    if name.endswith(_JSON_LINES_NAMES) and first.strip() not in (b"{", b"[") and not re.match(rb"\[\s*[{\"\[]", first):
        return "jsonl"
    if named or (_parses(start) and b'"' in start if whole else re.match(rb'(\[\s*)?\{\s*"', start)):
        return "json"
    return None


def _parses(data: bytes) -> bool:
    try:
        json.loads(encoding.decode(data), strict=False)
    except (ValueError, RecursionError):
        return False
    return True


def _is_error_reply(data: bytes) -> bool:
    if len(data) > 2000 or not data.startswith(b"{") or not _parses(data):
        return False
    keys = {key.lower() for key in json.loads(encoding.decode(data), strict=False)}
    return keys <= _ERROR_KEYS and bool(keys - {"code", "message"})
