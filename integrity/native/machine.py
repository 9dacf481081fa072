"""Machine operations that numba lacks.

The bodies here are the specification, and the tests run them. A kernel that calls one of these functions gets the
vector code of its namesake in `compiler.operations` instead. An array and the index after it name a place in memory.
Many operations return a mask, in which bit k speaks of the k-th byte or element from that place on.
"""

import itertools
import re
from collections.abc import Iterable

from integrity.native.bloom import narrow_bits, narrow_word
from integrity.native.kernel_types import U64, Array, Hash

LANES = 64  # the bytes that one vector operation looks at

# A cell of an alignment holds its cost times MOVES, plus its move, so that one minimum picks both.
MOVES = 16
INSERTION_MOVE = 7

# The odd multipliers of the word hashes. Saved indexes depend on them.
K1 = 0x9E3779B97F4A7C15  # 2**64 divided by the golden ratio
K2 = 0xC2B2AE3D27D4EB4F
K3 = 0xD6E8FEB86659FD93

# \t and \r are left alone where they may start a LaTeX command that folding drops: \text, \tfrac or \right.
_PLAIN_ESCAPE = re.compile(rb'\\(?:n|"|t(?![efEF])|r(?![iI]))')
_UNESCAPED = {b"\\n": b" \n", b'\\"': b' "', b"\\t": b"  ", b"\\r": b"  "}
_COMMON_ESCAPE_OR_STOP = re.compile(rb'\\[n"tr/]|(?P<stop>["\\\x00-\x1f])')
# After these lead bytes, RFC 3629 narrows the next byte, to rule out overlong forms, surrogates and too high points.
_SECOND_BYTE_LIMITS = {0xE0: (0xA0, 0xF4), 0xF0: (0x90, 0xF4), 0xED: (0, 0x9F), 0xF4: (0, 0x8F)}


def _mask(conditions: Iterable[bool]) -> int:
    return sum(1 << lane for lane, holds in enumerate(conditions) if holds)


def is_wide() -> bool:
    """Whether the processor can pack and permute 64 bytes at once (AVX-512 VBMI2). It is a constant in a kernel."""
    return False


def load8(data: Array, start: int) -> Hash:
    """Eight bytes as one integer, with the first byte lowest."""
    return int.from_bytes(data[start : start + 8].tobytes(), "little")


def store8(data: Array, start: int, value: Hash) -> None:
    """Write an integer as eight bytes, the lowest first."""
    data[start : start + 8] = list(int(value).to_bytes(8, "little"))


def copy16(source: Array, start: int, target: Array, target_start: int) -> None:
    """Copy sixteen elements."""
    target[target_start : target_start + 16] = source[start : start + 16]


def copy_lowered(source: Array, start: int, target: Array, target_start: int) -> Hash:
    """Copy LANES bytes in lower case. Returns the mask of those for which folding may have to do more."""
    data = source[start : start + LANES + 1].tobytes()
    target[target_start : target_start + LANES] = list(data[:LANES].lower())
    return _mask(data[lane] >= 0x80 or data[lane] in b"\\&%>" or data.startswith(b"](", lane) for lane in range(LANES))


def copy_unescaped(source: Array, start: int, target: Array, target_start: int) -> Hash:
    """Like `copy_lowered`, but the commonest JSON escapes also become a space and the character they stand for.

    The mask also has the ASCII characters that may open a mark of another spelling.
    """
    special = copy_lowered(source, start, target, target_start)
    special |= _mask(byte in b"<#@\x1b" for byte in source[start : start + LANES].tobytes())
    for escape in _PLAIN_ESCAPE.finditer(source[start : start + LANES + 2].tobytes()):
        if escape.end() <= LANES:
            special ^= 1 << escape.start()
            target[target_start + escape.start() : target_start + escape.end()] = list(_UNESCAPED[escape[0]])
    return special


def string_stops(source: Array, start: int) -> Hash:
    """For LANES bytes of a JSON string, the mask of the closing quote, control characters and the rarer escapes."""
    matches = _COMMON_ESCAPE_OR_STOP.finditer(source[start : start + LANES].tobytes())
    return sum(1 << match.start() for match in matches if match["stop"])


def utf8_faults(source: Array, start: int) -> Hash:
    """For the LANES bytes from start + 3 on, the mask of those that cannot follow the three before them in UTF-8."""
    data = source[start : start + LANES + 3].tolist()
    return _mask(not _may_follow(*data[lane : lane + 4]) for lane in range(LANES))


def _may_follow(three_back: int, two_back: int, previous: int, byte: int) -> bool:
    must_continue = previous >= 0xC0 or two_back >= 0xE0 or three_back >= 0xF0
    lowest, highest = _SECOND_BYTE_LIMITS.get(previous, (0, 0xF4))
    return must_continue == (0x80 <= byte < 0xC0) and byte not in (0xC0, 0xC1) and lowest <= byte <= highest


def high_bytes(source: Array, start: int) -> Hash:
    """For LANES bytes, the mask of those outside ASCII."""
    return _mask(byte >= 0x80 for byte in source[start : start + LANES].tolist())


def equal_bytes(data: Array, start: int, value: int) -> Hash:
    """For LANES bytes, the mask of those that equal `value`."""
    return bytes_between(data, start, value, value)


def bytes_between(data: Array, start: int, lowest: int, highest: int) -> Hash:
    """For LANES bytes, the mask of those in a range that is not empty."""
    return _mask(lowest <= byte <= highest for byte in data[start : start + LANES].tolist())


def carry_down(source: Array, start: int, target: Array, target_start: int, less: int, floor: int) -> None:
    """Write LANES bytes: the greater of a byte and the next, less `less`, but at least `floor`."""
    data = source[start : start + LANES + 1].tolist()
    target[target_start : target_start + LANES] = [max(max(pair) - less, floor) for pair in itertools.pairwise(data)]


def raise_to_difference(target: Array, target_start: int, source: Array, start: int, costs: Array, first: int) -> None:
    """Raise each of LANES bytes to the source's byte less the cost, if that is more."""
    differences = source[start : start + LANES].astype(int) - costs[first : first + LANES]
    target[target_start : target_start + LANES] = differences.clip(min=target[target_start : target_start + LANES])


def equal_marks(marks: Array, start: int, mark: int) -> Hash:
    """For LANES 16-bit elements, the mask of those that equal `mark`."""
    return bytes_between(marks, start, mark, mark)


def among_five(wanted: Array, first: int, words: Array, start: int) -> Hash:
    """For sixteen 64-bit elements, the mask of those that are among the five words from the same lane on."""
    return _mask(wanted[first + lane] in words[start + lane : start + lane + 5] for lane in range(16))


def sum_of_chosen(weights: Array, start: int, chosen: Hash) -> float:
    """Add up those of sixteen 32-bit floats that the mask has, in any order and in 64 bits."""
    return sum((float(weights[start + lane]) for lane in range(16) if int(chosen) >> lane & 1), 0.0)


def word_mask(folded: Array, start: int) -> Hash:
    """For LANES bytes of folded text, the mask of those that belong to a word."""
    return _mask(map(_is_in_word, folded[start : start + LANES].tolist()))


def describe_word(folded: Array, start: int) -> int:
    """Describe what sixteen bytes hold of the word that they open.

    The lowest byte of the result is its size, and the next its number of digits. Above those stands a bit for the low
    five bits of each of its ASCII bytes.
    """
    word = list(itertools.takewhile(_is_in_word, folded[start : start + 16].tolist()))
    letters = sum({1 << (byte & 31) for byte in word if byte < 0x80})
    return letters << 16 | sum(byte <= ord("9") for byte in word) << 8 | len(word)


def _is_in_word(byte: int) -> bool:
    return byte >= 0x80 or byte in b"abcdefghijklmnopqrstuvwxyz0123456789"


def list_bits(bits: Hash, base: int, target: Array, target_start: int) -> None:
    """Write `base` plus the number of each set bit. Elements after those, up to LANES in all, may be overwritten."""
    places = [base + lane for lane in range(LANES) if int(bits) >> lane & 1]
    target[target_start : target_start + len(places)] = places


def copy_eight_plus(source: Array, start: int, target: Array, target_start: int, addend: int) -> None:
    """Copy eight 32-bit elements, and add the same number to each."""
    target[target_start : target_start + 8] = source[start : start + 8] + addend


def hash_eight(folded: Array, start: int, edges: Array, first_edge: int, hashes: Array, first_hash: int) -> Hash:
    """Try to write the `tokens.word_hash` of eight words, whose starts and ends are the next sixteen edges.

    `start` is where the first word starts. Returns the mask of the words that are left for the caller to hash. This
    body leaves all eight. The vector code leaves the long ones, and on a wide processor also the distant ones.
    """
    return 0xFF


def probe_grams(words: Array, start: int, bloom: Array, zero: int) -> Hash:
    """For eight consecutive 3-grams of word hashes, the mask of those whose `tokens.gram_hash` a filter may hold.

    The filter is a narrow one. `zero` must be 0. It is there because an operation takes each array with an index.
    """
    hashes = words[start : start + 10].tolist()
    keys = [(hashes[lane] + 2 * hashes[lane + 1] + 4 * hashes[lane + 2]) * K3 % 2**64 for lane in range(8)]
    return _mask(_may_hold(bloom, U64(key)) for key in keys)


def probe_words(words: Array, start: int, bloom: Array, zero: int) -> Hash:
    """Do as `probe_grams` does, for eight words by themselves."""
    return _mask(_may_hold(bloom, word) for word in words[start : start + 8])


def _may_hold(bloom: Array, key: Hash) -> bool:
    return bool(bloom[narrow_word(key, len(bloom))] & narrow_bits(key) == narrow_bits(key))


def step_down(above: Array, start: int, cells: Array, first: int, diagonal: int, vertical: int) -> None:
    """Write sixteen 32-bit cells: the lesser of one above plus `diagonal`, and the next one above plus `vertical`."""
    pairs = itertools.pairwise(above[start : start + 17].tolist())
    cells[first : first + 16] = [min(left + diagonal, right + vertical) for left, right in pairs]


def settle_cells(
    cells: Array,
    start: int,
    insertions: Array,
    first: int,
    moves: Array,
    first_move: int,
    carried: int,
    least: int,
    landing: int,
    distance: int,
) -> int:
    """Lower sixteen 32-bit cells of an alignment by the moves along their row, and part them into costs and moves.

    `insertions` has running sums, which start anew with these cells. `carried` is the cost of the cell before them, and
    the result is that of their last, both without any jump. A jump gives `landing`, plus the cell's distance from the
    row's best, which for the first cell is `distance` and may be negative. Each cost is written less `least`.
    """
    for lane in range(16):
        cell, inserted = int(cells[start + lane]), int(insertions[first + lane])
        carried = min(carried, (cell & -MOVES) - inserted)
        cell = min(cell, carried + inserted + INSERTION_MOVE, landing + abs(distance + lane) * MOVES)
        moves[first_move + lane], cells[start + lane] = cell % MOVES, (cell & -MOVES) - least
    return carried + int(insertions[first + 15])


def trailing_zeros(bits: Hash) -> int:
    """The number of the lowest set bit, or 64 if none is set."""
    return (int(bits) & -int(bits)).bit_length() - 1 if bits else 64


def count_ones(bits: Hash) -> int:
    return int(bits).bit_count()


def prefetch(array: Array, index: int) -> None:
    """Start fetching an element into the processor's cache. The index may lie outside the array."""
