"""Words the corpus's side of a scan in brief: what cleaning would cost, and which sources leak."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from integrity.audit.manifest import AuditManifest, SourceEntry, SourceKind
from integrity.formatting import count, percent

LEAKING_SOURCES = "Sources, with the share of a benchmark's items that each holds"

# These keep a summary's first screen free for its table.
_MOST_SOURCES_NAMED = 4
_MOST_BENCHMARKS_PER_SOURCE = 5


def cost_of_cleaning(manifest: AuditManifest) -> str:
    """How many documents `clean` would remove. It is empty if none, and for a hosted index, which has no files."""
    removed = manifest.documents_contaminated
    if not removed or manifest.hosted:
        return ""
    if not manifest.complete:
        return f"Cleaning would remove {removed:,} of the {count(manifest.documents, 'document')} read so far."
    share = percent(removed, manifest.documents)
    return f"Cleaning would remove {removed:,} of {count(manifest.documents, 'document')} ({share})."


def leaking_sources(manifest: AuditManifest) -> list[str]:
    """A line for each of the worst sources, as in "math-mix: 80.1% of gsm8k, 2.0% of mmlu", and one for the rest.

    There are no lines if the documents name no sources and all stand in one place, since they would add nothing.
    """
    by_source: defaultdict[str, list[SourceEntry]] = defaultdict(list)
    for entry in manifest.sources:
        if entry.kind != SourceKind.OTHER:
            by_source[entry.source].append(entry)
    kinds = {entry.kind for entry in manifest.sources}
    if (
        len(by_source) == 1
        and kinds == {SourceKind.CORPUS}
        and [corpus.name for corpus in manifest.corpora] == list(by_source)
    ):
        return []

    sizes = {benchmark.name: benchmark.items for benchmark in manifest.benchmarks}

    def harm(source: str) -> float:
        return sum(entry.items / sizes[entry.benchmark] for entry in by_source[source])

    worst = sorted(by_source, key=harm, reverse=True)[:_MOST_SOURCES_NAMED]
    lines = [f"{source}: {_shares(by_source[source], sizes)}" for source in worst]
    if unnamed := len(by_source) - len(worst):
        bound = "over " if SourceKind.OTHER in kinds else ""
        lines.append(f"and {bound}{count(unnamed, 'more source')}: see the report")
    return lines


def _shares(entries: Sequence[SourceEntry], sizes: Mapping[str, int]) -> str:
    largest_first = sorted(entries, key=lambda entry: entry.items / sizes[entry.benchmark], reverse=True)
    named = largest_first[:_MOST_BENCHMARKS_PER_SOURCE]
    shares = ", ".join(f"{percent(entry.items, sizes[entry.benchmark])} of {entry.benchmark}" for entry in named)
    return f"{shares}, and {len(entries) - len(named):,} more" if len(entries) > len(named) else shares
