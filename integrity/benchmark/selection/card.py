"""Reads a data card: a data set's README, with the YAML metadata at its top."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from corpora_adapters import nesting
from integrity.errors import InputError
from integrity.records.read import read_lines

_CARD_NAMES = ("readme.md", "datasheet.md", "data_card.md", "datacard.md", "readme.txt", "readme")
_FRONT_MATTER = re.compile(r"\s*---\s*\n(?P<yaml>.*?)\n---\s*(\n|$)", re.DOTALL)


class Card(NamedTuple):
    """A data card. The defaults stand for a data set that has none."""

    path: Path | None = None
    text: str = ""
    metadata: dict[str, Any] = {}
    """The YAML at the top of the card, with its keys in lower case."""


def read_card(folder: Path) -> Card:
    files = {path.name.lower(): path for path in folder.iterdir() if path.is_file()}
    path = next((files[name] for name in _CARD_NAMES if name in files), None)
    if path is None:
        return Card()
    text = "\n".join(read_lines(path))
    front_matter = _FRONT_MATTER.match(text)
    try:
        metadata = parse_yaml(front_matter["yaml"]) if front_matter else None
    except ValueError as error:
        reason = " ".join(str(error).split())
        raise InputError(f"{path}: its metadata is not YAML ({reason}). Mend it.") from None
    if not isinstance(metadata, dict):
        return Card(path, text)
    return Card(path, text, metadata={str(key).lower(): value for key, value in metadata.items()})


def parse_yaml(text: str) -> Any:
    """Parse YAML. Raises `ValueError` if it is no YAML, or nests too deeply."""
    import yaml  # Most benchmarks have no card.

    too_deep = ValueError(f"it is nested more than {nesting.MAX_DEPTH} deep")
    try:
        value = yaml.safe_load(text)
    except RecursionError:
        raise too_deep from None
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from None
    if nesting.is_too_deep(value):
        raise too_deep
    return value


def as_list(value: Any) -> list[Any]:
    """Return a value of the metadata as a list. Cards write a list of one without brackets, and omit an empty one."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]
