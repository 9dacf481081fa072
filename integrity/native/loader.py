"""Gets a function's machine code from the cache or the compiler, loads it into this process, and calls it."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm

from integrity.native import cache, dependencies, first_run, processor, symbols
from integrity.native.arguments import Scalar, flatten

# The status codes of numba's calling convention for a function that returned a value, and one that returned None.
_SUCCESS_CODES = (0, -2)
# Each function takes two addresses before its arguments: for its result, and for a description of an exception.
_Outcome = ctypes.c_int64 * 2
_engines: list[Any] = []  # each owns the memory of one kernel's code, so none may be collected


def native_function(function: Callable[..., Any], before_loading: Callable[[], None]) -> Callable[..., int]:
    """A callable that runs the function as machine code, which is loaded once for each combination of types."""
    variants: dict[tuple[Any, ...], Any] = {}
    first_run.not_loaded.add(function)

    @functools.wraps(function)
    def call(*arguments: Any) -> int:
        scalars: list[Scalar] = []
        kinds: list[Any] = []
        flatten(arguments, scalars, kinds)
        variant = variants.get(tuple(kinds))
        if variant is None:
            before_loading()
            variant = variants[tuple(kinds)] = _load(function, arguments, scalars, kinds)
        outcome = _Outcome()
        result_address = ctypes.addressof(outcome)
        if variant(result_address, result_address + 8, *scalars) not in _SUCCESS_CODES:
            raise IndexError(f"the kernel {function.__name__} failed")  # most likely a bounds check
        return int(outcome[0])

    return call


def _load(function: Callable[..., Any], arguments: tuple[Any, ...], scalars: list[Scalar], kinds: list[Any]) -> Any:
    """The ctypes function for this combination of argument types."""
    parameters: list[Any] = [ctypes.c_int64, ctypes.c_int64]
    parameters += [ctypes.c_double if isinstance(scalar, float) else ctypes.c_int64 for scalar in scalars]

    def build() -> bytes:
        from integrity.native.compiler import compile_kernel  # imports numba, which a warm run must not wait for

        symbol, object_code = compile_kernel(function, arguments, len(parameters))
        return symbol.encode() + b"\0" + object_code

    # The folder stands for the compiler's own source, and the name for everything else.
    name = dependencies.file_name(function, kinds)
    content = cache.load(__name__, name)
    if content is None:
        first_run.note_missing()
        content = cache.load_or_build(__name__, name, build)
    first_run.note_loaded(function)
    symbol, object_code = content.split(b"\0", 1)
    address = _link(function.__name__, symbol.decode(), object_code)
    return ctypes.CFUNCTYPE(ctypes.c_int32, *parameters)(address)


def _link(kernel_name: str, symbol: str, object_code: bytes) -> int:
    """Load object code into this process, and return the address of a symbol in it."""
    symbols.resolve(kernel_name, object_code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), processor.target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(object_code))
    engine.finalize_object()
    _engines.append(engine)
    return int(engine.get_function_address(symbol))
