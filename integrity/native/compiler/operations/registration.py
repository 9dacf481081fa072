"""Tells numba to emit an operation's code wherever a kernel calls its specification."""

import functools
from collections.abc import Callable
from typing import Any

from numba.core import types
from numba.extending import lower_builtin, type_callable

from integrity.native import machine
from integrity.native.compiler.vectors import Memory

_Emitter = Callable[..., Any]


def operation(result_type: Any, *parameters: Any) -> Callable[[_Emitter], None]:
    """Make the decorated function emit the code for its namesake in `machine`.

    Each parameter is a numba type, or `Memory`, which stands for two of the caller's arguments: an array and an index.
    """
    argument_types = []
    for parameter in parameters:
        argument_types += [types.Array, types.int64] if parameter is Memory else [parameter]

    def signature_for(*given_types: Any) -> Any:
        pairs = zip(argument_types, given_types, strict=True)
        return result_type(*(given if declared is types.Array else declared for declared, given in pairs))

    def register(emit: _Emitter) -> None:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            remaining = iter(zip(signature.args, values, strict=True))
            arguments = []
            for parameter in parameters:
                value_type, value = next(remaining)
                if parameter is Memory:
                    _, index = next(remaining)
                    value = Memory(context, builder, value_type, value, index)
                arguments.append(value)
            result = emit(builder, *arguments)
            return context.get_dummy_value() if result is None else result

        specification = getattr(machine, emit.__name__)
        # numba binds the arguments by the signature that it sees.
        type_callable(specification)(lambda context: functools.wraps(specification)(signature_for))
        lower_builtin(specification, *argument_types)(lower)

    return register
