"""Works out the page's charts. Every length and position is a percentage, which the template gives to CSS."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import msgspec

from integrity import dates
from integrity.audit.manifest import AuditManifest, SourceKind
from integrity.audit.verdicts import Verdict
from integrity.comparison.results import Analysis, SliceScore
from integrity.formatting import count, percent
from integrity.registry.verdict import Cutoff
from integrity.reporting.audit_tables import benchmarks_in, contaminated_cell, sources_worst_first
from integrity.reporting.breakdowns import SCORE_STEP, ScoreStep, VerdictCounts, items_by_verdict
from integrity.reporting.contents import Contents
from integrity.reporting.wording.scale import Scale
from integrity.reporting.wording.standings import has_many_systems

_MOST_BENCHMARKS_UNFOLDED = 12
_MOST_SUBJECTS_SHOWN = 12
_MOST_SOURCES_SHOWN = 5
_MOST_BARS_OF_SOURCE = 5
_TALLEST_COLUMN_PERCENT = 80  # The rest of the histogram's height holds the number above the column.
_DAYS_IN_LONGEST_YEAR = 366


class Segment(msgspec.Struct):
    """The stretch of a bar that stands for one verdict."""

    verdict: Verdict
    items: int
    width: float


class Bar(msgspec.Struct):
    label: str
    segments: list[Segment]
    value: str
    view: dict[str, str] = {}
    """The filters that list the bar's items, by the names that they have in the page's address."""
    note: str = ""


class BarGroup(msgspec.Struct):
    """One source's bars, one for each benchmark."""

    label: str
    bars: list[Bar]
    note: str


class HistogramColumn(msgspec.Struct):
    items: int
    contaminated_height: float
    other_height: float


class Dot(msgspec.Struct):
    """A point on a track. `kind` is the CSS class that gives it its colour."""

    kind: str
    position: float
    title: str = ""


class Track(msgspec.Struct):
    """One line of a chart of dots. `interval` gives the ends of a stroke through its first dot."""

    label: str
    dots: list[Dot]
    value: str
    interval: tuple[float, float] | None = None


class Plot(NamedTuple):
    """Columns or tracks, with the labels that are spread evenly along their axis."""

    rows: Sequence[HistogramColumn] | Sequence[Track]
    axis: list[str]


class Charts(NamedTuple):
    """All of the page's charts. One that has nothing to show is empty or None."""

    benchmarks: list[Bar]
    clean_benchmarks: list[Bar]
    """Those of a large suite in which every item is clean. The page folds them away."""
    sources: list[BarGroup]
    subjects: list[Bar]
    rules: list[Bar]
    shards: list[Bar]
    histogram: Plot | None
    slice_scores: list[Plot | None]
    """One for each comparison. Many systems have none, since their ranking is a table."""
    timeline: Plot | None


def charts_of(contents: Contents, shortened: Callable[[str], str]) -> Charts:
    """Work out the charts. `shortened` makes a label of a name that may be a long path."""
    manifest = contents.manifest
    bars = _benchmark_bars(manifest)
    clean_bars = [bar for bar in bars if _is_all_clean(bar)] if len(bars) > _MOST_BENCHMARKS_UNFOLDED else []
    return Charts(
        benchmarks=[bar for bar in bars if bar not in clean_bars],
        clean_benchmarks=clean_bars,
        sources=_source_groups(manifest, shortened),
        subjects=_subject_bars(contents),
        rules=_rule_bars(manifest),
        shards=_shard_bars(contents, shortened),
        histogram=_histogram(contents.spread),
        slice_scores=[_slice_scores(comparison) for comparison in contents.comparisons],
        timeline=_timeline(manifest.cutoffs),
    )


def _verdict_bar(label: str, counts: VerdictCounts, **view: str) -> Bar:
    by_verdict = items_by_verdict(counts)
    total = sum(by_verdict.values())
    segments = [Segment(verdict, items, width=100 * items / total) for verdict, items in by_verdict.items() if items]
    return Bar(label, segments, contaminated_cell(counts), view)


def _benchmark_bars(manifest: AuditManifest) -> list[Bar]:
    worst_first = sorted(manifest.benchmarks, key=lambda counts: (-counts.contaminated / counts.items, -counts.suspect))
    return [_verdict_bar(benchmark.name, benchmark, benchmark=benchmark.name) for benchmark in worst_first]


def _is_all_clean(bar: Bar) -> bool:
    return all(segment.verdict is Verdict.CLEAN for segment in bar.segments)


def _source_groups(manifest: AuditManifest, shortened: Callable[[str], str]) -> list[BarGroup]:
    """Give the worst sources. A bar's length is the share of the benchmark's items that the source holds."""
    sizes = {benchmark.name: benchmark.items for benchmark in manifest.benchmarks}
    groups = []
    by_source = itertools.groupby(sources_worst_first(manifest), key=lambda entry: entry.source)
    for source, entries in itertools.islice(by_source, _MOST_SOURCES_SHOWN):
        bars = []
        for entry in entries:
            size = sizes[entry.benchmark]
            segment = Segment(Verdict.CONTAMINATED, entry.items, width=100 * entry.items / size)
            view = {} if entry.kind is SourceKind.OTHER else {"source": source, "benchmark": entry.benchmark}
            bars.append(Bar(entry.benchmark, [segment], f"{entry.items:,} ({percent(entry.items, size)})", view))
        others = len(bars[_MOST_BARS_OF_SOURCE:])
        note = f"and {count(others, 'other benchmark')}" if others else ""
        groups.append(BarGroup(shortened(source), bars[:_MOST_BARS_OF_SOURCE], note))
    return groups


def _label(name: str, benchmark: str, manifest: AuditManifest) -> str:
    """Name the benchmark too, if the audit has several."""
    return f"{benchmark}: {name}" if len(manifest.benchmarks) > 1 else name


def _subject_bars(contents: Contents) -> list[Bar]:
    """Give the most contaminated subjects. The benchmarks take turns, so that none of them fills the chart."""
    subject_counts = Counter(counts.benchmark for counts in contents.subjects)
    taken: Counter[str] = Counter()
    turns = {}
    for counts in contents.subjects:
        # The only subject of a benchmark would repeat that benchmark's own bar.
        if counts.contaminated and subject_counts[counts.benchmark] > 1:
            taken[counts.benchmark] += 1
            turns[counts] = taken[counts.benchmark]
    shown = set(sorted(turns, key=turns.__getitem__)[:_MOST_SUBJECTS_SHOWN])
    return [
        _verdict_bar(
            _label(counts.subject, counts.benchmark, contents.manifest),
            counts,
            benchmark=counts.benchmark,
            subject=counts.subject,
        )
        for counts in contents.subjects
        if counts in shown
    ]


def _rule_bars(manifest: AuditManifest) -> list[Bar]:
    """For each benchmark, give this program's bar and then each published rule's."""
    if not manifest.rules:
        return []
    bars = []
    for benchmark in manifest.benchmarks:
        bars.append(_verdict_bar(_label("eval-integrity", benchmark.name, manifest), benchmark))
        for rule in manifest.rules:
            if rule.benchmark == benchmark.name:
                bars.append(_verdict_bar(_label(rule.rule, benchmark.name, manifest), rule))
    return bars


def _shard_bars(contents: Contents, shortened: Callable[[str], str]) -> list[Bar]:
    bars = []
    for counts in contents.shards:
        segment = Segment(Verdict.CONTAMINATED, counts.items, width=100 * counts.items / contents.shards[0].items)
        note = benchmarks_in(counts) if len(contents.manifest.benchmarks) > 1 else ""
        view = {"search": counts.shard, "verdict": Verdict.CONTAMINATED}
        bars.append(Bar(shortened(counts.shard), [segment], f"{counts.items:,}", view, note))
    return bars


def _histogram(steps: Sequence[ScoreStep]) -> Plot | None:
    most_items = max(step.contaminated + step.other for step in steps)
    if not most_items:
        return None
    columns = [
        HistogramColumn(
            items=step.contaminated + step.other,
            contaminated_height=_TALLEST_COLUMN_PERCENT * step.contaminated / most_items,
            other_height=_TALLEST_COLUMN_PERCENT * step.other / most_items,
        )
        for step in steps
    ]
    lowest = steps[0].below - SCORE_STEP
    return Plot(columns, axis=[f"{lowest:g} or less", f"{(lowest + 1) / 2:g}", "1: word for word"])


def _slice_scores(analysis: Analysis) -> Plot | None:
    """Plot each slice's score with its interval. Percentages are shown on their full range."""
    scores = [scored for scored in analysis.scores if math.isfinite(scored.score)]
    if not scores or has_many_systems(analysis):
        return None
    scale = Scale(analysis)
    intervals = [_interval(scored) for scored in scores]
    values = [scored.score for scored in scores] + [end for interval in intervals for end in interval]
    if scale.in_percent:
        values += [0, 1]
    low = min(values)
    high = max(values) if max(values) > low else low + 1

    def position(value: float) -> float:
        return float(100 * (value - low) / (high - low))

    tracks = [
        Track(
            label=f"{scored.system}, {scored.slice}",
            dots=[Dot(scored.slice, position(scored.score))],
            value=scale.score(scored.score),
            interval=(position(lower), position(upper)),
        )
        for scored, (lower, upper) in zip(scores, intervals, strict=True)
    ]
    return Plot(tracks, axis=[scale.score(low), scale.score(high)])


def _interval(scored: SliceScore) -> tuple[float, float]:
    """Give a score's interval. An end that could not be computed is drawn at the score itself."""
    lower = scored.ci_low if math.isfinite(scored.ci_low) else scored.score
    upper = scored.ci_high if math.isfinite(scored.ci_high) else scored.score
    return lower, upper


def _timeline(results: Sequence[Cutoff]) -> Plot | None:
    """Plot the dates of each model and benchmark, on an axis of whole years."""
    periods = [dates.parse(date) for result in results for date in _known_dates(result).values()]
    if not periods:
        return None
    first_year = min(period.first.year for period in periods)
    end_year = max(period.last.year for period in periods) + 1

    def position(date: str) -> float:
        period = dates.parse(date)
        middle = period.first + (period.last - period.first) / 2
        year = middle.year + middle.timetuple().tm_yday / _DAYS_IN_LONGEST_YEAR
        return 100 * (year - first_year) / (end_year - first_year)

    tracks = [
        Track(
            label=f"{result.model}, {result.benchmark}",
            dots=[Dot(kind, position(date), title=f"{kind} {date}") for kind, date in _known_dates(result).items()],
            value=result.verdict.replace("_", " "),
        )
        for result in results
    ]
    return Plot(tracks, axis=[str(first_year), str(end_year)])


def _known_dates(result: Cutoff) -> dict[str, str]:
    date_by_kind = {"public": result.benchmark_date, "cutoff": result.cutoff_date, "release": result.release_date}
    return {kind: date for kind, date in date_by_kind.items() if date}
