"""Wrappers that let `operations` write LLVM's vector instructions with Python's operators."""

import copy
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from integrity.native.machine import LANES

I1 = ir.IntType(1)
I8 = ir.IntType(8)
I16 = ir.IntType(16)
I32 = ir.IntType(32)
I64 = ir.IntType(64)


class Vector:
    """An LLVM vector of unsigned integers. Each operator emits an instruction, and a comparison gives a vector of bits.

    The other operand may be anything that `operand` takes.
    """

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder = builder
        self.value = value

    def operand(self, other: Any) -> Any:
        """An LLVM value of this vector's type, from a vector, a list with a number for each lane, or one number."""
        vector_type = self.value.type
        if isinstance(other, Vector):
            return other.value
        if isinstance(other, list | range):
            return ir.Constant(vector_type, list(other))
        if not isinstance(other, ir.Value):
            return ir.Constant(vector_type, [int(other)] * vector_type.count)
        if other.type == vector_type:
            return other
        # A number that is known only at run time is put in lane 0, which is then copied to every lane.
        in_first_lane = self.builder.insert_element(ir.Constant(vector_type, None), other, I32(0))
        all_from_first = ir.Constant(ir.VectorType(I32, vector_type.count), None)
        return self.builder.shuffle_vector(in_first_lane, in_first_lane, all_from_first)

    def filled_with(self, other: Any) -> "Vector":
        """A vector of the same type that holds `other`."""
        return Vector(self.builder, self.operand(other))

    def _apply(self, instruction: str, other: Any) -> "Vector":
        return Vector(self.builder, getattr(self.builder, instruction)(self.value, self.operand(other)))

    def _compare(self, relation: str, other: Any) -> "Vector":
        return Vector(self.builder, self.builder.icmp_unsigned(relation, self.value, self.operand(other)))

    def __and__(self, other: Any) -> "Vector":
        return self._apply("and_", other)

    def __or__(self, other: Any) -> "Vector":
        return self._apply("or_", other)

    def __xor__(self, other: Any) -> "Vector":
        return self._apply("xor", other)

    def __add__(self, other: Any) -> "Vector":
        return self._apply("add", other)

    def __sub__(self, other: Any) -> "Vector":
        return self._apply("sub", other)

    def __mul__(self, other: Any) -> "Vector":
        return self._apply("mul", other)

    def __lshift__(self, other: Any) -> "Vector":
        return self._apply("shl", other)

    def __rshift__(self, other: Any) -> "Vector":
        return self._apply("lshr", other)

    def __invert__(self) -> "Vector":
        return self ^ -1

    def __lt__(self, other: Any) -> "Vector":
        return self._compare("<", other)

    def __gt__(self, other: Any) -> "Vector":
        return self._compare(">", other)

    def equals(self, other: Any) -> "Vector":
        return self._compare("==", other)

    def among(self, values: bytes) -> "Vector":
        """Whether each lane holds one of the values."""
        first, *others = values
        result = self.equals(first)
        for value in others:
            result = result | self.equals(value)
        return result

    def between(self, lowest: int, highest: int) -> "Vector":
        """Whether each lane lies in the range. One comparison does it, since a lower value wraps around."""
        return (self - lowest) < highest - lowest + 1

    def replaced_where(self, condition: "Vector", other: Any) -> "Vector":
        """This vector, with `other` in the lanes where the condition holds."""
        return Vector(self.builder, self.builder.select(condition.value, self.operand(other), self.value))

    def widened(self, element_type: Any) -> "Vector":
        """The same numbers in wider lanes."""
        return Vector(self.builder, self.builder.zext(self.value, ir.VectorType(element_type, self.value.type.count)))

    def narrowed(self, element_type: Any) -> "Vector":
        """The low bits of each number, in narrower lanes."""
        return Vector(self.builder, self.builder.trunc(self.value, ir.VectorType(element_type, self.value.type.count)))

    def recast(self, element_type: Any) -> "Vector":
        """The same bits, cut into lanes of another width."""
        count = self.value.type.count * self.value.type.element.width // element_type.width
        return Vector(self.builder, self.builder.bitcast(self.value, ir.VectorType(element_type, count)))

    def lanes(self, chosen: list[int] | range) -> "Vector":
        """A vector of the chosen lanes, in that order."""
        picks = ir.Constant(ir.VectorType(I32, len(chosen)), list(chosen))
        return Vector(self.builder, self.builder.shuffle_vector(self.value, self.value, picks))

    def mask(self) -> Any:
        """The result of a comparison as a 64-bit integer, with one bit for each lane."""
        packed = self.builder.bitcast(self.value, ir.IntType(self.value.type.count))
        return packed if self.value.type.count == 64 else self.builder.zext(packed, I64)

    def intrinsic(self, name: str, *others: Any) -> "Vector":
        """The result of an LLVM intrinsic that takes this vector first, and returns one of the same type."""
        arguments = [self.value, *(other.value if isinstance(other, Vector) else other for other in others)]
        return Vector(self.builder, call_intrinsic(self.builder, name, self.value.type, arguments))


def opaque(builder: Any, mask: Any) -> Any:
    """The same mask, with its origin hidden from the optimiser by an empty piece of assembly.

    LLVM would otherwise combine masks as vectors of bits. Without AVX-512 it takes such a vector past a branch one
    bit at a time, which is ten times slower.
    """
    return builder.asm(ir.FunctionType(I64, [I64]), "", "=r,0", [mask], side_effect=False)


def vector_of(builder: Any, elements: list[Any]) -> Vector:
    vector = ir.Constant(ir.VectorType(elements[0].type, len(elements)), None)
    for lane, element in enumerate(elements):
        vector = builder.insert_element(vector, element, I32(lane))
    return Vector(builder, vector)


def call_intrinsic(builder: Any, name: str, result_type: Any, arguments: list[Any]) -> Any:
    function_type = ir.FunctionType(result_type, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, name), arguments)


class Memory:
    """A place in an array, from which vectors are loaded and to which they are stored."""

    def __init__(self, context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> None:
        self._context = context
        self._builder = builder
        self._element_type = context.get_data_type(array_type.dtype)
        self.array = context.make_array(array_type)(context, builder, array)
        self.index = index

    def address(self, count: int, offset: int = 0, pointee: Any = None) -> Any:
        """A pointer to `count` elements, as a vector or as `pointee`. A bounds-checked build checks both ends."""
        builder = self._builder
        first = builder.add(self.index, I64(offset))
        if self._context.enable_boundscheck:
            for index in (first, builder.add(first, I64(count - 1))):
                cgutils.do_boundscheck(self._context, builder, index, self.array.nitems)
        pointee = pointee or ir.VectorType(self._element_type, count)
        return builder.bitcast(builder.gep(self.array.data, [first]), pointee.as_pointer())

    def at(self, index: Any) -> "Memory":
        """Another place in the same array."""
        place = copy.copy(self)
        place.index = index
        return place

    def element(self, offset: int = 0) -> Any:
        return self._builder.load(self.address(1, offset, self._element_type))

    def load(self, count: int = LANES, offset: int = 0) -> Vector:
        return Vector(self._builder, self._builder.load(self.address(count, offset), align=1))

    def store(self, vector: Vector, offset: int = 0) -> None:
        self._builder.store(vector.value, self.address(vector.value.type.count, offset), align=1)
