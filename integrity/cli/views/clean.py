"""Shows what `integrity clean` did, or would do."""

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from integrity.formatting import count, inert, one_line, percent
from integrity.workflows.clean import Cleaned

_MOST_SOURCES_SHOWN = 15  # A web corpus has a source for each domain. --json lists them all.


def summary(result: Cleaned, *, cut: bool, tag: bool) -> list[RenderableType]:
    if result.path is None:
        return _dry_run(result, cut=cut, tag=tag)
    if tag:
        outcome = f"Marked {result.tagged:,} of {count(result.documents, 'document')} as contaminated in {result.path}."
        return [Text(inert(outcome)), Text(inert(f"Which, and why: {result.manifest}"))]
    changes = f"Removed {count(result.removed, 'document')}"
    if cut:
        changes += f" and cut {result.cut:,}"
    return [
        Text(inert(f"{changes}; {result.documents:,} remain in {result.path}.")),
        Text(inert(f"What went, and why: {result.manifest}")),
    ]


def _dry_run(result: Cleaned, *, cut: bool, tag: bool) -> list[RenderableType]:
    scanned = result.documents + result.removed
    verb, number = ("mark", result.tagged) if tag else ("remove", result.removed)
    outcome = f"Would {verb} {number:,} of {count(scanned, 'document')} ({percent(number, scanned)})"
    if cut:
        outcome += f" and cut {result.cut:,} ({percent(result.cut, scanned)})"
    blocks: list[RenderableType] = [Text(f"{outcome}. Nothing was written.")]
    if not result.by_source:
        return blocks
    blocks += [Text(), _table("Benchmark", list(result.by_benchmark.items()), scanned)]
    if sum(result.by_benchmark.values()) > sum(result.by_source.values()):
        blocks.append(Text("A document that holds several benchmarks counts for each."))
    sources = list(result.by_source.items())
    shown, others = sources[:_MOST_SOURCES_SHOWN], sources[_MOST_SOURCES_SHOWN:]
    if others:
        shown.append((f"({count(len(others), 'other')})", sum(documents for _, documents in others)))
    return [*blocks, Text(), _table("Source", shown, scanned)]


def _table(heading: str, counts: list[tuple[str, int]], scanned: int) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column(heading, overflow="fold")
    table.add_column("Documents", justify="right")
    table.add_column("Of the corpus", justify="right")
    for name, documents in counts:
        table.add_row(Text(one_line(name)), f"{documents:,}", percent(documents, scanned))
    return table
