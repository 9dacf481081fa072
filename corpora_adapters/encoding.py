"""Turns bytes into text. No other module chooses an encoding.

UTF-8 and Windows-1252 share one decoder, which reads every byte that is not UTF-8 as Windows-1252. A corpus is joined
from many sources, so both can stand in one file, and the first accent may come long after the head that was examined.
"""

import codecs
import re
from collections.abc import Iterable, Iterator

from corpora_adapters import binary

UTF_8 = "utf-8"
WINDOWS_1252 = "cp1252"
WIDE_PREFIXES = ("utf-16", "utf-32")  # How the names of the encodings start whose text is full of zero bytes.
UNKNOWN_ENCODING = (
    "is not UTF-8, UTF-16 or Western Windows text; convert it with `iconv -f ITS_ENCODING -t utf-8`, "
    "naming for instance gb18030 for Chinese or cp1251 for Russian"
)
AS_WINDOWS_1252 = "stray-windows"  # The name of the shared decoder's error handler.

_WIDE_ENCODINGS = ["utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"]  # UTF-32's mark can start with UTF-16's.
# The library rejects half of a surrogate pair, which a cut leaves. This table turns every half into a plain character.
_WITHOUT_SURROGATES = bytes.maketrans(bytes(range(0xD8, 0xE0)), b"N" * 8)
_MAX_MESS = 1.0  # The library's default of 0.2 rejects text that is dense with symbols.
_FORGIVEN_STRAY_BYTES = 7  # So few are no evidence of any encoding.
_STRETCH_BYTES = 4096  # What is judged at a time beyond the head. Stretches overlap by half.
_MAX_UNJUDGED_BYTES = 64  # So little cannot be told to be binary.
_CUT_CHARACTER = re.compile(rb"[\x80-\xbf]{0,3}")  # The rest of one that began before the data.
_NON_ASCII_WORD = re.compile(rb"[\x80-\xff]{4,}")  # Western words seldom have four accents in a row.
# ISO-2022-JP and its kin are all ASCII. This is their shift into two-byte characters, which no terminal uses.
_ISO_2022_SHIFT = re.compile(rb"\x1b\$(?:[@AB]|[()][A-G])")
# The character of each byte. The five that Windows-1252 leaves undefined are read as Latin-1.
_WINDOWS_1252 = [bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256)]

# On the web these labels name a wider encoding than they do in Python (WHATWG Encoding Standard, "Names and labels").
_WEB_MEANINGS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}


def detect(head: bytes) -> str | None:
    """Return the encoding to read a file in, given its first bytes, or None if it is none that can be told.

    The answer is "utf-8", which stands for Windows-1252 too, or UTF-16 or UTF-32 with its byte order, as "utf-16-le".
    """
    return _wide_encoding(head) or (None if _is_national(head) else UTF_8)


def _wide_encoding(head: bytes) -> str | None:
    """Return the UTF-16 or UTF-32 that a byte order mark declares or, without one, that charset_normalizer finds."""
    for name in _WIDE_ENCODINGS:
        if head.startswith("\ufeff".encode(name)):
            return name
    sample = head[: min(binary.SAMPLE_BYTES, len(head) // 2 * 2)]  # The library rejects an odd byte.
    if b"\0" not in sample or not binary.is_binary(sample):
        return None

    from charset_normalizer import from_bytes

    # Left to itself, the library reads a line of symbols in the wrong byte order, which has no spaces, as Chinese.
    candidates = [name for name in _WIDE_ENCODINGS if {" ", "\n"} & set(sample.decode(name, "ignore"))]
    sample = sample.translate(_WITHOUT_SURROGATES)
    match = from_bytes(sample, threshold=_MAX_MESS, cp_isolation=candidates or _WIDE_ENCODINGS).best()
    return codecs.lookup(match.encoding).name if match else None


def _is_national(head: bytes) -> bool:
    """Whether a head is in an encoding such as GBK or Windows-1251, in which whole words are neither ASCII nor UTF-8.

    charset_normalizer cannot be asked this. It rejects ordinary French and damaged UTF-8, and it takes a short passage
    of Russian amid English for Windows-1252, which would then be reported as clean.
    """
    if head.isascii():
        return _ISO_2022_SHIFT.search(head) is not None
    stray_bytes = len(head) - len(head.decode(UTF_8, "ignore").encode())
    if stray_bytes <= _FORGIVEN_STRAY_BYTES:
        return False
    non_ascii_bytes = len(head) - len(head.decode("ascii", "ignore"))
    word_bytes = sum(len(word) for word in _NON_ASCII_WORD.findall(head))
    # The bar is only a third, as some of GBK is valid UTF-8 by chance, and some of Shift JIS is ASCII.
    return min(stray_bytes, word_bytes) > non_ascii_bytes / 3


def decode(data: bytes | memoryview, encoding: str = UTF_8) -> str:
    """Decode bytes whose encoding was detected or declared. It never fails."""
    return str(data, encoding, AS_WINDOWS_1252 if encoding == UTF_8 else "replace")


def decode_checked(data: bytes, encoding: str = UTF_8) -> tuple[str, bool]:
    """Do as `decode` does, and also return whether all of the data was understood. Valid text is read only once."""
    try:
        return str(data, encoding), True
    except UnicodeError:
        return decode(data, encoding), encoding != UTF_8 or not is_undecodable(data)


def is_undecodable(data: bytes) -> bool:
    """Whether any stretch of what is read as UTF-8 is in a national encoding, or is binary data.

    It is the decision that `detect` makes of a head. Lines and quoted fields that are valid UTF-8 are set aside, so
    that no amount of sound text outweighs the rest. The data may start and end in the middle of a character.
    """
    if is_utf8(data):
        return False
    suspect = b"\n".join(field for field in data.replace(b'"', b"\n").split(b"\n") if not is_utf8(field))
    stretches = (suspect[start : start + _STRETCH_BYTES] for start in range(0, len(suspect), _STRETCH_BYTES // 2))
    return any(_is_national(stretch) or _is_noise(stretch) for stretch in stretches)


def is_utf8(data: bytes) -> bool:
    """Whether data is valid UTF-8, but for a character that is cut at either end."""
    if data.isascii():
        return True
    cut = _CUT_CHARACTER.match(data)
    try:
        codecs.utf_8_decode(memoryview(data)[cut.end() if cut else 0 :])
    except UnicodeDecodeError:
        return False
    return True


def is_whole_utf8(data: bytes | memoryview) -> bool:
    """Whether a large block is valid UTF-8 from its first byte to its last. This takes half as long as decoding it."""
    import numpy as np
    import pyarrow as pa

    # Seen as an Arrow array of one string, the block is validated without a copy.
    offsets = pa.py_buffer(np.array([0, len(data)], np.int64))
    try:
        pa.Array.from_buffers(pa.large_string(), 1, [None, offsets, pa.py_buffer(data)]).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _is_noise(stretch: bytes) -> bool:
    return len(stretch) > _MAX_UNJUDGED_BYTES and binary.is_binary(stretch)


def transcode(blocks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    """Yield blocks of UTF-16 or UTF-32 as UTF-8."""
    return (text.encode() for text in codecs.iterdecode(blocks, encoding, "replace"))


def of_web_label(label: str) -> str | None:
    """Return the encoding that a page's declared charset names, or None if that does not say how to read it."""
    try:
        name = codecs.lookup(label.lower().replace("windows-874", "cp874")).name
        b" ".decode(name, "replace")  # This fails for a codec such as base64.
    except (LookupError, ValueError):
        return None
    if name in WIDE_PREFIXES:  # The label leaves the byte order open.
        return None
    return _WEB_MEANINGS.get(name, name)


def _read_as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Decode the one byte at which UTF-8 failed."""
    assert isinstance(error, UnicodeDecodeError)
    return _WINDOWS_1252[error.object[error.start]], error.start + 1


codecs.register_error(AS_WINDOWS_1252, _read_as_windows_1252)
