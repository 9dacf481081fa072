"""A table of ready-worded cells, which any format can lay out."""

from collections.abc import Sequence
from typing import NamedTuple

_NUMBERS_MARK = ">"


class Column(NamedTuple):
    """A column's heading, and whether its cells are numbers, which are aligned to the right."""

    label: str
    holds_numbers: bool


def columns_of(headings: Sequence[str]) -> list[Column]:
    """Read headings such as ["File", ">Items"], in which a leading ">" marks a column of numbers."""
    return [Column(heading.lstrip(_NUMBERS_MARK), heading.startswith(_NUMBERS_MARK)) for heading in headings]


class Table(NamedTuple):
    """A titled table. Its cells are plain text, which each format escapes for itself."""

    key: str
    """The name by which a template asks for the table."""
    title: str
    headings: list[str]
    """As `columns_of` reads them."""
    rows: list[list[str]]
    note: str = ""
    """What a reader needs in order to read the cells, which stands below them."""

    @property
    def columns(self) -> list[Column]:
        return columns_of(self.headings)
