"""Searches the pieces of a planned scan, reusing whatever an earlier run has left in the journal."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

import msgspec

from corpora_adapters.account import ReadAccount
from corpora_adapters.digest import source_digest as readers_digest
from corpora_adapters.labels import Labeller
from corpora_adapters.shards import Piece
from integrity.audit import layout, manifest
from integrity.files import compact_json
from integrity.match.matcher import PreparedSearch, warm_up
from integrity.native.cache import source_digest as kernels_digest
from integrity.overlap_rules import counter
from integrity.run.assignment import Assignment, assign
from integrity.run.journal import key_of
from integrity.run.ledger import Ledger, open_ledger
from integrity.run.pool import available_cores
from integrity.run.shares import Share, describe_missing
from integrity.run.tasks import Crash
from integrity.saved_index.lookup import Answers, look_up
from integrity.version import VERSION
from integrity.workflows.dispatch import run_tasks
from integrity.workflows.reading import failed_read
from integrity.workflows.scan.findings import PLACED_MATCH, Findings, decode_findings, findings_from_index
from integrity.workflows.scan.from_index import probes_of
from integrity.workflows.scan.job import Job, Task
from integrity.workflows.scan.piece_edges import with_matches_across_pieces
from integrity.workflows.scan.plan import Plan, unfinished_manifest
from integrity.workflows.scan.preload import Preloader
from integrity.workflows.scan.prepared_cache import prepared_search
from integrity.workflows.scan.reworded import open_rewording_search
from integrity.workflows.scan.reworded.interface import RewordingSearch
from integrity.workflows.shares import ShareResult, share_result

if TYPE_CHECKING:
    from integrity.audit.folder import Audit
    from integrity.workflows.scan.hosted_search import HostedSearch


def search(plan: Plan) -> "Audit | ShareResult":
    """Run the tasks that are left, and return the audit or, for a share of an array, what that share has read."""
    output, where = plan.request.output, plan.request.where
    rewordings = open_rewording_search(plan)
    if not (where.ray or where.merge) and any(indexed is None for _, indexed in plan.corpus.pieces):
        warm_up()  # A first run compiles on two cores here, and would on one while preparing.
    job = _make_job(plan)
    with (
        open_ledger(output, where.share, _was_read_whole, beside_shares=where.merge) as ledger,
        _open_hosted_searches(plan, job.prepared) as hosted_searches,
    ):
        preloader = Preloader(plan, None if plan.corpus.indexes or plan.hosted else job.prepared.unchecked)
        answers, unchecked = _ask_indexes(plan, job.prepared, preloader)
        work = _Work(plan, answers, ledger, rewordings)
        unfinished = unfinished_manifest(plan)
        if (output / layout.REVIEW).exists():
            from integrity.audit import review  # It needs pyarrow, which other scans load later or not at all.

            review.upgrade(output)

        if where.share:
            # A share writes no results, but must not leave an earlier scan's to be taken for this one's.
            if work.assignment.left and (output / manifest.NAME).exists():
                _withdraw(plan, unfinished)
            work.run(job)
            return work.result_of_share(where.share)

        layout.remove_partial_files(output)
        _withdraw(plan, unfinished)
        work.run(job, preloader.step)
        for hosted in hosted_searches:
            hosted.run()
            unchecked = hosted.unchecked | unchecked

        from integrity.workflows.scan.finish import write_audit  # see `preload` for why it is imported this late

        missing = work.assignment.missing
        scanned = with_matches_across_pieces(work.findings_by_piece(), job.prepared)
        audit = write_audit(
            plan,
            unfinished,
            itertools.chain(scanned, (hosted.findings() for hosted in hosted_searches)),
            unchecked=unchecked,
            rule_targets=job.rule_targets,
            rewordings=rewordings,
            run_warnings=[f"{describe_missing(missing.values())}."] if missing else [],
        )
        if not missing:
            ledger.keep_only(work.keys.values())
        return audit


def _withdraw(plan: Plan, unfinished: manifest.AuditManifest) -> None:
    """Remove the earlier results from the folder. They may be the baseline, so that is kept first."""
    if plan.baseline:
        plan.baseline.keep_in(plan.request.output)
    layout.withdraw(plan.request.output, unfinished)


def _make_job(plan: Plan) -> Job:
    """Prepare everything that is searched for."""
    request = plan.request
    items_by_benchmark = [benchmark.items for benchmark in plan.benchmarks]
    canaries = [each.canary for each in plan.canaries]
    return Job(
        prepared=prepared_search(items_by_benchmark, plan.item_digests, canaries, request.where.local_workers),
        text_fields=request.text_fields,
        labeller=Labeller(request.keep_fields),
        rule_targets=counter.prepare(items_by_benchmark, plan.rules) if plan.rules else None,
        tokenizer=plan.tokenizer,
        documents=request.documents,
    )


def _open_hosted_searches(
    plan: Plan, prepared: PreparedSearch
) -> contextlib.AbstractContextManager[list["HostedSearch"]]:
    if not plan.hosted:
        return contextlib.nullcontext([])
    from integrity.workflows.scan.hosted_search import open_searches  # it imports an HTTP client, which is slow

    return open_searches(plan, prepared)


def _was_read_whole(saved_findings: bytes) -> bool:
    """Tell whether a saved result is final. A piece that could not be read is tried again in the next run."""
    return not decode_findings(saved_findings).read_account.unread


def _ask_indexes(plan: Plan, prepared: PreparedSearch, preloader: Preloader) -> tuple[Answers, dict[int, str]]:
    """Return what the saved indexes say, and the items that cannot be checked. An index adds to those."""
    if not plan.corpus.indexes:
        return Answers(), prepared.unchecked
    probes = probes_of(prepared)
    return look_up(plan.corpus.indexes, probes, preloader.step), probes.unchecked


class _Work:
    """The tasks of a scan, and their results in the ledger. A task has the number of its piece in the plan."""

    def __init__(self, plan: Plan, answers: Answers, ledger: Ledger, rewordings: RewordingSearch | None) -> None:
        self._rewordings = rewordings
        self._plan = plan
        self._answers = answers
        self._ledger = ledger
        self._tasks = _tasks(plan, answers)
        self.keys = _journal_keys(plan, self._tasks, rewordings)
        self.assignment: Assignment = assign(
            {number: task.piece.size for number, task in self._tasks.items()},
            plan.request.where,
            ledger,
            done_word="scanned",
            is_saved=lambda number: self.keys[number] in ledger,
            is_reusable=self._is_reusable,
        )

    def _is_reusable(self, number: int) -> bool:
        """A shard without an identity, such as a pipe, may hold other text each time."""
        return bool(self._tasks[number].piece.shard.identity) and self._ledger.is_done(self.keys[number])

    def run(self, job: Job, meanwhile: Callable[[], bool] | None = None) -> None:
        """Run the tasks that are left, and save each result as it arrives."""
        where, left = self._plan.request.where, self.assignment.left
        if left and not where.ray:
            _load_kernels(job)
        tasks = [self._tasks[number] for number in left]
        pieces = [[task.piece] for task in tasks]
        if self._rewordings:
            self._rewordings.log_forecast([task.piece for task in tasks], where.workers or available_cores())
            job.shortlister = self._rewordings.shortlister() if tasks else None
        with contextlib.closing(run_tasks(job, tasks, pieces, where, "Scanning", meanwhile)) as results:
            for position, result in results:
                if isinstance(result, Crash):
                    result = compact_json(Findings(read_account=failed_read(result.reason)))
                self._ledger.add(self.keys[left[position]], result)

    def result_of_share(self, share: Share) -> ShareResult:
        accounts = (
            (self._tasks[number].piece.shard.name, self._findings_of_task(number).read_account)
            for number in self.assignment.tasks
        )
        return share_result(share, accounts)

    def findings_by_piece(self) -> Iterator[tuple[Piece, Findings]]:
        """Yield every piece of the corpus in order, with its findings from a task or from an index."""
        for number, (piece, indexed) in enumerate(self._plan.corpus.pieces):
            if indexed is None:
                findings = self._findings_of_task(number)
            elif number in self._tasks:
                findings = self._findings_of_task(number)
                findings.read_account = _after_read_back(indexed.read_account, findings.read_account)
            else:
                findings = findings_from_index(indexed.read_account, self._answers.matches.get(indexed.key, ()))
            yield piece, findings

    def _findings_of_task(self, number: int) -> Findings:
        if number in self.assignment.missing:
            return Findings(read_account=failed_read(describe_missing([self.assignment.missing[number]])))
        return decode_findings(self._ledger[self.keys[number]])


def _tasks(plan: Plan, answers: Answers) -> dict[int, Task]:
    """Make a task for each piece that must be read. Of an indexed piece, that is only the rows the index points to."""
    tasks = {}
    for number, (piece, indexed) in enumerate(plan.corpus.pieces):
        if indexed is None:
            tasks[number] = Task(piece)
        elif indexed.key in answers.candidates:
            tasks[number] = Task(piece, answers.candidates[indexed.key])
    return tasks


def _journal_keys(plan: Plan, tasks: Mapping[int, Task], rewordings: RewordingSearch | None) -> dict[int, str]:
    """Give each task the key of its saved result, which holds only for the same bytes, items, settings and code."""
    code = (VERSION, kernels_digest(), readers_digest())
    benchmarks = plan.item_digests
    canaries = [searched.canary for searched in plan.canaries]
    request = plan.request
    scan_key = key_of(
        code, benchmarks, canaries, request.text_fields, request.rules, rewordings and rewordings.identity
    )
    scan_key = key_of(scan_key, request.keep_fields, PLACED_MATCH.descr)
    if plan.tokenizer:
        scan_key = key_of(scan_key, plan.tokenizer.sha256)
    keys = {}
    for number, (piece, rows) in tasks.items():
        sorted_rows = sorted(rows.items()) if rows else None
        keys[number] = key_of(scan_key, piece.shard.location, piece.shard.identity or number, piece.span, sorted_rows)
    return keys


def _load_kernels(job: Job) -> None:
    """Load or compile the kernels before the workers start, so that each of them need not."""
    warm_up()
    if job.rule_targets:
        counter.OverlapCounter(job.rule_targets).add([""])


def _after_read_back(when_indexed: ReadAccount, read_back: ReadAccount) -> ReadAccount:
    """Return the account of when a piece was read whole for the index, with any new faults from reading it back."""
    faults = when_indexed.faults + [fault for fault in read_back.faults if fault not in when_indexed.faults]
    return msgspec.structs.replace(when_indexed, faults=faults, unread=max(when_indexed.unread, len(faults)))
