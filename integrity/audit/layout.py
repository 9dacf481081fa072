"""The files of an audit, and claiming its folder for a scan."""

from pathlib import Path

from integrity.audit import manifest, subsets
from integrity.files import PARTIAL, check_claimable
from integrity.run.ledger import FOLDER as CHECKPOINTS

ANALYSIS = Path("analyses", "compare.json")
TABLES = ("items", "matches", "excerpts", "benchmark", "rules", "canaries", "shards")


def path_of(folder: Path, table: str) -> Path:
    return folder / f"{table}.parquet"


def is_audit(folder: Path) -> bool:
    return manifest.format_version(folder) is not None and (
        (folder / CHECKPOINTS).is_dir() or path_of(folder, "items").exists()
    )


def check_output(folder: Path) -> None:
    manifest.refuse_newer(folder)
    check_claimable(folder, "an audit", is_own=is_audit(folder) or _is_begun(folder))


def _is_begun(folder: Path) -> bool:
    """By a scan that has left checkpoints, and not by `index`."""
    journals = ("journal.jsonl", "part-*-of-*.jsonl", ".part-*.lock")
    begun = (folder / CHECKPOINTS).is_dir() and (
        not any((folder / CHECKPOINTS).iterdir()) or any(any((folder / CHECKPOINTS).glob(own)) for own in journals)
    )
    return begun and not (folder / "index.json").exists()


def withdraw(folder: Path, unfinished: manifest.Manifest) -> None:
    """Withdraw the earlier scan's results, so that none is read as this scan's if this one is stopped."""
    manifest.save(folder, unfinished)
    for table in TABLES:
        path_of(folder, table).unlink(missing_ok=True)
    subsets.remove(folder)
    for derived in (ANALYSIS, "report.html", "report-redacted.html"):
        (folder / derived).unlink(missing_ok=True)


def begin(folder: Path, unfinished: manifest.Manifest) -> None:
    withdraw(folder, unfinished)
    for leftover in folder.rglob(f".*{PARTIAL}"):
        leftover.unlink()
