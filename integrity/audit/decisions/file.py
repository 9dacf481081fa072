"""Reads and writes a decisions file."""

import difflib
import logging
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from integrity.audit.decisions.decision import WITHDRAWN, Decision
from integrity.audit.verdicts import Verdict
from integrity.errors import InputError
from integrity.files import compact_json, refuse_newer, write_bytes
from integrity.records.read import read_records, read_text

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1  # A line without the key `format_version` is of format 1.
_KEY = re.compile(r"[0-9a-f]{16}")
_CONFLICT_MARKER = re.compile(r"^<{7} ", re.MULTILINE)
_EXAMPLE = '{"benchmark": "gsm8k", "id": "12", "verdict": "clean", "reason": "a different puzzle"}'


def read_decisions(path: Path) -> list[Decision]:
    """Read a decisions file. Raises `InputError` for the first line that is no decision."""
    try:
        file = read_records(path)
        return [
            parse_decision(record, f"{path}, line {row}") for record, row in zip(file.records, file.rows, strict=True)
        ]
    except InputError:
        if path.is_file() and _CONFLICT_MARKER.search(read_text(path)):
            raise InputError(
                f"{path}: has a merge conflict. Delete the lines of <<<<<<<, ======= and >>>>>>>, and keep those of "
                "both sides: where two decisions disagree, the later one holds."
            ) from None
        raise


def read_decisions_of_suite(path: Path | None) -> list[Decision]:
    """Read the file that a suite names. It is not there before the first review, so that is only worth a note."""
    if path is None:
        return []
    if not path.exists():
        logger.info(f"{path} does not exist yet. `integrity review AUDIT FILE --into {path}` makes it.")
        return []
    return read_decisions(path)


def write_decisions(path: Path, decisions: Iterable[Decision]) -> None:
    """Write a decisions file atomically. A link to it stays a link."""
    lines = (msgspec.json.format(compact_json(decision), indent=0) + b"\n" for decision in decisions)
    write_bytes(path.resolve(), b"".join(lines))


def parse_decision(record: object, place: str) -> Decision:
    """Check one record. `place` says where it stands, for messages."""
    if not isinstance(record, Mapping):
        raise InputError(f"{place}: is not a decision. Write one on each line, such as {_EXAMPLE}.")
    values = {str(key).strip().lower(): value for key, value in record.items() if value not in (None, "")}
    version = _text(values.pop("format_version", FORMAT_VERSION), "format_version", place)
    if not version.isdecimal():
        raise InputError(f"{place}: its format_version {version!r:.40} is not a whole number. Remove that key.")
    refuse_newer(place, int(version), FORMAT_VERSION)
    _check_names(values, place)

    fields: dict[str, Any] = {"benchmark": ""}
    for name, value in values.items():
        if name == "seen":
            fields[name] = _keys(value, place)
        elif name == "decided":
            fields[name] = _time(value, place)
        elif name.endswith("_key"):
            fields[name] = _key(value, name, place)
        else:
            fields[name] = _text(value, name, place)
    fields["verdict"] = fields["verdict"].strip().lower()
    decision = Decision(**fields)
    _check_meaning(decision, place)
    return decision


def _check_names(values: Mapping[str, Any], place: str) -> None:
    known = Decision.__struct_fields__
    for name in values:
        if name not in known:
            likely = difflib.get_close_matches(name, known, n=1, cutoff=0.75)
            remedy = f"Did you mean {likely[0]!r}?" if likely else f"Its keys are {', '.join(known)}."
            raise InputError(f"{place}: a decision has no key {name!r:.60}. {remedy}")
    for name in ("id", "verdict"):
        if name not in values:
            raise InputError(f"{place}: has no {name}. A decision looks like {_EXAMPLE}.")


def _check_meaning(decision: Decision, place: str) -> None:
    is_about_match = decision.document_key is not None
    verdicts = [verdict for verdict in Verdict if not (is_about_match and verdict is Verdict.UNCHECKED)]
    if decision.verdict not in (*verdicts, WITHDRAWN):
        raise InputError(
            f"{place}: {decision.verdict!r:.60} is no verdict of {'a match' if is_about_match else 'an item'}. "
            f"Write one of {', '.join(verdicts)}, or {WITHDRAWN} to withdraw a decision."
        )
    if decision.match_key and not is_about_match:
        raise InputError(f"{place}: has a match_key and no document_key. Copy both from the match.")
    if is_about_match and decision.seen is not None:
        raise InputError(f"{place}: has both a document_key and `seen`. Keep the first for a match, or the other.")


def _text(value: object, name: str, place: str) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(f"{place}: its {name} {value!r:.60} is not text. Put it in double quotes.")
    return str(value)


def _key(value: object, name: str, place: str) -> str:
    key = value.strip().lower() if isinstance(value, str) else ""
    if not _KEY.fullmatch(key):
        raise InputError(
            f"{place}: {value!r:.60} in its {name} is not a key of 16 hexadecimal digits. Restore it as it was written."
        )
    return key


def _keys(value: object, place: str) -> tuple[str, ...]:
    if not isinstance(value, list | tuple):
        raise InputError(f"{place}: its `seen` is not a list of keys. Restore it as it was written.")
    return tuple(sorted({_key(key, "`seen`", place) for key in value}))


def _time(value: object, place: str) -> datetime:
    try:
        time = datetime.fromisoformat(str(value).strip())
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise InputError(
            f"{place}: `decided` is {value!r:.60}, which is not a time. Write it as 2026-03-31 or 2026-03-31T14:05:00Z."
        ) from None
