"""Gathers what an audit's report says, in any format."""

from typing import Any, NamedTuple

import msgspec

from integrity.audit import saved_probes
from integrity.audit.folder import Audit, manifest_of
from integrity.audit.manifest import AuditManifest
from integrity.audit.probed import Probed, ProbeVerdict
from integrity.comparison import saved
from integrity.comparison.results import Analysis
from integrity.formatting import count, percent
from integrity.reporting import breakdowns
from integrity.reporting.local_paths import LocalPaths
from integrity.reporting.wording import capitalised, found, new_leaks, parts, reviewed, searched
from integrity.reporting.wording import probes as probe_wording
from integrity.reporting.wording.methods import methods_paragraph


class Contents(NamedTuple):
    """A report's sentences and counts. They hold no text of an item, a document or a canary, so can be published."""

    manifest: AuditManifest
    """Its canaries are spelt out, so a format must not print those."""
    headline: str
    leaked_parts: str
    """A sentence on the solutions and passages that were found. It is empty if the items have none."""
    removal: str
    """A sentence on the documents that cleaning would remove. It is empty if there are none, or no count."""
    news: str
    """A sentence on the leaks that are new since the baseline. It is empty if the scan had none."""
    new_ids: dict[str, list[str]]
    """The ids of the new leaks, by benchmark."""
    extent: str
    """How much was searched, and whether that was all."""
    disclosures: list[str]
    """What a reader must know before trusting the headline."""
    methods: str
    subjects: list[breakdowns.SubjectCounts]
    spread: list[breakdowns.ScoreStep]
    shards: list[breakdowns.ShardCount]
    analysis: dict[str, Any] | None
    """The latest run of `compare --audit`, if there was one."""
    analyses: list[dict[str, Any]]
    """Every benchmark's comparison, as it was saved."""
    comparisons: list[Analysis]
    """The same, as results."""
    probes: list[Probed]
    """The results of `probe --audit`, without their recitations and their scores of single items."""

    @property
    def comparison_paragraphs(self) -> list[str]:
        """A paragraph for each comparison."""
        return [" ".join(comparison.sentences) for comparison in self.comparisons]

    def as_json_data(self) -> dict[str, Any]:
        """The JSON report: audit.json without its canary strings, and what was derived from the tables."""
        data: dict[str, Any] = msgspec.to_builtins(self.manifest)
        for canary in data["canaries"]:
            del canary["canary"]
        for name in ("headline", "leaked_parts", "disclosures", "methods", "subjects", "spread", "shards", "analysis"):
            data[name] = getattr(self, name)
        data["analyses"] = self.analyses
        data["probes"] = msgspec.to_builtins(self.probes)
        return data


def contents_of(audit: Audit, *, short_paths: bool = False) -> Contents:
    """Gather the contents. With `short_paths`, no absolute path of the machine that made the audit is in them."""
    manifest = manifest_of(audit)
    shards = breakdowns.count_by_shard(audit)
    analysis, analyses = saved.latest_analysis(audit), saved.benchmark_analyses(audit)
    saved_results, unreadable_probes = saved_probes.load(audit)
    probes = [msgspec.structs.replace(result, recitations=(), items=()) for result in saved_results]
    if short_paths:
        paths = LocalPaths(audit)
        manifest = paths.shortened_manifest(manifest)
        shards = [msgspec.structs.replace(counts, shard=paths.shortened(counts.shard)) for counts in shards]
        analysis, analyses = paths.shortened(analysis), paths.shortened(analyses)
        probes = list(map(paths.shortened_probe, probes))
    leaked_parts = parts.leaked(manifest.benchmarks, manifest)
    return Contents(
        manifest=manifest,
        headline=found.headline(manifest),
        leaked_parts=f"{leaked_parts}." if leaked_parts else "",
        removal=_removal(manifest),
        news=new_leaks.since_baseline(manifest),
        new_ids=breakdowns.new_ids_by_benchmark(audit),
        extent=capitalised(searched.extent_and_gaps(manifest)),
        disclosures=[*_probe_disclosures(probes, unreadable_probes), *_disclosures(manifest)],
        methods=" ".join([methods_paragraph(manifest), *map(probe_wording.methods, probes)]),
        subjects=breakdowns.count_by_subject(audit),
        spread=breakdowns.count_by_score(audit),
        shards=shards,
        analysis=analysis,
        analyses=analyses,
        comparisons=[saved.decoded(of_benchmark) for of_benchmark in analyses],
        probes=probes,
    )


def _removal(manifest: AuditManifest) -> str:
    removed = manifest.documents_contaminated
    if not removed or manifest.hosted:  # A hosted index gives only a few documents, and cannot be cleaned.
        return ""
    share = percent(removed, manifest.documents)
    return f"Cleaning would remove {removed:,} of {count(manifest.documents, 'document')} ({share})."


def _probe_disclosures(probes: list[Probed], unreadable: list[str]) -> list[str]:
    """A model may have seen a benchmark of which the scanned corpus holds nothing, and the headline would hide that."""
    seen = [probe_wording.conclusion_with_caveat(result) for result in probes if result.verdict == ProbeVerdict.SEEN]
    damaged = [f"The probe in {name} is damaged, and is not shown. Run it again." for name in unreadable]
    return [*dict.fromkeys(seen), *damaged]


def _disclosures(manifest: AuditManifest) -> list[str]:
    sentences = reviewed.in_full(manifest)
    if manifest.damaged_records:
        sentences.append(f"{searched.damaged_records(manifest)}.")
    sentences += [found.canary(canary, manifest, quoted=False) for canary in manifest.canaries if canary.documents]
    return [*sentences, *manifest.warnings]
