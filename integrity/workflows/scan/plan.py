"""Checks what the user asked for and works out what to read, before anything is written."""

import dataclasses
import filecmp
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from corpora_adapters.discover import Listing, discover
from corpora_adapters.reader import PieceReader
from corpora_adapters.shards import Piece, Shard
from integrity.audit import folder
from integrity.audit.manifest import CanaryEntry, Reworded
from integrity.benchmark.fields import Fields
from integrity.benchmark.item import Benchmark
from integrity.benchmark.load import load
from integrity.errors import InputError
from integrity.registry.store import Registry
from integrity.registry.verdict import Cutoff, judge
from integrity.workflows.cutoff import material_named, snapshots

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"  # sentence-transformers/all-MiniLM-L6-v2, exported to ONNX
SIMILARITY = 0.76  # set by perf/reworded.py
MEMORY = "<memory>"
_PEEKED = 8  # shards in which the text fields are looked for


@dataclass(frozen=True)
class Request:
    benchmarks: Sequence[Any]
    corpora: Sequence[str]  # paths, patterns and URLs
    memory: Any  # or else the documents themselves
    output: Path
    fields: Fields = Fields()  # noqa: RUF009  (frozen)
    text_fields: tuple[str, ...] = ()
    canaries: tuple[str, ...] = ()
    workers: int | None = None
    models: tuple[str, ...] = ()
    registries: tuple[Any, ...] = ()
    rules: tuple[str, ...] = ()
    reworded: Reworded | None = None


@dataclass(frozen=True)
class Plan:
    benchmarks: list[Benchmark]
    canaries: list[CanaryEntry]
    corpora: list[str]  # the user's arguments
    listing: Listing
    memory: Any  # the corpus, if it is not in files
    warnings: list[str]
    cutoffs: list[Cutoff]


def rewording(wanted: bool, model: str | None, similarity: float | None) -> Reworded | None:
    if (model or similarity is not None) and not wanted:
        raise InputError("--embedding-model and --similarity belong to --reworded. Give that too.")
    if similarity is not None and not 0 < similarity <= 1:
        raise InputError(f"--similarity {similarity:g}: give a number above 0 and up to 1.")
    return Reworded(model or DEFAULT_MODEL, similarity or SIMILARITY) if wanted else None


def make_plan(request: Request) -> Plan:
    if request.workers is not None and request.workers < 1:
        raise InputError(f"--workers is {request.workers}. Give 1 or more, or leave it out to use every core.")
    folder.check_claimable(request.output)
    benchmarks = _named_apart([load(source, request.fields) for source in request.benchmarks])
    warnings = [warning for benchmark in benchmarks for warning in benchmark.warnings]
    registry = Registry(request.registries)
    models = [entry for name in request.models for entry in snapshots(name, registry)]
    cutoffs = [
        judge(model, material_named(benchmark.name, registry), registry, alias)
        for benchmark in benchmarks
        for model, alias in models
    ]
    canaries = _canaries(benchmarks, request.canaries, registry)
    arguments = list(request.corpora)
    if not arguments:
        listing = Listing([Shard(MEMORY, MEMORY, None, "")])
        return Plan(benchmarks, canaries, [MEMORY], listing, request.memory, warnings, cutoffs)

    files = [Path(part.path) for benchmark in benchmarks for part in benchmark.parts if part.path]
    own = {path.resolve() for path in files}
    output = request.output.resolve()
    if inside := next((path for path in own if output in path.parents), None):
        raise InputError(
            f"{inside}: lies in the audit folder that this scan would rewrite. Choose another folder with -o."
        )
    names = {path.name for path in own} | {path.name for path in files}

    def exclude(path: Path) -> str:
        if path.is_dir():
            return (
                "it is an audit, which holds the benchmark" if folder.is_audit(path) or path.resolve() == output else ""
            )
        return (
            "it is the benchmark file itself"
            if (path.name in names or path.is_symlink()) and path.resolve() in own
            else ""
        )

    listing = discover(arguments, lambda path: exclude(path) or _in_audit(path))
    if not listing.shards:
        raise no_documents([(entry.name, entry.reason) for entry in listing.skipped], arguments)
    warnings += listing.warnings
    warnings += [
        f"{entry.name} was left out of the corpus: {entry.reason}."
        for entry in listing.skipped
        if entry.status == "excluded" and Path(entry.name).resolve() != output
    ][:20]
    warnings += _copies(files, listing.shards)
    _check_text_fields(listing.shards, request.text_fields)
    return Plan(benchmarks, canaries, arguments, listing, None, warnings, cutoffs)


def no_documents(reasons: Sequence[tuple[str, str]], corpora: Sequence[str]) -> InputError:
    listed = "".join(f"\n  {name}: {reason}" for name, reason in reasons[:10])
    more = f"\n  and {len(reasons) - 10} more" if len(reasons) > 10 else ""
    return InputError(
        f"no documents were read from {', '.join(corpora[:5])}, so nothing can be called clean. "
        f"Give a corpus that holds text.{listed}{more}"
    )


def _in_audit(path: Path) -> str:
    """For the files that a pattern such as `**/*.jsonl` leads to directly."""
    near = [parent for parent in path.parents[:2] if (parent / "audit.json").exists()]
    if any(folder.is_audit(parent) for parent in near):
        return "it is part of an audit, which holds the benchmark"
    return ""


def _named_apart(benchmarks: list[Benchmark]) -> list[Benchmark]:
    named: list[Benchmark] = []
    for benchmark in benchmarks:
        name = benchmark.name
        if benchmark.path and sum(other.name == name for other in benchmarks) > 1:
            path = Path(benchmark.path).absolute()
            name = f"{path.parent.name}/{path.name}"
        if any(other.name == name for other in named):
            name = f"{name}-{len(named) + 1}"
        named.append(dataclasses.replace(benchmark, name=name))
    return named


def _canaries(benchmarks: Sequence[Benchmark], given: Sequence[str], registry: Registry) -> list[CanaryEntry]:
    for canary in given:
        if sum(map(str.isalnum, canary)) < 4:
            raise InputError(f"--canary {canary!r} is too short to search for. Give the whole canary string.")
    sources = dict.fromkeys(given, "--canary")
    for benchmark in benchmarks:
        sources |= {canary: benchmark.name for canary in benchmark.canaries if sum(map(str.isalnum, canary)) >= 8}
    owners: dict[str, list[str]] = {}
    for entry in registry.benchmarks.entries.values():
        if sum(map(str.isalnum, entry.canary)) >= 8 and not any(
            entry.canary in canary.split() or entry.canary == canary for canary in sources
        ):
            owners.setdefault(entry.canary, []).append(entry.id)
    known = [CanaryEntry(canary, ", ".join(names), from_registry=True) for canary, names in owners.items()]
    return [CanaryEntry(canary, source) for canary, source in sources.items()] + known


def _copies(files: Sequence[Path], shards: Sequence[Shard]) -> list[str]:
    by_size = {path.stat().st_size: path for path in files if path.is_file()}
    return [
        f"{shard.name} is a byte-for-byte copy of the benchmark file {by_size[shard.size]}."
        for shard in shards
        if shard.size in by_size
        and not shard.is_remote
        and os.access(shard.location, os.R_OK)
        and filecmp.cmp(shard.location, by_size[shard.size], shallow=False)
    ][:20]


def _check_text_fields(shards: Sequence[Shard], fields: tuple[str, ...]) -> None:
    """A misspelt field is caught now, on the first records of a few shards, rather than after the scan."""
    keys: set[str] = set()
    rereadable = [shard for shard in shards if shard.size is not None and fields]
    for shard in rereadable[:: max(1, len(rereadable) // _PEEKED)]:
        reader = PieceReader(Piece(shard), fields)
        batch = next(iter(reader), None)
        if batch is not None and reader.reading.keys and reader.coverage.without_field < len(batch.rows):
            return
        if (
            batch is not None
            and reader.coverage.format not in ("text", "warc", "notebook")
            and not reader.coverage.without_field
        ):
            return
        keys |= reader.reading.keys
    if keys:
        raise InputError(
            f"{rereadable[0].name}: its first records have no field {' or '.join(map(repr, fields))}. "
            f"Their keys are {', '.join(sorted(keys))}. Correct --text-field, or leave it out to scan all text."
        )
