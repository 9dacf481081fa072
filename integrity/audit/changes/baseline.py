"""The baseline of a scan. The audit keeps its snapshot, so that a review can tell again which leaks are new."""

import logging
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from integrity import files
from integrity.audit import manifest, tables
from integrity.audit.changes.comparison import compare_snapshots
from integrity.audit.changes.snapshot import Snapshot, take_snapshot
from integrity.audit.layout import KNOWN_LEAKS
from integrity.audit.manifest import AuditManifest, BaselineEntry, item_rows
from integrity.errors import InputError

logger = logging.getLogger(__name__)


class Baseline(NamedTuple):
    """A baseline that has been read. Its own folder is not needed again."""

    entry: BaselineEntry
    snapshot: Snapshot

    def keep_in(self, output: Path) -> None:
        """Save the snapshot in a scan's folder. Call it before the earlier results there are withdrawn."""
        files.write_bytes(output / KNOWN_LEAKS, files.compact_json(self.snapshot))


def read_baseline(folder: Path, output: Path) -> Baseline:
    """Read the baseline of a scan into `output`, which may be the same folder."""
    is_output = folder.resolve() == output.resolve()
    if is_output and (kept := _baseline_of_interrupted_scan(folder)):
        return kept
    if not (folder / manifest.NAME).is_file():
        raise InputError(
            f"--baseline {folder}: not an audit, since it has no {manifest.NAME}. "
            "Give the folder of an earlier scan, or leave --baseline out for the first one."
        )
    try:
        stored = manifest.load(folder)
        snapshot = take_snapshot(folder, stored)
    except InputError as error:
        # Another share of a job array may have withdrawn the tables meanwhile. It has kept the baseline first.
        if is_output and (kept := _baseline_of_interrupted_scan(folder)):
            return kept
        raise InputError(f"--baseline {error}") from None
    return Baseline(BaselineEntry(str(folder), stored.created, stored.complete, was_replaced=is_output), snapshot)


def _baseline_of_interrupted_scan(folder: Path) -> Baseline | None:
    """Return the baseline of a scan that replaced it, and then was stopped or could not read everything.

    Such a scan is run again. If it became the baseline itself, the leaks that it has found would never fail a gate.
    """
    saved = manifest.as_saved(folder)
    if not (saved and saved.baseline and saved.baseline.was_replaced) or (saved.finished and saved.complete):
        return None
    logger.info(f"The last scan into {folder} did not read everything, so its baseline stays.")
    return Baseline(saved.baseline, _kept_snapshot(folder))


def with_new_leaks(folder: Path, judged: AuditManifest) -> AuditManifest:
    """Fill in the column `new` of items.parquet, and return the manifest with its counts. Call it after any review."""
    if not judged.baseline:
        return judged
    comparison = compare_snapshots(_kept_snapshot(folder), take_snapshot(folder, judged))
    new_items = {change.new for change in comparison.new}
    columns = tables.read(folder, "items").to_pydict()
    columns["new"] = [item in new_items for item in range(judged.totals.items)]
    tables.write(folder, "items", columns)
    return replace(
        judged,
        benchmarks=[
            replace(benchmark, new_leaks=sum(item in new_items for item in rows))
            for benchmark, rows in zip(judged.benchmarks, item_rows(judged), strict=True)
        ],
        baseline=replace(
            judged.baseline,
            in_new_documents=len(comparison.in_new_documents),
            new_suspects=len(comparison.new_suspects),
            gone=len(comparison.gone),
            unconfirmed=len(comparison.unconfirmed),
            caveats=comparison.caveats,
        ),
    )


def _kept_snapshot(folder: Path) -> Snapshot:
    try:
        return msgspec.json.decode((folder / KNOWN_LEAKS).read_bytes(), type=Snapshot)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{folder / KNOWN_LEAKS} is missing or damaged ({error}). "
            "Run the scan again with another baseline, or with none."
        ) from None
