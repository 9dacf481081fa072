"""The key to a sample: how it was drawn, and which system and item stand behind each row's code."""

from collections.abc import Collection
from pathlib import Path

import msgspec

from integrity.errors import InputError
from integrity.files import refuse_newer

FORMAT_VERSION = 1
SUFFIX = ".key.json"
ERRORS, HUMAN = "errors", "human"
FILLED = {ERRORS: "category", HUMAN: "rating"}  # the column that people fill in


class Row(msgspec.Struct, frozen=True):
    item: str
    system: str
    stratum: str
    weight: float  # how many of the system's failures, or of the items, it stands for


class Key(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    purpose: str
    scheme: str
    seed: int
    items: int  # that every system has
    systems: list[str]
    categories: list[str]
    rows: dict[str, Row]


def path_for(sheet: Path) -> Path:
    return sheet.with_name(sheet.stem + SUFFIX)


def read(path: Path) -> Key:
    try:
        document = msgspec.json.decode(path.read_bytes())
        refuse_newer(path, document["format_version"], FORMAT_VERSION)
        return msgspec.convert(document, Key)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    except (msgspec.MsgspecError, TypeError, KeyError):
        raise InputError(f"{path}: is not a key. Give the *{SUFFIX} file that `integrity sample` wrote.") from None


def find(sheet: Path, codes: Collection[str]) -> Key:
    """The key that has the sheet's codes: beside it, a folder up, or in the working folder."""
    for folder in (sheet.parent, sheet.resolve().parent.parent, Path()):
        for path in sorted(folder.glob("*" + SUFFIX)):
            try:
                key = read(path)
            except InputError:
                continue
            if 2 * sum(code in key.rows for code in codes) > len(codes):
                return key
    raise InputError(f"{sheet}: found no key for its codes. Name the *{SUFFIX} file of `integrity sample` with --key.")
