"""A stream of bytes that can be looked into, and that ends early instead of failing."""

import io
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO

from corpora_adapters import limits
from corpora_adapters.errors import UnreadableError, describe
from corpora_adapters.limits import BLOCK_BYTES, HEAD_BYTES

# All that a damaged or unreachable file can raise while it is read.
READ_ERRORS = (UnreadableError, OSError, EOFError, tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


class Stream(io.BufferedIOBase):
    """The bytes of an iterator of blocks.

    After a failure it reads as ended and `fault` says why, so that a reader keeps what came before. A stream that is
    made from another, by decompressing for instance, is given that one as `inner` and reports its fault too.
    """

    def __init__(self, blocks: Iterator[bytes], inner: "Stream | None" = None) -> None:
        self._blocks = blocks
        self._inner = inner
        self._buffer = b""
        self._position = 0  # In the buffer.
        self._fault = ""

    @classmethod
    def of(cls, file: IO[bytes]) -> "Stream":
        """Make a stream of a file's bytes from its current position on."""
        read = getattr(file, "read1", file.read)  # `read` loses what it has gathered if it fails.

        def blocks() -> Iterator[bytes]:
            size = HEAD_BYTES  # If a file cannot be split, its later pieces need no more than the head.
            while block := read(size):
                yield block
                size = BLOCK_BYTES

        return cls(blocks())

    @property
    def fault(self) -> str:
        """Why the stream ended early, or "" if it has not. The innermost fault is the cause of the others."""
        if self._inner and self._inner.fault:
            return self._inner.fault
        return self._fault

    def readable(self) -> bool:
        return True

    def head(self, size: int = HEAD_BYTES) -> bytes:
        """Return the next bytes, and leave them to be read."""
        while len(self._buffer) - self._position < size:
            block = self._next_block()
            if not block:
                break
            self._buffer = self._buffer[self._position :] + block
            self._position = 0
        return self._buffer[self._position : self._position + size]

    def buffered(self) -> memoryview:
        """Return the next bytes that are already at hand, without a copy, and leave them to be read."""
        return memoryview(self._buffer)[self._position :]

    def skip_buffered(self, size: int) -> None:
        """Pass over some of the bytes that `buffered` gave."""
        self._position += size

    def read1(self, size: int = -1) -> bytes:
        if self._position == len(self._buffer):
            self._buffer = self._next_block()
            self._position = 0
        end = self._position + size if size >= 0 else None
        block = self._buffer[self._position : end]
        self._position += len(block)
        return block

    def read(self, size: int | None = -1) -> bytes:
        bytes_left = sys.maxsize if size is None or size < 0 else size
        block = self.read1(bytes_left) if bytes_left else b""
        if len(block) == bytes_left:
            return block
        content = io.BytesIO()  # It grows in place, whereas joining the blocks would hold them all twice.
        while block:
            bytes_left -= content.write(block)
            block = self.read1(bytes_left) if bytes_left else b""
        return content.getvalue()

    def readline(self, size: int | None = -1) -> bytes:
        """Read one line, but never more than `size` bytes or, by default, the limit for one document."""
        bytes_left = limits.MAX_DOCUMENT_BYTES if size is None or size < 0 else size
        blocks = []
        while bytes_left and self.head(1):
            line_feed = self._buffer.find(b"\n", self._position, self._position + bytes_left)
            if line_feed >= 0:
                blocks.append(self.read1(line_feed + 1 - self._position))
                break
            blocks.append(self.read1(bytes_left))
            bytes_left -= len(blocks[-1])
        return b"".join(blocks)

    def blocks(self) -> Iterator[bytes]:
        """Read the rest, in blocks of whatever size they come in."""
        return iter(self.read1, b"")

    def _next_block(self) -> bytes:
        try:
            return next((block for block in self._blocks if block), b"")
        except READ_ERRORS as error:
            self._fault = describe(error)
            self._blocks = iter(())
            return b""
