"""Emits the indexing and slicing of one-dimensional arrays, which are most of what kernels do.

The meaning is numba's. Its code serves any number of dimensions, so it writes 30 instructions for an element and 150
for a slice, which LLVM then has to reduce to these few.
"""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

_ZERO = ir.IntType(64)(0)


def is_flat(value_type: Any) -> bool:
    return isinstance(value_type, types.Array) and value_type.ndim == 1 and value_type.layout == "C"


class FlatArray:
    """An array of which `is_flat` holds, in the function that `builder` writes."""

    def __init__(self, context: Any, builder: Any, array_type: Any, value: Any) -> None:
        self._context = context
        self._builder = builder
        self._type = array_type
        self._value = value
        self._position_of = context.data_model_manager[array_type].get_field_position
        self._alignment = None if array_type.aligned else 1
        self._data = builder.extract_value(value, self._position_of("data"))
        self._length = builder.extract_value(value, [self._position_of("shape"), 0])

    def load(self, index: Any, is_signed: bool) -> Any:
        address = self._address(index, is_signed)
        return self._context.unpack_value(self._builder, self._type.dtype, address, self._alignment)

    def store(self, index: Any, is_signed: bool, element: Any) -> None:
        address = self._address(index, is_signed)
        self._context.pack_value(self._builder, self._type.dtype, element, address, self._alignment)

    def sliced(self, start: Any, stop: Any) -> Any:
        builder = self._builder
        start, stop = (self._clamped(self._from_the_front(index)) for index in (start, stop))
        length = self._not_negative(builder.sub(stop, start))
        view = builder.insert_value(self._value, builder.gep(self._data, [start]), self._position_of("data"))
        view = builder.insert_value(view, length, self._position_of("nitems"))
        return builder.insert_value(view, length, [self._position_of("shape"), 0])

    def _address(self, index: Any, is_signed: bool) -> Any:
        if is_signed:
            index = self._from_the_front(index)
        if self._context.enable_boundscheck:
            cgutils.do_boundscheck(self._context, self._builder, index, self._length)
        return self._builder.gep(self._data, [index])

    def _from_the_front(self, index: Any) -> Any:
        builder = self._builder
        return builder.select(builder.icmp_signed("<", index, _ZERO), builder.add(index, self._length), index)

    def _clamped(self, index: Any) -> Any:
        index = self._not_negative(index)
        return self._builder.select(self._builder.icmp_signed(">", index, self._length), self._length, index)

    def _not_negative(self, number: Any) -> Any:
        return self._builder.select(self._builder.icmp_signed("<", number, _ZERO), _ZERO, number)
