"""A scan's summary for the terminal. Its facts are worded in integrity/reporting/wording/, as a report's are."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from integrity.audit import subsets
from integrity.audit.folder import Audit, manifest_of
from integrity.audit.manifest import AuditManifest, BenchmarkEntry, Problem
from integrity.cli.views.cutoff import verdict_line
from integrity.cli.views.scan_leaks import Leaks
from integrity.cli.views.scan_table import benchmark_table, style_of_totals, worst_first
from integrity.formatting import count, one_line, place
from integrity.reporting.wording import capitalised, corpus_side, found, hosted, new_leaks, parts, reviewed, searched

_LEAKS_PER_BENCHMARK = 3
_LEAKS_IN_ALL = 6
# With more benchmarks, the summary's top scrolls out of sight, and the signature, which names each, fills the screen.
_MOST_BENCHMARKS_IN_SHORT_SUMMARY = 8
_SHORT_COMMIT_DIGITS = 8
_PROBLEMS_LISTED = 10  # of each kind


def summary(audit: Audit) -> Iterator[RenderableType]:
    """Show the result with its clearest leaks, then what was searched, and then where the files are."""
    manifest = manifest_of(audit)
    yield from _one_benchmark(audit) if len(manifest.benchmarks) == 1 else _several_benchmarks(audit)
    if changes := reviewed.in_brief(manifest):
        yield Text(" ".join(["An earlier review applies.", *changes]), "yellow")
    yield from map(verdict_line, manifest.cutoffs)
    yield from _canaries(manifest)
    is_long = len(manifest.benchmarks) > _MOST_BENCHMARKS_IN_SHORT_SUMMARY
    if is_long:
        yield _headline(manifest)
    yield from _revisions(manifest)
    yield from _searched(manifest)
    clean_folder = audit.path / subsets.FOLDERS[manifest.complete]
    yield Text(one_line(f"Report: {audit.path / 'report.html'}. Clean items: {clean_folder}"))
    yield Text("The scan's signature is in audit.json." if is_long else one_line(manifest.signature), "dim")


def _one_benchmark(audit: Audit) -> Iterator[RenderableType]:
    manifest = manifest_of(audit)
    (benchmark,) = manifest.benchmarks
    yield from _totals(benchmark, manifest)
    yield from Leaks(audit).clearest(benchmark.name, _LEAKS_PER_BENCHMARK)
    yield Text()
    yield from _what_is_new(manifest)
    yield from _corpus_side(manifest)


def _several_benchmarks(audit: Audit) -> Iterator[RenderableType]:
    """What a reader must not miss stands above the table, since the table may be longer than the screen."""
    manifest = manifest_of(audit)
    yield _headline(manifest)
    if not manifest.complete:
        yield Text(f"INCOMPLETE: {searched.unread_files(manifest)}.", "bold red")
    yield from _what_is_new(manifest)
    yield from _corpus_side(manifest)
    yield Text()
    yield benchmark_table(manifest)
    if leaked := parts.leaked(manifest.benchmarks, manifest):
        yield Text(leaked)
    if manifest.rules:
        yield Text(found.published_rules(manifest.rules))
    yield Text()
    yield from _evidence_of_worst(audit)


def _headline(manifest: AuditManifest) -> Text:
    return Text(found.across_benchmarks(manifest), style_of_totals(manifest.totals, manifest))


def _evidence_of_worst(audit: Audit) -> Iterator[RenderableType]:
    """Share a few leaks among the worst benchmarks. Those with new leaks come first."""
    manifest = manifest_of(audit)
    flagged = [entry for entry in worst_first(manifest.benchmarks) if entry.contaminated or entry.suspect]
    shown = sorted(flagged, key=lambda entry: not entry.new_leaks)[:_LEAKS_IN_ALL]
    leaks = Leaks(audit)
    for benchmark in shown:
        yield from _totals(benchmark, manifest)
        yield from leaks.clearest(benchmark.name, min(_LEAKS_PER_BENCHMARK, _LEAKS_IN_ALL // len(shown)))
        yield Text()
    if others := len(flagged) - len(shown):
        yield Text(f"The report has the evidence for these and {count(others, 'more benchmark')}.")


def _what_is_new(manifest: AuditManifest) -> Iterator[Text]:
    if sentence := new_leaks.since_baseline(manifest):
        yield Text(one_line(sentence), "bold red" if any(entry.new_leaks for entry in manifest.benchmarks) else "")


def _corpus_side(manifest: AuditManifest) -> Iterator[RenderableType]:
    if sentence := corpus_side.cost_of_cleaning(manifest):
        yield Text(sentence)
    if sources := corpus_side.leaking_sources(manifest):
        yield Text(f"{corpus_side.LEAKING_SOURCES}:")
        for source in sources:
            yield Padding.indent(Text(one_line(source)), 2)


def _totals(benchmark: BenchmarkEntry, manifest: AuditManifest) -> Iterator[Text]:
    headline = Text.assemble(
        (f"{one_line(searched.benchmark_with_split(benchmark))}: ", "bold"),
        (found.contaminated_items(benchmark, manifest), style_of_totals(benchmark, manifest)),
    )
    if benchmark.contaminated:
        headline.append(f", {found.answers(benchmark, manifest)}")
    yield headline
    yield Text(f"  {found.other_items(benchmark, manifest)}")
    if leaked := parts.leaked([benchmark], manifest):
        yield Text(f"  {leaked}")
    if rules := [rule for rule in manifest.rules if rule.benchmark == benchmark.name]:
        yield Text(f"  {found.published_rules(rules)}")


def _canaries(manifest: AuditManifest) -> Iterator[Text]:
    """Every scan looks for the registry's canaries, so those are mentioned only when they are found."""
    for canary in manifest.canaries:
        if canary.documents or not canary.from_registry:
            yield Text(one_line(found.canary(canary, manifest, quoted=True)), "bold red" if canary.documents else "")


def _revisions(manifest: AuditManifest) -> Iterator[Text]:
    """Give the commit of each benchmark from the catalogue, in full so that it can be copied into a suite."""
    origins = {entry.name: entry.origin for entry in manifest.benchmarks if entry.origin}
    if len(origins) > _MOST_BENCHMARKS_IN_SHORT_SUMMARY:
        commits = ", ".join(f"{name}@{origin.revision[:_SHORT_COMMIT_DIGITS]}" for name, origin in origins.items())
        yield Text(one_line(f"Revisions, which audit.json has in full: {commits}."), "dim")
        return
    for name, origin in origins.items():
        yield Text(one_line(f"{name}: {origin.repository} at revision {origin.revision}"))


def _searched(manifest: AuditManifest) -> Iterator[Text]:
    yield Text(f"{capitalised(searched.extent(manifest))}.")
    if manifest.hosted:
        yield Text(hosted.LIMITS_IN_BRIEF, "yellow")
    if manifest.skipped:
        yield Text(f"{searched.SKIPPED_FILES}:")
        yield from _problems(manifest.skipped)
    if manifest.damaged_records:
        yield Text(f"{searched.damaged_records(manifest)}:", "yellow")
        yield from _problems(manifest.damaged)
    if not manifest.complete:
        yield Text(f"INCOMPLETE: {searched.unread_files(manifest)}:", "bold red")
        yield from _problems(manifest.unread)


def _problems(problems: Sequence[Problem]) -> Iterator[Text]:
    for problem in problems[:_PROBLEMS_LISTED]:
        yield Text(one_line(f"  {place(problem.shard, problem.row)}: {problem.reason}"))
    if len(problems) > _PROBLEMS_LISTED:
        yield Text("  and more: see audit.json and shards.parquet")
