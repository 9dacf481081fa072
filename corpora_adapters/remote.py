"""Corpora behind URLs: listed once, pinned to the version that was listed, and read with retries."""

import io
import time
from collections.abc import Callable
from typing import IO, Any, Protocol, TypeVar

from corpora_adapters.batch import BLOCK
from corpora_adapters.errors import InputError, UnreadableError
from corpora_adapters.shards import Shard

T = TypeVar("T")
ATTEMPTS = 6  # in a row, without a byte gained
FIRST_WAIT, LONGEST_WAIT = 0.25, 60.0  # seconds; the wait doubles
CHANGED = "changed on the server after it was listed; run the scan again"


class TransientError(OSError):
    """A failure that may pass."""

    def __init__(self, message: str, wait: float = 0.0) -> None:
        super().__init__(message)
        self.wait = wait


class Body(Protocol):
    def read(self, size: int, /) -> bytes: ...
    def close(self) -> None: ...


def _backend(url: str) -> Any:
    from corpora_adapters import object_stores, web

    return web if url.lower().startswith(("http://", "https://")) else object_stores


def retrying(action: Callable[[], T]) -> T:
    for attempt in range(1, ATTEMPTS + 1):
        try:
            return action()
        except TransientError as error:
            if attempt == ATTEMPTS:
                raise UnreadableError(f"{error}, {ATTEMPTS} times in a row; run the scan again to retry") from None
            time.sleep(min(LONGEST_WAIT, max(error.wait, FIRST_WAIT * 2 ** (attempt - 1))))
    raise AssertionError("unreachable")


def list_shards(url: str, corpus: int) -> list[Shard]:
    try:
        shards: list[Shard] = retrying(lambda: _backend(url).list_shards(url, corpus))
    except UnreadableError as error:
        raise InputError(f"{url.split('?')[0]}: {error}.") from None
    if not shards:
        raise InputError(f"{url}: no file matches. Check the URL, and your access to it.")
    return shards


def open_shard(shard: Shard) -> IO[bytes]:
    return io.BufferedReader(_Resuming(shard), BLOCK)


class _Resuming(io.RawIOBase):
    """After a failure it asks again from the byte that it had reached, so that every row is read once."""

    def __init__(self, shard: Shard) -> None:
        self._shard, self._at = shard, 0
        self._body: Body | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._shard.size is not None and self._shard.ranged

    def tell(self) -> int:
        return self._at

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        target = offset + (0, self._at, self._shard.size or 0)[whence]
        if target < 0:
            raise OSError("the file is too short")
        if target != self._at:
            self._drop()
        self._at = target
        return target

    def readinto(self, buffer: Any) -> int:
        data = retrying(lambda: self._read(len(buffer)))
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)

    def _read(self, size: int) -> bytes:
        total = self._shard.size
        if total is not None and self._at >= total:
            return b""
        try:
            self._body = self._body or _backend(self._shard.location).open_at(self._shard, self._at)
            data = self._body.read(size)
            if not data and total is not None:
                raise TransientError("the connection ended early")
        except TransientError:
            self._drop()
            raise
        return data

    def _drop(self) -> None:
        if self._body:
            self._body.close()
        self._body = None

    def close(self) -> None:
        self._drop()
        super().close()
