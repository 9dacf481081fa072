"""The vector code of the operations that `machine` specifies.

Each function here emits the instructions for its namesake. They are plain LLVM, which suits any processor, except in
`hash_eight`.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import lower_builtin, type_callable

from integrity.native import machine, processor
from integrity.native.bloom import NARROW_BIT_SHIFTS
from integrity.native.compiler.vectors import I1, I8, I16, I32, I64, Memory, Vector, call_intrinsic, opaque, vector_of
from integrity.native.machine import INSERTION_MOVE, K1, K2, K3, LANES, MOVES

_Emitter = Callable[..., Any]

_LOWER_CASE_BIT = 0x20
_LAST_ASCII = 0x7F
_BACKSLASH = ord("\\")
_ALL_BUT_THE_LAST_LANE = [1] * (LANES - 1) + [0]  # an escape that starts in the last lane does not fit


def _operation(result_type: Any, *parameters: Any) -> Callable[[_Emitter], None]:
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


@_operation(types.boolean)
def is_wide(builder: Any) -> Any:
    return I1(processor.has_wide_vectors())


@_operation(types.uint64, Memory)
def load8(builder: Any, data: Memory) -> Any:
    return builder.load(data.address(8, pointee=I64), align=1)


@_operation(types.void, Memory, types.uint64)
def store8(builder: Any, data: Memory, value: Any) -> None:
    builder.store(value, data.address(8, pointee=I64), align=1)


@_operation(types.void, Memory, Memory)
def copy16(builder: Any, source: Memory, target: Memory) -> None:
    target.store(source.load(16))


def _lowered_and_special(source: Memory) -> tuple[Vector, Vector]:
    """The bytes in lower case, and where folding may have to do more than that, backslashes aside."""
    text = source.load()
    following = source.load(offset=1)
    special = (text > _LAST_ASCII) | text.among(b"&%>") | (text.equals(ord("]")) & following.equals(ord("(")))
    return text.replaced_where(text.between(*b"AZ"), text | _LOWER_CASE_BIT), special


@_operation(types.uint64, Memory, Memory)
def copy_lowered(builder: Any, source: Memory, target: Memory) -> Any:
    lowered, special = _lowered_and_special(source)
    target.store(lowered)
    return (special | source.load().equals(_BACKSLASH)).mask()


@_operation(types.uint64, Memory, Memory)
def copy_unescaped(builder: Any, source: Memory, target: Memory) -> Any:
    lowered, special = _lowered_and_special(source)
    is_backslash = source.load().equals(_BACKSLASH)
    letter = source.load(offset=1)
    after_letter = source.load(offset=2) | _LOWER_CASE_BIT
    is_tab = letter.equals(ord("t")) & ~after_letter.between(*b"ef")  # and not \text or \tfrac
    is_return = letter.equals(ord("r")) & ~after_letter.equals(ord("i"))  # and not \right
    opens_escape = is_backslash & (letter.among(b'n"') | (is_tab | is_return)) & _ALL_BUT_THE_LAST_LANE
    # The letters are moved on by a lane as bytes. Only AVX-512 can move the bits of a condition cheaply.
    escaped = letter.replaced_where(~opens_escape, 0).lanes([LANES - 1, *range(LANES - 1)])
    # Of the four bytes that can close an escape, t and r are those above n.
    lowered = lowered.replaced_where(opens_escape | (escaped > ord("n")), ord(" "))
    target.store(lowered.replaced_where(escaped.equals(ord("n")), ord("\n")))
    return (special | source.load().among(b"<#@\x1b") | (is_backslash & ~opens_escape)).mask()


@_operation(types.uint64, Memory)
def string_stops(builder: Any, source: Memory) -> Any:
    text = source.load()
    is_backslash = text.equals(_BACKSLASH)
    opens_common_escape = is_backslash & source.load(offset=1).among(b'n"tr/') & _ALL_BUT_THE_LAST_LANE
    escaped = builder.shl(opens_common_escape.mask(), I64(1))
    bare_quotes = builder.and_(text.equals(ord('"')).mask(), builder.not_(escaped))
    return builder.or_(bare_quotes, ((text < ord(" ")) | (is_backslash & ~opens_common_escape)).mask())


@_operation(types.uint64, Memory)
def utf8_faults(builder: Any, source: Memory) -> Any:
    three_back, two_back, previous, text = (source.load(offset=offset) for offset in range(4))
    misplaced = ((previous > 0xBF) | (two_back > 0xDF) | (three_back > 0xEF)) ^ text.between(0x80, 0xBF)
    overlong = (
        text.between(0xC0, 0xC1) | (previous.equals(0xE0) & (text < 0xA0)) | (previous.equals(0xF0) & (text < 0x90))
    )
    surrogate = previous.equals(0xED) & (text > 0x9F)
    beyond_unicode = (text > 0xF4) | (previous.equals(0xF4) & (text > 0x8F))
    return (misplaced | overlong | surrogate | beyond_unicode).mask()


@_operation(types.uint64, Memory)
def high_bytes(builder: Any, source: Memory) -> Any:
    return (source.load() > _LAST_ASCII).mask()


@_operation(types.uint64, Memory, types.int64)
def equal_bytes(builder: Any, data: Memory, value: Any) -> Any:
    return opaque(builder, data.load().equals(builder.trunc(value, I8)).mask())


@_operation(types.uint64, Memory, types.int64, types.int64)
def bytes_between(builder: Any, data: Memory, lowest: Any, highest: Any) -> Any:
    above_lowest = data.load() - builder.trunc(lowest, I8)  # a lower byte wraps around
    return opaque(builder, (~(above_lowest > builder.trunc(builder.sub(highest, lowest), I8))).mask())


def _greater_bytes(vector: Vector, other: Any) -> Vector:
    return vector.intrinsic(f"llvm.umax.v{LANES}i8", vector.operand(other))


def _less_or_zero(vector: Vector, other: Any) -> Vector:
    return vector.intrinsic(f"llvm.usub.sat.v{LANES}i8", vector.operand(other))


@_operation(types.void, Memory, Memory, types.int64, types.int64)
def carry_down(builder: Any, source: Memory, target: Memory, less: Any, floor: Any) -> None:
    greater = _greater_bytes(source.load(), source.load(offset=1))
    target.store(_greater_bytes(_less_or_zero(greater, builder.trunc(less, I8)), builder.trunc(floor, I8)))


@_operation(types.void, Memory, Memory, Memory)
def raise_to_difference(builder: Any, target: Memory, source: Memory, costs: Memory) -> None:
    target.store(_greater_bytes(target.load(), _less_or_zero(source.load(), costs.load())))


@_operation(types.uint64, Memory, types.int64)
def equal_marks(builder: Any, marks: Memory, mark: Any) -> Any:
    return marks.load().equals(builder.trunc(mark, I16)).mask()


@_operation(types.uint64, Memory, Memory)
def among_five(builder: Any, wanted: Memory, words: Memory) -> Any:
    sixteen = wanted.load(16)
    return functools.reduce(operator.or_, (sixteen.equals(words.load(16, offset)) for offset in range(5))).mask()


@_operation(types.float64, Memory, types.uint64)
def sum_of_chosen(builder: Any, weights: Memory, chosen: Any) -> Any:
    lane_bits = Vector(builder, ir.Constant(ir.VectorType(I32, 16), [1 << lane for lane in range(16)]))
    is_left_out = (lane_bits & builder.trunc(chosen, I32)).equals(0)
    kept = weights.load(16).replaced_where(is_left_out, 0)
    sums = Vector(builder, builder.fpext(kept.value, ir.VectorType(ir.DoubleType(), 16)))
    for half in (8, 4, 2, 1):
        sums = Vector(builder, builder.fadd(sums.lanes(range(half)).value, sums.lanes(range(half, 2 * half)).value))
    return builder.extract_element(sums.value, I32(0))


def _are_in_words(text: Vector) -> Vector:
    return text.between(*b"az") | text.between(*b"09") | (text > _LAST_ASCII)


@_operation(types.uint64, Memory)
def word_mask(builder: Any, folded: Memory) -> Any:
    return _are_in_words(folded.load()).mask()


@_operation(types.int64, Memory)
def describe_word(builder: Any, folded: Memory) -> Any:
    text = folded.load(16)
    size = builder.cttz(builder.not_(_are_in_words(text).mask()), I1(1))
    is_in_word = text.filled_with(range(16)) < builder.trunc(size, I8)
    digits = builder.ctpop((text.between(*b"09") & is_in_word).mask())
    is_counted = text.filled_with(0).replaced_where(is_in_word & (text < _LAST_ASCII), 1)
    bits = is_counted.widened(I32) << (text & 31).widened(I32)
    letters = builder.zext(call_intrinsic(builder, "llvm.vector.reduce.or.v16i32", I32, [bits.value]), I64)
    return builder.or_(builder.or_(builder.shl(letters, I64(16)), builder.shl(digits, I64(8))), size)


@_operation(types.void, types.uint64, types.int64, Memory)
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


@_operation(types.void, Memory, Memory, types.int64)
def copy_eight_plus(builder: Any, source: Memory, target: Memory, addend: Any) -> None:
    target.store(source.load(8) + builder.trunc(addend, I32))


@_operation(types.uint64, Memory, Memory, Memory)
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


@_operation(types.uint64, Memory, Memory)
def probe_grams(builder: Any, words: Memory, bloom: Memory) -> Any:
    first, second, third = (words.load(8, offset) for offset in range(3))
    return _probe(builder, (first + ((second + (third << 1)) << 1)).narrowed(I32) * (K3 % 2**32), bloom)


@_operation(types.uint64, Memory, Memory)
def probe_words(builder: Any, words: Memory, bloom: Memory) -> Any:
    return _probe(builder, words.load(8).narrowed(I32), bloom)


def _lesser_cells(vector: Vector, other: Any) -> Vector:
    return vector.intrinsic("llvm.smin.v16i32", vector.operand(other))


@_operation(types.void, Memory, Memory, types.int64, types.int64)
def step_down(builder: Any, above: Memory, cells: Memory, diagonal: Any, vertical: Any) -> None:
    from_left = above.load(16) + builder.trunc(diagonal, I32)
    cells.store(_lesser_cells(from_left, above.load(16, offset=1) + builder.trunc(vertical, I32)))


@_operation(types.int64, Memory, Memory, Memory, types.int64, types.int64, types.int64, types.int64)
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


@_operation(types.int64, types.uint64)
def trailing_zeros(builder: Any, bits: Any) -> Any:
    return builder.cttz(bits, I1(0))  # the flag says that the result for zero is defined


@_operation(types.int64, types.uint64)
def count_ones(builder: Any, bits: Any) -> Any:
    return builder.ctpop(bits)


@_operation(types.void, Memory)
def prefetch(builder: Any, place: Memory) -> None:
    address = builder.bitcast(builder.gep(place.array.data, [place.index]), I8.as_pointer())
    for_reading, keep_in_every_cache, of_data = I32(0), I32(3), I32(1)
    call_intrinsic(builder, "llvm.prefetch.p0", ir.VoidType(), [address, for_reading, keep_in_every_cache, of_data])
