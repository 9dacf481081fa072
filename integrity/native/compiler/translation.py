"""Translates a kernel and its steps from Python to LLVM's language, each step once for its argument types.

Left to itself, numba treats each step as a program of its own: it links in all that the step calls, optimises the
whole, and generates machine code that nothing runs. It does so again for each type that it considers for an argument
and then drops. So only its passes for typing and lowering run here, and a step is lowered only if a call remains.
"""

import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any

import llvmlite.binding as llvm
from numba.core import bytecode, compiler, funcdesc, lowering, typed_passes, types, untyped_passes
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typing import templates
from numba.extending import lower_builtin

from integrity.native import steps

_Function = Callable[..., Any]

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
    typed_passes.NopythonRewrites,
)


class Translation:
    """A function with its types inferred. It is also the library into which numba lowers that function."""

    def __init__(self, function: _Function, argument_types: tuple[Any, ...], always_inlined: bool) -> None:
        self._flags = _flags()
        contexts = (cpu_target.typing_context, cpu_target.target_context)
        state = compiler.CompilerBase(*contexts, None, argument_types, None, self._flags, {}).state
        state.func_id = bytecode.FunctionIdentity.from_function(function)
        untyped_passes.ExtractByteCode().run_pass(state)
        passes = PassManager("kernel")
        for each_pass in _PASSES:
            passes.add_pass(each_pass)
        passes.finalize()
        with ConfigStack().enter(self._flags):
            passes.run(state)
        self._state = state
        self.description = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            state.func_ir,
            state.typemap,
            state.return_type,
            state.calltypes,
            mangler=lambda name, argument_types, abi_tags, uid: f"{name}.{uid}",
            inline=always_inlined,
            noalias=False,
            abi_tags=(),
        )
        self.needs: list[Any] = []

    @functools.cached_property
    def module(self) -> Any:
        context = self._state.targetctx
        with ConfigStack().enter(self._flags), context.push_code_library(self):
            lowering.Lower(context, self, self.description, self._state.func_ir, metadata={}).lower()
        return self._module

    def create_ir_module(self, name: str) -> Any:
        return self._state.targetctx.codegen()._create_empty_module(name)

    def add_ir_module(self, module: Any) -> None:
        self._module = llvm.parse_assembly(str(module))

    def add_linking_library(self, library: Any) -> None:
        self.needs.append(library)


def _flags() -> Any:
    flags = compiler.Flags()
    flags.error_model = "numpy"  # a division does not test for zero
    flags.nrt = False  # kernels never allocate, and counting references would cost more than most of them do
    flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    return flags


def translate(kernel: _Function, argument_types: tuple[Any, ...]) -> Translation:
    while steps.unregistered:
        _register(steps.unregistered.pop())
    return Translation(kernel, argument_types, always_inlined=False)


def modules_of(translation: Translation) -> Iterator[Any]:
    found = [translation]
    for each in found:
        if isinstance(each, Translation):
            yield each.module
            found += [need for need in dict.fromkeys(each.needs) if need not in found]
        else:
            yield each._get_module_for_linking()


def _register(step: steps.Step) -> None:
    parameters = inspect.signature(step.function)

    @functools.cache
    def translated(argument_types: tuple[Any, ...]) -> Translation:
        return Translation(step.function, argument_types, step.always_inlined)

    class Template(templates.AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(step.function)

        def generic(self, positional: Any, named: Any) -> Any:
            argument_types = parameters.bind(*positional, **named).args
            result_type = translated(argument_types).description.restype
            return templates.signature(result_type, *argument_types).replace(pysig=parameters)

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = translated(signature.args)
        context.add_linking_libs([callee])
        return context.call_internal(builder, callee.description, signature, values)

    templates.infer_global(step.function, types.Function(Template))
    lower_builtin(step.function, types.VarArg(types.Any))(call)  # type: ignore[attr-defined]
