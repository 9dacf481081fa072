"""The result of `diff` for the terminal."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from integrity.cli.views.grid import grid
from integrity.formatting import count, one_line, place
from integrity.reporting.wording import new_leaks
from integrity.workflows.diff.result import Diff, Entry, ScanSummary

_ENTRIES_SHOWN = 20  # of each list


def summary(result: Diff) -> Iterator[RenderableType]:
    """Show the counts and their caveats, then a table for each kind of change, and last the two audits."""
    yield Text(one_line(_headline(result)), _headline_style(result))
    for caveat in result.caveats:
        yield Text(one_line(caveat), "yellow")
    yield from _section("New leaks", result.new, "Found in")
    yield from _section("Known leaks in new documents", result.in_new_documents, "Found in")
    yield from _section("New suspects", result.new_suspects, "Found in")
    yield from _section("Gone", result.gone, "Was in")
    yield from _section("Perhaps not gone", result.unconfirmed, "Was in")
    yield Text()
    yield Text(one_line(f"Earlier: {_audit(result.old_audit)}"))
    yield Text(one_line(f"Later: {_audit(result.new_audit)}"))
    if flagged := [*result.new, *result.in_new_documents, *result.new_suspects]:
        item = f"{flagged[0]['benchmark']}:{flagged[0]['id']}"
        command = shlex.join(["integrity", "report", result.new_audit["path"], "--item", item])
        yield Text(one_line(f"To see an item's text in the corpus: {command}"))


def _headline(result: Diff) -> str:
    new_by_benchmark = Counter(entry["benchmark"] for entry in result.new)
    headline = new_leaks.number_of(len(result.new), is_complete=result.new_audit["complete"])
    if len(new_by_benchmark) > 1:
        headline += f": {new_leaks.by_benchmark(new_by_benchmark)}"
    others = new_leaks.other_changes(
        known=result.known,
        in_new_documents=len(result.in_new_documents),
        new_suspects=len(result.new_suspects),
        gone=len(result.gone),
        unconfirmed=len(result.unconfirmed),
    )
    return "; ".join([headline, *others]) + "."


def _headline_style(result: Diff) -> str:
    """Green is kept for two like scans of which the later has found nothing more."""
    if result.new:
        return "bold red"
    needs_a_look = result.caveats or result.in_new_documents or result.new_suspects or result.unconfirmed
    return "bold yellow" if needs_a_look else "bold green"


def _section(title: str, entries: Sequence[Entry], place_heading: str) -> Iterator[RenderableType]:
    if not entries:
        return
    shown = _some_of_each_benchmark(entries)
    columns = {
        "Benchmark": [entry["benchmark"] for entry in shown],
        "Item": [entry["id"] for entry in shown],
        ">Documents": [f"{entry['documents']:,}" for entry in shown],
        place_heading: [place(entry["shard"], entry["row"]) if entry["shard"] else "" for entry in shown],
        "Source": [entry["source"] or "" for entry in shown],
        "Note": [entry["note"] or "" for entry in shown],
    }
    filled = {heading: cells for heading, cells in columns.items() if any(cells)}
    yield Text()
    yield Text(title, "bold")
    yield grid(list(filled), zip(*filled.values(), strict=True))
    if len(entries) > len(shown):
        yield Text(f"and {len(entries) - len(shown):,} more, which --json lists")


def _some_of_each_benchmark(entries: Sequence[Entry]) -> list[Entry]:
    """Shorten a list evenly, so that a benchmark with many entries does not hide the others."""
    seen: Counter[str] = Counter()
    ranked = []
    for position, entry in enumerate(entries):
        ranked.append((seen[entry["benchmark"]], position))
        seen[entry["benchmark"]] += 1
    return [entries[position] for position in sorted(position for _, position in sorted(ranked)[:_ENTRIES_SHOWN])]


def _audit(audit: ScanSummary) -> str:
    return (
        f"{audit['path']}, scanned {new_leaks.day_of(audit['created'])}: "
        f"{count(audit['documents'], 'document')} read, {count(audit['contaminated'], 'leak')}."
    )
