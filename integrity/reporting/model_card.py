"""Writes the short Markdown table that a model card gives of an audit."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from integrity.audit.manifest import AuditManifest, BenchmarkEntry
from integrity.audit.probed import Probed
from integrity.formatting import count, percent
from integrity.reporting import markdown
from integrity.reporting.table import Table
from integrity.reporting.wording import found, hosted, probes, reviewed, searched


class Removal(NamedTuple):
    """What cleaning did to the corpus's documents, or would do."""

    heading: str
    by_benchmark: Mapping[str, int]
    """A benchmark that cleaning left alone is not among the keys."""
    sentence: str


def render(manifest: AuditManifest, removal: Removal, probed: Sequence[Probed] = ()) -> str:
    headings = ["Benchmark", ">Items", ">Contaminated", ">Suspect", ">Unchecked", f">{removal.heading}"]
    rows = [_row(benchmark, manifest, removal) for benchmark in manifest.benchmarks]
    sentences = [
        f"eval-integrity {manifest.version} {searched.extent_and_gaps(manifest)}",
        "The items are counted before any cleaning.",
        removal.sentence,
    ]
    if len(manifest.benchmarks) > 1:
        sentences.append("A document that holds several benchmarks counts for each.")
    blocks = [
        markdown.table(Table("model_card", "Benchmark contamination", headings, rows)),
        markdown.escape(" ".join([*sentences, *_limits(manifest)])),
        *map(markdown.escape, dict.fromkeys(map(probes.conclusion_with_caveat, probed))),
        f"Signature: {markdown.escape(manifest.signature)}",
    ]
    return "\n\n".join(blocks) + "\n"


def _row(benchmark: BenchmarkEntry, manifest: AuditManifest, removal: Removal) -> list[str]:
    bound = "" if manifest.complete and not manifest.hosted else "at least "
    share = percent(benchmark.contaminated, benchmark.items)
    documents = removal.by_benchmark.get(benchmark.name)
    return [
        searched.benchmark_with_split(benchmark),
        f"{benchmark.items:,}",
        f"{bound}{benchmark.contaminated:,} ({share})",
        f"{bound}{benchmark.suspect:,}",
        f"{benchmark.unchecked:,}",
        "not cleaned" if documents is None else f"{bound}{documents:,}",
    ]


def _limits(manifest: AuditManifest) -> list[str]:
    """Say what a reader must know before taking a zero in the table for clean."""
    sentences = []
    if manifest.totals.suspect:
        sentences.append(f"A suspect item is {found.suspect_means(manifest)}.")
    if manifest.totals.unchecked:
        unchecked = count(manifest.totals.unchecked, "unchecked item")
        sentences.append(f"Nothing is known of the {unchecked}, which could not be looked for.")
    if manifest.hosted:
        sentences.append(hosted.limits([index.name for index in manifest.hosted]))
    sentences += map(searched.index_limits, manifest.indexes)
    sentences += [found.canary(canary, manifest, quoted=False) for canary in manifest.canaries if canary.documents]
    sentences += reviewed.in_brief(manifest)
    if not manifest.settings.reworded:
        sentences.append("Paraphrases and translations were not looked for.")
    elif manifest.settings.reworded.similarity is not None:
        sentences.append("Translations were not looked for.")
    return sentences
