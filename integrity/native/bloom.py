"""The layout of the Bloom filters that kernels probe.

A filter is an array of 64-bit words, whose length is a power of two. A key sets three bits of one word, so a probe
costs one read of memory. Keys are products of a multiplication, whose high bits are the best mixed, so the word and
the three bits are chosen by separate fields from the top of the key down.

A *narrow* filter has at least two words of 32 bits, and looks only at the low half of a key, which must be well mixed
in all its bits. Twice as many keys then fit in a vector, and every processor can multiply them there.
"""

from integrity.native.kernel_types import U64, Hash
from integrity.native.steps import hot

WORD_SHIFT = 38
BIT_SHIFTS = (32, 26, 20)  # each is the start of a field of six bits
NARROW_BIT_SHIFTS = (0, 5, 10)  # and these of five


@hot
def bloom_word(key: Hash, filter_words: int) -> Hash:
    """The index of the key's word in a filter of that many words."""
    return key >> U64(WORD_SHIFT) & U64(filter_words - 1)


@hot
def bloom_bits(key: Hash) -> Hash:
    """The bits that the key sets in its word."""
    return _bit(key, BIT_SHIFTS[0]) | _bit(key, BIT_SHIFTS[1]) | _bit(key, BIT_SHIFTS[2])


@hot
def narrow_word(key: Hash, filter_words: int) -> Hash:
    """The index of the key's word in a narrow filter of that many words."""
    return (key & U64(2**32 - 1)) * U64(filter_words) >> U64(32)


@hot
def narrow_bits(key: Hash) -> Hash:
    bits = U64(0)
    for shift in NARROW_BIT_SHIFTS:
        bits |= U64(1) << (key >> U64(shift) & U64(31))
    return bits


@hot
def _bit(key: Hash, shift: int) -> Hash:
    return U64(1) << (key >> U64(shift) & U64(63))
