"""Finds the images, recordings and videos of records, and tells which of them are the same."""

import base64
import binascii
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from integrity.benchmark.fields import Fields
from integrity.benchmark.roles.column import spread
from integrity.benchmark.values import decoded
from integrity.errors import InputError

_SUFFIXES = (
    ".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".tif", ".tiff", ".svg", ".avif", ".heic",
    ".wav", ".mp3", ".flac", ".ogg", ".opus", ".m4a", ".aac", ".aiff", ".mp4", ".avi", ".mov", ".mkv", ".webm",
)  # fmt: skip
_MEDIA_COLUMN = re.compile(
    r"(image|img|picture|photo|figure|audio|video)s?[-_ ]?(id|path|url|file|name|file_?name|base64|\d+)?s?",
    re.IGNORECASE,
)
_EMBEDDED = re.compile(r"data:(image|audio|video)/[^,]*;base64,")
_STARTS_OF_BASE64 = ("iVBORw0KGgo", "/9j/", "R0lGOD", "UklGR")  # PNG, JPEG, GIF, and WebP or WAV
_WORDS_FOR_NOTHING = ("", "none", "null", "nan", "n/a", "na", "-", "no", "yes", "true", "false")
_LONGEST_PATH_CHARACTERS = 2000
_RECORDS_SAMPLED = 200
_EMBEDDED_NAME = "embedded"


class Medium(NamedTuple):
    """An image, a recording or a video of an item."""

    name: str
    """Its path or URL, for people to read."""
    key: str
    """What is equal for the same medium: a hash of its bytes, or else its name."""

    @property
    def was_read(self) -> bool:
        return self.key != self.name


def has_media_suffix(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


class MediaReader:
    """Reads the media of a repository's records. It hashes a file once, and opens none outside the folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = Path(os.path.abspath(folder))
        self._by_reference: dict[tuple[Path, str], Medium] = {}

    def read(self, records: Sequence[dict[str, Any]], fields: Fields, file: Path) -> list[tuple[Medium, ...]]:
        """Return the media of each record of a file."""
        beside = Path(os.path.abspath(file.parent))
        named = [
            name for name in {name: None for record in records for name in record} if _MEDIA_COLUMN.fullmatch(str(name))
        ]
        # A question or an answer that is a file's name, as in a quiz on shell commands, is only text.
        found = [
            name
            for record in spread(records, _RECORDS_SAMPLED)
            for name, value in record.items()
            if not (name in (fields.question, fields.answer) and isinstance(value, str))
            and any(self._media_in(value, beside))
        ]
        columns = sorted({*named, *found}, key=str)
        if not columns:
            return [()] * len(records)
        return [
            tuple(medium for name in columns for medium in self._media_in(record.get(name), beside))
            or tuple(medium for name in named for medium in _labelled_media(record.get(name)))
            for record in records
        ]

    def _media_in(self, value: Any, beside: Path) -> Iterator[Medium]:
        value = decoded(value)
        if isinstance(value, bytes) and value:
            yield _of_bytes(_EMBEDDED_NAME, value)
        elif isinstance(value, str):
            if content := _embedded_bytes(value):
                yield _of_bytes(_EMBEDDED_NAME, content)
            elif _is_reference(value):
                yield self._referred_to(value.strip(), beside)
        elif isinstance(value, dict) and isinstance(value.get("bytes"), bytes):
            # This is how `datasets` stores a medium. Its path is then a mere label, which others may bear too.
            yield _of_bytes(str(value.get("path") or _EMBEDDED_NAME), value["bytes"])
        elif isinstance(value, dict) and "array" in value and "sampling_rate" in value:
            yield _of_bytes(str(value.get("path") or _EMBEDDED_NAME), repr(value["array"]).encode())
        elif isinstance(value, dict | list | tuple):
            for inner in value.values() if isinstance(value, dict) else value:
                yield from self._media_in(inner, beside)

    def _referred_to(self, reference: str, beside: Path) -> Medium:
        if (beside, reference) not in self._by_reference:
            self._by_reference[beside, reference] = self._look_up(reference, beside)
        return self._by_reference[beside, reference]

    def _look_up(self, reference: str, beside: Path) -> Medium:
        """Look for a file beside the records, and then in each folder above them. A URL is never fetched."""
        if "://" in reference:
            return Medium(reference, reference)
        relative = os.path.normpath(reference.replace("\\", "/"))
        for base in (beside, *beside.parents):
            path = Path(os.path.normpath(base / relative))
            if base.is_relative_to(self._folder) and path.is_relative_to(self._folder) and os.path.isfile(path):
                return Medium(path.relative_to(self._folder).as_posix(), _hash_of_file(path))
        return Medium(relative, relative)


def _is_reference(text: str) -> bool:
    if len(text) > _LONGEST_PATH_CHARACTERS or "\n" in text.strip():
        return False
    return has_media_suffix(text.partition("?")[0] if "://" in text else text.strip())


def _embedded_bytes(text: str) -> bytes:
    """Decode a medium that is written in base64, with or without the head of a data URL."""
    head = _EMBEDDED.match(text)
    if not head and not text.startswith(_STARTS_OF_BASE64):
        return b""
    try:
        return base64.b64decode(text[head.end() if head else 0 :])
    except (binascii.Error, ValueError):
        return text.encode(errors="replace")


def _labelled_media(value: Any) -> Iterator[Medium]:
    """Take what a column such as `image_id` holds for the names of media."""
    for label in value if isinstance(value, list) else [value]:
        if isinstance(label, str | int) and (name := str(label).strip()).lower() not in _WORDS_FOR_NOTHING:
            yield Medium(name, name)


def _of_bytes(name: str, content: bytes) -> Medium:
    return Medium(name, hashlib.sha256(content).hexdigest())


def _hash_of_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. A record refers to it, so make it readable.") from None
