"""Words what is new in an audit since an earlier one."""

from collections.abc import Mapping

from integrity.audit.manifest import AuditManifest
from integrity.formatting import count

_MOST_BENCHMARKS_NAMED = 5


def since_baseline(manifest: AuditManifest) -> str:
    """Say how many leaks are new, in which benchmarks, and with what caveats. It is empty without a baseline."""
    baseline = manifest.baseline
    if not baseline:
        return ""
    new_by_benchmark = {entry.name: entry.new_leaks for entry in manifest.benchmarks if entry.new_leaks}
    total = sum(new_by_benchmark.values())
    number = number_of(total, is_complete=manifest.complete)
    headline = f"{number} since the baseline ({baseline.name}, scanned {day_of(baseline.created)})"
    if total and len(manifest.benchmarks) > 1:
        headline += f": {by_benchmark(new_by_benchmark)}"
    others = other_changes(
        known=manifest.totals.contaminated - total,
        in_new_documents=baseline.in_new_documents,
        new_suspects=baseline.new_suspects,
        gone=baseline.gone,
        unconfirmed=baseline.unconfirmed,
    )
    return " ".join(["; ".join([headline, *others]) + ".", *baseline.caveats])


def number_of(new_leaks: int, *, is_complete: bool) -> str:
    """Count the new leaks of a scan, to begin a sentence."""
    if not new_leaks:
        return "No new leaks" if is_complete else "No new leaks found so far"
    return count(new_leaks, "new leak") if is_complete else f"At least {count(new_leaks, 'new leak')}"


def by_benchmark(new_by_benchmark: Mapping[str, int]) -> str:
    """Say where the new leaks are, as in "12 in gsm8k, 1 in mmlu"."""
    most_first = sorted(new_by_benchmark.items(), key=lambda entry: entry[1], reverse=True)
    named = [f"{new:,} in {name}" for name, new in most_first[:_MOST_BENCHMARKS_NAMED]]
    if others := most_first[_MOST_BENCHMARKS_NAMED:]:
        named.append(f"{sum(new for _, new in others):,} in {count(len(others), 'other benchmark')}")
    return ", ".join(named)


def other_changes(*, known: int, in_new_documents: int, new_suspects: int, gone: int, unconfirmed: int) -> list[str]:
    """Return a clause for each of these numbers of items that is not 0."""
    clauses = []
    if known:
        spread = f", of which {count(in_new_documents, 'is', 'are')} in new documents" if in_new_documents else ""
        clauses.append(f"{count(known, 'leak was', 'leaks were')} known{spread}")
    if new_suspects:
        clauses.append(f"{count(new_suspects, 'item has', 'items have')} become suspect")
    if gone:
        clauses.append(f"{count(gone, 'leak is', 'leaks are')} gone")
    if unconfirmed:
        clauses.append(f"{count(unconfirmed, 'earlier leak is', 'earlier leaks are')} not counted but perhaps not gone")
    return clauses


def day_of(created: str) -> str:
    """Return the date of a manifest's `created`."""
    return created.partition("T")[0]
