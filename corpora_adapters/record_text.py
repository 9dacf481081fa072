"""The text of a record, whatever its layout."""

import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from corpora_adapters import binary, encoding

# Under these keys, a value without spaces is a label: "user", an id, a URL. With spaces it is text like any other.
_LABEL_KEY = re.compile(
    r"(^|[_\-. ])(id|uid|uuid|url|uri|role|from|type|source|version|lang|language|hash|digest|sha\d*|date|timestamp"
    r"|added|created|dump|path|split|filename|fingerprint"
    r"|contaminated(_by)?)$",  # The fields that `integrity clean --tag` adds.
    re.IGNORECASE,
)
_ANSWER_KEY = re.compile(r"answer|target|label|gold|output|result|solution|choice|option|^[a-e]$", re.IGNORECASE)
_SPACE_OR_NON_ASCII = re.compile(r"[^\x21-\x7e]")
_MAX_KEPT_KEYS = 256  # Most records have the same few keys, so what was found of each is kept.
_MAPPINGS = (dict, Mapping)  # A dict is recognised many times faster as such than as a `Mapping`.


class _WithRepeatedKeys(dict[str, Any]):
    """A JSON object that repeats a key. Most parsers keep the last value and some the first, so all are text."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


@functools.lru_cache(_MAX_KEPT_KEYS)
def _is_label_key(key: str) -> bool:
    return _LABEL_KEY.search(key) is not None


@functools.lru_cache(_MAX_KEPT_KEYS)
def is_answer_key(key: str) -> bool:
    """Whether a key may hold an answer or a choice. Only under such a key does a number count as text."""
    return _ANSWER_KEY.search(key) is not None


def json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build a JSON object without losing the values of a key that it repeats. It is an `object_pairs_hook`."""
    record = dict(pairs)
    return record if len(record) == len(pairs) else _WithRepeatedKeys(pairs)


def members(record: Mapping[Any, Any]) -> list[tuple[Any, Any]]:
    """Return a record's keys with their values. A key that its JSON repeats comes each time."""
    return record.pairs if isinstance(record, _WithRepeatedKeys) else list(record.items())


def text_of(record: Any, fields: Sequence[str] = ()) -> str:
    """Return the text that is searched for a record: its strings, joined by line breaks."""
    return "\n".join(strings_of(record, fields))


def strings_of(record: Any, fields: Sequence[str] = ()) -> list[str]:
    """Return the `text` field first, so that offsets into it hold, and then every other string of a record.

    With `fields`, return only what stands at those dotted paths, unless the record has none of them.
    """
    if isinstance(record, str):
        return [record]
    if fields and (chosen := values_at(record, fields)):
        return _strings_in(chosen, key="answer")  # What the user asked for is kept even if it is a number or a label.
    if isinstance(record, _MAPPINGS) and isinstance(record.get("text"), str):
        others = [(key, value) for key, value in members(record) if key != "text" or value is not record["text"]]
        return [record["text"], *_strings_in(json_object(others))]
    return _strings_in(record)


def values_at(record: Any, paths: Sequence[str]) -> list[Any]:
    """Return the values at some dotted paths. A list on the way is looked through, unless the path gives a position."""
    return [value for path in paths for value in _values_at_path(record, path)]


def _values_at_path(record: Any, path: str) -> Iterator[Any]:
    key, dot, rest = path.partition(".")
    if isinstance(record, Mapping):
        if values := _values_under(record, path):  # A key may itself hold a dot.
            yield from values
        elif dot:
            for value in _values_under(record, key):
                yield from _values_at_path(value, rest)
    elif isinstance(record, list | tuple):
        if not key.isdecimal():
            for element in record:
                yield from _values_at_path(element, path)
        elif int(key) < len(record):
            element = record[int(key)]
            if rest:
                yield from _values_at_path(element, rest)
            else:
                yield element


def _values_under(record: Mapping[Any, Any], key: str) -> list[Any]:
    """Return the value under a key, and then any that it replaced. A null is no value."""
    if isinstance(record, _WithRepeatedKeys):
        return [value for name, value in reversed(record.pairs) if name == key and value is not None]
    return [] if record.get(key) is None else [record[key]]


def _strings_in(value: Any, key: str = "") -> list[str]:
    """Return the text in a value that stands under `key`, at any depth and in order."""
    strings = []
    pending = [(key, value)]  # A stack in place of recursion, so that no nesting is too deep.
    while pending:
        key, value = pending.pop()
        if isinstance(value, str):
            if value and (not _is_label_key(key) or _SPACE_OR_NON_ASCII.search(value)):
                strings.append(value)
        elif isinstance(value, (list, tuple)):
            pending += [(key, element) for element in reversed(value)]
        elif isinstance(value, _MAPPINGS):
            for inner_key, inner in reversed(members(value)):
                pending.append((str(inner_key), inner))
                if isinstance(inner_key, str) and (inner_key.count(" ") > 1 or not inner_key.isascii()):
                    pending.append(("", inner_key))  # It may be a question that is used as a key.
        elif isinstance(value, bytes):
            if not binary.is_binary(value[: binary.SAMPLE_BYTES]):
                strings.append(encoding.decode(value))
        elif isinstance(value, int | float) and is_answer_key(key):
            strings.append(str(value))
    return strings
