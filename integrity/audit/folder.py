"""Opening an audit, and claiming its folder for a scan."""

import functools
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa

from integrity.audit import manifest, subsets, tables
from integrity.errors import InputError
from integrity.files import PARTIAL

JOURNAL = Path("checkpoints", "journal.jsonl")
ANALYSIS = Path("analyses", "compare.json")


@dataclass(frozen=True)
class Audit:
    """A finished scan. The tables' columns are described in docs/audit.md."""

    path: Path
    complete: bool
    """False if part of the corpus could not be read; `shards` says which."""
    documents: int
    signature: str
    warnings: tuple[str, ...]
    items: pa.Table = field(repr=False)
    _manifest: manifest.Manifest = field(repr=False)
    _keeper: Any = field(default=None, repr=False, compare=False)  # the temporary folder, where there is one

    @functools.cached_property
    def matches(self) -> pa.Table:
        return tables.read(self.path, "matches")

    @functools.cached_property
    def rules(self) -> pa.Table:
        """Empty unless the scan measured published rules."""
        return tables.read(self.path, "rules") if self._manifest.rules else tables.SCHEMAS["rules"].empty_table()

    @functools.cached_property
    def shards(self) -> pa.Table:
        return tables.read(self.path, "shards")


def open_audit(audit: "str | os.PathLike[str] | Audit") -> Audit:
    """Open the folder that a scan wrote."""
    folder = audit.path if isinstance(audit, Audit) else Path(audit).expanduser()
    return opened(folder, audit._keeper if isinstance(audit, Audit) else None)


def opened(folder: Path, keeper: Any = None) -> Audit:
    found = manifest.load(folder)
    return Audit(
        folder,
        found.complete,
        found.documents,
        found.signature,
        tuple(found.warnings),
        tables.read(folder, "items"),
        found,
        keeper,
    )


def manifest_of(audit: Audit) -> manifest.Manifest:
    return audit._manifest


def is_audit(folder: Path) -> bool:
    return manifest.format_version(folder) is not None and (
        (folder / JOURNAL).parent.is_dir() or tables.path_of(folder, "items").exists()
    )


def check_claimable(folder: Path) -> None:
    """A scan writes only into an audit or an empty folder, so that it overwrites nothing of the user's."""
    manifest.refuse_newer(folder)
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file, and an audit is a folder. Choose another name with -o.")
    if (
        folder.is_dir()
        and not is_audit(folder)
        and not (folder / JOURNAL).exists()
        and any(entry.name[0] != "." for entry in folder.iterdir())
    ):
        raise InputError(f"{folder}: holds other files and is not an audit. Choose a new or empty folder with -o.")


def begin(folder: Path, unfinished: manifest.Manifest) -> None:
    """Withdraw the earlier scan's results, so that none is read as this scan's if this one is stopped."""
    manifest.save(folder, unfinished)
    for name in tables.SCHEMAS:
        tables.path_of(folder, name).unlink(missing_ok=True)
    subsets.remove(folder)
    for derived in (ANALYSIS, "report.html", "report-redacted.html"):
        (folder / derived).unlink(missing_ok=True)
    for leftover in folder.rglob(f".*{PARTIAL}"):
        leftover.unlink()
