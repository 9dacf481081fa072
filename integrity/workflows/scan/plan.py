"""Checks a request and works out what to search for and what to read, before anything is written."""

import datetime
import functools
import itertools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from corpora_adapters.urls import public_names
from integrity.audit.layout import check_output
from integrity.audit.manifest import AuditManifest, CanaryEntry, CorpusEntry, Settings, TokenizerEntry
from integrity.benchmark.item import Benchmark, Item
from integrity.models.tokenizer import Tokenizer, load_tokenizer
from integrity.overlap_rules import definitions
from integrity.overlap_rules.definitions import Rule
from integrity.registry.lookup import publication_named, snapshots
from integrity.registry.store import Registry
from integrity.registry.verdict import Cutoff, compare_dates
from integrity.reporting.wording.hosted import limits as hosted_limits
from integrity.workflows.scan.benchmarks import load_benchmarks, manifest_entry
from integrity.workflows.scan.canaries import canaries_to_search
from integrity.workflows.scan.corpus_plan import CorpusPlan, plan_corpus
from integrity.workflows.scan.from_index import audit_entry
from integrity.workflows.scan.hosted_plan import HostedCorpus, plan_hosted
from integrity.workflows.scan.loaded import LoadedBenchmark
from integrity.workflows.scan.memory import give_back_memory
from integrity.workflows.scan.request import Request

if TYPE_CHECKING:
    from integrity.audit.changes.baseline import Baseline


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A request that has been checked, with everything that it names loaded or listed."""

    request: Request
    selected: list[LoadedBenchmark]
    canaries: list[CanaryEntry]
    rules: Sequence[Rule]
    tokenizer: Tokenizer | None
    corpus: CorpusPlan
    hosted: list[HostedCorpus]
    cutoffs: list[Cutoff]
    baseline: "Baseline | None"
    warnings: list[str]

    @functools.cached_property
    def benchmarks(self) -> list[Benchmark]:
        return [each.benchmark for each in self.selected]

    @functools.cached_property
    def items(self) -> list[Item]:
        """The items of all benchmarks. A match names its item by the position in this list."""
        return [item for benchmark in self.benchmarks for item in benchmark.items]

    @functools.cached_property
    def ids(self) -> list[str]:
        return [item.id for item in self.items]

    def records(self) -> Iterator[bytes]:
        """Yield the record from which each item was read, as JSON."""
        return itertools.chain.from_iterable(each.records() for each in self.selected)

    @functools.cached_property
    def benchmark_names(self) -> list[str]:
        """The name of each item's benchmark."""
        return [benchmark.name for benchmark in self.benchmarks for _ in benchmark.items]

    @functools.cached_property
    def item_digests(self) -> list[str]:
        return [each.items_digest for each in self.selected]


def make_plan(request: Request) -> Plan:
    """Load the benchmarks and list the corpus. Raises `InputError` for a request that cannot be carried out."""
    rules = definitions.named(request.rules)
    check_output(request.output)
    baseline = _baseline(request)
    workers = request.where.local_workers
    selected = load_benchmarks(request.benchmarks, request.fields, request.wanted, use_cache=True, workers=workers)
    give_back_memory()
    benchmarks = [each.benchmark for each in selected]
    registry = Registry(request.registries)
    cutoffs = _cutoffs(selected, request.models, registry)
    canaries = canaries_to_search(benchmarks, request.canaries, registry)
    benchmark_files = [Path(file.path) for benchmark in benchmarks for file in benchmark.files if file.path]
    corpus = plan_corpus(request, benchmark_files)
    hosted = plan_hosted(request, benchmarks)

    warnings = [warning for benchmark in benchmarks for warning in benchmark.warnings] + corpus.warnings
    if hosted:
        warnings.insert(0, hosted_limits([each.index.name for each in hosted]))
    if (corpus.indexes or hosted) and any(not canary.from_registry for canary in canaries):
        warnings.append("Canaries are not searched for in an index, since it cannot be sure to find them.")
    if all(planned.indexed is not None for planned in corpus.pieces):
        canaries = []  # the audit must not list them as searched for and not found
    return Plan(
        request=request,
        selected=selected,
        canaries=canaries,
        rules=rules,
        tokenizer=load_tokenizer(request.tokenizer) if request.tokenizer else None,
        corpus=corpus,
        hosted=hosted,
        cutoffs=cutoffs,
        baseline=baseline,
        warnings=warnings,
    )


def unfinished_manifest(plan: Plan) -> AuditManifest:
    """Return the manifest that stands in the folder while the scan runs. It has all that is known beforehand."""
    return AuditManifest(
        created=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        settings=Settings(
            text_fields=list(plan.request.text_fields),
            keep_fields=list(plan.request.keep_fields),
            reworded=plan.request.reworded,
            tokenizer=TokenizerEntry(plan.tokenizer.name, plan.tokenizer.sha256) if plan.tokenizer else None,
        ),
        benchmarks=list(map(manifest_entry, plan.selected)),
        corpora=[CorpusEntry(name, is_file=os.path.isfile(name)) for name in public_names(plan.corpus.names)],
        indexes=[audit_entry(index) for index in plan.corpus.indexes],
        hosted=[each.audit_entry for each in plan.hosted],
        canaries=plan.canaries,
        baseline=plan.baseline.entry if plan.baseline else None,
        cutoffs=plan.cutoffs,
        warnings=plan.warnings,
    )


def _baseline(request: Request) -> "Baseline | None":
    if request.baseline is None:
        return None
    from integrity.audit.changes.baseline import read_baseline  # it imports pyarrow, which a share is otherwise spared

    return read_baseline(request.baseline, request.output)


def _cutoffs(selected: Sequence[LoadedBenchmark], models: Sequence[str], registry: Registry) -> list[Cutoff]:
    """Compare the date of each benchmark with the dates of each model of --model."""
    model_snapshots = [snapshot for name in models for snapshot in snapshots(name, registry)]
    return [
        compare_dates(
            snapshot.model,
            publication_named(_registered_name(each, registry), registry),
            registry,
            snapshot.alias,
            each.benchmark.origin.pinned_name if each.benchmark.origin else each.benchmark.path,
        )
        for each in selected
        for snapshot in model_snapshots
    ]


def _registered_name(selected: LoadedBenchmark, registry: Registry) -> str:
    """Return the name to look up. A user's own registry may know the benchmark by its former one."""
    return selected.former_name if registry.benchmarks.task(selected.former_name) else selected.benchmark.name
