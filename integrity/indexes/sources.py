"""Whether the files that were indexed are at hand, and still what they were."""

import glob
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from isal.isal_zlib import crc32

from corpora_adapters.shards import Piece, Shard
from integrity.indexes.manifest import Manifest, StoredPiece, StoredShard


def crc_of(piece: Piece) -> int | None:
    """Of a local file, so that copying or touching it does not make its index stale."""
    if piece.shard.is_remote or not piece.shard.identity:
        return None
    crc, left = 0, piece.size
    try:
        with piece.shard.open() as file:
            file.seek(piece.span[0] if piece.span else 0)
            while left and (block := file.read(min(left, 1 << 20))):
                crc, left = crc32(block, crc), left - len(block)
    except OSError:
        return None
    return crc


def is_unchanged(stored: StoredShard, now: Shard) -> bool:
    def same(piece: StoredPiece) -> bool:
        return piece.crc is not None and piece.crc == crc_of(Piece(now, piece.span))

    if not now.identity or now.size != stored.shard.size:
        return False
    return now.identity == stored.shard.identity or all(map(same, stored.pieces))


def at_hand(folder: Path, manifest: Manifest) -> Iterator[tuple[int, str]]:
    """The local corpora that are still there, or that have moved along with the index, each with its number."""
    for number, argument in enumerate(manifest.corpora):
        if os.path.isabs(argument):
            moved = os.path.normpath(folder.absolute() / os.path.relpath(argument, manifest.folder))
            yield from [(number, own) for own in dict.fromkeys((moved, argument)) if _exists(own)][:1]


def _exists(argument: str) -> bool:
    if os.path.isdir(argument):
        return bool(os.listdir(argument))
    return os.path.isfile(argument) or any(map(os.path.isfile, glob.iglob(argument, recursive=True)))


def paired(stored: Sequence[StoredShard], listed: Sequence[Shard]) -> list[Shard | None]:
    """For each stored shard, the listed one whose path ends most like its own. None is taken twice."""

    def parts(shard: Shard) -> tuple[str, ...]:
        return tuple((shard.name if shard.is_remote else shard.location).split("/"))

    found: list[Shard | None] = [None] * len(stored)
    ours, theirs = dict(enumerate(parts(own.shard) for own in stored)), dict(enumerate(map(parts, listed)))
    for depth in range(max(map(len, ours.values()), default=0), 0, -1):
        endings: dict[tuple[str, ...], list[int]] = {}
        for at, path in reversed(theirs.items()):
            endings.setdefault(path[-depth:], []).append(at)
        for at, path in list(ours.items()):
            if own := endings.get(path[-depth:]):
                found[at] = listed[own[-1]]
                del ours[at], theirs[own.pop()]
    return found
