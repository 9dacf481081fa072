"""Runs a scan from its request to its audit, reusing whatever an earlier run finished."""

import contextlib
import datetime
import importlib
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from corpora_adapters.batch import Batch, Coverage
from corpora_adapters.digest import source_digest as readers_digest
from corpora_adapters.errors import UnreadableError
from corpora_adapters.shards import Piece, pieces
from corpora_adapters.source import Reading
from integrity.audit import folder, manifest, review
from integrity.audit.manifest import BenchmarkEntry, CorpusEntry, Manifest, Settings
from integrity.match import cache
from integrity.match.rules import definitions
from integrity.run.journal import Journal, key_of
from integrity.run.lock import locked
from integrity.run.pool import Crash, Pool, available_cores
from integrity.version import VERSION
from integrity.workflows.listener import Listener
from integrity.workflows.scan.plan import MEMORY, Plan, Request, make_plan

if TYPE_CHECKING:
    from integrity.match.rules.counter import Targets
    from integrity.match.shortlist import Shortlister
    from integrity.workflows.scan.job import Findings, Job

_SMALL = 1 << 20  # bytes of corpus that are not worth a worker


def execute(request: Request, listener: Listener) -> None:
    rules = definitions.named(request.rules)
    plan = make_plan(request)
    for benchmark in plan.benchmarks:
        fields = ", ".join(f"{role} = {column}" for role, column in benchmark.fields.items())
        listener.note(f"{benchmark.name}: {len(benchmark.items):,} item{'s' * (len(benchmark.items) > 1)} ({fields})")
    for warning in plan.warnings:
        listener.warn(warning)
    if not cache.is_warm():
        listener.note(cache.COMPILING)
    # Imported here so that wrong input is refused at once, without waiting for the kernels.
    from integrity.match.matcher import prepare, warm_up
    from integrity.match.rules import counter
    from integrity.workflows.scan import job

    shortlister = _shortlister(plan, request, listener)
    output = request.output
    output.mkdir(parents=True, exist_ok=True)
    with locked(output), contextlib.closing(Journal(output / folder.JOURNAL)) as journal:
        described = _describe(plan, request)
        folder.begin(output, described)
        items = [benchmark.items for benchmark in plan.benchmarks]
        with _importing("integrity.reporting.page"):
            needles = prepare(items, [entry.canary for entry in plan.canaries])
            warm_up()
            targets = counter.prepare(items, rules) if rules else None
            if targets:
                counter.Counter(targets).add([""])  # loads its kernels before the workers start
        tasks = [piece for shard in plan.listing.shards for piece in pieces(shard)]
        keys = _keys(tasks, plan, request)
        todo = [
            at
            for at, key in enumerate(keys)
            if not (tasks[at].shard.identity and key in journal and not job.decode(journal[key]).coverage.unread)
        ]
        if len(todo) < len(tasks):
            listener.note(
                f"Resuming: {len(tasks) - len(todo):,} of {len(tasks):,} pieces of the corpus are already scanned."
            )
        for at, result in _search(
            job.Job(needles, request.text_fields, targets, shortlister),
            [tasks[at] for at in todo],
            plan,
            request,
            listener,
        ):
            journal.add(keys[todo[at]], result)
        _finish(
            output,
            described,
            plan,
            needles.unchecked,
            rules,
            targets,
            ((piece, job.decode(journal[key])) for piece, key in zip(tasks, keys, strict=True)),
            listener,
        )
        journal.keep_only(keys)
    for warning in described.warnings[len(plan.warnings) :]:
        listener.warn(warning)


def _shortlister(plan: Plan, request: Request, listener: Listener) -> "Shortlister | None":
    """The model is loaded and timed now, so that a wrong name costs no scan."""
    if not request.reworded:
        return None
    from integrity.match.shortlist import Shortlister
    from integrity.workflows.scan import reworded

    items = [item for benchmark in plan.benchmarks for item in benchmark.items]
    reworded.forecast(request.reworded.model, items, sum(shard.size or 0 for shard in plan.listing.shards), listener)
    return Shortlister([reworded.asked(item) for item in items], reworded.KEPT)


@contextlib.contextmanager
def _importing(module: str) -> Iterator[None]:
    """Import what is needed at the end while the kernels, which release the GIL, build the index."""
    thread = threading.Thread(target=importlib.import_module, args=(module,))
    thread.start()
    try:
        yield
    finally:
        thread.join()


def _finish(
    output: Path,
    described: Manifest,
    plan: Plan,
    unchecked: dict[int, str],
    rules: Sequence[definitions.Rule],
    targets: "Targets | None",
    findings: Iterable[tuple[Piece, "Findings"]],
    listener: Listener,
) -> None:
    from integrity.match.rules.counter import Counter
    from integrity.reporting import page
    from integrity.workflows.scan import rules as rule_results
    from integrity.workflows.scan.merge import Merger

    counter = Counter(targets) if targets else None

    def counted() -> Iterator[tuple[Piece, "Findings"]]:
        for piece, found in findings:
            if counter:
                counter.merge(found.rules)
            yield piece, found

    Merger(plan, described, listener).write(output, counted(), unchecked)
    if counter:
        rule_results.write(output, described, plan.benchmarks, rules, counter.outcomes(rules))
    described.finished, described.signature = True, manifest.signature(described)
    review.restore(output, described)
    manifest.save(output, described)
    page.write(folder.opened(output))


def _describe(plan: Plan, request: Request) -> Manifest:
    return Manifest(
        created=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        settings=Settings(text_fields=list(request.text_fields), reworded=request.reworded),
        benchmarks=[
            BenchmarkEntry(
                items=len(entry.items), name=entry.name, path=entry.path, sha256=entry.sha256, fields=dict(entry.fields)
            )
            for entry in plan.benchmarks
        ],
        corpora=[
            CorpusEntry(name.split("?")[0] if name.startswith("http") else name, os.path.isfile(name))
            for name in plan.corpora
        ],
        canaries=plan.canaries,
        cutoffs=plan.cutoffs,
        warnings=list(plan.warnings),
    )


def _keys(tasks: Sequence[Piece], plan: Plan, request: Request) -> list[str]:
    """A piece's saved work holds only for the same bytes, benchmarks, settings and code."""
    searched = [benchmark.sha256 for benchmark in plan.benchmarks], [entry.canary for entry in plan.canaries]
    settings = key_of(
        VERSION,
        cache.source_digest(),
        readers_digest(),
        searched,
        request.text_fields,
        request.rules,
        bool(request.reworded),
    )
    return [
        key_of(settings, piece.shard.location, piece.shard.identity or at, piece.span) for at, piece in enumerate(tasks)
    ]


def _search(
    search: "Job", tasks: list[Piece], plan: Plan, request: Request, listener: Listener
) -> Iterator[tuple[int, bytes]]:
    from integrity.workflows.scan.job import Findings, encode

    sizes = [piece.size for piece in tasks]
    known = all(piece.shard.size is not None for piece in tasks)
    # Standard input, pipes and Python objects can be read only once, and only by this process.
    here = [
        at
        for at, piece in enumerate(tasks)
        if (piece.shard.size is None and not piece.shard.is_remote) or (known and len(tasks) == 1 and sizes[0] < _SMALL)
    ]
    away = sorted(set(range(len(tasks))) - set(here))
    with listener.progress("Scanning", sum(sizes) if known else None) as advance:
        for at in here:
            yield at, _search_memory(search, plan) if tasks[at].shard.location == MEMORY else search(tasks[at], advance)
        workers = request.workers or available_cores()
        for number, result in Pool(search, [tasks[at] for at in away], [sizes[at] for at in away], workers, advance):
            if isinstance(result, Crash):
                coverage = Coverage()
                coverage.add_fault("", None, result.reason)
                yield away[number], encode(Findings(coverage))
            else:
                yield away[number], result


def _search_memory(search: "Job", plan: Plan) -> bytes:
    from corpora_adapters import memory

    reading = Reading(Coverage(), search.fields)

    def batches() -> Iterator[Batch]:
        try:
            for batch in memory.read(plan.memory, reading):
                reading.coverage.bytes += len(batch.data)
                yield batch
        except UnreadableError as error:
            reading.coverage.add_fault("", None, str(error))

    return search.search(batches(), reading.coverage)
