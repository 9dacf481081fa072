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
    validity = _bits([value is not None for value in values]) if None in values else None
    children = None
    if column_type in _NUMBERS:
        numbers = values if validity is None else [0 if value is None else value for value in values]
        buffers = [pa.py_buffer(np.array(numbers, _NUMBERS[column_type]))]
    elif column_type == pa.bool_():
        buffers = [_bits(values)]
    elif column_type in _OFFSETS_OF_TEXTS:
        encoded = [text.encode() if text else b"" for text in values]
        buffers = [_offsets(encoded, _OFFSETS_OF_TEXTS[column_type]), pa.py_buffer(b"".join(encoded))]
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


def _bits(flags: Sequence[Any]) -> pa.Buffer:
    return pa.py_buffer(np.packbits(np.fromiter(flags, np.bool_, len(flags)), bitorder="little"))


def _offsets(elements: Sequence[Sized], offset_type: Any) -> pa.Buffer:
    """Return where each element starts if they are joined, and where the last one ends."""
    offsets = np.append(0, np.cumsum(np.fromiter(map(len, elements), np.int64, len(elements))))
    if offsets[-1] > np.iinfo(offset_type).max:
        raise OverflowError
    return pa.py_buffer(offsets.astype(offset_type))
