"""The operations that hash words, and look them up."""

import functools
import operator
from typing import Any

from llvmlite import ir
from numba.core import types

from integrity.native import processor
from integrity.native.bloom import NARROW_BIT_SHIFTS
from integrity.native.compiler.operations.registration import operation
from integrity.native.compiler.vectors import I1, I8, I16, I32, I64, Memory, Vector, call_intrinsic, vector_of
from integrity.native.machine import K1, K2, K3, LANES


@operation(types.void, types.uint64, types.int64, Memory)
def list_bits(builder: Any, bits: Any, base: Any, target: Memory) -> None:
    lane_numbers = Vector(builder, ir.Constant(ir.VectorType(I8, LANES), list(range(LANES))))
    chosen = builder.bitcast(bits, ir.VectorType(I1, LANES))
    packed = lane_numbers.intrinsic("llvm.experimental.vector.compress.v64i8", chosen, lane_numbers)

    def store_sixteen(offset: int) -> None:
        target.store(packed.lanes(range(offset, offset + 16)).widened(I32) + builder.trunc(base, I32), offset)

    store_sixteen(0)
    store_sixteen(16)
    # The bits are the edges of words, and 64 bytes of text seldom hold more than sixteen words.
    with builder.if_then(builder.icmp_unsigned(">", builder.ctpop(bits), I64(32)), likely=False):
        store_sixteen(32)
        store_sixteen(48)


@operation(types.uint64, Memory, Memory, Memory)
def hash_eight(builder: Any, folded: Memory, edges: Memory, hashes: Memory) -> Any:
    """Follows `tokens.word_hash`, with a word in each lane, for words of up to 16 bytes."""
    edge_pairs = edges.load(16).recast(I64)
    starts = edge_pairs & 0xFFFFFFFF
    ends = edge_pairs >> 32
    sizes = ends - starts
    is_left_over = sizes > 16
    if processor.has_wide_vectors():
        text_start = starts.lanes([0] * 8)
        heads, tails = (_permuted_words(folded, places - text_start) for places in (starts, ends - 8))
        is_left_over |= ends - text_start > 2 * LANES
    else:
        heads, tails = _loaded_words(builder, folded, edges)
    # A shift by 64 bits or more is not defined, but those lanes are not chosen.
    head = heads.replaced_where(sizes < 8, heads & ~(sizes.filled_with(-1) << (sizes << 3)))
    tail = tails.replaced_where(sizes < 9, 0)
    value = head * K1 + (tail ^ (tail >> 29)) * K2 + sizes
    hashes.store(value ^ (value >> 32))
    return is_left_over.mask()


def _permuted_words(folded: Memory, offsets: Vector) -> Vector:
    """The eight bytes from each offset on, within two vectors of text. This needs AVX-512 VBMI."""
    # Each offset is copied to all eight bytes of its lane, and 0 to 7 are added, to pick consecutive bytes.
    picks = offsets.recast(I8).lanes([lane // 8 * 8 for lane in range(LANES)]) + list(range(8)) * 8
    return folded.load().intrinsic("llvm.x86.avx512.vpermi2var.qi.512", picks, folded.load(offset=LANES)).recast(I64)


def _loaded_words(builder: Any, folded: Memory, edges: Memory) -> tuple[Vector, Vector]:
    """The first eight bytes of eight words, and the last eight of those that are longer, by a load for each."""
    heads, tails = [], []
    for word in range(8):
        start, end = (builder.zext(edges.element(2 * word + edge), I64) for edge in range(2))
        tail_start = call_intrinsic(builder, "llvm.usub.sat.i64", I64, [end, I64(8)])
        heads.append(builder.load(folded.at(start).address(8, pointee=I64), align=1))
        tails.append(builder.load(folded.at(tail_start).address(8, pointee=I64), align=1))
    return vector_of(builder, heads), vector_of(builder, tails)


def _probe(builder: Any, keys: Vector, bloom: Memory) -> Any:
    """Follows `bloom.narrow_word` and `bloom.narrow_bits`, with the low half of a key in each lane."""
    first_bit, second_bit, third_bit = (keys.filled_with(1) << ((keys >> shift) & 31) for shift in NARROW_BIT_SHIFTS)
    wanted = first_bit | second_bit | third_bit
    index_bits = builder.trunc(builder.cttz(bloom.array.nitems, I1(1)), I32)
    indices = keys >> builder.sub(I32(32), index_bits)
    # Eight loads are faster than a gather instruction.
    places = (builder.zext(builder.extract_element(indices.value, I32(lane)), I64) for lane in range(8))
    filter_words = vector_of(builder, [bloom.at(place).element() for place in places])
    return (wanted & filter_words).equals(wanted).mask()


@operation(types.uint64, Memory, Memory)
def probe_grams(builder: Any, words: Memory, bloom: Memory) -> Any:
    first, second, third = (words.load(8, offset) for offset in range(3))
    return _probe(builder, (first + ((second + (third << 1)) << 1)).narrowed(I32) * (K3 % 2**32), bloom)


@operation(types.uint64, Memory, Memory)
def probe_words(builder: Any, words: Memory, bloom: Memory) -> Any:
    return _probe(builder, words.load(8).narrowed(I32), bloom)


@operation(types.uint64, Memory, types.int64)
def equal_marks(builder: Any, marks: Memory, mark: Any) -> Any:
    return marks.load().equals(builder.trunc(mark, I16)).mask()


@operation(types.uint64, Memory, Memory)
def among_five(builder: Any, wanted: Memory, words: Memory) -> Any:
    sixteen = wanted.load(16)
    return functools.reduce(operator.or_, (sixteen.equals(words.load(16, offset)) for offset in range(5))).mask()


@operation(types.float64, Memory, types.uint64)
def sum_of_chosen(builder: Any, weights: Memory, chosen: Any) -> Any:
    lane_bits = Vector(builder, ir.Constant(ir.VectorType(I32, 16), [1 << lane for lane in range(16)]))
    is_left_out = (lane_bits & builder.trunc(chosen, I32)).equals(0)
    kept = weights.load(16).replaced_where(is_left_out, 0)
    sums = Vector(builder, builder.fpext(kept.value, ir.VectorType(ir.DoubleType(), 16)))
    for half in (8, 4, 2, 1):
        sums = Vector(builder, builder.fadd(sums.lanes(range(half)).value, sums.lanes(range(half, 2 * half)).value))
    return builder.extract_element(sums.value, I32(0))
