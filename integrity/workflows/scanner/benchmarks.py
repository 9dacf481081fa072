"""Loads a scanner's benchmarks, in whichever form they are given."""

import logging
import os
from collections.abc import Mapping
from typing import Any

from integrity.benchmark.fields import Fields
from integrity.benchmark.item import Benchmark
from integrity.benchmark.selection import Wanted
from integrity.errors import InputError
from integrity.files import as_path
from integrity.workflows.arguments import paths_or_records
from integrity.workflows.scan.benchmarks import load_benchmarks
from integrity.workflows.scan.suite import Suite, read_suite

logger = logging.getLogger(__name__)


def load_for_scanner(
    benchmarks: Any, suite_path: "str | os.PathLike[str] | None", fields: Fields, wanted: Wanted
) -> tuple[list[Benchmark], tuple[str, ...]]:
    """Return the benchmarks, those of a suite first, and the text fields that the suite names."""
    if suite_path is None and _is_suite_file(benchmarks):
        benchmarks, suite_path = None, benchmarks
    if benchmarks is None and suite_path is None:
        raise InputError("There is no benchmark to scan for. Give one, or a suite.")
    if benchmarks is None and (fields != Fields() or wanted != Wanted()):
        raise InputError("A suite sets the fields, split and subset of each benchmark. Write them in its tables.")

    suite = Suite() if suite_path is None else read_suite(as_path(suite_path, "suite"))
    if suite.decisions and suite.decisions.exists():
        logger.warning(f"A scanner gives the verdicts before any review, so {suite.decisions} is not applied.")
    sources = [*suite.benchmarks, *([] if benchmarks is None else _sources(benchmarks))]
    return [selected.benchmark for selected in load_benchmarks(sources, fields, wanted)], suite.text_fields


def _is_suite_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and str(os.fspath(source)).lower().endswith(".toml")


def _sources(benchmarks: Any) -> list[Any]:
    """Tell a list of benchmarks from one benchmark that is a list of records or of questions.

    Strings that all could be names or paths are taken for those. Searching for a mistyped one would flag nothing.
    """
    paths, records = paths_or_records(benchmarks)
    if paths or not isinstance(records, list | tuple):
        return paths or [records]
    are_questions = all(isinstance(element, str) for element in records)
    are_records = all(isinstance(element, Mapping) and not _is_mapping_of_splits(element) for element in records)
    return [records] if are_questions or are_records else list(records)


def _is_mapping_of_splits(mapping: Mapping[Any, Any]) -> bool:
    return hasattr(mapping, "with_format")  # It is a `DatasetDict`.
