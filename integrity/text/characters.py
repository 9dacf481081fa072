"""What each Unicode character becomes before it is compared."""

import bisect
import functools
import io
import unicodedata

import numpy as np
from numpy.typing import NDArray

from integrity.native import cache

LAST_POINT = 0x323AF  # the last ideograph; beyond it lie only invisible tags, selectors and private use
ROW_BYTES = 16  # a character's row of the table holds its replacement, and in the last byte the replacement's length
MOST_GROWTH = 5  # no character's replacement is longer than this many times its UTF-8

# Scripts that are written without spaces, as first and last code points. Each character is a word of its own.
UNSPACED_ALPHABETS = (
    (0x0E00, 0x0EFF),  # Thai and Lao
    (0x0F00, 0x0FFF),  # Tibetan
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x3040, 0x30FF),  # Hiragana and Katakana
    (0x31F0, 0x31FF),  # small Katakana
)
IDEOGRAPHS = ((0x3005, 0x3007), (0x3400, 0x9FFF), (0xF900, 0xFAFF), (0x20000, LAST_POINT))
_UNSPACED_EDGES = sorted(edge for first, last in UNSPACED_ALPHABETS + IDEOGRAPHS for edge in (first, last + 1))
# The letters that open a decomposed Korean syllable. Korean spacing varies, so each syllable is a word.
FIRST_HANGUL_INITIAL = 0x1100
LAST_HANGUL_INITIAL = 0x115F

# Cyrillic, Greek and Turkish letters that pass for Latin ones.
_LOOK_ALIKES = dict(zip("аеорсухіјѕοı", "aeopcyxijsoi", strict=True))
_PUNCTUATION = {
    **dict.fromkeys("。।۔።", ". "),
    **dict.fromkeys("\u2028\u2029\x85", "\n"),
    **dict.fromkeys("×⋅∗", "*"),
    **dict.fromkeys("÷⁄∕", "/"),
    **dict.fromkeys("ʼʹ\ufffd\ufffc", " "),
    **dict.fromkeys("“”„«»「」", '"'),
    "−": "-",
    "؟": "? ",
}
# No space follows these in the text, and a stop ends a sentence only if one does.
_FULL_WIDTH_STOPS = {"？": "? ", "！": "! ", "：": ": "}
_NEGATING_STROKE = "\u0338"  # of a decomposed "not equal": a combining mark that changes the meaning
_VARIATION_SELECTORS = range(0xFE00, 0xFE10)


def replacement(character: str) -> str:
    """The character in lower case and compatibility form, without accents, and between spaces if it is a word."""
    if character in _FULL_WIDTH_STOPS:
        return _FULL_WIDTH_STOPS[character]
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    folded = "".join(map(_replace_decomposed, decomposed)).replace("  ", " ")
    room = min(ROW_BYTES - 1, MOST_GROWTH * len(character.encode("utf-8", "surrogatepass")))
    # A few ligatures stand for whole phrases, which do not fit. They stay as they are.
    return folded if len(folded.encode()) <= room else f" {character} "


def _replace_decomposed(character: str) -> str:
    """The replacement of a character that is already in lower case and cannot be decomposed further."""
    category = unicodedata.category(character)
    point = ord(character)
    if character.isascii():
        return " " if character == "\\" else character
    listed = _LOOK_ALIKES.get(character) or _PUNCTUATION.get(character)
    if listed:
        return listed
    if category.startswith("S") or character == _NEGATING_STROKE:  # a symbol
        return f" {character} "
    if category == "Cf" or unicodedata.combining(character) or point in _VARIATION_SELECTORS:  # invisible, or an accent
        return ""
    if category == "Nd":  # a digit of another script
        return str(unicodedata.digit(character))
    if category == "Pd":  # a dash
        return "-"
    if category.startswith(("P", "Z", "Cc", "Cs", "Co")):  # punctuation, a space, a control, a surrogate or private use
        return " "
    if bisect.bisect(_UNSPACED_EDGES, point) % 2:  # after a range's start, and before its end
        return f" {character} "
    return f" {character}" if FIRST_HANGUL_INITIAL <= point <= LAST_HANGUL_INITIAL else character


@functools.cache
def table() -> NDArray[np.uint8]:
    """Every character's replacement, in rows of ROW_BYTES bytes."""
    rows: NDArray[np.uint8] = np.load(io.BytesIO(cache.load_or_build(__name__, "characters.npy", _build_table_file)))
    return rows


def _build_table_file() -> bytes:
    replacements = (replacement(chr(point)).encode() for point in range(LAST_POINT + 1))
    rows = b"".join(encoded.ljust(ROW_BYTES - 1) + bytes([len(encoded)]) for encoded in replacements)
    file = io.BytesIO()
    np.save(file, np.frombuffer(rows, np.uint8))
    return file.getvalue()
