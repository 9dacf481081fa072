"""What a data card says of how its files are to be read."""

from typing import NamedTuple


class StatedFormat(NamedTuple):
    """The settings that are stated. What is None is told from the file."""

    separator: str | None = None
    """What stands between the cells of a table."""
    key_of_records: str | None = None
    """The key under which a JSON object holds the records."""


NOTHING_STATED = StatedFormat()
