"""The table of a scan's benchmarks, which fits 80 columns."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from integrity.audit.manifest import AuditManifest, BenchmarkEntry, Totals
from integrity.cli.views.grid import grid
from integrity.formatting import one_line, percent

_WIDEST_PERCENTAGE = len(">99.9%")


def worst_first(benchmarks: Sequence[BenchmarkEntry]) -> list[BenchmarkEntry]:
    """Order benchmarks by the share that is contaminated, then suspect, and then unchecked."""

    def shares(benchmark: BenchmarkEntry) -> list[float]:
        counts = (benchmark.contaminated, benchmark.suspect, benchmark.unchecked)
        return [number / benchmark.items for number in counts]

    return sorted(benchmarks, key=shares, reverse=True)


def style_of_totals(totals: Totals, manifest: AuditManifest) -> str:
    """Green is kept for items that are all clean in a corpus that was all read."""
    if totals.contaminated:
        return "bold red"
    if manifest.complete and not manifest.hosted and totals.clean == totals.items:
        return "bold green"
    return "bold yellow"


def benchmark_table(manifest: AuditManifest) -> Table:
    """Give each benchmark a row, the worst first."""
    benchmarks = worst_first(manifest.benchmarks)
    rows = [_cells(benchmark, manifest) for benchmark in benchmarks]
    table = grid(list(rows[0]), [])
    table.padding = (0, 0, 0, 1)
    for numbers in table.columns[1:]:
        numbers.no_wrap = True  # In a narrow terminal, it is the names that give way.
    for row, benchmark in zip(rows, benchmarks, strict=True):
        table.add_row(*map(Text, row.values()), style="red" if benchmark.contaminated else None)
    return table


def _cells(benchmark: BenchmarkEntry, manifest: AuditManifest) -> dict[str, str]:
    """Return a row's cells by their headings."""
    share = percent(benchmark.contaminated, benchmark.items)
    cells = {
        "benchmark": one_line(f"{benchmark.name} ({benchmark.split})" if benchmark.split else benchmark.name),
        ">items": f"{benchmark.items:,}",
        ">contaminated": f"{benchmark.contaminated:,} {share:>{_WIDEST_PERCENTAGE}}",
    }
    if manifest.baseline:
        cells[">new"] = f"{benchmark.new_leaks or 0:,}"
    cells[">suspect"] = f"{benchmark.suspect:,}"
    cells[">unchecked"] = f"{benchmark.unchecked:,}"
    if manifest.documents_contaminated is not None and not manifest.hosted:
        cells[">documents"] = f"{benchmark.documents_contaminated or 0:,}"
    return cells
