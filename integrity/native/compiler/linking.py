"""Joins a kernel and its steps into one LLVM module. Each step is translated once for its argument types.

Translations of steps are kept in the cache. Two processes that compile different kernels so share the work on their
common steps, and after an edit only the edited step and its callers are translated again.
"""

import functools
import inspect
import pickle
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba.core import types
from numba.core.typing import templates
from numba.extending import lower_builtin

from integrity.native import cache, dependencies
from integrity.native.compiler.translation import Translation, translate

_Function = Callable[..., Any]

_PLAIN_TYPES = (types.Array, types.Record, types.Number, types.Boolean, type(types.none), type(types.slice2_type))


class _NotKeepableError(Exception):
    """A type has no name that would mean the same in another process."""


def linked(kernel: _Function, argument_types: tuple[Any, ...]) -> tuple[Translation, Any]:
    """The kernel's own translation, and a new module with all that it calls. The caller holds numba's lock."""
    for step in dependencies.functions_of(kernel)[1:]:
        _register(step)
    own = translate(kernel, argument_types, "kernel")
    module = llvm.parse_bitcode(own.bitcode)
    found = {own.symbol}
    waiting = [(kernel, own)]
    while waiting:
        caller, translation = waiting.pop()
        functions = dependencies.functions_of(caller)
        for place, step_types in translation.calls:
            callee = _translated(functions[place], step_types)
            if callee.symbol not in found:
                found.add(callee.symbol)
                waiting.append((functions[place], callee))
                module.link_in(llvm.parse_bitcode(callee.bitcode))
    return own, module


@functools.cache
def _translated(step: _Function, argument_types: tuple[Any, ...]) -> Translation:
    try:
        name = dependencies.file_name(step, list(map(_described, argument_types)), "step")
    except _NotKeepableError:  # Nor are its callers kept then, so its symbol need only be unique in this process.
        return translate(step, argument_types, ".".join(str(id(each)) for each in (step, *argument_types)))

    translated_here = functools.cache(lambda: translate(step, argument_types, name))
    try:
        kept: Translation = pickle.loads(cache.load_or_build(__name__, name, lambda: _pickled(translated_here())))
    except _NotKeepableError:
        return translated_here()
    return kept


def _pickled(translation: Translation) -> bytes:
    callee_types = [each for _, step_types in translation.calls for each in step_types]
    for value_type in (translation.result_type, *callee_types):
        _described(value_type)  # raises if it cannot be kept
    return pickle.dumps(translation)


def _described(value_type: Any) -> Any:
    """All that a type stands for. numba's name for a named tuple leaves out its fields."""
    if isinstance(value_type, types.BaseNamedTuple):  # type: ignore[attr-defined]
        tuple_class = value_type.instance_class
        if getattr(inspect.getmodule(tuple_class), tuple_class.__qualname__, None) is not tuple_class:
            raise _NotKeepableError
        return tuple_class, value_type.fields, list(map(_described, value_type))
    if isinstance(value_type, types.BaseTuple):  # type: ignore[attr-defined]
        return list(map(_described, value_type))
    if isinstance(value_type, _PLAIN_TYPES):
        return value_type.name
    raise _NotKeepableError


@functools.cache
def _register(step: _Function) -> None:
    """Tell numba how to type a call of the step, and how to lower one. The decorator has that happen once."""
    parameters = inspect.signature(step)

    class Template(templates.AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(step)

        def generic(self, positional: Any, named: Any) -> Any:
            given = parameters.bind(*positional, **named).arguments
            argument_types = tuple(
                given[name] if name in given else self.context.resolve_value_type(parameter.default)
                for name, parameter in parameters.parameters.items()
            )
            result_type = _translated(step, argument_types).result_type
            return templates.signature(result_type, *argument_types).replace(pysig=parameters)

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        context.active_code_library.calls[step, signature.args] = None
        # These are the fields of numba's FunctionDescriptor that a call reads.
        description = SimpleNamespace(
            mangled_name=_translated(step, signature.args).symbol,
            restype=signature.return_type,
            argtypes=signature.args,
            args=tuple(parameters.parameters),
            inline=False,  # the step's own module says so, if it is
            noalias=False,
        )
        return context.call_internal(builder, description, signature, values)

    templates.infer_global(step, types.Function(Template))
    lower_builtin(step, types.VarArg(types.Any))(call)  # type: ignore[attr-defined]
