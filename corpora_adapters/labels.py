"""What a record says about itself: its id, its URL, its source, and the fields that `--keep-field` names."""

import contextlib
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any

import msgspec

from corpora_adapters import record_text


class Role(StrEnum):
    """What a field says of its document."""

    ID = "id"
    URL = "url"
    SOURCE = "source"


# The names under which corpora store each role, in lower case and the surest first. They are those of Dolma, the Pile,
# RedPajama, FineWeb, C4, DCLM, WARC's headers and common chat mixes.
_NAMES = {
    Role.ID: ("id", "document_id", "doc_id", "docid", "_id", "uid", "uuid", "warc-record-id", "conversation_id"),
    Role.URL: ("url", "warc-target-uri", "uri", "source_url", "page_url", "link"),
    Role.SOURCE: (
        "pile_set_name",
        "redpajama_set_name",
        "source",
        "dataset",
        "dataset_name",
        "source_dataset",
        "dataset_source",
        "data_source",
        "source_name",
        "corpus",
        "subset",
        "origin",
    ),
}
_ROLE_BY_NAME = {name: role for role, names in _NAMES.items() for name in names}
_CONTAINERS = ("metadata", "meta", "info", "extra", "extra_info", "headers", "warc_headers")
_TRANSLATION_KEYS = ("target", "tgt", "translation", "reference")  # Beside one of these, `source` may be a sentence.
_WRITTEN_AS_JSON = (Mapping, list, tuple, bool)

_MAX_VALUE_CHARACTERS = 2000  # About the longest URL that browsers take.
_MAX_ID_CHARACTERS = 300
_MAX_SOURCE_CHARACTERS = 120  # A repository's name on the Hugging Face Hub has at most 96, after its owner's.
_MAX_SOURCE_WORDS = 5
_URL = re.compile(r"(?:[a-z][a-z0-9+.-]*://|www\.)\S", re.IGNORECASE)
_WEB_URL = re.compile(r"(?:https?://|www\.)\S", re.IGNORECASE)
_SIGN_OF_SENTENCE = re.compile(r"[\n?!\u3002\uff01\uff0c\uff1f]|\.$")  # The escapes are CJK punctuation.
_ASCII_WORD = re.compile(r"[\x21-\x7e]+")


class Labels(msgspec.Struct, array_like=True, frozen=True):
    """The labels of one record. Each is None where the record has none."""

    id: str | None = None
    url: str | None = None
    source: str | None = None
    kept: tuple[tuple[str, str], ...] = ()  # The path and the value of each kept field that the record has.
    fields: tuple[str, ...] = ()  # The paths that the record has, if it lacks a kept one.


class Labeller:
    """Reads the labels of records. `keep_fields` has dotted paths, each of which may be written as ROLE=PATH."""

    def __init__(self, keep_fields: Sequence[str] = ()) -> None:
        self._role_by_path: dict[str, Role] = {}  # Of the paths whose role the user has stated.
        paths = []
        for written in keep_fields:
            role, equals, path = written.partition("=")
            if equals and role.strip() in list(Role):
                self._role_by_path[path.strip()] = Role(role.strip())
                paths.append(path.strip())
            else:
                paths.append(written)
        self.paths = list(dict.fromkeys(paths))

    def may_use(self, column: str) -> bool:
        """Whether a top-level field may hold a label. A table's other columns need not be read for them."""
        name = column.lower()
        is_kept = any(f"{path.lower()}.".startswith(f"{name}.") for path in self.paths)
        return is_kept or name in _ROLE_BY_NAME or name in _CONTAINERS

    def labels_of(self, record: Any) -> Labels:
        """Return a record's labels. A stated role wins over a kept field's name, and that wins over a guess."""
        if not isinstance(record, Mapping):
            return Labels()
        record = _with_containers_parsed(record)
        kept = {path: value for path in self.paths if (value := _kept_value(record, path))}
        stated = {role: kept[path] for path, role in self._role_by_path.items() if path in kept}
        unstated = {path: value for path, value in kept.items() if path not in self._role_by_path}
        named = [(path.rpartition(".")[2].lower(), value) for path, value in unstated.items()]
        candidates = [*named, *_guesses(record)]
        values: dict[Role | None, list[str]] = defaultdict(list)
        for name, value in candidates:
            values[_ROLE_BY_NAME.get(name)].append(value)
        ids, urls, sources = values[Role.ID], values[Role.URL], values[Role.SOURCE]

        document_id = stated.get(Role.ID) or next(filter(_may_be_id, ids), None)
        addresses = [*filter(_URL.match, urls), *filter(_WEB_URL.match, sources + ids)]
        url = stated.get(Role.URL) or next(iter(addresses), None)
        if not url:  # A field that the user asked for says more than the corpus's folder does.
            sources += [value for name, value in named if name not in _ROLE_BY_NAME]
        names = (value for value in sources if value != document_id and _may_be_source(value, record))
        source = stated.get(Role.SOURCE) or next(names, None)
        if not self.paths:
            return Labels(document_id, url, source)

        # `--keep-field url` asks for the URL, wherever the record has it.
        by_role = {Role.ID.value: document_id, Role.URL.value: url, Role.SOURCE.value: source}
        found = tuple((path, text) for path in self.paths if (text := kept.get(path) or by_role.get(path)))
        fields = tuple(_paths_of(record)) if len(found) < len(self.paths) else ()
        return Labels(document_id, url, source, found, fields)


def may_be_prose(value: str) -> bool:
    """Whether a label could as well be a short sentence, which a name such as `math-mix` cannot."""
    return not _ASCII_WORD.fullmatch(value)


def _with_containers_parsed(record: Mapping[Any, Any]) -> dict[str, Any]:
    """Return the record with its metadata as an object. Tables often hold that as a string of JSON."""
    parsed = {str(key): value for key, value in record.items()}
    for key, value in parsed.items():
        if isinstance(value, str) and value.startswith("{") and key.lower() in _CONTAINERS:
            with contextlib.suppress(ValueError, RecursionError):
                parsed[key] = json.loads(value)
    return parsed


def _guesses(record: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Return the name and the value of each field whose name has a role, the surest first."""
    containers = [value for key, value in record.items() if key.lower() in _CONTAINERS and isinstance(value, Mapping)]
    guesses = [
        (name, text)
        for fields in (record, *containers)
        for key, value in fields.items()
        if (name := str(key).lower()) in _ROLE_BY_NAME
        and (isinstance(value, str) or not isinstance(value, _WRITTEN_AS_JSON))
        and (text := _as_text(value))
    ]
    return sorted(guesses, key=lambda guess: _NAMES[_ROLE_BY_NAME[guess[0]]].index(guess[0]))


def _kept_value(record: Mapping[str, Any], path: str) -> str:
    """Return what stands at a path, or "". A WARC header is found by its name in any letter case."""
    values = record_text.values_at(record, [path]) or record_text.values_at(record, [path.lower()])
    return _as_text(values[0] if len(values) == 1 else values) if values else ""


def _as_text(value: Any) -> str:
    """Write a value as text of bounded length, or as "" if it stands for nothing."""
    if isinstance(value, str):
        return value[:_MAX_VALUE_CHARACTERS].strip()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bytes):
        value = value.decode() if value.isascii() else value.hex()
    elif isinstance(value, _WRITTEN_AS_JSON):
        try:
            value = json.dumps(value, ensure_ascii=False, default=str)
        except (TypeError, ValueError, RecursionError):
            return ""
    return str(value)[:_MAX_VALUE_CHARACTERS].strip()


def _may_be_id(value: str) -> bool:
    """Whether a value may be an id. In a translation, `id` holds the Indonesian sentence."""
    return len(value) <= _MAX_ID_CHARACTERS and not (" " in value and _SIGN_OF_SENTENCE.search(value))


def _may_be_source(value: str, record: Mapping[str, Any]) -> bool:
    """Whether a value may name a collection of documents, and is not a text or an address."""
    if len(value) > _MAX_SOURCE_CHARACTERS or len(value.split()) > _MAX_SOURCE_WORDS:
        return False
    if _SIGN_OF_SENTENCE.search(value) or _WEB_URL.match(value):
        return False
    is_translated = value == record.get("source") and any(key in record for key in _TRANSLATION_KEYS)
    return not (is_translated and may_be_prose(value))


def _paths_of(record: Mapping[str, Any]) -> Iterator[str]:
    """Yield the dotted paths of a record's fields, two levels deep."""
    for key, value in record.items():
        if isinstance(value, Mapping) and value:
            yield from (f"{key}.{inner}" for inner in value)
        else:
            yield key
