"""Checkpoints: an append-only file with one JSON line for each finished task."""

import contextlib
import hashlib
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path

from integrity.files import replacing

# ["<key>","<checksum>",<result>]
_KEY = slice(2, 34)
_CHECKSUM = slice(37, 45)
_RESULT = slice(47, -2)


def key_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


class Saved:
    """A journal to read. A line that a kill or a full disk left unfinished fails its checksum, and is passed over."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._places: dict[str, tuple[int, int]] = {}
        self._lines = self._end = at = 0
        with contextlib.suppress(FileNotFoundError), path.open("rb") as lines:
            for line in lines:
                if line.endswith(b"]\n") and line[_CHECKSUM] == _checksum(line[_RESULT]):
                    self._places[line[_KEY].decode("latin-1")] = at, len(line)
                    self._end = at + len(line)
                at += len(line)
                self._lines += 1

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __contains__(self, key: str) -> bool:
        return key in self._places

    def __getitem__(self, key: str) -> bytes:
        return self._line(key)[_RESULT]

    def _line(self, key: str) -> bytes:
        at, size = self._places[key]
        with self._path.open("rb") as file:
            file.seek(at)
            return file.read(size)


class Journal(Saved):
    """A journal to add to, for one process at a time."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._file = path.open("ab", buffering=0)
        self._file.truncate(self._end)

    def add(self, key: str, result: bytes) -> None:
        line = memoryview(b'["%s","%s",%s]\n' % (key.encode(), _checksum(result), result))
        written = 0
        try:
            while written < len(line):
                written += self._file.write(line[written:])
        except OSError as error:
            error.filename = str(self._path)
            raise
        self._places[key] = self._end, len(line)
        self._end += len(line)
        self._lines += 1

    def keep_only(self, keys: Collection[str]) -> None:
        """Drop all other work, and close the journal."""
        if self._lines > len(keys):
            with replacing(self._path) as file:
                for key in keys:
                    file.write(self._line(key))
                self.close()
        self.close()

    def close(self) -> None:
        self._file.close()


def _checksum(result: bytes) -> bytes:
    return b"%08x" % zlib.crc32(result)
