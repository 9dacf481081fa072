"""Corpora that Python hands over: lists of strings or dicts, Arrow tables, data frames and Hugging Face datasets."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa

from corpora_adapters import columns
from corpora_adapters.batch import Batch
from corpora_adapters.errors import InputError
from corpora_adapters.formats import Format
from corpora_adapters.source import Reading


def read(data: Any, reading: Reading) -> Iterator[Batch]:
    """Return the batches of a corpus in memory."""
    reading.account.format = Format.MEMORY.value
    table = _as_table(data)
    if table is None:
        return reading.batches(enumerate(as_records(data, "corpus")))
    return columns.read(table.to_batches(), reading)


def as_records(data: Any, what: str) -> Iterable[Any]:
    """Return the rows of anything that has rows. `what` names the data in an error, as "corpus" or "benchmark"."""
    table = _as_table(data)
    if table is not None:
        rows: list[Any] = table.to_pylist()
        return rows
    if isinstance(data, Mapping):
        if _is_mapping_of_columns(data):
            return [dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True)]
        raise InputError(
            f"the {what} is a mapping with the keys {list(data)[:10]}. Pass one split of it, or a list of records."
        )
    if not isinstance(data, Iterable) or isinstance(data, bytes):
        raise InputError(f"the {what} is a {type(data).__name__}. Pass a path, a list of dicts or strings, or a table.")
    # A Hugging Face dataset may have been set to give tensors in place of Python values.
    return data.with_format(None) if hasattr(data, "with_format") else data


def _as_table(data: Any) -> pa.Table | None:
    """Return the Arrow table behind a table or a data frame, and None for anything else."""
    if isinstance(data, pa.Table):
        return data
    if isinstance(data, pa.RecordBatch):
        return pa.Table.from_batches([data])
    is_hugging_face_dataset = hasattr(data, "with_format")
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns") and not is_hugging_face_dataset:
        return pa.table(data)
    return None


def _is_mapping_of_columns(data: Mapping[Any, Any]) -> bool:
    are_lists = all(isinstance(column, list) for column in data.values())
    return are_lists and len({len(column) for column in data.values()}) == 1
