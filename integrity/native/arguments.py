"""Takes a kernel's arguments apart into the scalars that numba's calling convention passes."""

import ctypes
from typing import Any, TypeVar, cast

import numpy as np

from integrity.native.kernel_types import Array

T = TypeVar("T")
Scalar = int | float

INTEGER_TYPES = (int, np.integer, np.bool_)
FLOAT_TYPES = (float, np.floating)


class Bound:
    """An argument that has already been taken apart."""

    def __init__(self, value: Any) -> None:
        self.value = value  # keeps the arrays alive, since the scalars hold only their addresses
        self.scalars: list[Scalar] = []
        kinds: list[Any] = []
        flatten((value,), self.scalars, kinds)
        self.kind = repr(kinds)  # a string, because it remembers its hash


def bound(value: T) -> T:
    """Prepare an argument that many calls share. The result can only be passed to kernels.

    Taking dozens of arrays apart costs more than a kernel's work on a small block does, so this does it once.
    """
    return cast(T, Bound(value))


def flatten(values: tuple[Any, ...], scalars: list[Scalar], kinds: list[Any]) -> None:
    """Append what is passed for the values to `scalars`, and what decides the code to compile to `kinds`."""
    for value in values:
        if isinstance(value, Bound):
            scalars += value.scalars
            kinds.append(value.kind)
        elif isinstance(value, np.ndarray):
            if not value.flags.c_contiguous:
                raise TypeError("kernels take only contiguous arrays")
            # The fields of numba's ArrayModel. The first two, a reference count and a Python object, stay null.
            scalars += (0, 0, value.size, value.itemsize, _address(value), *value.shape, *value.strides)
            kinds.append((value.dtype, value.ndim))
        elif isinstance(value, tuple):
            kinds.append((type(value), getattr(value, "_fields", len(value))))
            flatten(value, scalars, kinds)
        elif isinstance(value, INTEGER_TYPES):
            scalars.append(int(value))
            kinds.append(int)
        elif isinstance(value, FLOAT_TYPES):
            scalars.append(float(value))
            kinds.append(float)
        else:
            raise TypeError(f"kernels take arrays, integers, floats and tuples of those, not {type(value).__name__}")


def _address(array: Array) -> int:
    """The address of an array's data."""
    # A call passes dozens of arrays, and `ctypes.data` is several times slower than this way, where that works.
    if array.size and array.flags.writeable and array.dtype.names is None:
        return ctypes.addressof(ctypes.c_char.from_buffer(array))
    return int(array.ctypes.data)
