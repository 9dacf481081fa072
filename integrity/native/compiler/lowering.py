"""Lowers a typed function to LLVM's language as numba does, but keeps its arguments out of memory."""

from collections import Counter
from typing import Any

from numba.core import ir, lowering


class Lowering(lowering.Lower):  # type: ignore[misc]
    """Uses a variable's value directly if it is assigned only once, before any branch, as most arguments are.

    numba would store it and load it for each use. A tuple of twenty arrays has 140 fields, and LLVM would take each of
    those loads apart into all of them before it found that only one is needed.
    """

    def init(self) -> None:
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


def _assigned_in(block: Any) -> list[str]:
    return [assignment.target.name for assignment in block.find_insts(ir.Assign)]
