"""Builds an index in three steps: pieces into runs, runs into segments, and last the manifest.

The first two save each task's result in the ledger, so a stopped build resumes, and shares can do them side by side.
"""

import contextlib
import dataclasses
import datetime
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import msgspec

from integrity.errors import InputError
from integrity.files import compact_json
from integrity.progress import tracked
from integrity.run.assignment import assign
from integrity.run.journal import key_of
from integrity.run.ledger import CHECKPOINTS, Ledger, open_ledger
from integrity.run.shares import Share, describe_missing
from integrity.run.tasks import Crash
from integrity.saved_index import manifest as manifest_file
from integrity.saved_index import postings
from integrity.saved_index.manifest import MANIFEST_FILE, SEGMENTS_FOLDER, IndexManifest, StoredPiece, StoredShard
from integrity.saved_index.merging import group_runs
from integrity.saved_index.runs import RUNS_FOLDER, Run, is_whole, run_path
from integrity.saved_index.segments import DamagedSegmentError, SegmentReader
from integrity.text.json_lines import sound_lines
from integrity.workflows.corpus import no_documents_error
from integrity.workflows.dispatch import run_tasks
from integrity.workflows.index.jobs import (
    Bundle,
    Fingerprinted,
    FingerprintJob,
    RunGroup,
    Sorted,
    SortJob,
    decode_result,
)
from integrity.workflows.index.plan import Plan, Request, make_plan
from integrity.workflows.index.result import Indexed, summarise
from integrity.workflows.reading import failed_read
from integrity.workflows.shares import ShareResult, share_result
from integrity.workflows.written_files import written_into_index


def build(request: Request) -> Indexed | ShareResult:
    """Do this run's work on the index: all that is left, one share of it, or the merge of the shares."""
    folder = request.output
    plan = make_plan(request)
    if not (folder / MANIFEST_FILE).exists():
        manifest_file.save(folder, plan.begun)
    with open_ledger(folder, request.where.share) as ledger:
        # The plan was made before the lock was held.
        if manifest_file.load(folder, plan.begun.settings).generation != plan.begun.generation:
            raise InputError(f"{folder}: another process has just changed it. Run the same command again.")
        return _build_locked(request, plan, ledger)


def _build_locked(request: Request, plan: Plan, ledger: Ledger) -> Indexed | ShareResult:
    folder = request.output
    segments = _finished_segments(folder, ledger)
    sorted_runs = {name for segment in segments for name in segment.run_names}
    assignment = assign(
        {task: bundle.size for task, bundle in enumerate(plan.bundles)},
        request.where,
        ledger,
        done_word="indexed",
        is_saved=lambda task: _is_fingerprinted(folder, plan.bundles[task], ledger, sorted_runs),
    )
    if plan.bundles:
        manifest_file.save(folder, plan.begun)  # so that no scan takes the index for what it is about to be

    _load_kernels()
    if not request.where.merge:
        _fingerprint(request, plan, [plan.bundles[task] for task in assignment.left], ledger)
    bundles = [plan.bundles[task] for task in assignment.tasks if task not in assignment.missing]
    results = [_saved_result(ledger, bundle) for bundle in bundles]
    pieces = {piece.key: piece for result in results for piece in result.pieces}
    if assignment.missing:
        return _summarise_unfinished(folder, plan, pieces, assignment.missing)

    unsorted_runs = [run for result in results for run in result.runs if run.name not in sorted_runs]
    segments += _sort(request, unsorted_runs, ledger)
    if request.where.share:
        accounts = [(piece.shard.name, pieces[key].read_account) for bundle in bundles for key, piece in bundle.pieces]
        return share_result(request.where.share, accounts)

    manifest = _finished_manifest(plan, pieces, segments)
    _refuse_if_empty(folder, plan, manifest)
    manifest_file.save(folder, manifest)
    _remove_leftovers(folder, kept_segments={segment.name for segment in manifest.segments})
    return summarise(folder, manifest, plan.changes)


def _load_kernels() -> None:
    """Load the kernels before the workers start, so that each does not load or compile them for itself."""
    sound_lines(b"{}")
    postings.warm_up()


def _finished_segments(folder: Path, ledger: Ledger) -> list[Sorted]:
    """List the segments that a stopped run, or the shares, have written and that can still be opened."""
    finished = []
    for key in ledger:
        result = decode_result(ledger[key])
        if isinstance(result, Sorted):
            try:
                SegmentReader(folder, result.segment)
            except DamagedSegmentError:
                continue
            finished.append(result)
    return finished


def _saved_result(ledger: Ledger, bundle: Bundle) -> Fingerprinted:
    return msgspec.json.decode(ledger[bundle.key], type=Fingerprinted)


def _is_fingerprinted(folder: Path, bundle: Bundle, ledger: Ledger, sorted_runs: Collection[str] = ()) -> bool:
    """Tell whether a bundle has a result, and each of its runs is either on disk or already in a segment."""
    if bundle.key not in ledger:
        return False
    return all(run.name in sorted_runs or is_whole(folder, run) for run in _saved_result(ledger, bundle).runs)


def _unread_pieces(bundle: Bundle, reason: str) -> list[StoredPiece]:
    return [
        StoredPiece(key=key, span=piece.span, crc=None, read_account=failed_read(reason))
        for key, piece in bundle.pieces
    ]


def _fingerprint(request: Request, plan: Plan, bundles: Sequence[Bundle], ledger: Ledger) -> None:
    """Read the bundles into runs, and save each one's result."""
    folder = request.output.absolute()
    job = FingerprintJob(folder, plan.draft.settings.text_fields, request.memory)
    pieces = [[piece for _, piece in bundle.pieces] for bundle in bundles]
    for task, result in run_tasks(job, bundles, pieces, request.where, "Indexing"):
        bundle = bundles[task]
        if isinstance(result, Crash):
            ledger.add(bundle.key, compact_json(Fingerprinted(_unread_pieces(bundle, result.reason), runs=[])))
        else:
            ledger.add(bundle.key, result)
        if request.where.ray and not _is_fingerprinted(folder, bundle, ledger):
            raise InputError(f"{folder}: is not shared with the cluster's nodes. Choose a folder that all of them see.")


def _sort(request: Request, runs: Sequence[Run], ledger: Ledger) -> list[Sorted]:
    """Merge the runs into segments. Each run is removed as soon as its segment is saved."""
    folder = request.output.absolute()
    groups = [RunGroup(key_of([(run.name, run.checksum) for run in group]), group) for group in group_runs(runs)]
    sizes = [group.size for group in groups]
    # `--merge` never uses a cluster, even if `--ray` was left in the command.
    where = dataclasses.replace(request.where, ray=None) if request.where.merge else request.where
    segments = []
    with tracked("Sorting", sum(sizes)) as advance:
        for task, result in where.run(SortJob(folder), groups, sizes, advance):
            if isinstance(result, Crash):
                raise InputError(
                    f"{folder}: a segment could not be sorted: {result.reason}. Run the same command again."
                )
            ledger.add(groups[task].key, result)
            segments.append(msgspec.json.decode(result, type=Sorted))
            for run in groups[task].runs:
                run_path(folder, run.name).unlink(missing_ok=True)
    return segments


def _summarise_unfinished(
    folder: Path, plan: Plan, pieces: Mapping[str, StoredPiece], missing: Mapping[int, Share]
) -> Indexed:
    """Sum up a merge that lacks some shares, whose pieces count as unread. Nothing is saved."""
    all_pieces = dict(pieces)
    for task, share in missing.items():
        all_pieces |= {piece.key: piece for piece in _unread_pieces(plan.bundles[task], describe_missing([share]))}
    summary = summarise(folder, _finished_manifest(plan, all_pieces, new_segments=[]))
    return dataclasses.replace(summary, finished=False, unread=(describe_missing(missing.values()), *summary.unread))


def _finished_manifest(
    plan: Plan, new_pieces: Mapping[str, StoredPiece], new_segments: Sequence[Sorted]
) -> IndexManifest:
    """Fill the plan's draft in with what has been read. A segment that no piece needs any more is left out."""
    shards = [
        StoredShard(shard, [new_pieces[piece] if isinstance(piece, str) else piece for piece in pieces])
        for shard, pieces in plan.shards
    ]
    live_keys = {piece.key for stored in shards for piece in stored.pieces}
    segments = {segment.name: segment for segment in plan.draft.segments}
    segments |= {result.segment.name: result.segment for result in new_segments}
    return msgspec.structs.replace(
        plan.draft,
        finished=True,
        created=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        shards=shards,
        segments=[segment for _, segment in sorted(segments.items()) if not live_keys.isdisjoint(segment.piece_keys)],
    )


def _refuse_if_empty(folder: Path, plan: Plan, manifest: IndexManifest) -> None:
    """Refuse an index without a document. A first build is removed again, so that it is not in the way of the next."""
    if any(piece.read_account.documents for stored in manifest.shards for piece in stored.pieces):
        return
    if not plan.begun.shards:
        _remove_leftovers(folder, kept_segments=())
        (folder / MANIFEST_FILE).unlink()
    reasons = [(stored.shard.name, _why_empty(stored)) for stored in manifest.shards]
    reasons += [(file.name, file.reason) for file in manifest.skipped]
    raise no_documents_error(reasons, manifest.corpora)


def _why_empty(stored: StoredShard) -> str:
    account = stored.pieces[0].read_account
    if account.faults:
        return account.faults[0].reason
    return account.textless or "it holds no documents"


def _remove_leftovers(folder: Path, kept_segments: Collection[str]) -> None:
    """Remove the runs, the checkpoints and all other segments. Whatever the user has put beside them stays."""
    for inner_folder in (RUNS_FOLDER, CHECKPOINTS, SEGMENTS_FOLDER):
        for path in written_into_index(folder, inner_folder):
            if path.name.partition(".")[0] not in kept_segments:
                path.unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # It is absent, or it still holds something.
            (folder / inner_folder).rmdir()
