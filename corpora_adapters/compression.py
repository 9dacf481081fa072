"""Compression codecs. Decompression reads every frame, and never takes a cut stream for a finished one."""

import bz2
import contextlib
import functools
import io
import lzma
import re
import sys
from collections.abc import Callable, Generator, Iterator
from typing import IO, Any, NamedTuple

from isal import igzip, igzip_lib

from corpora_adapters.errors import CutShortError, UnreadableError
from corpora_adapters.limits import BLOCK_BYTES, HEAD_BYTES, LINE_BATCH_BYTES

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SIGNATURE_BYTES = 10  # Enough of a stream's start to tell its codec.
_INPUT_BYTES = 1 << 19
_FIRST_FEED_BYTES = 1 << 14
_PORTION_BYTES = 1 << 15  # The most that a decompressor gives without joining buffers of its own.
_SALVAGE_STEP_BYTES = 4
_MAX_SALVAGED_BYTES = 16 * BLOCK_BYTES
# A .warc.zst keeps its dictionary, perhaps compressed, in this skippable frame (the IIPC's warc-zstd specification).
_DICTIONARY_FRAME = b"\x5d\x2a\x4d\x18"
_DICTIONARY_SIGNATURE = b"\x37\xa4\x30\xec"
_FRAME_HEADER_BYTES = 8  # Of a skippable frame: its signature, and the size of its content.
_MAX_DICTIONARY_BYTES = 64 * BLOCK_BYTES
_DECOMPRESSION_ERRORS: tuple[Any, ...] = (igzip_lib.IsalError, zstd.ZstdError, lzma.LZMAError, OSError, EOFError)

Read = Callable[[int], bytes]
"""Returns up to so many further bytes, and none at the end."""


class Codec(NamedTuple):
    """A kind of compression."""

    name: str
    suffixes: tuple[str, ...]
    signature: re.Pattern[bytes]  # How its streams start.
    decompressor: Callable[..., Any]  # Makes an object like `bz2.BZ2Decompressor`, which is good for one frame.
    writer: Callable[[IO[bytes]], Any]  # Wraps a file, to compress what is written to it.


GZIP = Codec(
    name="gzip",
    suffixes=(".gz", ".gzip", ".tgz"),
    signature=re.compile(rb"\x1f\x8b"),
    decompressor=lambda: igzip_lib.IgzipDecompressor(flag=igzip_lib.DECOMP_GZIP),
    writer=lambda file: igzip.IGzipFile("", "wb", fileobj=file, mtime=0),  # type: ignore[no-untyped-call]
)
ZSTD = Codec(
    name="zstd",
    suffixes=(".zst", ".zstd"),
    signature=re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),  # A frame of data, or a skippable one.
    # Files that were made with `zstd --long=31` need the largest window.
    decompressor=lambda dictionary=None: zstd.ZstdDecompressor(
        dictionary, options={zstd.DecompressionParameter.window_log_max: 31}
    ),
    writer=lambda file: zstd.ZstdFile(file, "w", options={zstd.CompressionParameter.checksum_flag: 1}),
)
BZIP2 = Codec(
    name="bzip2",
    suffixes=(".bz2",),
    signature=re.compile(rb"BZh.(1AY&SY|\x17rE8P\x90)", re.DOTALL),  # The level, then a block or the end marker.
    decompressor=bz2.BZ2Decompressor,
    writer=lambda file: bz2.BZ2File(file, "w"),
)
XZ = Codec(
    name="xz",
    suffixes=(".xz",),
    signature=re.compile(rb"\xfd7zXZ\x00"),
    decompressor=lzma.LZMADecompressor,
    writer=lambda file: lzma.LZMAFile(file, "w"),  # noqa: SIM115
)
CODECS = (GZIP, ZSTD, BZIP2, XZ)
SUFFIXES = tuple(suffix for codec in CODECS for suffix in codec.suffixes)


def detect(head: bytes) -> Codec | None:
    """Return the codec of the data that starts with `head`, if it is compressed."""
    return next((codec for codec in CODECS if codec.signature.match(head)), None)


def without_suffix(name: str) -> str:
    """Return the name of what a compressed file holds: "a.jsonl" for "a.jsonl.gz", and "a.tar" for "a.tgz"."""
    while name.lower().endswith(SUFFIXES):
        name, suffix = name.rsplit(".", 1)
        if suffix.lower() == "tgz":
            name += ".tar"
    return name


def decompress(codec: Codec, read: Read) -> Iterator[bytes]:
    """Yield all that can be recovered, in blocks, and then raise `UnreadableError` if that is not all there was.

    A block ends with a line where it can, which spares a reader of lines another copy of it.
    """
    # Each portion is copied into the block at once, while it is in the processor's cache. A `BytesIO` grows in place,
    # and gives up its bytes without another copy.
    block = io.BytesIO()
    wanted_bytes = HEAD_BYTES  # The first block is small, because the head may be all that is asked for.
    try:
        for portion in _portions(codec, read):
            held_bytes = block.tell()
            block_end = portion.rfind(b"\n") + 1 if held_bytes >= wanted_bytes else 0
            if not block_end and held_bytes >= wanted_bytes + BLOCK_BYTES:  # No end of a line is in sight.
                block_end = len(portion)
            if not block_end:
                block.write(portion)
                continue
            block.write(portion[:block_end])
            finished, block = block.getvalue(), io.BytesIO()
            block.write(portion[block_end:])
            wanted_bytes = LINE_BATCH_BYTES
            yield finished
    except Exception:
        yield block.getvalue()
        raise
    yield block.getvalue()


def _portions(codec: Codec, read: Read) -> Iterator[bytes]:
    """Yield the content of one frame after another, in small portions."""
    compressed = memoryview(read(_INPUT_BYTES))
    while compressed:
        if codec.name == ZSTD.name and compressed[: len(_DICTIONARY_FRAME)] == _DICTIONARY_FRAME:
            compressed, dictionary = _read_dictionary(compressed, read)
            codec = ZSTD._replace(decompressor=functools.partial(ZSTD.decompressor, dictionary))
        after_frame = yield from _frame_portions(codec, compressed, read)
        compressed = after_frame or memoryview(read(_INPUT_BYTES))
        if compressed and not compressed[0]:
            compressed = memoryview(_skip_padding(codec, bytes(compressed), read))


def _read_dictionary(compressed: memoryview, read: Read) -> tuple[memoryview, Any]:
    """Return the input, extended to hold the whole skippable frame that it starts with, and the frame's dictionary.

    That is None if the frame holds anything else. Frames that needed a dictionary then fail as corrupt.
    """
    gathered = bytearray(compressed)
    while True:
        size = int.from_bytes(gathered[len(_DICTIONARY_FRAME) : _FRAME_HEADER_BYTES], "little")
        frame_end = _FRAME_HEADER_BYTES + min(size, _MAX_DICTIONARY_BYTES)
        more = read(_INPUT_BYTES) if len(gathered) < frame_end else b""
        if not more:
            break
        gathered += more
    content = bytes(gathered[_FRAME_HEADER_BYTES:frame_end])
    with contextlib.suppress(*_DECOMPRESSION_ERRORS):
        if ZSTD.signature.match(content):
            content = ZSTD.decompressor().decompress(content, _MAX_DICTIONARY_BYTES)
        if content.startswith(_DICTIONARY_SIGNATURE):
            dictionary = zstd.ZstdDict(content)
            ZSTD.decompressor(dictionary)  # This fails if the dictionary is damaged.
            return memoryview(gathered), dictionary
    return memoryview(gathered), None


def _frame_portions(codec: Codec, compressed: memoryview, read: Read) -> Generator[bytes, None, memoryview]:
    """Yield the content of the frame that starts with `compressed`, and return the input that was read beyond it.

    A decompressor copies whatever it is fed past its frame, and a crawl has a tiny frame for each record. So it is fed
    little at first.
    """
    decompressor = codec.decompressor()
    salvageable: bytes | memoryview = compressed  # A frame can be decompressed again while all its input is at hand.
    fed_bytes = 0  # Of `compressed`.
    feed_bytes = _FIRST_FEED_BYTES
    delivered_bytes = 0
    while not decompressor.eof:
        feed: bytes | memoryview = b""
        if decompressor.needs_input:
            if fed_bytes == len(compressed):
                compressed, fed_bytes, salvageable = memoryview(read(_INPUT_BYTES)), 0, b""
                if not compressed:
                    raise CutShortError(f"the {codec.name} stream is cut short; fetch the file again")
            feed = compressed[fed_bytes : fed_bytes + feed_bytes]
            fed_bytes += len(feed)
            feed_bytes = min(2 * feed_bytes, _INPUT_BYTES)
        try:
            portion = decompressor.decompress(feed, _PORTION_BYTES)
        except _DECOMPRESSION_ERRORS as error:
            yield _salvage(codec, salvageable)[delivered_bytes:]
            raise UnreadableError(f"the {codec.name} stream is corrupt ({error}); fetch the file again") from None
        delivered_bytes += len(portion)
        if portion:
            yield portion
    unused = decompressor.unused_data
    if len(unused) > fed_bytes:  # It had read ahead into the input before this one.
        return memoryview(unused + compressed[fed_bytes:])
    return compressed[fed_bytes - len(unused) :]


def _skip_padding(codec: Codec, compressed: bytes, read: Read) -> bytes:
    """Return the start of the next frame, if there is one. Tape archives and xz put some zeros after a frame."""
    if compressed and not compressed.lstrip(b"\0"):
        compressed = read(_INPUT_BYTES)
        if compressed and not compressed.lstrip(b"\0"):
            raise UnreadableError(f"the {codec.name} stream ends in a long run of zeros; fetch the file again")
    return compressed.lstrip(b"\0")


def _salvage(codec: Codec, compressed: bytes | memoryview) -> bytes:
    """Decompress a corrupt frame in tiny steps, up to the damage.

    A call that fails loses its output, and for a small file that is all of it.
    """
    decompressor = codec.decompressor()
    content = bytearray()
    with contextlib.suppress(*_DECOMPRESSION_ERRORS):
        for start in range(0, len(compressed), _SALVAGE_STEP_BYTES):
            content += decompressor.decompress(compressed[start : start + _SALVAGE_STEP_BYTES], BLOCK_BYTES)
            if len(content) > _MAX_SALVAGED_BYTES:
                break
    return bytes(content)
