"""Counts the contaminated documents, in all and by source and benchmark, in memory that does not grow with them."""

import functools
import itertools
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from msgspec.structs import replace

from corpora_adapters.account import MEMBER_SEPARATOR
from integrity.audit import tables
from integrity.audit.leaks import leaking_matches
from integrity.audit.manifest import PLACES_PER_REWORDING, REWORDINGS_PER_ITEM, AuditManifest, SourceEntry, SourceKind
from integrity.audit.verdicts import Verdict

COLUMNS = ["benchmark", "item", "shard", "row", "source", "url"]
"""The columns of matches.parquet that the counts need."""

Matches = Callable[[], Iterable[Mapping[str, Any]]]
"""Gives the matches that count, in the order of matches.parquet, each time that it is called."""

MAX_SOURCES_PER_BENCHMARK = 100  # A crawl has any number of domains. The rest are counted together.
_MAX_LONE_SOURCES = 25  # Sources of one document each. A field that gives more may well be an id or a title.
_MAX_COUNTED_NAMES = 100_000  # While the largest sources are sought, which takes some tens of megabytes.
_MAX_MERGED_KINDS = 5000  # Of documents. With more, the matches are read anew for each pass.
# A match across two pieces of a shard comes after the first piece's matches, and reaches at most 64 records back.
_OPEN_DOCUMENTS = 256

_Place = tuple[str, int]  # A shard and a row.


class Source(NamedTuple):
    """A name under which documents are counted."""

    name: str
    kind: SourceKind


_OTHER = Source("(other sources)", SourceKind.OTHER)


class DocumentCounts(NamedTuple):
    """The documents that hold some matches. None is counted twice in any one number."""

    documents: int
    by_benchmark: Counter[str]
    by_source: Counter[str]
    sources: list[SourceEntry]


class _Document(NamedTuple):
    """A document with all of its matches, or several `copies` that have the same sources and benchmarks."""

    source: str | None
    fallback: Source  # Its URL's domain, or else its place in the corpus.
    items: defaultdict[str, set[int]]  # By benchmark.
    copies: int = 1


def with_documents(folder: Path, manifest: AuditManifest) -> AuditManifest:
    """Return the manifest with the counts of contaminated documents. items.parquet must have its verdicts by then."""
    verdicts = tables.read(folder, "items", ["verdict"])["verdict"].to_pylist()
    contaminated = {item for item, verdict in enumerate(verdicts) if verdict == Verdict.CONTAMINATED}
    counts = count_documents(folder, manifest, lambda: leaking_matches(folder, manifest, contaminated, COLUMNS))
    benchmarks = [
        replace(benchmark, documents_contaminated=counts.by_benchmark[benchmark.name])
        for benchmark in manifest.benchmarks
    ]
    return replace(manifest, documents_contaminated=counts.documents, benchmarks=benchmarks, sources=counts.sources)


def count_documents(folder: Path, manifest: AuditManifest, matches: Matches) -> DocumentCounts:
    """Count the documents of some matches. One pass settles which sources are listed, and another counts exactly."""
    folders = folders_of_shards(folder, manifest)
    # Rewordings, of which an item has only so many, come after all other matches.
    most_rewordings = manifest.totals.items * REWORDINGS_PER_ITEM * PLACES_PER_REWORDING
    last_matches = deque(matches(), maxlen=most_rewordings) if manifest.settings.reworded else ()
    late_places = {(match["shard"], match["row"]) for match in last_matches}
    merged = _merged(_documents(matches(), folders, late_places))
    listing = _Listing(_documents(matches(), folders, late_places) if merged is None else merged)

    by_source: Counter[str] = Counter()
    by_benchmark: Counter[str] = Counter()
    documents: Counter[tuple[Source, str]] = Counter()
    items: defaultdict[tuple[Source, str], set[int]] = defaultdict(set)
    for document in _documents(matches(), folders, late_places) if merged is None else merged:
        sources = {benchmark: listing.source_of(document, benchmark) for benchmark in document.items}
        by_source[next((source for source in sources.values() if source != _OTHER), _OTHER).name] += document.copies
        for benchmark, source in sources.items():
            by_benchmark[benchmark] += document.copies
            documents[source, benchmark] += document.copies
            items[source, benchmark] |= document.items[benchmark]
    entries = [
        SourceEntry(source.name, benchmark, count, len(items[source, benchmark]), source.kind)
        for (source, benchmark), count in documents.items()
    ]
    entries.sort(key=lambda entry: (entry.kind is SourceKind.OTHER, -entry.documents, entry.source, entry.benchmark))
    return DocumentCounts(by_source.total(), by_benchmark, by_source, entries)


def _merged(documents: Iterable[_Document]) -> list[_Document] | None:
    """Merge the documents that count alike, as most do. The result is None if that leaves too many to hold."""
    kinds: dict[tuple[Any, ...], _Document] = {}
    copies: Counter[tuple[Any, ...]] = Counter()
    for document in documents:
        kind = (document.source, document.fallback, *document.items)
        first = kinds.setdefault(kind, document)
        copies[kind] += 1
        for benchmark, items in document.items.items():
            first.items[benchmark] |= items
        if len(kinds) > _MAX_MERGED_KINDS:
            return None
    return [document._replace(copies=copies[kind]) for kind, document in kinds.items()]


class _Listing:
    """Decides, from all the documents, which source each is counted under."""

    def __init__(self, documents: Iterable[_Document]) -> None:
        sizes: Counter[str] = Counter()
        candidates: Counter[tuple[str, str | None, Source]] = Counter()
        for document in documents:
            if document.source:
                sizes[document.source] += document.copies
            for benchmark in document.items:
                candidates[benchmark, document.source, document.fallback] += document.copies
            _forget_rarest(sizes)
            _forget_rarest(candidates)

        repeated = {name for name, size in sizes.items() if size > 1}
        lone_count = len(sizes) - len(repeated)
        self._believed = repeated if lone_count > max(_MAX_LONE_SOURCES, len(repeated)) else set(sizes)

        by_benchmark: defaultdict[str, Counter[Source]] = defaultdict(Counter)
        for (benchmark, name, fallback), count in candidates.items():
            by_benchmark[benchmark][self._believed_or(name, fallback)] += count
        self._listed = {
            (source, benchmark)
            for benchmark, counts in by_benchmark.items()
            for source, _ in counts.most_common(MAX_SOURCES_PER_BENCHMARK)
        }

    def source_of(self, document: _Document, benchmark: str) -> Source:
        source = self._believed_or(document.source, document.fallback)
        return source if (source, benchmark) in self._listed else _OTHER

    def _believed_or(self, name: str | None, fallback: Source) -> Source:
        return Source(name, SourceKind.FIELD) if name and name in self._believed else fallback


def _forget_rarest(counts: Counter[Any]) -> None:
    if len(counts) > _MAX_COUNTED_NAMES:
        for name, _ in counts.most_common()[_MAX_COUNTED_NAMES // 2 :]:
            del counts[name]


def _documents(
    matches: Iterable[Mapping[str, Any]], folders: Mapping[str, str], late_places: Container[_Place]
) -> Iterator[_Document]:
    """Gather matches by document. They stand close together, except in the documents at `late_places`."""
    fallback = fallback_sources(folders)
    recent: OrderedDict[_Place, _Document] = OrderedDict()
    late: dict[_Place, _Document] = {}
    for match in matches:
        place = match["shard"], match["row"]
        waiting = late if place in late_places else recent
        if place not in waiting:
            waiting[place] = _Document(match["source"], fallback(match["url"], match["shard"]), defaultdict(set))
        waiting[place].items[match["benchmark"]].add(match["item"])
        if len(recent) > _OPEN_DOCUMENTS:
            yield recent.popitem(last=False)[1]
    yield from itertools.chain(recent.values(), late.values())


def fallback_sources(folders: Mapping[str, str]) -> Callable[[str | None, str], Source]:
    """Return a function that gives a document's `_fallback_source` by its URL and shard, and remembers the last few."""
    return functools.lru_cache(functools.partial(_fallback_source, folders))


def _fallback_source(folders: Mapping[str, str], url: str | None, shard: str) -> Source:
    """Name the source of a document that states none: the domain of its URL, or else its place in the corpus."""
    if url and (domain := _domain(url)):
        return Source(domain, SourceKind.DOMAIN)
    while shard not in folders and MEMBER_SEPARATOR in shard:
        shard = shard.rpartition(MEMBER_SEPARATOR)[0]
    return Source(folders.get(shard, shard), SourceKind.CORPUS)


def _domain(url: str) -> str:
    """Return a URL's host without "www.", or "" if it has none."""
    try:
        host = urlsplit(url if "://" in url else f"//{url}").hostname
    except ValueError:
        return ""
    return (host or "").removeprefix("www.")


def folders_of_shards(folder: Path, manifest: AuditManifest) -> dict[str, str]:
    """Name each shard's corpus as the user gave it, followed by the folder at its top that holds the shard, if any."""
    index_names = {index.name for index in manifest.indexes}
    folders = {}
    for shard in tables.read(folder, "shards", ["shard", "corpus", "relative"]).to_pylist():
        corpus = manifest.corpora[shard["corpus"]].name
        relative = shard["relative"] or ""
        if corpus in index_names:  # It stands in for the folder that it was made from.
            corpus = shard["shard"].removesuffix(relative).rstrip("/") or shard["shard"]
        top, slash, _ = relative.partition("/")
        inner = f"{corpus.rstrip('/')}/{top}"
        is_in_inner = bool(slash) and f"{top}/" in shard["shard"] and not any(sign in corpus for sign in "*?[")
        folders[shard["shard"]] = inner if is_in_inner else corpus
    return folders
