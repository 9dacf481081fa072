"""Writes twins in their benchmark's layout, and a table that leads back to the originals."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from integrity.benchmark.item import Benchmark, BenchmarkFile, Item
from integrity.benchmark.twins import ORIGINAL_ID_FIELD, originals_path
from integrity.errors import InputError
from integrity.files import replacing_folder
from integrity.formatting import count
from integrity.records.read import read_records
from integrity.records.write import SUFFIXES, suffix_of, write_records
from integrity.workflows.perturb.twins import Twin

# A spreadsheet computes a cell that starts with one of these signs, unless the cell is a plain number.
_FORMULA = re.compile(r"\s*(?![-+][\d.,]+%?\s*$)[-+=@].", re.DOTALL)


def write_twins(benchmark: Benchmark, twins_by_file: Sequence[list[Twin]], target: Path) -> list[str]:
    """Write the twins, and return the id that each will have when `target` is read as a benchmark."""
    filled_files = [(file, twins) for file, twins in zip(benchmark.files, twins_by_file, strict=True) if twins]
    all_twins = [twin for twins in twins_by_file for twin in twins]
    row_ids = [str(row) for row in range(len(all_twins))]
    if benchmark.path and os.path.isdir(benchmark.path) and suffix_of(target) not in SUFFIXES:
        _write_folder(filled_files, benchmark.path, target)
        if len(filled_files) > 1:
            row_ids = [f"{file.stem}/{row}" for file, twins in filled_files for row in range(len(twins))]
    elif len(benchmark.files) == 1 and (benchmark.files[0].header or suffix_of(target) in (".csv", ".tsv")):
        _write_like(benchmark.files[0], all_twins, target)
    else:  # Several files go into one, or unnamed columns into a format that needs names.
        write_records(target, [_named_record(twin, file) for file, twins in filled_files for twin in twins])
    return [twin.item.id for twin in all_twins] if "id" in benchmark.fields else row_ids


def write_originals(twins: Sequence[Twin], twin_ids: Sequence[str], left_out: dict[str, str], target: Path) -> Path:
    """Write, beside the twins, a row for every item with its twin's id or its reason. Return that table's path."""
    rows = [
        {"id": twin_id, ORIGINAL_ID_FIELD: twin.item.id, "changes": "+".join(twin.changes), "reason": ""}
        for twin_id, twin in zip(twin_ids, twins, strict=True)
    ]
    rows += [
        {"id": "", ORIGINAL_ID_FIELD: item_id, "changes": "", "reason": reason} for item_id, reason in left_out.items()
    ]
    path = originals_path(target)
    write_records(path, rows)
    return path


def formula_warnings(twins_by_file: Sequence[list[Twin]], benchmark: Benchmark, target: Path) -> list[str]:
    """Warn of cells that a spreadsheet would compute. They are not escaped, since a harness reads them."""
    cells = [
        value
        for file, twins in zip(benchmark.files, twins_by_file, strict=True)
        if suffix_of(Path(file.path or "") if target.is_dir() else target) in (".csv", ".tsv")
        for twin in twins
        for value in twin.record.values()
        if isinstance(value, str) and _FORMULA.match(value)
    ]
    if not cells:
        return []
    return [
        f"{target}: a spreadsheet would take {count(len(cells), 'cell')} for formulas, such as {cells[0][:40]!r}. "
        "They are written unchanged for the harness, so import the file as text, or write JSON Lines."
    ]


def _write_folder(
    filled_files: Sequence[tuple[BenchmarkFile, list[Twin]]], benchmark_folder: str, target: Path
) -> None:
    """Give each file of the benchmark's folder a counterpart of the same name."""
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target}: exists and is not an empty folder. Remove it, or choose another with -o.")
    with replacing_folder(target) as folder:
        for file, twins in filled_files:
            _write_like(file, twins, folder / Path(file.path or "").relative_to(benchmark_folder))


def _write_like(file: BenchmarkFile, twins: Sequence[Twin], path: Path) -> None:
    """Write twins in the layout of their originals' file."""
    if file.header:
        records = [twin.record | {ORIGINAL_ID_FIELD: twin.item.id} for twin in twins]
    else:  # A harness reads a table without a header by position, so it must get no further column.
        records = [twin.record for twin in twins]
    wrapper = _json_wrapper(file) if suffix_of(path) == ".json" else None
    write_records(path, records, header=file.header, separator=file.separator, wrapper=wrapper)


def _json_wrapper(file: BenchmarkFile) -> Callable[[Any], dict[str, Any]] | None:
    """Where the records are one list inside a JSON object, keep the rest of that object, such as its canary."""
    document = read_records(Path(file.path)).document if file.path else None
    if not isinstance(document, dict):
        return None
    records_key = next((key for key, value in document.items() if value == file.records), None)
    if records_key is None:
        return None
    return lambda records: document | {records_key: records}


def _named_record(twin: Twin, file: BenchmarkFile) -> dict[str, Any]:
    record = twin.record if file.header else _record_of(twin.item)
    return record | {"subject": twin.item.subject, ORIGINAL_ID_FIELD: twin.item.id}


def _record_of(item: Item) -> dict[str, Any]:
    record: dict[str, Any] = {"question": item.question}
    if item.choices:
        record["choices"] = item.choices
    record["answer"] = item.label or item.answer
    return record
