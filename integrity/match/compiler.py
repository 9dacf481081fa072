"""The only module that imports numba. It turns a kernel into object code for `jit` to keep.

The vector operations are plain LLVM, so they compile for any processor.
"""

from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, register_jitable, type_callable

from integrity.match import jit, machine
from integrity.match.machine import LANES

# Kernels never allocate, so reference counting is off: it costs more than most of them do.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
_I8, _I64 = ir.IntType(8), ir.IntType(64)
_VECTOR = ir.VectorType(_I8, LANES)


def compile_kernel(function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[bytes, bytes]:
    """The name of the function's symbol, and an object file that needs nothing of numba's."""
    while jit.STEPS:
        callee, merged = jit.STEPS.pop()
        register_jitable(forceinline=merged, **_OPTIONS)(callee)
    signature = tuple(map(_type_of, arguments))
    dispatcher = numba.njit(signature, **_OPTIONS)(function)
    module = llvm.parse_assembly(dispatcher.inspect_llvm(signature))
    # Loading code with an unknown symbol aborts the process, so say it here instead.
    if needs := [
        callee.name for callee in module.functions if callee.is_declaration and not callee.name.startswith("llvm.")
    ]:
        raise RuntimeError(f"the kernel {function.__name__} calls {needs}, which only numba's runtime has")
    return dispatcher.overloads[signature].fndesc.llvm_func_name.encode(), jit.target_machine().emit_object(module)


def _type_of(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return types.Array(numba.from_dtype(value.dtype), value.ndim, "C")
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([_type_of(field) for field in value], type(value))  # type: ignore[attr-defined]
    return types.int64


def _operation(result: Any, *arguments: Any) -> Callable[[Callable[..., Any]], None]:
    """Make `emit(context, builder, signature, values)` the code of its namesake in `machine`. None is any array."""

    def define(emit: Callable[..., Any]) -> None:
        def typed(*given: Any) -> Any:
            return result(*(wanted or actual for wanted, actual in zip(arguments, given, strict=True)))

        by_arity = {1: lambda a: typed(a), 2: lambda a, b: typed(a, b), 4: lambda a, b, c, d: typed(a, b, c, d)}
        operation = getattr(machine, emit.__name__)
        type_callable(operation)(lambda context: by_arity[len(arguments)])
        lower_builtin(operation, *(wanted or types.Array for wanted in arguments))(emit)

    return define


def _address(context: Any, builder: Any, kind: Any, place: Any, as_type: Any, size: int) -> Any:
    array, at = place
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for edge in (at, builder.add(at, _I64(size - 1))):
            cgutils.do_boundscheck(context, builder, edge, view.nitems)
    return builder.bitcast(builder.gep(view.data, [at]), as_type.as_pointer())


def _each(value: int) -> Any:
    return ir.Constant(_VECTOR, [value] * LANES)


def _between(builder: Any, vector: Any, low: str, high: str) -> Any:
    return builder.icmp_unsigned("<=", builder.sub(vector, _each(ord(low))), _each(ord(high) - ord(low)))


@_operation(types.uint64, None, types.int64)
def load8(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.load(_address(context, builder, signature.args[0], values, _I64, 8), align=1)


@_operation(types.void, None, types.int64, None, types.int64)
def copy16(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    wide = ir.VectorType(_I8, 16)
    row = builder.load(_address(context, builder, signature.args[0], values[:2], wide, 16), align=1)
    builder.store(row, _address(context, builder, signature.args[2], values[2:], wide, 16), align=1)
    return context.get_dummy_value()


@_operation(types.uint64, None, types.int64, None, types.int64)
def copy_lowered(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    vector = builder.load(_address(context, builder, signature.args[0], values[:2], _VECTOR, LANES), align=1)
    lowered = builder.select(_between(builder, vector, "A", "Z"), builder.or_(vector, _each(32)), vector)
    builder.store(lowered, _address(context, builder, signature.args[2], values[2:], _VECTOR, LANES), align=1)
    special = builder.icmp_signed("<", vector, _each(0))
    for character in "\\&%>":
        special = builder.or_(special, builder.icmp_unsigned("==", vector, _each(ord(character))))
    closing, opening = (builder.bitcast(builder.icmp_unsigned("==", vector, _each(byte)), _I64) for byte in b"](")
    links = builder.and_(closing, builder.or_(builder.lshr(opening, _I64(1)), _I64(1 << 63)))
    return builder.or_(builder.bitcast(special, _I64), links)


@_operation(types.uint64, None, types.int64)
def word_mask(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    vector = builder.load(_address(context, builder, signature.args[0], values, _VECTOR, LANES), align=1)
    plain = builder.or_(_between(builder, vector, "a", "z"), _between(builder, vector, "0", "9"))
    return builder.bitcast(builder.or_(plain, builder.icmp_signed("<", vector, _each(0))), _I64)


@_operation(types.int64, types.uint64)
def trailing_zeros(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.cttz(values[0], ir.IntType(1)(0))


@_operation(types.int64, types.uint64)
def count_ones(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.ctpop(values[0])


@_operation(types.void, None, types.int64)
def prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address = builder.gep(context.make_array(signature.args[0])(context, builder, values[0]).data, [values[1]])
    pointer, word = _I8.as_pointer(), ir.IntType(32)
    declared = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
    function = cgutils.get_or_insert_function(builder.module, declared, "llvm.prefetch.p0")
    builder.call(function, [builder.bitcast(address, pointer), word(0), word(3), word(1)])  # a read, of data, to keep
    return context.get_dummy_value()
