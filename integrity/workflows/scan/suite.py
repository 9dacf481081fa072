"""Reads a suite file, which holds the benchmarks of a scan with their own settings. docs/suites.md describes it."""

import dataclasses
import glob
import logging
import os
from dataclasses import dataclass, field
from pathlib import Path

from integrity.audit.gate import Gate
from integrity.benchmark.fields import Fields
from integrity.benchmark.selection import Wanted
from integrity.errors import InputError
from integrity.hosted.services import is_hosted
from integrity.registry.catalogue import entries
from integrity.workflows.arguments import as_tuple
from integrity.workflows.benchmark_source import CatalogueName
from integrity.workflows.toml_schema import find_file, missing_file_remedy, read_with_schema, refuse_problems

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
_STANDARD_INPUT = "-"
# What the command line, or another tool, calls a key. The spelling is too far from the key's for it to be suggested.
_LIKELY_KEYS = {
    "config": "subset",
    "configuration": "subset",
    "dataset_name": "subset",
    "dataset_path": "path",
    "datasets": "benchmarks",
    "file": "path",
    "limit": "fail_above",
    "options": "choices",
    "passage": "context",
    "prompt": "question",
    "tasks": "benchmarks",
    "threshold": "fail_above",
}
_FLAGS_WITHOUT_KEYS = ("baseline", "canary", "model", "output", "registry", "reworded", "rules", "tokenizer", "workers")
_REMEDIES = {
    "name": "A benchmark has the name of its table, as in [benchmarks.NAME].",
    **{flag: f"Give --{flag} on the command line." for flag in _FLAGS_WITHOUT_KEYS},
}


@dataclass(frozen=True)
class _BenchmarkTable:
    """What a `[benchmarks.NAME]` table may say."""

    path: str | None = None  # or a name in the catalogue
    revision: str | None = None
    split: str | None = None
    subset: tuple[str, ...] = ()
    question: str | None = None
    answer: str | None = None
    choices: tuple[str, ...] = ()
    context: str | None = None
    id: str | None = None
    fail_above: str | None = None


@dataclass(frozen=True)
class _SuiteFile:
    """What a suite file may say."""

    format_version: int = FORMAT_VERSION
    corpora: tuple[str, ...] = ()
    text_fields: tuple[str, ...] = ()
    keep_fields: tuple[str, ...] = ()
    decisions: str | None = None
    fail_above: str | None = None
    benchmarks: dict[str, _BenchmarkTable] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class SuiteBenchmark:
    """One benchmark of a suite, with the settings that apply to it alone."""

    name: str
    source: Path | CatalogueName
    fields: Fields
    wanted: Wanted
    gate: Gate | None
    suite_path: Path


@dataclass(frozen=True, kw_only=True)
class Suite:
    """A suite file that has been checked. Its paths start at the working folder. `Suite()` stands for no file."""

    benchmarks: tuple[SuiteBenchmark, ...] = ()
    corpora: tuple[str, ...] = ()
    text_fields: tuple[str, ...] = ()
    keep_fields: tuple[str, ...] = ()
    decisions: Path | None = None
    gate: Gate | None = None


def read_suite(path: Path) -> Suite:
    """Read a suite file. Raises `InputError` with every mistake in it."""
    file = read_with_schema(path, _SuiteFile, FORMAT_VERSION, likely_keys=_LIKELY_KEYS, remedies=_REMEDIES)
    refuse_problems(path, _problems(file, path.parent))
    return Suite(
        benchmarks=tuple(_benchmark(name, table, path) for name, table in file.benchmarks.items()),
        corpora=tuple(_corpus_from(path.parent, corpus) for corpus in file.corpora),
        text_fields=file.text_fields,
        keep_fields=as_tuple(file.keep_fields, split=True),
        decisions=_path_from(path.parent, file.decisions) if file.decisions else None,
        gate=None if file.fail_above is None else Gate.parse(file.fail_above),
    )


def refuse_suite_as_benchmark(path: str) -> None:
    """Raise `InputError` for a TOML file that stands where a benchmark belongs."""
    if path.lower().endswith(".toml"):
        raise InputError(f"{path}: a TOML file is not a benchmark. If it is a suite, give it as --suite {path}.")


def _problems(file: _SuiteFile, folder: Path) -> list[str]:
    """List the mistakes in values that have the right type."""
    problems = []
    if not file.benchmarks:
        problems.append("has no benchmarks. Add a table such as [benchmarks.gsm8k].")
    if "" in file.corpora:
        problems.append("corpora: one of them is empty. Give a file, a folder, a glob or a URL.")
    limits = {"fail_above": file.fail_above}
    for name, table in file.benchmarks.items():
        limits[f"benchmarks.{name}.fail_above"] = table.fail_above
        if not name.strip():
            problems.append("benchmarks: one of them has no name. Write it as [benchmarks.NAME].")
        problems += [
            f"benchmarks.{name}.{key}: is empty. Give it a value, or remove it."
            for key, value in dataclasses.asdict(table).items()
            if value in ("", ("",)) and key != "fail_above"
        ]
        if table.path and not entries.find_task(table.path):
            if not find_file(folder, table.path):
                remedy = missing_file_remedy(folder, table.path)
                problems.append(f"benchmarks.{name}.path: there is no file {table.path!r}. {remedy}")
            elif table.revision:
                problems.append(f"benchmarks.{name}: a revision is for a benchmark of the catalogue. Remove it.")
    for key, limit in limits.items():
        try:
            if limit is not None:
                Gate.parse(limit, given_as=f"{key}:")
        except InputError as error:
            problems.append(str(error))
    return problems


def _benchmark(name: str, table: _BenchmarkTable, suite_path: Path) -> SuiteBenchmark:
    return SuiteBenchmark(
        name=name,
        source=_source(name, table, suite_path.parent),
        fields=Fields(
            question=table.question,
            answer=table.answer,
            choices=as_tuple(table.choices, split=True),
            context=table.context,
            id=table.id,
        ),
        wanted=Wanted.from_flags(table.split, table.subset),
        gate=None if table.fail_above is None else Gate.parse(table.fail_above),
        suite_path=suite_path,
    )


def _source(name: str, table: _BenchmarkTable, folder: Path) -> Path | CatalogueName:
    """As on the command line, a file or a folder wins over a name in the catalogue."""
    written = table.path or name
    path = None if table.revision else find_file(folder, written)
    if path and not table.path:
        logger.info(f"{name}: reading {path}, which has that name.")
    return path or CatalogueName(written, table.revision)


def _corpus_from(folder: Path, corpus: str) -> str:
    """Make a file, a folder or a glob start at the suite's folder, and leave any other kind of corpus as it is."""
    if "://" in corpus or is_hosted(corpus) or corpus == _STANDARD_INPUT:
        return corpus
    path = _path_from(folder, corpus)
    if glob.has_magic(corpus) and not os.path.exists(path):
        path = _path_from(Path(glob.escape(str(folder))), corpus)  # The folder's own name is no pattern.
    return str(path)


def _path_from(folder: Path, written: str) -> Path:
    """Find a path from the suite's folder, also if it was written on Windows."""
    return folder / os.path.expanduser(written.replace("\\", "/"))
