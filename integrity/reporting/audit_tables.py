"""The tables of an audit's report, which the page, Markdown and LaTeX all show."""

from integrity.audit.manifest import AuditManifest, SourceEntry, SourceKind
from integrity.audit.verdicts import Verdict
from integrity.formatting import count, percent, place, size
from integrity.reporting.breakdowns import ShardCount, VerdictCounts, items_by_verdict
from integrity.reporting.contents import Contents
from integrity.reporting.probe_table import probe_table
from integrity.reporting.score_table import score_table
from integrity.reporting.table import Table
from integrity.reporting.wording.parts import number_found, part_counts
from integrity.reporting.wording.searched import SKIPPED_FILES

_COUNT_HEADINGS = [">Items", ">Contaminated", ">Suspect", ">Clean", ">Unchecked"]
_MOST_NEW_IDS_NAMED = 20
_MOST_BENCHMARKS_NAMED = 4
_MOST_SOURCES_OF_BENCHMARK = 10


def tables_of(contents: Contents) -> list[Table]:
    """List the report's tables in the order in which a document shows them, leaving out those without rows."""
    manifest = contents.manifest
    tables = [
        _verdicts(manifest),
        _new_leaks(contents),
        _sources(manifest),
        _leaked_parts(manifest),
        _corpora(manifest),
        _unread(manifest),
        _skipped(manifest),
        _rules(manifest),
        _rule_definitions(manifest),
        _subjects(contents),
        _shards(contents),
        *_comparisons(contents),
        *(probe_table(result, f"probe-{position}") for position, result in enumerate(contents.probes)),
        _dates(manifest),
    ]
    return [table for table in tables if table.rows]


def contaminated_cell(counts: VerdictCounts) -> str:
    """The number of contaminated items with their share, as in "16 (33.3%)"."""
    items = sum(items_by_verdict(counts).values())
    return f"{counts.contaminated:,} ({percent(counts.contaminated, items)})"


def _count_cells(counts: VerdictCounts) -> list[str]:
    """The cells under `_COUNT_HEADINGS`."""
    by_verdict = items_by_verdict(counts)
    others = [f"{items:,}" for verdict, items in by_verdict.items() if verdict != Verdict.CONTAMINATED]
    return [f"{sum(by_verdict.values()):,}", contaminated_cell(counts), *others]


def _verdicts(manifest: AuditManifest) -> Table:
    rows = [[benchmark.name, *_count_cells(benchmark)] for benchmark in manifest.benchmarks]
    return Table("verdicts", "Verdicts", ["Benchmark", *_COUNT_HEADINGS], rows)


def _new_leaks(contents: Contents) -> Table:
    rows = []
    for benchmark in contents.manifest.benchmarks:
        if ids := contents.new_ids.get(benchmark.name):
            named = ", ".join(ids[:_MOST_NEW_IDS_NAMED])
            if len(ids) > _MOST_NEW_IDS_NAMED:
                named += f" and {len(ids) - _MOST_NEW_IDS_NAMED:,} more"
            rows.append([benchmark.name, f"{len(ids):,}", f"{benchmark.contaminated - len(ids):,}", named])
    return Table("new", "New since the baseline", ["Benchmark", ">New", ">Known", "New items"], rows)


def sources_worst_first(manifest: AuditManifest) -> list[SourceEntry]:
    """Order the sources by the largest share of a benchmark that each holds, and each one's benchmarks likewise."""
    sizes = {benchmark.name: benchmark.items for benchmark in manifest.benchmarks}
    by_share = sorted(
        manifest.sources, key=lambda entry: (entry.kind is SourceKind.OTHER, -entry.items / sizes[entry.benchmark])
    )
    ranks = {source: rank for rank, source in enumerate(dict.fromkeys(entry.source for entry in by_share))}
    return sorted(by_share, key=lambda entry: ranks[entry.source])


def _sources(manifest: AuditManifest) -> Table:
    """A crawl has hundreds of domains, so each benchmark gets only those that hold the most of its items."""
    sizes = {benchmark.name: benchmark.items for benchmark in manifest.benchmarks}
    listed: set[SourceEntry] = set()
    for name in sizes:
        of_benchmark = [entry for entry in manifest.sources if entry.benchmark == name]
        listed.update(sorted(of_benchmark, key=lambda entry: -entry.items)[:_MOST_SOURCES_OF_BENCHMARK])
    rows = [
        [
            entry.source,
            entry.benchmark,
            f"{entry.items:,} ({percent(entry.items, sizes[entry.benchmark])})",
            f"{entry.documents:,}",
        ]
        for entry in sources_worst_first(manifest)
        if entry in listed
    ]
    title = "Sources by benchmark"
    if len(listed) < len(manifest.sources):
        title += f", the largest {_MOST_SOURCES_OF_BENCHMARK} of each"
    return Table("sources", title, ["Source", "Benchmark", ">Items", ">Documents"], rows)


def _leaked_parts(manifest: AuditManifest) -> Table:
    """A row for each benchmark that has solutions or passages. Only contaminated items count for the answer."""
    rows = []
    for benchmark in manifest.benchmarks:
        counts = part_counts([benchmark])
        if any(part.items for part in counts):
            cells = [number_found(part.found, manifest) if part.items else "has none" for part in counts]
            rows.append([benchmark.name, number_found(benchmark.answer_found, manifest), *cells])
    headings = ["Benchmark", ">Answer", ">Solution", ">Passage"]
    return Table("parts", "Items by what leaked", headings, rows)


def _corpora(manifest: AuditManifest) -> Table:
    rows = [
        [corpus.name, f"{corpus.shards:,}", f"{corpus.documents:,}", size(corpus.bytes), f"{corpus.unread:,}"]
        for corpus in manifest.corpora
    ]
    return Table("corpora", "Corpora", ["Corpus", ">Files", ">Documents", ">Text", ">Unread"], rows)


def _unread(manifest: AuditManifest) -> Table:
    rows = [[place(problem.shard, problem.row), problem.reason] for problem in manifest.unread]
    return Table("unread", "Not read", ["File", "Reason"], rows)


def _skipped(manifest: AuditManifest) -> Table:
    rows = [[problem.shard, problem.reason] for problem in manifest.skipped]
    return Table("skipped", SKIPPED_FILES, ["File", "Reason"], rows)


def _rules(manifest: AuditManifest) -> Table:
    rows = [[rule.benchmark, rule.rule, *_count_cells(rule)] for rule in manifest.rules]
    return Table("rules", "Published rules", ["Benchmark", "Rule", *_COUNT_HEADINGS], rows)


def _rule_definitions(manifest: AuditManifest) -> Table:
    """The manifest lists a rule once for each benchmark, and this table lists it once."""
    definitions = dict.fromkeys((rule.rule, rule.definition, rule.source, rule.departures) for rule in manifest.rules)
    rows = [list(definition) for definition in definitions]
    return Table("definitions", "What the rules are", ["Rule", "Contaminated when", "Source", "Departures"], rows)


def _subjects(contents: Contents) -> Table:
    rows = [[counts.benchmark, counts.subject, *_count_cells(counts)] for counts in contents.subjects]
    return Table("subjects", "Subjects", ["Benchmark", "Subject", *_COUNT_HEADINGS], rows)


def _shards(contents: Contents) -> Table:
    rows = [[counts.shard, f"{counts.items:,}", benchmarks_in(counts)] for counts in contents.shards]
    return Table("shards", "Files with the most contaminated items", ["File", ">Items", "Of which"], rows)


def benchmarks_in(counts: ShardCount) -> str:
    """Say what a file leaks, as in "1,055 of gsm8k, 800 of svamp"."""
    phrases = [f"{items:,} of {name}" for name, items in counts.benchmarks.items()]
    if others := list(counts.benchmarks.values())[_MOST_BENCHMARKS_NAMED:]:
        phrases[_MOST_BENCHMARKS_NAMED:] = [f"{sum(others):,} of {count(len(others), 'other benchmark')}"]
    return ", ".join(phrases)


def _comparisons(contents: Contents) -> list[Table]:
    return [
        score_table(comparison)._replace(key=f"scores-{position}")
        for position, comparison in enumerate(contents.comparisons)
    ]


def _dates(manifest: AuditManifest) -> Table:
    rows = [
        [
            result.model,
            result.benchmark,
            result.benchmark_date or "unknown",
            result.cutoff_date or "unknown",
            result.release_date or "unknown",
            result.verdict,
        ]
        for result in manifest.cutoffs
    ]
    return Table("cutoffs", "Dates", ["Model", "Benchmark", "Public", "Cutoff", "Release", "Verdict"], rows)
