"""Says where two scans differ in more than their corpus, so that neither "gone" nor "nothing new" misleads."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from integrity.audit.changes.snapshot import ItemState, Snapshot
from integrity.audit.manifest import AuditManifest
from integrity.audit.verdicts import Verdict
from integrity.formatting import count

_SHOWN_HASH_DIGITS = 8


def caveats_of(old: Snapshot, new: Snapshot, pairs: Mapping[int, int]) -> list[str]:
    """Return a sentence for each limit of a comparison. `pairs` maps the new items' positions to the old ones'."""
    return [
        *_of_coverage(old.manifest, new.manifest),
        *_of_items(old.items, new.items, pairs),
        *_of_settings(old.manifest, new.manifest),
        *_of_documents(old.items, new.items, pairs),
        *_of_canaries(old.manifest, new.manifest),
    ]


def why_searched_less(old: AuditManifest, new: AuditManifest) -> str | None:
    """Say why the later scan may have missed text that the earlier one found, if it may have."""
    old_fields, new_fields = set(old.settings.text_fields), set(new.settings.text_fields)
    if new_fields and not (old_fields and old_fields <= new_fields):
        return "the later scan read fewer fields of the documents"
    if old.settings.tokenizer and new.settings.tokenizer and _settings(old)["tokenizer"] != _settings(new)["tokenizer"]:
        return "the later scan decoded token ids with another tokenizer"
    if not _indexes(new) <= _indexes(old):
        return "the later scan used an index that finds less"
    return None


def _of_coverage(old: AuditManifest, new: AuditManifest) -> Iterator[str]:
    if not new.complete:
        yield "The later scan is incomplete, so there may be more new leaks, and none can be called gone."
    if not old.complete:
        yield "The earlier scan is incomplete, so a leak that counts as new may have been there already."
    if len(new.corpora) < len(old.corpora) and new.documents < old.documents:
        yield (
            f"The later scan was given {count(len(new.corpora), 'corpus', 'corpora')} and the earlier one "
            f"{len(old.corpora):,}, so a leak may be gone only because its corpus was left out."
        )
    if old.created > new.created:
        yield f"The audit given as the earlier one was made later ({old.created}, against {new.created})."


def _of_items(old: Sequence[ItemState], new: Sequence[ItemState], pairs: Mapping[int, int]) -> Iterator[str]:
    for name, (lacking, total) in _unpaired_by_benchmark(old, set(pairs.values())).items():
        if lacking == total:
            yield f"The later scan has no item of the earlier one's {name}, so nothing is known of its leaks."
        else:
            yield f"{name}: the later scan lacks {count(lacking, 'item')} of the earlier one, or has another text."
    for name, (lacking, total) in _unpaired_by_benchmark(new, set(pairs)).items():
        if lacking == total:
            yield f"The earlier scan has no item of the later one's {name}, so all of its leaks count as new."
        else:
            yield f"{name}: the earlier scan lacks {count(lacking, 'item')}, whose leaks count as new."
    both = [(old[old_position], new[position]) for position, old_position in pairs.items()]
    if changed := sum(earlier.content_key != item.content_key for earlier, item in both):
        yield f"{count(changed, 'item has', 'items have')} another answer in the later scan, or other fields."
    if unchecked := sum(
        item.verdict is Verdict.UNCHECKED and earlier.verdict != item.verdict for earlier, item in both
    ):
        yield f"The later scan could not check {count(unchecked, 'item')} that the earlier one could."


def _unpaired_by_benchmark(items: Sequence[ItemState], paired: set[int]) -> dict[str, tuple[int, int]]:
    """For each benchmark with items that the other audit lacks, count those and all of its items."""
    totals = Counter(item.benchmark for item in items)
    unpaired = Counter(item.benchmark for position, item in enumerate(items) if position not in paired)
    return {name: (lacking, totals[name]) for name, lacking in unpaired.items()}


def _of_settings(old: AuditManifest, new: AuditManifest) -> Iterator[str]:
    before, after = _settings(old), _settings(new)
    differences = [f"{name} ({before[name]}, then {after[name]})" for name in before if before[name] != after[name]]
    if differences:
        yield f"The scans have other settings, which can change verdicts: {', '.join(differences)}."


def _settings(manifest: AuditManifest) -> dict[str, str]:
    settings = manifest.settings
    return {
        "method": settings.method,
        "threshold": f"{settings.threshold:g}",
        "text fields": "+".join(sorted(settings.text_fields)) or "all",
        "tokenizer": settings.tokenizer.sha256[:_SHOWN_HASH_DIGITS] if settings.tokenizer else "none",
        "rewordings": settings.reworded.label if settings.reworded else "none",
        "indexes": "+".join(sorted(_indexes(manifest))) or "none",
    }


def _indexes(manifest: AuditManifest) -> set[str]:
    """Describe the indexes that a scan used by what they can find. A saved one may have moved, so it has no name."""
    saved = {f"{index.method}@{index.guarantee}/text-{index.read_back}" for index in manifest.indexes}
    return saved | {hosted.name for hosted in manifest.hosted}


def _of_documents(old: Sequence[ItemState], new: Sequence[ItemState], pairs: Mapping[int, int]) -> Iterator[str]:
    both = ((old[old_position], new[position]) for position, old_position in pairs.items())
    known = [(earlier, item) for earlier, item in both if earlier.is_leak and item.is_leak]
    if unkeyed := sum(earlier.has_unkeyed_documents or item.has_unkeyed_documents for earlier, item in known):
        yield (
            f"The documents of {count(unkeyed, 'known leak')} are compared by their number alone, "
            "since an audit of format 1, or of an index without its text, has no hashes of them."
        )


def _of_canaries(old: AuditManifest, new: AuditManifest) -> Iterator[str]:
    """A canary changes no verdict, so one that has appeared would otherwise pass for nothing new."""
    documents_before = {canary.canary: canary.documents for canary in old.canaries}
    for canary in new.canaries:
        if canary.documents > (before := documents_before.get(canary.canary, 0)):
            yield f"A canary of {canary.source} stands in {count(canary.documents, 'document')}, up from {before:,}."
