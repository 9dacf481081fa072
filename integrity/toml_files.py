"""Reads the TOML files that users write: registry files, experiment manifests and the settings of `check`."""

import re
import tomllib
from pathlib import Path
from typing import Any

from corpora_adapters import encoding, nesting
from integrity.errors import InputError

_PASTED_CHARACTER = re.compile("[\u00a0\u2018\u2019\u201c\u201d\u201e]")  # from a word processor or a web page


def read_toml(path: Path) -> dict[str, Any]:
    """Read a TOML file in whichever encoding an editor saved it."""
    try:
        data = path.read_bytes()
        text = encoding.decode(data, encoding.detect(data) or encoding.UTF_8)
        lines = re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
        document = tomllib.loads("\n".join(lines))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    except RecursionError:
        raise InputError(f"{path}: {nesting.TOO_DEEP}.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not TOML: {error}. {_remedy(str(error), lines)}") from None
    if nesting.is_too_deep(document):  # Dotted keys nest without making the parser recurse.
        raise InputError(f"{path}: {nesting.TOO_DEEP}.")
    return document


def _remedy(error: str, lines: list[str]) -> str:
    """Name the likely cause of a syntax error, from tomllib's message and the line that it points to."""
    place = re.search(r"at line (\d+)", error)
    line = lines[int(place[1]) - 1] if place else lines[-1]
    if error.startswith(("Cannot declare", "Cannot overwrite")):
        return "A table or a key is given twice. Keep one, or rename the other."
    if pasted := _PASTED_CHARACTER.search(line):
        return f"The line has the character {pasted[0]!a}. Use plain spaces and straight quotation marks."
    if line.startswith("```"):
        return "Remove the lines of backticks."
    if "\\" in line:
        return "Write a path with forward slashes, or in single quotation marks."
    return 'Text, and a date without a day, go in quotation marks: "2024-06".'
