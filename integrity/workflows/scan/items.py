"""Writes the two tables that have a row for each item: benchmark.parquet and items.parquet."""

import operator
import pickle
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from integrity.audit import tables
from integrity.audit.layout import path_of
from integrity.audit.tally import ItemResult, result_columns
from integrity.benchmark.item import Item
from integrity.files import write_bytes
from integrity.native.sources import source_digest
from integrity.run.journal import key_of
from integrity.workflows.scan import cache_entries, prepared_cache
from integrity.workflows.scan.plan import Plan

_CODE_OF_BENCHMARK_TABLE = (
    "audit/arrow_columns.py",
    "audit/tables.py",
    "benchmark/item.py",
    "files.py",
    "workflows/scan/items.py",
    "workflows/scan/loaded.py",
)


def write_benchmark_table(folder: Path, plan: Plan, unchecked: Mapping[int, str]) -> None:
    """Write the items as they were scanned, so that the audit can be used without the benchmark's files."""
    key = _key_of_benchmark_table(plan, unchecked)
    content: memoryview | None = cache_entries.load(key) if key else None
    if content is None:
        content = _encode_benchmark_table(plan, unchecked)
        if key:
            cache_entries.save(key, pickle.PickleBuffer(content))
    write_bytes(path_of(folder, "benchmark"), content)


def cache_benchmark_table(plan: Plan, unchecked: Mapping[int, str]) -> None:
    """Put benchmark.parquet into the cache ahead of time. It does not depend on the corpus."""
    key = _key_of_benchmark_table(plan, unchecked)
    if key and not cache_entries.exists(key):
        cache_entries.save(key, pickle.PickleBuffer(_encode_benchmark_table(plan, unchecked)))


def _key_of_benchmark_table(plan: Plan, unchecked: Mapping[int, str]) -> str | None:
    """Name the table's entry in the cache. A small table has none."""
    if len(plan.items) < prepared_cache.LEAST_ITEMS:
        return None
    code = source_digest(_CODE_OF_BENCHMARK_TABLE), pa.__version__
    benchmarks = [(each.benchmark.name, each.items_digest, each.records_digest) for each in plan.selected]
    return key_of("benchmark table", code, benchmarks, sorted((item, str(why)) for item, why in unchecked.items()))


def _encode_benchmark_table(plan: Plan, unchecked: Mapping[int, str]) -> memoryview:
    columns: dict[str, list[Any]] = {name: list(map(operator.attrgetter(name), plan.items)) for name in Item._fields}
    columns["unused"] = [[{"field": field, "text": text} for field, text in unused] for unused in columns["unused"]]
    columns["benchmark"] = plan.benchmark_names
    columns["unchecked"] = list(map(unchecked.get, range(len(plan.items))))
    columns["record"] = list(map(bytes.decode, plan.records()))
    return tables.encode("benchmark", columns)


def write_items_table(folder: Path, plan: Plan, results: Sequence[ItemResult]) -> None:
    """Write each item's verdict. This table has none of the items' text, so it can be published."""
    columns: tables.Columns = {
        "benchmark": plan.benchmark_names,
        "id": plan.ids,
        "row": [row for benchmark in plan.benchmarks for row in benchmark.rows],
        "subject": [item.subject for item in plan.items],
        "new": [None] * len(plan.items),  # It is filled in once any review has been applied.
    }
    tables.write(folder, "items", {**columns, **result_columns(results)})
