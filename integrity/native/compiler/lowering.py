"""Lowers a typed function to LLVM's language as numba does, but in fewer instructions.

Writing instructions, and having LLVM remove them again, is most of the time that compiling takes.
"""

import operator
from collections import Counter
from typing import Any

from numba.core import ir, lowering, types

from integrity.native.compiler.arrays import FlatArray, is_flat

_PLAIN_OPERATORS = {
    *(operator.add, operator.sub, operator.mul, operator.lshift, operator.rshift),
    *(operator.and_, operator.or_, operator.xor),
    *(operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge),
}
_INDEX_TYPES = (types.int64, types.uint64)  # typing widens every other integer to one of these


class Lowering(lowering.Lower):  # type: ignore[misc]
    def init(self) -> None:
        """Find the variables that are assigned only once, before any branch, as most arguments are.

        Their values are used directly. numba would load them for each use, and LLVM would take each load of a tuple
        apart into all of its fields before it found that only one is needed.
        """
        super().init()
        assignments = Counter(name for block in self.blocks.values() for name in _assigned_in(block))
        self._fixed_names = {name for name in _assigned_in(self.blocks[self.firstblk]) if assignments[name] == 1}
        self._fixed_values: dict[str, Any] = {}

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        if name in self._fixed_names:
            self._fixed_values[name] = value
        else:
            super().storevar(value, name, argidx)

    def loadvar(self, name: str) -> Any:
        return self._fixed_values[name] if name in self._fixed_values else super().loadvar(name)

    def lower_binop(self, result_type: Any, expression: Any, operation: Any) -> Any:
        """For numbers, use the signature that inference found. numba would try four more first."""
        signature = self.fndesc.calltypes[expression]
        if operation not in _PLAIN_OPERATORS or not all(isinstance(each, types.Number) for each in signature.args):
            return super().lower_binop(result_type, expression, operation)
        operands = list(map(self._cast_var, (expression.lhs, expression.rhs), signature.args))
        result = self.context.get_function(operation, signature)(self.builder, operands)
        return self.context.cast(self.builder, result, signature.return_type, result_type)

    def lower_getitem(self, result_type: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        array_type, index_type = self.typeof(array.name), signature.args[1]
        if is_flat(array_type) and index_type in _INDEX_TYPES:
            result = self._flat(array).load(self._cast_var(index, index_type), index_type.signed)
        elif is_flat(array_type) and index_type == types.slice2_type:  # a slice without a step
            bounds = self.context.make_helper(self.builder, index_type, self.loadvar(index.name))
            result = self._flat(array).sliced(bounds.start, bounds.stop)
        else:
            return super().lower_getitem(result_type, expression, array, index, signature)
        return self.context.cast(self.builder, result, signature.return_type, result_type)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> None:
        array_type, index_type = self.typeof(array.name), signature.args[1]
        if is_flat(array_type) and index_type in _INDEX_TYPES and signature.args[2] == array_type.dtype:
            element = self._cast_var(value, array_type.dtype)
            self._flat(array).store(self._cast_var(index, index_type), index_type.signed, element)
        else:
            super().lower_setitem(array, index, value, signature)

    def _flat(self, array: Any) -> FlatArray:
        return FlatArray(self.context, self.builder, self.typeof(array.name), self.loadvar(array.name))


def _assigned_in(block: Any) -> list[str]:
    return [assignment.target.name for assignment in block.find_insts(ir.Assign)]
