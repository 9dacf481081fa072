"""Loads the benchmarks of a scan, each with the split and subset that apply to it, and names them."""

import dataclasses
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from integrity.audit.manifest import BenchmarkEntry
from integrity.benchmark.fields import Fields
from integrity.benchmark.selection import Wanted
from integrity.benchmark.selection.select import NotOfferedError
from integrity.errors import InputError
from integrity.workflows.benchmark_source import with_groups_expanded
from integrity.workflows.scan.loaded import LoadedBenchmark
from integrity.workflows.scan.loaded_cache import Source, load_afresh, loader_for
from integrity.workflows.scan.suite import SuiteBenchmark
from integrity.workflows.toml_schema import refuse_problems

_FLAG_THAT_IS_A_KEY = re.compile(r"--(question|answer|choices|context|id|split|subset)\b( all\b)?")


_Load = Callable[[Source], LoadedBenchmark]


def load_benchmarks(
    sources: Sequence[Any], asked: Fields, wanted: Wanted, *, use_cache: bool = False, workers: int = 1
) -> list[LoadedBenchmark]:
    """Load each benchmark. Those of a suite come first, and have their own names and settings."""
    entries = [source for source in sources if isinstance(source, SuiteBenchmark)]
    outside = with_groups_expanded([source for source in sources if not isinstance(source, SuiteBenchmark)])
    load: _Load = load_afresh
    if use_cache:
        load = loader_for([*map(_source_of, entries), *(Source(each, asked, wanted) for each in outside)], workers)
    of_suite = _load_suite(entries, load)
    others = _load_with_flags(outside, asked, wanted, load)
    names_in_suite = {selected.benchmark.name for selected in of_suite}
    for selected in others:
        if selected.benchmark.name in names_in_suite:
            raise InputError(
                f"The suite already has a benchmark called {selected.benchmark.name}. "
                "Leave this one out, or add it to the suite under another name."
            )
    return [*of_suite, *others]


def _source_of(entry: SuiteBenchmark) -> Source:
    return Source(entry.source, entry.fields, entry.wanted)


def _load_suite(entries: Sequence[SuiteBenchmark], load: _Load) -> list[LoadedBenchmark]:
    """Load a suite's benchmarks. All that cannot be loaded are named at once, so that one edit mends the file."""
    loaded, problems = [], []
    for entry in entries:
        try:
            loaded.append(_load_from_suite(entry, load))
        except InputError as error:
            problems.append(f"benchmarks.{entry.name}: {_with_keys_for_flags(str(error))}")
    if problems:
        refuse_problems(entries[0].suite_path, problems)
    return loaded


def _load_from_suite(entry: SuiteBenchmark, load: _Load) -> LoadedBenchmark:
    selected = load(_source_of(entry))
    warnings = tuple(map(_with_keys_for_flags, selected.benchmark.warnings))
    notes = list(map(_with_keys_for_flags, selected.selection.notes))
    return selected._replace(
        benchmark=dataclasses.replace(selected.benchmark, name=entry.name, warnings=warnings),
        selection=dataclasses.replace(selected.selection, notes=notes),
        former_name=entry.name,
    )


def _with_keys_for_flags(message: str) -> str:
    """Reword a remedy for a suite, where a key of the benchmark's table does what a flag does elsewhere."""
    return _FLAG_THAT_IS_A_KEY.sub(lambda flag: f'`{flag[1]} = "all"`' if flag[2] else f"the key `{flag[1]}`", message)


def _load_with_flags(sources: Sequence[Any], asked: Fields, wanted: Wanted, load: _Load) -> list[LoadedBenchmark]:
    """Load benchmarks that share the flags. --split and --subset apply to those that have the name, and one must."""
    refusals: dict[str, list[str]] = {"split": [], "subset": []}
    loaded = []
    for source in sources:
        source = list(source) if isinstance(source, Iterator) else source  # It may have to be read twice.
        applying = wanted
        warnings = []
        while True:
            try:
                selected = load(Source(source, asked, applying))
                break
            except NotOfferedError as error:
                refusals[error.flag].append(str(error))
                if len(refusals[error.flag]) == len(sources):
                    raise InputError(" ".join(refusals[error.flag])) from None
                warnings.append(f"{error.fact}, so --{error.flag} does not apply to it.")
                applying = dataclasses.replace(applying, **{error.flag: None})
        benchmark = dataclasses.replace(selected.benchmark, warnings=(*warnings, *selected.benchmark.warnings))
        loaded.append(selected._replace(benchmark=benchmark))
    return _with_distinct_names(loaded)


def manifest_entry(selected: LoadedBenchmark) -> BenchmarkEntry:
    benchmark, selection = selected.benchmark, selected.selection
    return BenchmarkEntry(
        items=len(benchmark.items),
        name=benchmark.name,
        path=benchmark.path,
        sha256=benchmark.sha256,
        fields=dict(benchmark.fields),
        unused_fields=list(benchmark.unused_fields),
        with_solution=sum(bool(item.solution) for item in benchmark.items),
        with_passage=sum(bool(item.context) for item in benchmark.items),
        split="+".join(selection.splits) or None,
        split_reason=selection.split_reason or None,
        split_by_column=selection.is_by_column,
        subsets=selection.subsets,
        origin=benchmark.origin,
        former_name=selected.former_name if selected.former_name != benchmark.name else None,
        former_id_prefixes=selected.former_id_prefixes or None,
    )


def _with_distinct_names(loaded: Sequence[LoadedBenchmark]) -> list[LoadedBenchmark]:
    """Give each benchmark its name, or where another has that too, the one that it has by its path."""
    paths = [selected.benchmark.path for selected in loaded]
    former_names = _told_apart([selected.former_name for selected in loaded], paths)
    names = [selected.benchmark.name for selected in loaded]
    renamed = []
    for index, selected in enumerate(loaded):
        others = [*names[:index], *names[index + 1 :], *former_names[:index], *former_names[index + 1 :]]
        name = former_names[index] if names[index] in others else names[index]
        benchmark = dataclasses.replace(selected.benchmark, name=name)
        renamed.append(selected._replace(benchmark=benchmark, former_name=former_names[index]))
    return renamed


def _told_apart(names: Sequence[str], paths: Sequence[str | None]) -> list[str]:
    """Tell apart benchmarks of one name, such as two test.jsonl: by their folders if that does, else by a number."""
    distinct: list[str] = []
    for name, path in zip(names, paths, strict=True):
        if path and names.count(name) > 1:
            absolute = Path(path).absolute()
            name = f"{absolute.parent.name}/{absolute.name}"
        if name in distinct:
            name = f"{name}-{len(distinct) + 1}"
        distinct.append(name)
    return distinct
