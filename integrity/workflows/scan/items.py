"""Writes the two tables that have a row for each item: benchmark.parquet and items.parquet."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

from integrity.audit import tables
from integrity.audit.tally import ItemResult, result_columns
from integrity.benchmark.item import Benchmark, Item
from integrity.files import printable
from integrity.workflows.scan.plan import Plan

_RECORD_ENCODER = msgspec.json.Encoder(enc_hook=str)


def write_benchmark_table(folder: Path, plan: Plan, why_unchecked: Sequence[str | None], records: list[str]) -> None:
    """Write the items as they were scanned, so that the audit can be used without the benchmark's files."""
    columns = {name: [getattr(item, name) for item in plan.items] for name in Item._fields}
    columns["unused"] = [[{"field": field, "text": text} for field, text in item.unused] for item in plan.items]
    tables.write(
        folder,
        "benchmark",
        {**columns, "benchmark": plan.benchmark_names, "unchecked": why_unchecked, "record": records},
    )


def write_items_table(folder: Path, plan: Plan, results: Sequence[ItemResult]) -> None:
    """Write each item's verdict. This table has none of the items' text, so it can be published."""
    columns: tables.Columns = {
        "benchmark": plan.benchmark_names,
        "id": [item.id for item in plan.items],
        "row": [row for benchmark in plan.benchmarks for row in benchmark.rows],
        "subject": [item.subject for item in plan.items],
        "new": [None] * len(plan.items),  # It is filled in once any review has been applied.
    }
    tables.write(folder, "items", {**columns, **result_columns(results)})


def records_as_json(benchmarks: Sequence[Benchmark]) -> list[str]:
    """Return the record from which each item was read, as a line of JSON. The clean subsets are made of these."""
    return [_as_json(record) for benchmark in benchmarks for record in _records(benchmark)]


def _records(benchmark: Benchmark) -> Iterator[dict[str, Any]]:
    records = ((file, record) for file in benchmark.files for record in file.records)
    for (file, record), item in zip(records, benchmark.items, strict=True):
        if not file.header:  # its columns have no names, so they are named for the parts of an item
            answer = item.label or item.answer
            record = {"id": item.id, "question": item.question, "choices": item.choices, "answer": answer}
        if len(benchmark.files) > 1 and "subject" not in record:  # or the subset would lose which file it came from
            record = record | {"subject": item.subject}
        yield record


def _as_json(record: dict[str, Any]) -> str:
    try:
        encoded = _RECORD_ENCODER.encode(record)
    except (UnicodeEncodeError, TypeError):  # it holds a lone surrogate, or a key that JSON cannot have
        encoded = _RECORD_ENCODER.encode({str(key): value for key, value in printable(record).items()})
    return encoded.decode()
