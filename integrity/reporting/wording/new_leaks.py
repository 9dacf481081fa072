"""Words what is new in an audit since its baseline."""

from integrity.audit.manifest import AuditManifest
from integrity.formatting import count

_MOST_BENCHMARKS_NAMED = 5


def since_baseline(manifest: AuditManifest) -> str:
    """Say how many leaks are new, and in which benchmarks. The sentence is empty if the scan had no baseline."""
    if not manifest.baseline:
        return ""
    new_by_benchmark = {entry.name: entry.new_leaks for entry in manifest.benchmarks if entry.new_leaks}
    total = sum(new_by_benchmark.values())
    if not total:
        number = "No new leaks" if manifest.complete else "No new leaks found so far"
    else:
        number = count(total, "new leak") if manifest.complete else f"At least {count(total, 'new leak')}"
    sentence = f"{number} since the baseline ({manifest.baseline.name}, scanned {day_of(manifest.baseline.created)})"
    if total and len(manifest.benchmarks) > 1:
        most_first = sorted(new_by_benchmark.items(), key=lambda entry: entry[1], reverse=True)
        named = [f"{new:,} in {name}" for name, new in most_first[:_MOST_BENCHMARKS_NAMED]]
        if others := most_first[_MOST_BENCHMARKS_NAMED:]:
            named.append(f"{sum(new for _, new in others):,} in {count(len(others), 'other benchmark')}")
        sentence += f": {', '.join(named)}"
    if known := manifest.totals.contaminated - total:
        sentence += f"; {count(known, 'leak was', 'leaks were')} known"
    return f"{sentence}."


def day_of(created: str) -> str:
    """Return the date of a manifest's `created`."""
    return created.partition("T")[0]
