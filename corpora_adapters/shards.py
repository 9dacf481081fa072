"""A shard, and the pieces that it is read in."""

import os
import stat
import sys
from dataclasses import dataclass
from typing import IO

from corpora_adapters import sniff

STDIN = "-"
PIECE = 16 << 20
_MOST_PIECES = 256
_UNSPLIT = (".tar", ".zip", ".warc", ".wet", ".arrow")


@dataclass(frozen=True)
class Shard:
    name: str  # as the user would type it
    location: str  # an absolute path or a URL
    size: int | None
    identity: str  # changes when the content may have; empty if there is no telling
    corpus: int = 0  # which of the user's arguments led to it
    relative: str = ""  # its path below that argument
    ranged: bool = True  # whether it can be read from any offset

    @property
    def is_remote(self) -> bool:
        return "://" in self.location

    def open(self) -> IO[bytes]:
        if self.location == STDIN:
            return open(sys.stdin.fileno(), "rb", closefd=False)
        if self.is_remote:
            from corpora_adapters import remote

            return remote.open_shard(self)
        return open(self.location, "rb")

    def has_changed(self) -> bool:
        """Of a local file. A remote one is checked each time that it is opened."""
        if self.is_remote or not self.identity:
            return False
        try:
            return identity_of(os.stat(self.location)) != self.identity
        except OSError:
            return True


@dataclass(frozen=True)
class Piece:
    """A range of a shard's bytes. Where the format cannot be split, the first piece reads it all."""

    shard: Shard
    span: tuple[int, int] | None = None

    @property
    def size(self) -> int:
        return min(self.span[1], self.shard.size or 0) - self.span[0] if self.span else self.shard.size or 0

    @property
    def is_first(self) -> bool:
        return not self.span or not self.span[0]


def identity_of(status: os.stat_result) -> str:
    """The change time is part of it, because `cp -p` and `rsync -t` restore the modification time."""
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}" if stat.S_ISREG(status.st_mode) else ""


def pieces(shard: Shard) -> list[Piece]:
    """They depend on the shard alone, so that saved work holds for any number of workers."""
    size = shard.size or 0
    if (
        size < 2 * PIECE
        or not shard.identity
        or not shard.ranged
        or sniff.is_packed_name(shard.name)
        or shard.name.lower().endswith(_UNSPLIT)
    ):
        return [Piece(shard)]
    count = min(size // PIECE, _MOST_PIECES)
    bounds = [size * number // count for number in range(count)] + [sys.maxsize]
    return [Piece(shard, (bounds[number], bounds[number + 1])) for number in range(count)]
