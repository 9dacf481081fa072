"""Finds what a kernel's machine code is made from: its bytecode, that of its steps, and the constants that they name.

Comments, docstrings, line numbers and the plain Python in the same files are no part of that.
"""

import functools
import hashlib
import importlib.util
import inspect
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

import llvmlite
import numpy as np

from integrity.native import processor, steps
from integrity.native.errors import KernelError

_Function = Callable[..., Any]

_LIBRARIES = ("numpy", "math")  # what their members mean is up to numba, so the names say enough


class _Summary(NamedTuple):
    """What one function consists of. A step that it calls enters the digest only by name."""

    digest: bytes
    steps: list[_Function]


def file_name(function: _Function, kinds: list[Any], suffix: str = "kernel") -> str:
    """The code's name in the cache. It stands for all that shapes the code and that the folder's name leaves out."""
    key = (
        digest(function),
        kinds,
        processor.host(),  # the machines of a cluster may share a home folder
        sys.implementation.cache_tag,
        llvmlite.__version__,
        _numba_version_file(),
    )
    return f"{function.__name__}-{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.{suffix}"


@functools.cache
def _numba_version_file() -> bytes:
    """The file that states numba's version. Reading it is much quicker than importing numba or package metadata."""
    spec = importlib.util.find_spec("numba")
    if spec is None or spec.origin is None:
        raise KernelError("numba is not installed. Install eval-integrity again, with its dependencies.")
    return Path(spec.origin).with_name("_version.py").read_bytes()


def functions_of(kernel: _Function) -> list[_Function]:
    """The kernel, and every step that it may call, directly or not."""
    found = [kernel]
    for function in found:  # the list grows meanwhile
        found += [step for step in _summary(function).steps if step not in found]
    return found


def digest(kernel: _Function) -> str:
    return hashlib.sha256(b"".join(_summary(function).digest for function in functions_of(kernel))).hexdigest()


@functools.cache
def _summary(function: _Function) -> _Summary:
    code = function.__code__
    named = dict(_named_values(function.__globals__, code.co_names))
    named.update(zip(code.co_freevars, (cell.cell_contents for cell in function.__closure__ or ()), strict=True))
    parts = (
        steps.by_function[function].always_inlined if function in steps.by_function else None,
        _described(function),
        _described(function.__defaults__),
        code.co_code,
        code.co_names,
        code.co_varnames[: code.co_argcount],
        [_described(constant) for constant in code.co_consts if constant is None or constant is not function.__doc__],
        [(name, _described(value)) for name, value in named.items()],
    )
    called = [value for value in named.values() if inspect.isfunction(value) and value in steps.by_function]
    return _Summary(hashlib.sha256(repr(parts).encode()).digest(), list(dict.fromkeys(called)))


def _named_values(
    namespace: dict[str, Any], names: tuple[str, ...], path: tuple[str, ...] = ()
) -> Iterator[tuple[str, Any]]:
    """Each global that the names may refer to, and each such member of a module, as in `policy.LONG_RUN_WEIGHT`.

    Bytecode has one list of names for globals and attributes, so this may find more than is used, but never less.
    """
    for name in names:
        if name in namespace and name not in path:
            value = namespace[name]
            yield ".".join((*path, name)), value
            if isinstance(value, ModuleType) and value.__name__ not in _LIBRARIES:
                yield from _named_values(vars(value), names, (*path, name))


def _described(value: Any) -> Any:
    """Something whose `repr` is the same in every process, and differs for values that would compile differently."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, tuple):
        return _described(type(value)), [_described(member) for member in value]
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, CodeType):
        raise TypeError(f"kernels cannot define functions or comprehensions, as {value.co_qualname} does")
    if inspect.isroutine(value):
        return value.__module__, value.__qualname__
    if isinstance(value, type):
        defaults = getattr(value, "_field_defaults", {})
        return value, getattr(value, "_fields", None), [(name, _described(each)) for name, each in defaults.items()]
    if isinstance(value, np.generic):  # numpy's print options could shorten its repr
        return value.dtype, value.tobytes()
    return value
