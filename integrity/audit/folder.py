"""`Audit`, the result of a scan, and opening one from its folder."""

import dataclasses
import functools
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from integrity.audit import manifest, match_verdicts, tables
from integrity.audit.former_names import former_ids
from integrity.audit.gate import Gates
from integrity.audit.layout import path_of
from integrity.audit.manifest import AuditManifest, Totals, item_rows, looked_for_parts
from integrity.audit.notebook import summary_html
from integrity.audit.verdicts import Verdict, verdict_of_match
from integrity.errors import InputError
from integrity.files import as_path

TEXTS_OF_ITEM = ["question", "choices", "answer", "context", "further_prompts", "other_answers", "solution", "unused"]
"""The columns of benchmark.parquet that are shown as evidence."""


@dataclass(frozen=True)
class Audit:
    """A finished scan. docs/audit.md describes the columns of its tables."""

    path: Path
    complete: bool
    """False if part of the corpus could not be read; `shards` says which."""
    documents: int
    signature: str
    """One line that says what was measured, and how."""
    warnings: tuple[str, ...]
    items: pa.Table = field(repr=False)
    """Each item's verdict."""
    _manifest: AuditManifest = field(repr=False)
    _temporary_folder: Any = field(default=None, repr=False, compare=False)  # removed when the last holder goes
    gate_failures: tuple[str, ...] = ()
    """A sentence for each way in which the scan failed its `fail_above`. It is not stored in the folder."""
    _gate: Gates | None = field(default=None, repr=False, compare=False)
    _scan_stamp: tuple[int, int] | None = field(default=None, repr=False, compare=False)

    @property
    def passed(self) -> bool:
        """Whether the whole corpus was read and no gate failed, which is when `integrity scan` exits with 0."""
        return self.complete and not self.gate_failures

    @property
    def totals(self) -> dict[str, Any]:
        """The number of items with each verdict, and with each part found, as in audit.json."""
        return msgspec.structs.asdict(self._manifest.totals)

    @property
    def benchmarks(self) -> dict[str, dict[str, Any]]:
        """The same totals for each benchmark, by its name."""
        return {
            benchmark.name: {name: getattr(benchmark, name) for name in Totals.__struct_fields__}
            for benchmark in self._manifest.benchmarks
        }

    @property
    def documents_contaminated(self) -> int | None:
        """The number of documents that `clean` would remove, or None if an audit of format 1 did not count them."""
        return self._manifest.documents_contaminated

    @property
    def sources(self) -> list[dict[str, Any]]:
        """The contaminated `documents` and `items` of each `source` and `benchmark`, the most documents first."""
        return [msgspec.to_builtins(entry) for entry in self._manifest.sources]

    @functools.cached_property
    def matches(self) -> pa.Table:
        """Every place where an item was found, with the `verdict` of that match alone and any reviewer's `decision`."""
        return self._with_verdicts(table_of(self, "matches"))

    @functools.cached_property
    def excerpts(self) -> pa.Table:
        """Each item's best matches, with the corpus's text at and around them."""
        return self._with_verdicts(table_of(self, "excerpts"))

    @functools.cached_property
    def canaries(self) -> pa.Table:
        """Every document that holds a canary string."""
        return table_of(self, "canaries")

    @functools.cached_property
    def rules(self) -> pa.Table:
        """Each item's verdict under each published rule. It is empty unless the scan was given `rules`."""
        if not self._manifest.rules:
            return tables.empty("rules")
        return table_of(self, "rules")

    @functools.cached_property
    def shards(self) -> pa.Table:
        """What was read of each file of the corpus."""
        return table_of(self, "shards")

    def evidence(self, id: str | int) -> dict[str, Any]:
        """Return one item's verdict, its texts and its best matches, as `integrity report --item ID --json` does.

        Where several benchmarks have the id, write it as BENCHMARK:ID.
        """
        item = find_item(self, str(id))
        texts = table_of(self, "benchmark", TEXTS_OF_ITEM)
        return {
            **self.items.slice(item, 1).to_pylist()[0],
            **texts.slice(item, 1).to_pylist()[0],
            "matches": [excerpt for excerpt in self.excerpts.to_pylist() if excerpt["item"] == item],
            "parts": [find for find in parts_of(self).to_pylist() if find["item"] == item],
        }

    def _with_verdicts(self, matches: pa.Table) -> pa.Table:
        """Add the columns `verdict` and `decision`. They are not stored, because a review can change them."""
        threshold = self._manifest.settings.threshold
        verdicts = [
            verdict_of_match(score, doubt, threshold)
            for score, doubt in zip(matches["score"].to_pylist(), matches["doubt"].to_pylist(), strict=True)
        ]
        decisions: list[Verdict | None] = [None] * len(verdicts)
        if self._manifest.overrules or self._manifest.decided_matches:
            decided = match_verdicts.MatchVerdicts(self._manifest).decided
            decisions = list(map(decided, matches.select(match_verdicts.COLUMNS).to_pylist()))
        schema = pa.schema({"verdict": pa.string(), "decision": pa.string()})
        added = tables.from_columns({"verdict": verdicts, "decision": decisions}, schema)
        return matches.append_column("verdict", added["verdict"]).append_column("decision", added["decision"])

    def _repr_html_(self) -> str:
        """Return what Jupyter shows for an audit."""
        return summary_html(self._manifest, self.gate_failures, self.items, self.excerpts)


def open_audit(audit: "str | os.PathLike[str] | Audit") -> Audit:
    """Open the folder that a scan wrote. Given an `Audit`, read its folder afresh and judge its gate again."""
    folder = audit.path if isinstance(audit, Audit) else as_path(audit, "audit")
    scan_stamp = _stamp_of_scan(folder)  # taken first, so that a scan which starts meanwhile is noticed
    stored = manifest.load(folder)
    opened = Audit(
        path=folder,
        complete=stored.complete,
        documents=stored.documents,
        signature=stored.signature,
        warnings=tuple(stored.warnings),
        items=tables.read(folder, "items"),
        _manifest=stored,
        _temporary_folder=audit._temporary_folder if isinstance(audit, Audit) else None,
        _scan_stamp=scan_stamp,
    )
    return with_gate(opened, audit._gate) if isinstance(audit, Audit) else opened


def with_gate(audit: Audit, gate: Gates | None) -> Audit:
    """Return the audit as a gate judges it. The gate stays with it through any review."""
    failures = gate.failures(audit._manifest.benchmarks) if gate else ()
    return dataclasses.replace(audit, gate_failures=failures, _gate=gate)


def unreplaced_folder(audit: "str | os.PathLike[str] | Audit", keyword: str) -> Path:
    """Return the folder of an argument, and refuse an `Audit` whose folder now holds another scan."""
    if not isinstance(audit, Audit):
        return as_path(audit, keyword)
    table_of(audit, "shards", ["status"])
    return audit.path


def table_of(audit: Audit, name: str, columns: list[str] | None = None) -> pa.Table:
    """Read one of an audit's tables, and refuse to if the folder now holds another scan than the object does."""
    try:
        return tables.read(audit.path, name, columns)
    finally:
        if _stamp_of_scan(audit.path) != audit._scan_stamp:
            raise InputError(
                f"{audit.path}: has been scanned again or removed since this Audit was opened. "
                "Use the new scan's result, or open the folder again with integrity.open_audit."
            ) from None


def _stamp_of_scan(folder: Path) -> tuple[int, int] | None:
    """Return what tells one scan of a folder from the next. Each scan writes its matches anew, and no review does."""
    try:
        status = path_of(folder, "matches").stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def manifest_of(audit: Audit) -> AuditManifest:
    """Return an audit's manifest. This is no attribute of `Audit`, so that its classes do not become public."""
    return audit._manifest


def parts_of(audit: Audit) -> pa.Table:
    """Return the best place of each solution, passage and unused field that was found."""
    return table_of(audit, "parts") if looked_for_parts(audit._manifest) else tables.empty("parts")


def find_item(audit: Audit, wanted: str) -> int:
    """Return the row of items.parquet that has an id, which may be written as BENCHMARK:ID."""
    benchmarks = audit.items["benchmark"].to_pylist()
    ids = audit.items["id"].to_pylist()
    rows = [row for row, item_id in enumerate(ids) if wanted in (item_id, f"{benchmarks[row]}:{item_id}")]
    rows = rows or _rows_by_former_names(audit, wanted)
    if not rows:
        raise InputError(f"{audit.path}: has no items with the id {wanted!r}. Its ids look like {ids[0]!r}.")
    if len(rows) > 1:
        names = " or ".join(dict.fromkeys(f"{benchmarks[row]}:{wanted}" for row in rows))
        raise InputError(f"{audit.path}: has {len(rows)} items with the id {wanted!r}. Write it as {names}.")
    return rows[0]


def _rows_by_former_names(audit: Audit, wanted: str) -> list[int]:
    ids = audit.items["id"].to_pylist()
    rows_in_files = audit.items["row"].to_pylist()
    matching = []
    for benchmark, rows in zip(audit._manifest.benchmarks, item_rows(audit._manifest), strict=True):
        prefixes = [f"{name}:" for name in (benchmark.name, benchmark.former_name) if name]
        spellings = {wanted, *map(wanted.removeprefix, prefixes)}
        former = former_ids(benchmark, rows_in_files[rows.start : rows.stop])
        by_former_id = [row for row, former_id in zip(rows, former, strict=True) if former_id in spellings]
        matching += [row for row in rows if ids[row] in spellings] or by_former_id
    return matching
