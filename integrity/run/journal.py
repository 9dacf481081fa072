"""Checkpoints: an append-only file with one JSON line for each finished task."""

import hashlib
import zlib
from collections.abc import Collection
from pathlib import Path

from integrity.files import replacing

# ["<key>","<checksum>",<result>]
_KEY = slice(2, 34)
_CHECKSUM = slice(37, 45)
_RESULT = slice(47, -2)


def key_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


class Journal:
    """A line that a kill or a full disk left unfinished fails its checksum, and its task is simply done again."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._path = path
        self._file = path.open("a+b", buffering=0)
        self._places: dict[str, tuple[int, int]] = {}
        self._lines = self._end = 0
        with path.open("rb") as lines:
            at = 0
            for line in lines:
                if line.endswith(b"]\n") and line[_CHECKSUM] == _checksum(line[_RESULT]):
                    self._places[line[_KEY].decode("latin-1")] = at, len(line)
                    self._end = at + len(line)
                at += len(line)
                self._lines += 1
        self._file.truncate(self._end)

    def __contains__(self, key: str) -> bool:
        return key in self._places

    def __getitem__(self, key: str) -> bytes:
        return self._line(key)[_RESULT]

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

    def _line(self, key: str) -> bytes:
        at, size = self._places[key]
        self._file.seek(at)
        line = b""
        while len(line) < size and (more := self._file.read(size - len(line))):
            line += more
        return line


def _checksum(result: bytes) -> bytes:
    return b"%08x" % zlib.crc32(result)
