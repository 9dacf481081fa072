"""Writes the items as scanned into the audit."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from integrity.audit import tables
from integrity.benchmark.item import Benchmark
from integrity.files import printable


def write(folder: Path, benchmarks: Sequence[Benchmark], unchecked: dict[int, str]) -> list[bytes]:
    """Returns each item's own record."""
    items = [item for benchmark in benchmarks for item in benchmark.items]
    records = [record for benchmark in benchmarks for record in _records(benchmark)]
    columns = {
        name: [getattr(item, name) for item in items]
        for name in ("id", "question", "choices", "answer", "context", "label")
    }
    tables.write(
        folder,
        "benchmark",
        columns
        | {
            "benchmark": [benchmark.name for benchmark in benchmarks for _ in benchmark.items],
            "unchecked": [unchecked.get(item) for item in range(len(items))],
            "record": records,
        },
    )
    return records


def _records(benchmark: Benchmark) -> list[bytes]:
    """Each item's own record as JSON. A table without a header has no names, so its columns take their roles'."""
    encode = msgspec.json.Encoder(enc_hook=str).encode
    items = iter(benchmark.items)
    encoded = []
    for part in benchmark.parts:
        for record, item in zip(part.records, items, strict=False):
            kept = (
                record
                if part.header
                else {
                    "id": item.id,
                    "question": item.question,
                    "choices": item.choices,
                    "answer": item.label or item.answer,
                }
            )
            kept = kept | {"subject": item.subject} if len(benchmark.parts) > 1 and "subject" not in kept else kept
            try:
                encoded.append(encode(kept))
            except (UnicodeEncodeError, TypeError):
                encoded.append(encode({str(key): printable(value) for key, value in printable(kept).items()}))
    return encoded
