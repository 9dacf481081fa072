"""A benchmark as a scan holds it: its items, and its records as lines of JSON, which take far less memory."""

import dataclasses
import hashlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from integrity.benchmark.item import Benchmark
from integrity.benchmark.load import SelectedBenchmark
from integrity.benchmark.selection.select import Selection
from integrity.files import compact_json, printable

_RECORD_ENCODER = msgspec.json.Encoder(enc_hook=str)


class LoadedBenchmark(NamedTuple):
    """A `SelectedBenchmark` whose files have let go of their `records`, with what a scan needs of those."""

    benchmark: Benchmark
    selection: Selection
    former_name: str
    former_id_prefixes: list[tuple[str | None, int]]
    record_lines: bytes | memoryview
    """The record from which each item was read, as JSON Lines. The clean subsets are made of these."""
    items_digest: str
    """The benchmark's own `sha256` leaves out parts that are searched, such as passages. This does not."""
    records_digest: str

    def records(self) -> list[bytes]:
        """Return each item's record as JSON."""
        return bytes(self.record_lines).split(b"\n")


def for_scan(selected: SelectedBenchmark) -> LoadedBenchmark:
    benchmark = selected.benchmark
    record_lines = b"\n".join(map(_as_json, _records(benchmark)))
    files = [dataclasses.replace(file, records=[]) for file in benchmark.files]
    return LoadedBenchmark(
        benchmark=dataclasses.replace(benchmark, files=files),
        selection=dataclasses.replace(selected.selection, files=files),
        former_name=selected.former_name,
        former_id_prefixes=selected.former_id_prefixes,
        record_lines=record_lines,
        items_digest=hashlib.sha256(compact_json(benchmark.items)).hexdigest(),
        records_digest=hashlib.sha256(record_lines).hexdigest(),
    )


def _records(benchmark: Benchmark) -> Iterator[dict[str, Any]]:
    records = ((file, record) for file in benchmark.files for record in file.records)
    for (file, record), item in zip(records, benchmark.items, strict=True):
        if not file.header:  # its columns have no names, so they are named for the parts of an item
            answer = item.label or item.answer
            record = {"id": item.id, "question": item.question, "choices": item.choices, "answer": answer}
        if len(benchmark.files) > 1 and "subject" not in record:  # or the subset would lose which file it came from
            record = record | {"subject": item.subject}
        yield record


def _as_json(record: dict[str, Any]) -> bytes:
    try:
        return _RECORD_ENCODER.encode(record)
    except (UnicodeEncodeError, TypeError):  # it holds a lone surrogate, or a key that JSON cannot have
        return _RECORD_ENCODER.encode({str(key): value for key, value in printable(record).items()})
