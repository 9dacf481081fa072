"""The result of `release`. Each class is also an object of the manifest, which holds no item's text."""

from dataclasses import dataclass
from pathlib import Path

from integrity.findings.results import Place, Status

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Dropped:
    """A record of the input that is not in the copy."""

    file: str
    row: int
    id: str | None
    reason: str
    """"duplicate", "leak", or "parallel" for the counterpart of a leaking record in another configuration."""
    detail: str


@dataclass(frozen=True)
class Left:
    """A finding of `check` on the copy, which needs a person."""

    check: str
    status: Status
    detail: str
    remedy: str
    key: str
    """What a waiver knows it by."""
    places: tuple[Place, ...]
    """Its records in the copy."""
    source_places: tuple[Place, ...]
    """The same records in the input."""


@dataclass(frozen=True)
class Shuffled:
    """What was put into a random order."""

    orders: tuple[str, ...]
    """"items" and "options", as far as the card can vouch for them."""
    options_shuffled: int
    options_left: dict[str, int]
    """The number of items whose options stay as they were, by the reason."""


@dataclass(frozen=True)
class Released:
    """What `release` wrote, or would write."""

    format_version: int
    name: str
    path: Path | None
    """The released folder. A dry run has none."""
    private_path: Path | None
    """The folder of the items that are held back."""
    subsets: dict[str, dict[str, int]]
    """The number of released records in each split of each configuration."""
    records: int
    """The number of released records, with each file once."""
    dropped: tuple[Dropped, ...]
    held_back: int
    seed: int | None
    shuffled: Shuffled | None
    canary: str | None
    changes: tuple[str, ...]
    """A sentence for each further change."""
    left: tuple[Left, ...]
    passes_check: bool
    warnings: tuple[str, ...]
