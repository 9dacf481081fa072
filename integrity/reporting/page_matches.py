"""Sums up all the matches of each item for the page, which shows only the best few of them."""

from collections import defaultdict
from dataclasses import dataclass, field

from corpora_adapters.account import MEMBER_SEPARATOR
from integrity.audit import match_verdicts
from integrity.audit.decision_keys import DocumentKeys
from integrity.audit.folder import Audit, manifest_of
from integrity.audit.sources import fallback_sources, folders_of_shards
from integrity.audit.verdicts import Verdict

# An audit may have more matches than fit in memory. Each document takes 20 bytes of the page.
_MOST_DOCUMENTS_OF_ITEM = 10_000
_MOST_DOCUMENTS = 1_000_000
_DOCUMENTS_ALWAYS_LISTED = 10  # Of one item, however many the others have.
_COLUMNS = ("item", "shard", "row", "document_key", "source", "url")


@dataclass(slots=True)
class ItemMatches:
    """Where one item was found."""

    count: int = 0
    sources: set[str] = field(default_factory=set)
    """Those of the audit's `sources` that leak it."""
    files: set[str] = field(default_factory=set)
    document_keys: set[str] = field(default_factory=set)
    is_whole: bool = True
    """False if it stands in too many documents for `files` and `document_keys` to list them all."""


def matches_by_item(audit: Audit) -> dict[int, ItemMatches]:
    """Pass once over matches.parquet. An item without a match has no entry."""
    manifest = manifest_of(audit)
    verdicts = match_verdicts.MatchVerdicts(manifest)
    keys = DocumentKeys(audit.path)
    fallback = fallback_sources(folders_of_shards(audit.path, manifest))
    listed_sources = {entry.source for entry in manifest.sources}
    by_item: defaultdict[int, ItemMatches] = defaultdict(ItemMatches)
    documents_listed = 0
    for matches in verdicts.batches(audit.path, _COLUMNS):
        rows = zip(*(matches[name] for name in (*_COLUMNS, "verdict")), strict=True)
        for item, shard, row, document_key, stated_source, url, verdict in rows:
            found = by_item[item]
            found.count += 1
            if verdict is Verdict.CONTAMINATED:
                source = stated_source if stated_source in listed_sources else fallback(url, shard).name
                if source in listed_sources:
                    found.sources.add(source)
            room = _MOST_DOCUMENTS_OF_ITEM if documents_listed < _MOST_DOCUMENTS else _DOCUMENTS_ALWAYS_LISTED
            if len(found.document_keys) < room and len(found.files) < room:
                found.files.add(shard.partition(MEMBER_SEPARATOR)[0])
                found.document_keys.add(document_key or keys.of_place({"shard": shard, "row": row}))
                documents_listed += 1
            else:
                found.is_whole = False
    return dict(by_item)
