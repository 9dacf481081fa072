"""Names the files of an audit, recognises its folder, and clears that folder for a new scan."""

import hashlib
from pathlib import Path

from integrity.audit import manifest, subsets
from integrity.audit.manifest import AuditManifest
from integrity.files import check_claimable, is_partial_file
from integrity.run.ledger import CHECKPOINTS

REVIEW = "review.json"
ANALYSIS = Path("analyses", "compare.json")
_BENCHMARK_ANALYSES_PATTERN = f"analyses/compare-{'[0-9a-f]' * 16}.json"
_PROBES = "probes"
PROBES_PATTERN = f"{_PROBES}/probe-{'[0-9a-f]' * 16}.json"
KNOWN_LEAKS = "known-leaks.json"
_TABLES = ("items", "matches", "excerpts", "parts", "benchmark", "rules", "canaries", "shards")
_PAGES = ("report.html", "report-redacted.html")
CHECKPOINT_PATTERNS = ("journal.jsonl", "part-[0-9]*-of-*[0-9].jsonl", ".part-*.lock")
# These are kept across scans.
REWORDINGS_JOURNAL = f"{CHECKPOINTS}/rewordings.jsonl"
_JOURNALS = (f"{CHECKPOINTS}/hosted.jsonl", REWORDINGS_JOURNAL)
_KEPT_PATTERNS = (REVIEW, f"review-{'[0-9a-f]' * 8}.json", *_JOURNALS, PROBES_PATTERN)


def path_of(folder: Path, table: str) -> Path:
    return folder / f"{table}.parquet"


def analyses_path(folder: Path, benchmark: str) -> Path:
    """Return the file of one benchmark's comparisons. It is named by a hash, since a name may hold any character."""
    return folder / ANALYSIS.with_name(f"compare-{_digest(benchmark)}.json")


def probe_path(folder: Path, asked: str) -> Path:
    """Return the file of one probe's result, which is named by a hash of what was asked."""
    return folder / _PROBES / f"probe-{_digest(asked)}.json"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def is_audit(folder: Path) -> bool:
    """Tell whether a folder is an audit, finished or not. Some other program's audit.json does not make it one."""
    if manifest.format_version(folder) is None:
        return False
    return (folder / CHECKPOINTS).is_dir() or path_of(folder, "items").exists()


def file_patterns(folder: Path) -> list[str]:
    """Return a relative glob for each file that may have been written into an audit, but for the run's checkpoints."""
    tables = [path_of(folder, table).name for table in _TABLES]
    clean_sets = subsets.file_patterns(folder, manifest.as_saved(folder))
    analyses = [str(ANALYSIS), _BENCHMARK_ANALYSES_PATTERN]
    return [manifest.NAME, KNOWN_LEAKS, *tables, *analyses, *_PAGES, *_KEPT_PATTERNS, *clean_sets]


def check_output(folder: Path) -> None:
    """Refuse to scan into a folder that holds the user's other files, or an audit of a later format."""
    manifest.refuse_newer(folder)
    check_claimable(folder, "an audit", is_own=is_audit(folder) or _has_scan_checkpoints(folder))


def _has_scan_checkpoints(folder: Path) -> bool:
    """Recognise the folder of a job array, whose shares write checkpoints but no audit.json."""
    checkpoints = folder / CHECKPOINTS
    if not checkpoints.is_dir() or (folder / "index.json").exists():  # `integrity index` writes checkpoints too
        return False
    is_empty = not any(checkpoints.iterdir())
    return is_empty or any(any(checkpoints.glob(pattern)) for pattern in CHECKPOINT_PATTERNS)


def withdraw(folder: Path, unfinished: AuditManifest) -> None:
    """Remove an earlier scan's results, so that none is taken for this scan's if this one is stopped.

    Only files that a scan wrote are removed. Whatever the user has put in the folder stays.
    """
    # The earlier manifest names the clean sets, so they go before it does. If it is lost, the new one has to do.
    subsets.remove(folder, manifest.as_saved(folder) or unfinished)
    manifest.save(folder, unfinished)
    for table in _TABLES:
        path_of(folder, table).unlink(missing_ok=True)
    if not unfinished.baseline:
        (folder / KNOWN_LEAKS).unlink(missing_ok=True)
    remove_analyses(folder)
    for name in _PAGES:
        (folder / name).unlink(missing_ok=True)


def remove_analyses(folder: Path) -> None:
    """Remove the saved comparisons, which hold only for the verdicts from which they were made."""
    for path in (folder / ANALYSIS, *folder.glob(_BENCHMARK_ANALYSES_PATTERN)):
        path.unlink(missing_ok=True)


def remove_partial_files(folder: Path) -> None:
    """Remove the files that a killed scan was in the middle of writing. The caller must hold the folder's lock."""
    for inner in ("", ANALYSIS.parent.name, CHECKPOINTS, *subsets.FOLDERS.values()):
        for path in filter(is_partial_file, (folder / inner).glob(".*")):
            path.unlink()
