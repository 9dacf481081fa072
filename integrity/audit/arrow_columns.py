"""Makes Arrow's arrays of Python values, without importing pandas.

`pyarrow.array` imports pandas wherever that is installed, only to ask whether it was given a Series. That takes 0.3 s,
which is a third of what a scan does besides reading. So the few types of an audit's columns are laid out here, as
https://arrow.apache.org/docs/format/Columnar.html describes them.
"""

import itertools
from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
import pyarrow as pa

_NUMBERS = {pa.int64(): np.int64, pa.float64(): np.float64}
_OFFSETS_OF_TEXTS: dict[pa.DataType, Any] = {pa.string(): np.int32, pa.large_string(): np.int64}


def column_of(values: Sequence[Any], column_type: pa.DataType) -> Any:
    """Do as `pyarrow.array` does. None is a missing value, and a lone surrogate raises `UnicodeEncodeError`."""
    try:
        return _array_of(values, column_type)
    except OverflowError:  # Arrow divides a column that is too long for its offsets.
        return pa.array(values, column_type)


def _array_of(values: Sequence[Any], column_type: pa.DataType) -> pa.Array:
    is_present = [value is not None for value in values]
    if not any(is_present):
        return pa.nulls(len(values), column_type)
    validity = None if all(is_present) else _bits(is_present)
    children = None
    if column_type in _NUMBERS:
        numbers = values if validity is None else [0 if value is None else value for value in values]
        buffers = [pa.py_buffer(np.array(numbers, _NUMBERS[column_type]))]
    elif column_type == pa.bool_():
        buffers = [_bits(values)]
    elif column_type in _OFFSETS_OF_TEXTS:
        texts = values if validity is None else [text or "" for text in values]
        buffers = _buffers_of_texts(texts, _OFFSETS_OF_TEXTS[column_type])
    elif pa.types.is_list(column_type):
        lists = [inner or () for inner in values]
        buffers = [_offsets(lists, np.int32)]
        children = [_array_of(list(itertools.chain.from_iterable(lists)), column_type.value_type)]
    elif pa.types.is_struct(column_type):
        buffers = []
        children = [
            _array_of([record[field.name] if record else None for record in values], field.type)
            for field in column_type
        ]
    else:
        return pa.array(values, column_type)
    return pa.Array.from_buffers(column_type, len(values), [validity, *buffers], children=children)


def _buffers_of_texts(texts: Sequence[str], offset_type: Any) -> list[pa.Buffer]:
    if all(map(str.isascii, texts)):  # Each character is a byte then, so all can be encoded in one call.
        return [_offsets(texts, offset_type), pa.py_buffer("".join(texts).encode())]
    encoded = list(map(str.encode, texts))
    return [_offsets(encoded, offset_type), pa.py_buffer(b"".join(encoded))]


def _bits(flags: Sequence[Any]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(np.fromiter(flags, np.bool_, len(flags)), bitorder="little"))


def _offsets(elements: Sequence[Sized], offset_type: Any) -> pa.Buffer:
    """Return where each element starts if they are joined, and where the last one ends."""
    offsets = np.append(0, np.cumsum(np.fromiter(map(len, elements), np.int64, len(elements))))
    if offsets[-1] > np.iinfo(offset_type).max:
        raise OverflowError
    return pa.py_buffer(offsets.astype(offset_type))
