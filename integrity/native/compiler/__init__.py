"""Turns a kernel into object code. Only this package imports numba."""

from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba.core import types
from numba.core.compiler_lock import global_compiler_lock

from integrity.native import processor
from integrity.native.arguments import FLOAT_TYPES, Bound
from integrity.native.compiler import (
    linking,
    operations,  # noqa: F401  (importing it registers them with numba)
    translation,
)
from integrity.native.errors import KernelError


def compile_kernel(function: Callable[..., Any], arguments: tuple[Any, ...], parameter_count: int) -> tuple[str, bytes]:
    """The name of the function's symbol, and an object file that needs nothing of numba's.

    The code is for arguments of the same types as `arguments`, which the caller passes as `parameter_count` scalars.
    """
    symbol, module = optimised_module(function, arguments)
    _check_parameter_count(function.__name__, module.get_function(symbol), parameter_count)
    return symbol, processor.target_machine().emit_object(module)


def optimised_module(function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[str, Any]:
    """The name of the function's symbol, and an LLVM module that is ready for the code generator."""
    with global_compiler_lock:
        kernel, module = linking.linked(function, tuple(map(_numba_type, arguments)))
    symbol = kernel.symbol
    _check_result_type(function.__name__, kernel.result_type)
    _optimise(module, symbol)
    _check_needs_no_runtime(function.__name__, module)
    return symbol, module


def _optimise(module: Any, symbol: str) -> None:
    """Optimise with numba's settings. Only the kernel stays visible, so LLVM may drop the fields that no step reads."""
    translation.hide_all_but(module, symbol)
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.loop_vectorization = True
    options.slp_vectorization = False
    machine = processor.target_machine()
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)


def _numba_type(value: Any) -> Any:
    if isinstance(value, Bound):
        return _numba_type(value.value)
    if isinstance(value, np.ndarray):
        return types.Array(numba.from_dtype(value.dtype), value.ndim, "C")
    if isinstance(value, tuple):
        return types.BaseTuple.from_types(list(map(_numba_type, value)), type(value))  # type: ignore[attr-defined]
    return types.float64 if isinstance(value, FLOAT_TYPES) else types.int64


def _check_result_type(name: str, result_type: Any) -> None:
    """The caller reads the result as a 64-bit integer that was zero before the call, and only these types fit that."""
    plain_type = getattr(result_type, "literal_type", result_type)  # a constant has a type of its own
    if plain_type.name not in ("none", "bool", "int64", "uint64", "uint32", "uint16", "uint8"):
        raise TypeError(f"the kernel {name} returns {result_type}, but must return a 64-bit integer or nothing")


def _check_parameter_count(name: str, llvm_function: Any, expected: int) -> None:
    """A call with the wrong number of scalars would crash the process before the self-test could judge it."""
    actual = len(list(llvm_function.arguments))
    if actual != expected:
        raise KernelError(
            f"numba {numba.__version__} compiled the kernel {name} to take {actual} values instead of {expected}. "
            "Install eval-integrity again to get the versions of numba and llvmlite that it asks for."
        )


def _check_needs_no_runtime(name: str, module: Any) -> None:
    """Later runs load the code without numba. What LLVM's intrinsics need is checked by `symbols` at each load."""
    declared = [callee.name for callee in module.functions if callee.is_declaration]
    needed = [callee for callee in declared if not callee.startswith("llvm.")]
    if needed:
        raise KernelError(
            f"the kernel {name} calls {', '.join(needed)}, which only numba's runtime has. "
            "Rewrite it with loops over arrays that the caller passes in."
        )
