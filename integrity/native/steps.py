"""The decorators for functions that kernels call.

They only note the function down, because telling numba of it would import numba. `compiler` does that when needed.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


class Step(NamedTuple):
    function: Callable[..., Any]
    always_inlined: bool


by_function: dict[Callable[..., Any], Step] = {}


def step(function: F) -> F:
    """Let kernels call the function."""
    by_function[function] = Step(function, always_inlined=False)
    return function


def hot(function: F) -> F:
    """Let kernels call the function, and always merge its code into the caller's, so that the call costs nothing."""
    by_function[function] = Step(function, always_inlined=True)
    return function
