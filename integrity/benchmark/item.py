"""A benchmark and its items, whatever file they came from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from integrity.benchmark.fields import Fields


class Item(NamedTuple):
    id: str
    question: str
    answer: str = ""  # for multiple choice, the text of the right choice
    choices: tuple[str, ...] = ()
    context: str = ""
    label: str = ""  # the right choice's letter
    subject: str = ""


@dataclass(frozen=True)
class Part:
    """One file of a benchmark, with its records as they were read."""

    path: str | None
    stem: str
    records: list[dict[str, Any]]
    rows: list[int]  # each record's row in the file, as an editor or a spreadsheet numbers it
    header: bool = True  # False for a table whose columns have numbers, not names
    separator: str | None = None  # of a CSV or TSV file
    canaries: tuple[str, ...] = ()


@dataclass(frozen=True)
class Benchmark:
    name: str
    path: str | None
    items: list[Item]
    parts: list[Part]
    guesses: "list[Fields]"  # one for each part
    fields: Mapping[str, str]  # role -> the column or columns that it was read from
    sha256: str  # of the items as scanned, so that it does not depend on the file's format
    canaries: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
