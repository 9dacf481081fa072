"""Loads, stores, counts of bits and plain comparisons."""

from typing import Any

from llvmlite import ir
from numba.core import types

from integrity.native import processor
from integrity.native.compiler.operations.registration import operation
from integrity.native.compiler.vectors import I1, I8, I32, I64, Memory, call_intrinsic, opaque


@operation(types.boolean)
def is_wide(builder: Any) -> Any:
    return I1(processor.has_wide_vectors())


@operation(types.uint64, Memory)
def load8(builder: Any, data: Memory) -> Any:
    return builder.load(data.address(8, pointee=I64), align=1)


@operation(types.void, Memory, types.uint64)
def store8(builder: Any, data: Memory, value: Any) -> None:
    builder.store(value, data.address(8, pointee=I64), align=1)


@operation(types.void, Memory, Memory)
def copy16(builder: Any, source: Memory, target: Memory) -> None:
    target.store(source.load(16))


@operation(types.void, Memory, Memory, types.int64)
def copy_eight_plus(builder: Any, source: Memory, target: Memory, addend: Any) -> None:
    target.store(source.load(8) + builder.trunc(addend, I32))


@operation(types.uint64, Memory, types.int64)
def equal_bytes(builder: Any, data: Memory, value: Any) -> Any:
    return opaque(builder, data.load().equals(builder.trunc(value, I8)).mask())


@operation(types.uint64, Memory, types.int64, types.int64)
def bytes_between(builder: Any, data: Memory, lowest: Any, highest: Any) -> Any:
    above_lowest = data.load() - builder.trunc(lowest, I8)  # a lower byte wraps around
    return opaque(builder, (~(above_lowest > builder.trunc(builder.sub(highest, lowest), I8))).mask())


@operation(types.int64, types.uint64)
def trailing_zeros(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, I1(0))  # the flag says that the result for zero is defined


@operation(types.int64, types.uint64)
def count_ones(builder: Any, bits: Any) -> Any:
    return builder.ctpop(bits)


@operation(types.void, Memory)
def prefetch(builder: Any, place: Memory) -> None:
    address = builder.bitcast(builder.gep(place.array.data, [place.index]), I8.as_pointer())
    for_reading, keep_in_every_cache, of_data = I32(0), I32(3), I32(1)
    call_intrinsic(builder, "llvm.prefetch.p0", ir.VoidType(), [address, for_reading, keep_in_every_cache, of_data])
