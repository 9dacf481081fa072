"""A configuration of a data set, which the flags call a subset."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from integrity.errors import InputError
from integrity.records.stated_format import NOTHING_STATED, StatedFormat


@dataclass(frozen=True)
class Configuration:
    """Files that are divided into splits, and from which one split is chosen."""

    name: str
    splits: dict[str, list[Path]]
    is_declared: bool = False
    """Whether a data card lists it. Otherwise it was made out from the paths of its files."""
    is_default: bool = False
    is_vaguely_named: bool = False
    """Whether only a word such as `eval`, which stands in many a benchmark's name, says what split its files are in."""
    missing: dict[str, str] = field(default_factory=dict)
    """For a split that lacks some of its files, or all, a sentence that says which."""
    subsets: dict[str, set[Path]] = field(default_factory=dict)
    """The names by which some of its files may be chosen, such as `art` for test/art.csv and dev/art.csv."""
    stated: StatedFormat = NOTHING_STATED
    """How the card says that its files are read."""

    @property
    def files(self) -> list[Path]:
        return [file for files in self.splits.values() for file in files]


def refuse_files_read_in_two_ways(configurations: Iterable[Configuration]) -> None:
    """Refuse configurations that take different records from one file, since a record is known by file and row."""
    first_readers: dict[Path, Configuration] = {}
    for configuration in configurations:
        for file in configuration.files:
            first = first_readers.setdefault(file, configuration)
            if first.stated.key_of_records != configuration.stated.key_of_records:
                raise InputError(
                    f"{file}: {first.name!r} and {configuration.name!r} read it with a different `field`. "
                    "Save each list of records as a file of its own, or check or scan one with --subset."
                )
