"""The operations on a row of an alignment, and on a row of its ceiling."""

from typing import Any

from numba.core import types

from integrity.native.compiler.operations.registration import operation
from integrity.native.compiler.vectors import I1, I8, I32, I64, Memory, Vector
from integrity.native.machine import INSERTION_MOVE, LANES, MOVES


def _greater_bytes(vector: Vector, other: Any) -> Vector:
    return vector.intrinsic(f"llvm.umax.v{LANES}i8", vector.operand(other))


def _less_or_zero(vector: Vector, other: Any) -> Vector:
    return vector.intrinsic(f"llvm.usub.sat.v{LANES}i8", vector.operand(other))


@operation(types.void, Memory, Memory, types.int64, types.int64)
def carry_down(builder: Any, source: Memory, target: Memory, less: Any, floor: Any) -> None:
    greater = _greater_bytes(source.load(), source.load(offset=1))
    target.store(_greater_bytes(_less_or_zero(greater, builder.trunc(less, I8)), builder.trunc(floor, I8)))


@operation(types.void, Memory, Memory, Memory)
def raise_to_difference(builder: Any, target: Memory, source: Memory, costs: Memory) -> None:
    target.store(_greater_bytes(target.load(), _less_or_zero(source.load(), costs.load())))


def _lesser_cells(vector: Vector, other: Any) -> Vector:
    return vector.intrinsic("llvm.smin.v16i32", vector.operand(other))


@operation(types.void, Memory, Memory, types.int64, types.int64)
def step_down(builder: Any, above: Memory, cells: Memory, diagonal: Any, vertical: Any) -> None:
    from_left = above.load(16) + builder.trunc(diagonal, I32)
    cells.store(_lesser_cells(from_left, above.load(16, offset=1) + builder.trunc(vertical, I32)))


@operation(types.int64, Memory, Memory, Memory, types.int64, types.int64, types.int64, types.int64)
def settle_cells(builder: Any, cells: Memory, insertions: Memory, moves: Memory, *numbers: Any) -> Any:
    carried, least, landing, distance = (builder.trunc(number, I32) for number in numbers)
    plain, sums = cells.load(16), insertions.load(16)
    # Each round joins pairs of runs of lanes. After the last, a lane holds the least of itself and all before it.
    running = (plain & -MOVES) - sums
    for run in (1, 2, 4, 8):
        ends_of_runs = [lane // run * run - 1 if lane & run else lane for lane in range(16)]
        running = _lesser_cells(running, running.lanes(ends_of_runs))
    inserted = _lesser_cells(running, carried) + sums
    distances = (plain.filled_with(range(16)) + distance) * MOVES
    jumped = distances.intrinsic("llvm.abs.v16i32", I1(0)) + landing
    settled = _lesser_cells(_lesser_cells(plain, inserted + INSERTION_MOVE), jumped)
    moves.store((settled & MOVES - 1).narrowed(I8))
    cells.store((settled & -MOVES) - least)
    return builder.sext(builder.extract_element(inserted.value, I32(15)), I64)
