"""Translates a kernel and its steps from Python to LLVM's language, each step once for its argument types.

Left to itself, numba treats each step as a program of its own: it links in all that the step calls, optimises the
whole, and generates machine code that nothing runs. So only its passes for typing and lowering run here.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
from numba.core import bytecode, compiler, funcdesc, typed_passes, types, untyped_passes
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typing import templates
from numba.extending import lower_builtin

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


def translate(kernel: _Function, argument_types: tuple[Any, ...]) -> "Translation":
    """Translate a kernel. The caller holds numba's lock."""
    for function in dependencies.functions_of(kernel)[1:]:
        _register(steps.by_function[function])
    return Translation(kernel, argument_types, always_inlined=False)


class Translation:
    """One function for one combination of argument types. It also stands in for numba's CodeLibrary."""

    def __init__(self, function: _Function, argument_types: tuple[Any, ...], always_inlined: bool) -> None:
        self._callees: dict[Any, None] = {}  # an ordered set of translations, and of libraries such as that of `min`
        flags = _flags()
        contexts = (cpu_target.typing_context, cpu_target.target_context)
        state = compiler.CompilerBase(*contexts, None, argument_types, None, flags, {}).state
        state.typingctx = _TYPING_CONTEXT
        state.func_id = bytecode.FunctionIdentity.from_function(function)
        with ConfigStack().enter(flags):
            _infer_types(state)
            self.description = funcdesc.PythonFunctionDescriptor.from_specialized_function(
                state.func_ir,
                state.typemap,
                state.return_type,
                state.calltypes,
                mangler=_symbol_name,
                inline=always_inlined,
                noalias=False,
                abi_tags=(),
            )
            with state.targetctx.push_code_library(self):
                Lowering(state.targetctx, self, self.description, state.func_ir, metadata={}).lower()

    def linked(self) -> Any:
        """A new LLVM module with this function and all that it calls."""
        whole = llvm.parse_assembly(self._assembly)
        found = list(self._callees)
        for callee in found:  # the list grows meanwhile
            if isinstance(callee, Translation):
                whole.link_in(llvm.parse_assembly(callee._assembly))
                found += [each for each in callee._callees if each not in found]
        for library in found:  # These come last, since linking leaves out what nothing calls of them yet.
            if not isinstance(library, Translation):
                whole.link_in(library._get_module_for_linking(), preserve=True)
        return whole

    # numba calls the following three while it lowers.

    def create_ir_module(self, name: str) -> Any:
        return cpu_target.target_context.codegen()._create_empty_module(name)

    def add_ir_module(self, module: Any) -> None:
        self._assembly = str(module)

    def add_linking_library(self, library: Any) -> None:
        self._callees[library] = None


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


def _symbol_name(qualified_name: str, argument_types: Any, abi_tags: Any, uid: int) -> str:
    """numba's own names spell out every type, and run to thousands of characters."""
    return f"{qualified_name}.{uid}"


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


@functools.cache
def _register(step: steps.Step) -> None:
    """Tell numba how to type a call of the step, and how to lower one. The decorator has that happen once."""
    parameters = inspect.signature(step.function)

    @functools.cache
    def translated(argument_types: tuple[Any, ...]) -> Translation:
        return Translation(step.function, argument_types, step.always_inlined)

    class Template(templates.AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(step.function)

        def generic(self, positional: Any, named: Any) -> Any:
            given = parameters.bind(*positional, **named).arguments
            argument_types = tuple(
                given[name] if name in given else self.context.resolve_value_type(parameter.default)
                for name, parameter in parameters.parameters.items()
            )
            result_type = translated(argument_types).description.restype
            return templates.signature(result_type, *argument_types).replace(pysig=parameters)

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = translated(signature.args)
        context.add_linking_libs([callee])
        return context.call_internal(builder, callee.description, signature, values)

    templates.infer_global(step.function, types.Function(Template))
    lower_builtin(step.function, types.VarArg(types.Any))(call)  # type: ignore[attr-defined]
