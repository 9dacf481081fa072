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
from integrity.audit.gate import Gates
from integrity.audit.layout import KNOWN_LEAKS
from integrity.audit.manifest import AuditManifest, BaselineEntry, item_rows
from integrity.errors import InputError
from integrity.formatting import count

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
    if is_output and (kept := _baseline_that_stays(folder)):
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
        if is_output and (kept := _baseline_that_stays(folder)):
            return kept
        raise InputError(f"--baseline {error}") from None
    if unaccepted := _unaccepted_leaks(stored):
        logger.warning(
            f"--baseline {folder}: that scan failed its gate, and its {count(unaccepted, 'new leak')} will count as "
            "known. To keep them new, give the last audit that passed."
        )
    return Baseline(BaselineEntry(str(folder), stored.created, stored.complete, was_replaced=is_output), snapshot)


def _baseline_that_stays(folder: Path) -> Baseline | None:
    """Return the baseline of the last scan into a folder, if that scan failed its gate or did not read everything.

    Such a scan is run again. If it became the baseline itself, its new leaks would pass the gate.
    """
    saved = manifest.as_saved(folder)
    if not (saved and saved.baseline):
        return None
    if saved.baseline.was_replaced and not (saved.finished and saved.complete):
        logger.info(f"The last scan into {folder} did not read everything, so its baseline stays.")
    elif _unaccepted_leaks(saved):
        logger.info(f"The new leaks in {folder} have not passed the gate, so its baseline stays.")
    else:
        return None
    return Baseline(replace(saved.baseline, was_replaced=True), _kept_snapshot(folder))


def _unaccepted_leaks(scanned: AuditManifest) -> int:
    """Count the new leaks of an audit that failed its gate, as far as a review has left them."""
    if not (scanned.baseline and scanned.baseline.is_gate_failed):
        return 0
    return sum(benchmark.new_leaks or 0 for benchmark in scanned.benchmarks)


def with_outcome_of_gate(judged: AuditManifest, gates: Gates, *, accept_new: bool) -> AuditManifest:
    """Record whether a scan's new leaks have failed the gate. Call it after `with_new_leaks`.

    A failure outlasts a scan that sets no limit for those leaks, since such a scan has not let them pass.
    """
    if not judged.baseline:
        return judged
    has_ungated_leaks = any(entry.new_leaks and not gates.of(entry.name) for entry in judged.benchmarks)
    is_failed = bool(gates.failures(judged.benchmarks)) or (judged.baseline.is_gate_failed and has_ungated_leaks)
    return replace(judged, baseline=replace(judged.baseline, is_gate_failed=is_failed and not accept_new))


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
