"""`integrity.clean`."""

import os
import shutil
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corpora_adapters.discover import CLEAN_MANIFEST
from corpora_adapters.errors import UnreadableError
from corpora_adapters.rewrite import Edits, rewrite
from integrity.audit import tables
from integrity.audit.folder import Audit, manifest_of, open_audit
from integrity.audit.verdicts import CONTAMINATED, SUSPECT
from integrity.errors import InputError
from integrity.files import replacing_folder, write_json
from integrity.workflows.clean.layout import Placed, place
from integrity.workflows.listener import Listener

MARGIN = 200  # characters, as in GPT-3's filter
_MATCH = ["shard", "row", "item", "benchmark", "id", "start", "end", "score", "doubt"]
Leaks = dict[int, list[dict[str, Any]]]  # one shard's matches, by row
Cut = Callable[[list[str], list[tuple[int, int]]], dict[str, str] | None]


@dataclass(frozen=True)
class Cleaned:
    path: Path
    manifest: Path
    """Lists each document that was removed or cut, and the items found in it."""
    documents: int
    """In the copy."""
    removed: int
    cut: int
    warnings: tuple[str, ...]


def clean(
    audit: "str | os.PathLike[str] | Audit",
    output: "str | os.PathLike[str]",
    *,
    cut: bool = False,
    margin: int | None = None,
    include_suspect: bool = False,
) -> Cleaned:
    """Write the audited corpus to `output` without its contaminated documents.

    With `cut`, only the matched spans go, with `margin` characters (200) on either side.
    """
    return execute(
        open_audit(audit), Path(output).expanduser(), Listener(), cut=cut, margin=margin, suspects=include_suspect
    )


def execute(
    audit: Audit, output: Path, listener: Listener, *, cut: bool, margin: int | None, suspects: bool
) -> Cleaned:
    if margin is not None and (margin < 0 or not cut):
        raise InputError(
            "--margin is the number of characters to cut around each match. Give 0 or more, together with --cut."
        )
    margin = MARGIN if margin is None else margin
    verdicts = audit.items["verdict"].to_pylist()
    items = {
        item for item, verdict in enumerate(verdicts) if verdict == CONTAMINATED or (suspects and verdict == SUSPECT)
    }
    leaks = _leaks(audit, items, suspects=suspects)
    placed = place(audit, leaks, output)
    cutter: Cut | None = None
    if cut:
        from integrity.workflows.clean.cutter import Cutter

        cutter = Cutter(audit, items, margin, suspects=suspects)

    entries: list[dict[str, Any]] = []
    fields = tuple(manifest_of(audit).settings.text_fields)
    with (
        replacing_folder(output) as folder,
        listener.progress("Cleaning", sum(entry.shard.size or 0 for entry in placed)) as advance,
    ):
        for entry in placed:
            entries += _write(entry, leaks.get(entry.shard.name, {}), fields, cutter, folder)
            advance(entry.shard.size or 0)
        removed = sum(entry["action"] == "removed" for entry in entries)
        result = Cleaned(
            output,
            output / CLEAN_MANIFEST,
            audit.documents - removed,
            removed,
            len(entries) - removed,
            _warnings(audit, removed),
        )
        settings = {"cut": cut, "margin": margin if cut else None, "include_suspect": suspects}
        totals = {"documents": result.documents, "removed": removed, "cut": result.cut}
        write_json(
            folder / CLEAN_MANIFEST, {"signature": audit.signature, "settings": settings, **totals, "changes": entries}
        )
    return result


def _leaks(audit: Audit, items: set[int], *, suspects: bool) -> dict[str, Leaks]:
    threshold = manifest_of(audit).settings.threshold
    overruled = {entry.item for entry in manifest_of(audit).overrules}  # all their matches count, however weak
    leaks: dict[str, Leaks] = defaultdict(lambda: defaultdict(list))
    for batch in tables.batches(audit.path, "matches", _MATCH):
        for match in batch.to_pylist():
            doubt, item = match.pop("doubt"), match.pop("item")
            if item in items and (suspects or item in overruled or (doubt is None and match["score"] >= threshold)):
                leaks[match.pop("shard")][match.pop("row")].append(match)
    return dict(leaks)


def _write(
    placed: Placed, leaks: Leaks, fields: tuple[str, ...], cutter: Cut | None, folder: Path
) -> list[dict[str, Any]]:
    shard, path = placed.shard, folder / placed.target
    entries: list[dict[str, Any]] = []

    def decide(row: int, strings: list[str]) -> dict[str, str] | None:
        changes = cutter(strings, [(match["start"], match["end"]) for match in leaks[row]]) if cutter else None
        entries.append(
            {
                "shard": shard.name,
                "file": placed.target,
                "row": row,
                "action": "cut" if changes else "removed",
                "matches": leaks[row],
            }
        )
        return changes

    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as target:
            if leaks:
                kept = rewrite(shard, Edits(leaks, fields, decide), target)
            else:
                kept = True
                with shard.open() as file:
                    shutil.copyfileobj(file, target)
    except UnreadableError as error:
        raise InputError(f"{shard.name}: {error}.") from None
    if len(entries) != len(leaks) or shard.has_changed():
        raise InputError(f"{shard.name}: has changed since the scan. Run the scan again; it reads only what changed.")
    if not kept:
        path.unlink()
    return entries


def _warnings(audit: Audit, removed: int) -> tuple[str, ...]:
    manifest = manifest_of(audit)
    warnings = []
    if removed and any(entry.reason == "its records hold no text" for entry in manifest.skipped):
        warnings.append("Side-car files were copied unchanged, so their rows no longer line up with the documents'.")
    if manifest.indexes:
        warnings.append("The audit is from an index, so changed copies may remain. Scan the copy to be sure.")
    if any(canary.documents for canary in manifest.canaries):
        warnings.append("Documents that hold only a canary were kept; the audit's canaries.parquet lists them.")
    return tuple(warnings)
