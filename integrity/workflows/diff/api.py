"""`integrity.diff`."""

import os
import warnings

from integrity.audit.changes.comparison import Changed, compare_snapshots
from integrity.audit.changes.snapshot import ItemState, take_snapshot
from integrity.audit.folder import Audit, manifest_of, open_audit, unreplaced_folder
from integrity.workflows.diff.places import Place, best_places, new_documents
from integrity.workflows.diff.result import Diff, Entry, ScanSummary
from integrity.workflows.incomplete import IncompleteWarning


def diff(old: "str | os.PathLike[str] | Audit", new: "str | os.PathLike[str] | Audit") -> Diff:
    """List the leaks of the audit `new` that the earlier audit `old` does not have, and those that are gone.

    Items and documents are known by their content, so a move, other shards or another order change nothing. Both
    audits count as their reviews have left them. If either is incomplete, a warning is issued.
    """
    old_audit, new_audit = open_audit(unreplaced_folder(old, "old")), open_audit(unreplaced_folder(new, "new"))
    before = take_snapshot(old_audit.path, manifest_of(old_audit))
    after = take_snapshot(new_audit.path, manifest_of(new_audit))
    comparison = compare_snapshots(before, after)
    old_places, new_places = best_places(old_audit, before), best_places(new_audit, after)
    added_places = new_documents(new_audit, comparison.in_new_documents, before)

    def of_later_audit(change: Changed) -> Entry:
        assert change.new is not None
        earlier, item = None if change.old is None else before.items[change.old], after.items[change.new]
        return _entry(earlier, item, change.note, item.documents, new_places.get(change.new))

    def of_earlier_audit(change: Changed) -> Entry:
        assert change.old is not None
        earlier, item = before.items[change.old], None if change.new is None else after.items[change.new]
        return _entry(earlier, item, change.note, earlier.documents, old_places.get(change.old))

    caveats = list(comparison.caveats)
    if old_audit.path.samefile(new_audit.path):
        caveats.insert(0, "Both are the same audit. To compare a scan with the one that it replaces, use --baseline.")
    for audit in (old_audit, new_audit):
        if not audit.complete:
            message = f"the scan of {audit.path} is incomplete. See the result's `caveats`."
            warnings.warn(message, IncompleteWarning, stacklevel=2)
    return Diff(
        new=list(map(of_later_audit, comparison.new)),
        gone=list(map(of_earlier_audit, comparison.gone)),
        in_new_documents=[
            _entry(
                before.items[spread.old], after.items[spread.new], None, spread.documents, added_places.get(spread.new)
            )
            for spread in comparison.in_new_documents
        ],
        new_suspects=list(map(of_later_audit, comparison.new_suspects)),
        unconfirmed=list(map(of_earlier_audit, comparison.unconfirmed)),
        known=comparison.known,
        complete=old_audit.complete and new_audit.complete,
        caveats=caveats,
        old_audit=_summary_of(old_audit),
        new_audit=_summary_of(new_audit),
    )


def _entry(
    earlier: ItemState | None, later: ItemState | None, note: str | None, documents: int, place: Place | None
) -> Entry:
    """Describe an item by the name and the id that it has in the later audit, if it is there."""
    named = later or earlier
    assert named is not None
    place = place or {}
    return Entry(
        benchmark=named.benchmark,
        id=named.id,
        verdict=later.verdict.value if later else None,
        was=earlier.verdict.value if earlier else None,
        note=note,
        documents=documents,
        shard=place.get("shard"),
        row=place.get("row"),
        document_id=place.get("document_id"),
        url=place.get("url"),
        source=place.get("source"),
    )


def _summary_of(audit: Audit) -> ScanSummary:
    manifest = manifest_of(audit)
    return ScanSummary(
        path=str(audit.path),
        created=manifest.created,
        complete=manifest.complete,
        documents=manifest.documents,
        contaminated=manifest.totals.contaminated,
    )
