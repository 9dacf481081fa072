"""Sorts the leaks of two audits into those that are new, known, gone, or missing for some other reason."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from integrity.audit.changes.caveats import caveats_of, why_searched_less
from integrity.audit.changes.pairing import pair_items
from integrity.audit.changes.snapshot import ItemState, Snapshot, unpacked
from integrity.audit.verdicts import Verdict


class Changed(NamedTuple):
    """An item that differs between two audits. It has at least one of its two positions."""

    old: int | None
    new: int | None
    note: str | None = None


class Spread(NamedTuple):
    """A known leak that stands in documents which the earlier audit did not have."""

    old: int
    new: int
    documents: int
    keys: Counter[str]  # of those documents; empty if only their number is known


@dataclass
class Comparison:
    """How the leaks of a later audit differ from those of an earlier one. A leak is a contaminated item."""

    new: list[Changed] = field(default_factory=list)
    new_suspects: list[Changed] = field(default_factory=list)
    in_new_documents: list[Spread] = field(default_factory=list)
    gone: list[Changed] = field(default_factory=list)
    unconfirmed: list[Changed] = field(default_factory=list)
    """Leaks of the earlier audit that the later one lacks, although their text may still be in the corpus."""
    known: int = 0
    caveats: list[str] = field(default_factory=list)


def compare_snapshots(old: Snapshot, new: Snapshot) -> Comparison:
    """Compare two audits. In doubt, a leak counts as new, and does not count as gone."""
    pairs = pair_items(old.items, new.items)
    comparison = Comparison(caveats=caveats_of(old, new, pairs))
    old_side, new_side = _Side(old, paired=set(pairs.values())), _Side(new, paired=set(pairs))

    for position, item in enumerate(new.items):
        old_position = pairs.get(position)
        earlier = None if old_position is None else old.items[old_position]
        if old_position is not None and _is_known_leak(old.items[old_position], item):
            comparison.known += 1
            documents, keys = _added_documents(old.items[old_position], item)
            if documents:
                comparison.in_new_documents.append(Spread(old_position, position, documents, keys))
        elif item.is_leak:
            note = _state_before(earlier) if earlier else old_side.why_lacking(item, "earlier")
            comparison.new.append(Changed(old_position, position, note))
        elif _is_new_suspect(earlier, item):
            comparison.new_suspects.append(Changed(old_position, position))

    new_positions = {old_position: position for position, old_position in pairs.items()}
    doubter = _Doubter(old, new)
    for old_position, earlier in enumerate(old.items):
        if not earlier.is_leak:
            continue
        if (new_position := new_positions.get(old_position)) is None:
            comparison.unconfirmed.append(Changed(old_position, None, new_side.why_lacking(earlier, "later")))
        elif not new.items[new_position].is_leak:
            doubt = doubter.why_not_gone(earlier, new.items[new_position])
            (comparison.unconfirmed if doubt else comparison.gone).append(Changed(old_position, new_position, doubt))
    return comparison


def _is_known_leak(earlier: ItemState, item: ItemState) -> bool:
    """If other fields are read from an item's record, other text has leaked, unless it is in the same document."""
    if not (earlier.is_leak and item.is_leak):
        return False
    if earlier.prompt_key == item.prompt_key or earlier.has_unkeyed_documents or item.has_unkeyed_documents:
        return True
    return _is_in_same_document(earlier, item)


def _is_in_same_document(earlier: ItemState, item: ItemState) -> bool:
    return not set(unpacked(earlier.leaking_keys)).isdisjoint(unpacked(item.matched_keys))


def _added_documents(earlier: ItemState, item: ItemState) -> tuple[int, Counter[str]]:
    """Count a known leak's new documents, and give their keys. One more copy of a document is a new one too."""
    if earlier.has_unkeyed_documents or item.has_unkeyed_documents:
        return max(0, item.documents - earlier.documents), Counter()
    keys = Counter(unpacked(item.leaking_keys)) - Counter(unpacked(earlier.matched_keys))
    return keys.total(), keys


def _is_new_suspect(earlier: ItemState | None, item: ItemState) -> bool:
    return item.verdict is Verdict.SUSPECT and (
        earlier is None or earlier.verdict in (Verdict.CLEAN, Verdict.UNCHECKED)
    )


def _state_before(earlier: ItemState) -> str | None:
    """Say what a new leak was in the earlier audit, unless it was simply not found."""
    if earlier.is_leak:
        return "the earlier scan found other fields of its record"
    if earlier.is_overruled or (earlier.verdict is Verdict.CLEAN and earlier.matched_keys):
        return f"a review had made it {earlier.verdict}"
    return None if earlier.verdict is Verdict.CLEAN else f"it was {earlier.verdict}"


class _Side:
    """Explains why one of the two audits lacks an item of the other."""

    def __init__(self, snapshot: Snapshot, paired: set[int]) -> None:
        self._benchmarks = {item.benchmark for item in snapshot.items}
        self._unpaired_ids = {
            (item.benchmark, item.id) for position, item in enumerate(snapshot.items) if position not in paired
        }

    def why_lacking(self, item: ItemState, which: str) -> str:
        if item.benchmark not in self._benchmarks:
            return f"the {which} scan has no benchmark of this name, and no such item"
        if (item.benchmark, item.id) in self._unpaired_ids:
            return f"the item has another text in the {which} scan"
        return f"the {which} scan's benchmark has no such item"


class _Doubter:
    """Looks for any reason, other than a change of the corpus, why the later audit lacks a leak."""

    def __init__(self, old: Snapshot, new: Snapshot) -> None:
        self._is_complete = new.manifest.complete
        self._why_searched_less = why_searched_less(old.manifest, new.manifest)
        self._has_other_method = old.manifest.settings.method != new.manifest.settings.method
        new_files = set(new.files)
        self._unchanged_files = {position for position, file in enumerate(old.files) if file in new_files}

    def why_not_gone(self, earlier: ItemState, item: ItemState) -> str | None:
        has_unkeyed_documents = earlier.has_unkeyed_documents or not earlier.leaking_keys
        if item.is_overruled and (has_unkeyed_documents or _is_in_same_document(earlier, item)):
            return f"a review has made it {item.verdict}"
        if earlier.is_overruled and not earlier.documents:
            return "only a review had made it contaminated"
        if _is_in_same_document(earlier, item):
            return f"its document is still there, but the item counts as {item.verdict}"
        if not self._is_complete:
            return "the later scan is incomplete"
        if item.verdict is Verdict.UNCHECKED:
            return "the later scan could not check it"
        if item.content_key != earlier.content_key:
            return "the item has another text in the later scan"
        if self._why_searched_less:
            return self._why_searched_less
        if item.verdict is Verdict.SUSPECT and (earlier.has_unkeyed_documents or not item.matched_keys):
            return "it is still suspect, perhaps in the same document"
        if self._has_other_method and self._unchanged_files.intersection(earlier.leaking_files):
            return "its file seems unchanged, and the later scan has another method"
        return None
