"""Opening an audit."""

import functools
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from integrity.audit import manifest, tables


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

    @property
    def totals(self) -> dict[str, int]:
        """The items by verdict, as in audit.json."""
        return msgspec.structs.asdict(self._manifest.totals)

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
