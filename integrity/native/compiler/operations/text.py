"""The operations that fold, validate and classify the bytes of a text."""

from typing import Any

from numba.core import types

from integrity.native.compiler.operations.registration import operation
from integrity.native.compiler.vectors import I1, I8, I32, I64, Memory, Vector, call_intrinsic
from integrity.native.machine import LANES

_LOWER_CASE_BIT = 0x20
_LAST_ASCII = 0x7F
_BACKSLASH = ord("\\")
_ALL_BUT_THE_LAST_LANE = [1] * (LANES - 1) + [0]  # an escape that starts in the last lane does not fit


def _lowered_and_special(source: Memory) -> tuple[Vector, Vector]:
    """The bytes in lower case, and where folding may have to do more than that, backslashes aside."""
    text = source.load()
    following = source.load(offset=1)
    special = (text > _LAST_ASCII) | text.among(b"&%>") | (text.equals(ord("]")) & following.equals(ord("(")))
    return text.replaced_where(text.between(*b"AZ"), text | _LOWER_CASE_BIT), special


@operation(types.uint64, Memory, Memory)
def copy_lowered(builder: Any, source: Memory, target: Memory) -> Any:
    lowered, special = _lowered_and_special(source)
    target.store(lowered)
    return (special | source.load().equals(_BACKSLASH)).mask()


@operation(types.uint64, Memory, Memory)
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


@operation(types.uint64, Memory)
def string_stops(builder: Any, source: Memory) -> Any:
    text = source.load()
    is_backslash = text.equals(_BACKSLASH)
    opens_common_escape = is_backslash & source.load(offset=1).among(b'n"tr/') & _ALL_BUT_THE_LAST_LANE
    escaped = builder.shl(opens_common_escape.mask(), I64(1))
    bare_quotes = builder.and_(text.equals(ord('"')).mask(), builder.not_(escaped))
    return builder.or_(bare_quotes, ((text < ord(" ")) | (is_backslash & ~opens_common_escape)).mask())


@operation(types.uint64, Memory)
def utf8_faults(builder: Any, source: Memory) -> Any:
    three_back, two_back, previous, text = (source.load(offset=offset) for offset in range(4))
    misplaced = ((previous > 0xBF) | (two_back > 0xDF) | (three_back > 0xEF)) ^ text.between(0x80, 0xBF)
    overlong = (
        text.between(0xC0, 0xC1) | (previous.equals(0xE0) & (text < 0xA0)) | (previous.equals(0xF0) & (text < 0x90))
    )
    surrogate = previous.equals(0xED) & (text > 0x9F)
    beyond_unicode = (text > 0xF4) | (previous.equals(0xF4) & (text > 0x8F))
    return (misplaced | overlong | surrogate | beyond_unicode).mask()


@operation(types.uint64, Memory)
def high_bytes(builder: Any, source: Memory) -> Any:
    return (source.load() > _LAST_ASCII).mask()


def _are_in_words(text: Vector) -> Vector:
    return text.between(*b"az") | text.between(*b"09") | (text > _LAST_ASCII)


@operation(types.uint64, Memory)
def word_mask(builder: Any, folded: Memory) -> Any:
    return _are_in_words(folded.load()).mask()


@operation(types.int64, Memory)
def describe_word(builder: Any, folded: Memory) -> Any:
    text = folded.load(16)
    size = builder.cttz(builder.not_(_are_in_words(text).mask()), I1(1))
    is_in_word = text.filled_with(range(16)) < builder.trunc(size, I8)
    digits = builder.ctpop((text.between(*b"09") & is_in_word).mask())
    is_counted = text.filled_with(0).replaced_where(is_in_word & (text < _LAST_ASCII), 1)
    bits = is_counted.widened(I32) << (text & 31).widened(I32)
    letters = builder.zext(call_intrinsic(builder, "llvm.vector.reduce.or.v16i32", I32, [bits.value]), I64)
    return builder.or_(builder.or_(builder.shl(letters, I64(16)), builder.shl(digits, I64(8))), size)
