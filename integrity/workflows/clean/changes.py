"""What was done to each contaminated document, as clean-manifest.json lists it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from corpora_adapters.shards import spelled_out
from integrity.workflows.clean.layout import Placement


class Action(StrEnum):
    """What was done to a document."""

    REMOVED = "removed"
    CUT = "cut"
    TAGGED = "tagged"


@dataclass(frozen=True)
class Change:
    """One document that was removed, cut or marked. The names of the fields are keys of clean-manifest.json."""

    shard: str
    file: str  # The shard's place in the copy.
    row: int  # In the original.
    action: Action
    matches: list[dict[str, Any]]


def change_in(placement: Placement, row: int, action: Action, matches: list[dict[str, Any]]) -> Change:
    return Change(placement.shard.name, spelled_out(placement.target), row, action, matches)
