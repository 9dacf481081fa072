"""Picks the document that each entry of a diff shows as its evidence."""

from collections.abc import Mapping, Sequence
from typing import Any

from integrity.audit.changes.comparison import Spread
from integrity.audit.changes.snapshot import Snapshot, file_name
from integrity.audit.folder import Audit, manifest_of, table_of
from integrity.audit.leaks import leaking_matches

Place = Mapping[str, Any]
"""A match, with at least the columns of `PLACE_COLUMNS`."""

PLACE_COLUMNS = ["shard", "row", "document_id", "url", "source"]


def best_places(audit: Audit, snapshot: Snapshot) -> dict[int, Place]:
    """Return each item's best match. That of a leak is one that counts against it, and none that a review cleared."""
    excerpts = table_of(audit, "excerpts", ["item", *PLACE_COLUMNS]).to_pylist()
    places: dict[int, Place] = {excerpt["item"]: excerpt for excerpt in reversed(excerpts)}  # The best comes first.
    leaks = {position for position, item in enumerate(snapshot.items) if item.is_leak}
    best_scores: dict[int, float] = {}
    for match in leaking_matches(audit.path, manifest_of(audit), leaks, [*PLACE_COLUMNS, "item", "score"]):
        if match["score"] > best_scores.get(match["item"], 0):
            best_scores[match["item"]] = match["score"]
            places[match["item"]] = match
    return places


def new_documents(audit: Audit, spreads: Sequence[Spread], old: Snapshot) -> dict[int, Place]:
    """Return one new document of each known leak. Among copies, one in a file that did not hold the leak is taken."""
    keys = {spread.new: spread.keys for spread in spreads}
    files_before = {
        spread.new: {old.files[position].name for position in old.items[spread.old].leaking_files} for spread in spreads
    }
    in_other_files: dict[int, Place] = {}
    in_same_files: dict[int, Place] = {}
    for match in leaking_matches(audit.path, manifest_of(audit), keys, [*PLACE_COLUMNS, "item", "document_key"]):
        item = match["item"]
        if match["document_key"] not in keys[item]:
            continue
        if file_name(match["shard"]) in files_before[item]:
            in_same_files[item] = match  # Files grow at their end, so the last copy is likeliest to be the new one.
        else:
            in_other_files.setdefault(item, match)
    return in_same_files | in_other_files
