"""Translates one kernel or step from Python to LLVM's language.

Left to itself, numba treats each step as a program of its own: it links in all that the step calls, optimises the
whole, and generates machine code that nothing runs. So only its passes for typing and lowering run here.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import llvmlite.binding as llvm
from numba.core import bytecode, compiler, funcdesc, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack

from integrity.native import dependencies, steps
from integrity.native.compiler.lowering import Lowering

_Function = Callable[..., Any]

# These are the passes of numba's own pipeline, less those for features that kernels lack, such as array expressions.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.RewriteSemanticConstants,
    untyped_passes.DeadBranchPrune,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.InlineOverloads,
)


class Translation(NamedTuple):
    """One function for one combination of argument types."""

    symbol: str
    result_type: Any
    bitcode: bytes  # of an LLVM module in which the steps that it calls are only declared
    calls: tuple[tuple[int, tuple[Any, ...]], ...]  # each such step's place in `functions_of`, and its argument types


def translate(function: _Function, argument_types: tuple[Any, ...], tag: str) -> Translation:
    """The caller holds numba's lock, and has told numba of the steps. `tag` makes the symbol unique."""
    flags = _flags()
    contexts = (cpu_target.typing_context, cpu_target.target_context)
    state = compiler.CompilerBase(*contexts, None, argument_types, None, flags, {}).state
    state.typingctx = _TYPING_CONTEXT
    state.func_id = bytecode.FunctionIdentity.from_function(function)
    library = Library()
    with ConfigStack().enter(flags):
        _infer_types(state)
        description = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            state.func_ir,
            state.typemap,
            state.return_type,
            state.calltypes,
            mangler=lambda name, *_, **__: f"{name}.{tag}",
            inline=function in steps.by_function and steps.by_function[function].always_inlined,
            noalias=False,
            abi_tags=(),
        )
        with state.targetctx.push_code_library(library):
            Lowering(state.targetctx, library, description, state.func_ir, metadata={}).lower()
    functions = dependencies.functions_of(function)
    calls = tuple((functions.index(step), step_types) for step, step_types in library.calls)
    symbol = description.mangled_name
    return Translation(symbol, state.return_type, library.bitcode(symbol), calls)


class Library:
    """Takes the code of one function while numba lowers it, in place of numba's CodeLibrary."""

    def __init__(self) -> None:
        # Both are ordered sets.
        self.calls: dict[tuple[_Function, tuple[Any, ...]], None] = {}
        self._builtins: dict[Any, None] = {}  # numba's libraries for such functions as `min`

    def create_ir_module(self, name: str) -> Any:
        return cpu_target.target_context.codegen()._create_empty_module(name)

    def add_ir_module(self, module: Any) -> None:
        self._module = llvm.parse_assembly(str(module))

    def add_linking_library(self, library: Any) -> None:
        self._builtins[library] = None

    def bitcode(self, symbol: str) -> bytes:
        for library in self._builtins:
            self._module.link_in(library._get_module_for_linking(), preserve=True)
        hide_all_but(self._module, symbol)  # numba's names are unique only within one process
        return bytes(self._module.as_bitcode())


def hide_all_but(module: Any, symbol: str) -> None:
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name != symbol:
            value.linkage = "internal"


def _flags() -> Any:
    flags = compiler.Flags()
    flags.error_model = "numpy"  # a division does not test for zero
    flags.nrt = False  # kernels never allocate, and counting references would cost more than most of them do
    return flags


def _infer_types(state: Any) -> None:
    untyped_passes.ExtractByteCode().run_pass(state)
    passes = PassManager("kernel")
    for each_pass in _PASSES:
        passes.add_pass(each_pass)
    passes.finalize()
    passes.run(state)


class _RememberingContext:
    """numba's typing context, with a memory. Inference asks the same few questions over and over until it settles."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self._type_of_call = functools.cache(lambda function, given: context.resolve_function_type(function, given, {}))
        self._type_of_function = functools.cache(context.resolve_value_type)
        self.resolve_getattr = functools.cache(context.resolve_getattr)

    def resolve_function_type(self, function: Any, positional: Any, named: Any) -> Any:
        if named:
            return self._context.resolve_function_type(function, positional, named)
        return self._type_of_call(function, tuple(positional))

    def resolve_value_type(self, value: Any) -> Any:
        return self._type_of_function(value) if callable(value) else self._context.resolve_value_type(value)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)


_TYPING_CONTEXT = _RememberingContext(cpu_target.typing_context)
