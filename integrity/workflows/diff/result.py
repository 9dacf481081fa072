"""The result of `diff`, whose fields are the keys of `integrity diff --json`."""

from dataclasses import dataclass
from typing import TypedDict


class Entry(TypedDict):
    """An item that differs between the audits. It has none of the item's text."""

    benchmark: str
    id: str
    verdict: str | None  # in the later audit; None if that lacks the item
    was: str | None  # in the earlier audit; None if that lacks the item
    note: str | None
    documents: int
    # One of those documents. All are None if it is not known which are meant.
    shard: str | None
    row: int | None
    document_id: str | None
    url: str | None
    source: str | None


class ScanSummary(TypedDict):
    """One of the two audits."""

    path: str
    created: str
    complete: bool
    documents: int
    contaminated: int


@dataclass(frozen=True)
class Diff:
    """How the leaks of a later audit differ from those of an earlier one. docs/diff.md describes the entries."""

    new: list[Entry]
    """The items that are contaminated in the later audit, and were not in the earlier one."""
    gone: list[Entry]
    """The items that were contaminated, and whose documents a complete scan did not find again."""
    in_new_documents: list[Entry]
    """The items that are contaminated in both, and stand in documents that the earlier audit did not have."""
    new_suspects: list[Entry]
    """The items that have become suspect."""
    unconfirmed: list[Entry]
    """The items that were contaminated and are not, although their text may still be there. `note` says why."""
    known: int
    """How many items are contaminated in both."""
    complete: bool
    """Whether both scans read the whole of their corpus."""
    caveats: list[str]
    """A sentence for each way in which the scans differ in more than their corpus."""
    old_audit: ScanSummary
    new_audit: ScanSummary
