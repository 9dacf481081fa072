"""Kernels that cut folded text into tokens, and hash them.

There are two ways, which give a word the same hash. `split_words` gives only the words, and is fast enough to run on a
whole corpus. `split_tokens` also gives symbols, weights and flags, and runs on items and on promising passages.
"""

import numpy as np

from integrity.native.jit import U64, Array, Hash, hot, kernel, step
from integrity.native.machine import (
    K1,
    K2,
    K3,
    LANES,
    copy_eight_plus,
    count_ones,
    describe_word,
    hash_eight,
    is_wide,
    list_bits,
    load8,
    trailing_zeros,
    word_mask,
)
from integrity.text import token_weights
from integrity.text.byte_values import (
    ASTERISK,
    DASH,
    DOUBLE_QUOTE,
    FIRST_NON_ASCII,
    FULL_STOP,
    GREATER_THAN,
    LOWER_A,
    LOWER_D,
    LOWER_M,
    LOWER_R,
    NEWLINE,
    NUMBER_SIGN,
    QUESTION_MARK,
    SPACE,
    TILDE,
    is_digit,
)
from integrity.text.characters import FIRST_HANGUL_INITIAL, IDEOGRAPHS, LAST_HANGUL_INITIAL, UNSPACED_ALPHABETS
from integrity.text.fold import fold
from integrity.text.utf8 import read_utf8

TOKEN = np.dtype(
    [
        ("hash", np.uint64),
        ("start", np.int64),  # in the folded text
        ("size", np.int32),  # in bytes
        ("letters", np.uint32),  # a bit for each ASCII letter or digit in it, to rule out typos quickly
        ("weight", np.int16),  # see `token_weights`
        ("kind", np.uint8),
        ("flags", np.uint8),
    ],
    align=True,
)

# A token's kind.
WORD = 0
NUMBER = 1
IDEOGRAPH = 2  # or a Korean syllable
LETTER = 3  # of an alphabet that is written without spaces
SYMBOL = 4

# A token's flags.
SENTENCE = 1  # it opens a sentence
LINE = 2  # it opens a line
ASKS = 4  # a question mark follows it
MARKUP = 8  # it is probably Markdown
USED = 16  # an alignment has used it; only the matcher sets this


_LONG_QUOTATION_TOKENS = 20  # what follows a quotation this long is a sentence of its own
_FIRST_EMOJI = 0x1F000
_DESCRIBED_BYTES = 16  # by one `describe_word`
# Eight elements for each value of a byte, which begin with the numbers of its set bits.
_SET_BITS = np.array([sorted(range(8), key=lambda bit: not byte >> bit & 1) for byte in range(256)], np.int32).ravel()

# What each byte of folded text is to `split_tokens`.
_SKIPPED, _IN_WORD, _SIGN, _STOP = range(4)
_BYTE_CLASSES = np.full(256, _SKIPPED, np.uint8)
_BYTE_CLASSES[list(b"abcdefghijklmnopqrstuvwxyz0123456789")] = _IN_WORD
_BYTE_CLASSES[FIRST_NON_ASCII:] = _IN_WORD
_BYTE_CLASSES[list(b"#%&()*+-/<=>@[]^{|}~")] = _SIGN
_BYTE_CLASSES[list(b".?!:")] = _STOP

_K1, _K2, _K3 = U64(K1), U64(K2), U64(K3)
_ALL_BITS = U64(2**64 - 1)


@hot
def word_hash(folded: Array, start: int, size: int) -> Hash:
    """The hash of a word, from its first and last eight bytes. The rare word of over sixteen bytes adds its middle.

    The length of a word cannot be predicted, so masks take the place of branches: the head's mask clears the bytes
    after a short word, and the tail's is 0 - 1, which is all ones, only for a word of more than eight bytes.
    `machine.hash_eight` does the same arithmetic on eight words at once.
    """
    head = load8(folded, start) & (_ALL_BITS >> U64(64 - 8 * min(size, 8)))
    tail = load8(folded, start + max(size - 8, 0)) & (U64(0) - U64(size > 8))
    value = head * _K1 + (tail ^ (tail >> U64(29))) * _K2 + U64(size)
    if size > 16:
        for at in range(start + 8, start + size - 8, 8):
            value = (value ^ (value >> U64(32))) * _K3 + load8(folded, at)
    return value ^ (value >> U64(32))


@hot
def pair_hash(first: Hash, second: Hash) -> Hash:
    """The hash of two hashes, in their order."""
    return (first * _K2 + second) * _K1


@hot
def gram_hash(first: Hash, second: Hash, third: Hash) -> Hash:
    """The hash of three consecutive words. `machine.probe_grams` does the same arithmetic on eight 3-grams at once."""
    return (first + (second << U64(1)) + (third << U64(2))) * _K3


@step
def split_words(folded: Array, size: int, edges: Array, hashes: Array) -> int:
    """Find and hash the words of folded[:size], and return their number. Word k spans edges[2k]:edges[2k + 1]."""
    return split_words_by(is_wide(), folded, size, edges, hashes)


@hot
def split_words_by(wide: bool, folded: Array, size: int, edges: Array, hashes: Array) -> int:
    """`split_words`, by the path for wide processors or by the other. Both work anywhere, so tests can run both."""
    edge_count = 0
    ended_in_word = U64(0)  # the last bit of the previous vector's mask
    for base in range(0, size + 1, LANES):
        in_word = word_mask(folded, base)
        is_edge = in_word ^ (in_word << U64(1) | ended_in_word)  # a byte that differs from the one before it
        ended_in_word = in_word >> U64(LANES - 1)
        if wide:
            list_bits(is_edge, base, edges, edge_count)
        else:
            _list_edges(is_edge, base, edges, edge_count)
        edge_count += count_ones(is_edge)
    word_count = edge_count // 2
    words_in_eights = word_count // 8 * 8
    for word in range(0, words_in_eights, 8):
        unhashed = hash_eight(folded, edges[U64(2 * word)], edges, 2 * word, hashes, word)
        while unhashed:
            _hash_word(folded, edges, hashes, word + trailing_zeros(unhashed))
            unhashed &= unhashed - U64(1)  # clears the lowest bit
    for word in range(words_in_eights, word_count):
        _hash_word(folded, edges, hashes, word)
    return word_count


@hot
def _list_edges(is_edge: Hash, base: int, edges: Array, count: int) -> None:
    """Append `base` plus the number of each set bit to edges[:count], and rubbish to a few elements after them."""
    for first_bit in range(0, LANES, 8):
        byte = is_edge >> U64(first_bit) & U64(0xFF)
        copy_eight_plus(_SET_BITS, byte * U64(8), edges, count, base + first_bit)
        count += count_ones(byte)


@hot
def _hash_word(folded: Array, edges: Array, hashes: Array, word: int) -> None:
    start = edges[U64(2 * word)] + 0
    hashes[U64(word)] = word_hash(folded, start, edges[U64(2 * word + 1)] - start)


@kernel
def split_texts(
    source: Array, bounds: Array, table: Array, folded: Array, no_origin: Array, tokens: Array, firsts: Array
) -> int:
    """Tokenise texts that lie end to end. Text k gets tokens[firsts[k]:firsts[k + 1]]. Returns the bytes folded."""
    folded_size = 0
    token_count = 0
    for text in range(len(bounds) - 1):
        firsts[text] = token_count
        length = fold(source, bounds[text], bounds[text + 1], table, folded[folded_size:], no_origin)
        token_count = split_tokens(folded, folded_size, folded_size + length, tokens, token_count)
        folded_size += length + 1  # one of the spaces that `fold` adds keeps the texts apart
    firsts[len(bounds) - 1] = token_count
    return folded_size


@step
def split_tokens(folded: Array, at: int, end: int, tokens: Array, count: int) -> int:
    """Append the words and symbols of folded[at:end] to tokens[:count], and return the new count.

    Quotes, commas and full stops are not tokens, since they change with every restyling. They only set flags.
    """
    first_token = count
    quotation_start = -1  # the token at which an open quotation began
    flags = SENTENCE | LINE  # for the next token
    while at < end:
        byte = folded[U64(at)]
        byte_class = _BYTE_CLASSES[byte]
        if byte_class == _SKIPPED or byte_class == _STOP or _is_hyphen(folded, at):
            if byte == NEWLINE:
                flags |= SENTENCE | LINE
            elif byte == DOUBLE_QUOTE:
                if quotation_start >= 0 and count - quotation_start >= _LONG_QUOTATION_TOKENS:
                    flags |= SENTENCE
                quotation_start = count if quotation_start < 0 else -1
            elif byte_class == _STOP and _ends_sentence(folded, at):
                flags |= SENTENCE
                if byte == QUESTION_MARK and count > first_token:
                    tokens[count - 1].flags |= ASKS
            at += 1
            continue
        start = at
        if byte_class == _SIGN:
            at += 1
            letters = 0
            kind, weight = SYMBOL, token_weights.SYMBOL
            if _is_markdown(folded, start, flags):
                flags |= MARKUP
        else:
            at, letters, digit_count = _read_word(folded, start)
            kind, weight = _kind_and_weight(folded, start, at - start, digit_count)
        token = tokens[U64(count)]
        token.hash = word_hash(folded, start, at - start)
        token.start = start
        token.size = at - start
        token.letters = letters
        token.weight = weight
        token.kind = kind
        token.flags = flags
        flags = 0
        count += 1
        at += folded[U64(at)] == SPACE  # most tokens end so, and this spares the loop a round
    return count


@hot
def _read_word(folded: Array, at: int) -> tuple[int, int, int]:
    """Where the word at `at` ends, its `letters` as TOKEN has them, and how many of its bytes are digits."""
    letters = 0
    digit_count = 0
    size = _DESCRIBED_BYTES
    while size == _DESCRIBED_BYTES:
        described = describe_word(folded, at)
        size = described & 0xFF
        digit_count += described >> 8 & 0xFF
        letters |= described >> 16
        at += size
    return at, letters, digit_count


@hot
def _kind_and_weight(folded: Array, start: int, size: int, digit_count: int) -> tuple[int, int]:
    """The kind and the weight of a token that is no symbol."""
    full_word = token_weights.FULL_WORD
    if digit_count == size:
        return NUMBER, full_word if size >= token_weights.FULL_ASCII_BYTES else token_weights.SHORT_NUMBER
    if folded[start] < FIRST_NON_ASCII:
        return WORD, full_word if size >= token_weights.FULL_ASCII_BYTES else token_weights.SHORT_WORD
    point, after_first_character = read_utf8(folded, start, start + size)
    if FIRST_HANGUL_INITIAL <= point <= LAST_HANGUL_INITIAL:
        return IDEOGRAPH, token_weights.HANGUL_SYLLABLE
    if after_first_character < start + size:
        return WORD, full_word if size >= token_weights.FULL_NON_ASCII_BYTES else token_weights.SHORT_WORD
    for first, last in IDEOGRAPHS:
        if first <= point <= last:
            return IDEOGRAPH, token_weights.IDEOGRAPH
    for first, last in UNSPACED_ALPHABETS:
        if first <= point <= last:
            return LETTER, token_weights.UNSPACED_LETTER
    return WORD, full_word if point >= _FIRST_EMOJI else token_weights.SHORT_WORD


@hot
def _is_letter(byte: int) -> bool:
    """Whether a byte of folded text belongs to a word and is no digit."""
    return byte >= LOWER_A and _BYTE_CLASSES[byte] == _IN_WORD


@hot
def _is_hyphen(folded: Array, at: int) -> bool:
    """Whether `at` holds a dash inside a word or at its end, as against a minus sign."""
    return (
        folded[at] == DASH
        and at > 1
        and _is_letter(folded[at - 1])
        and _is_letter(folded[at - 2])
        and not is_digit(folded[at + 1] + 0)
    )


@hot
def _ends_sentence(folded: Array, at: int) -> bool:
    """Whether the stop at `at` ends a sentence, which those of "3.5" and "Mr." do not."""
    return _BYTE_CLASSES[folded[at + 1]] != _IN_WORD and not _ends_abbreviation(folded, at)


@hot
def _ends_abbreviation(folded: Array, at: int) -> bool:
    """Whether `at` holds the last full stop of "Mr.", "Dr." or something like "U.S." and "e.g."."""
    if folded[at] != FULL_STOP or at < 2:
        return False
    is_title = (folded[at - 2] == LOWER_M or folded[at - 2] == LOWER_D) and folded[at - 1] == LOWER_R
    return folded[at - 2] == FULL_STOP or (is_title and (at == 2 or not _is_letter(folded[at - 3])))


@hot
def _is_markdown(folded: Array, at: int, flags: int) -> bool:
    """Whether the sign at `at` is half of ** or ~~, or a > or # that opens a line."""
    sign = folded[at]
    is_doubled = folded[at + 1] == sign or (at > 0 and folded[at - 1] == sign)
    if is_doubled and (sign == ASTERISK or sign == TILDE):
        return True
    return flags & LINE != 0 and (sign == GREATER_THAN or sign == NUMBER_SIGN)
