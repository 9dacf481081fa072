"""The journal: an append-only file with one line of JSON for each finished task.

A line is `["<key>","<checksum>",<result>]`. The key and the checksum have fixed widths, so a line is taken apart
without parsing its result. A line that a kill or a full disk left unfinished fails its checksum, and is passed over.
"""

import contextlib
import hashlib
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from integrity.files import replacing

# Where each field stands in a line.
_KEY = slice(2, 34)
_CHECKSUM = slice(37, 45)
_RESULT = slice(47, -2)


_KEY_DIGITS = 32
KEY_PATTERN = "[0-9a-f]" * _KEY_DIGITS
"""A glob for any key, by which a file that is named after its task can be told from a user's."""


def key_of(*inputs: object) -> str:
    """Make the key of a task from everything that its result depends on. Each input must have a stable `repr`."""
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:_KEY_DIGITS]


class _Line(NamedTuple):
    offset: int
    length: int


class JournalReader:
    """The results in a journal, by their keys. Only their places are held in memory. An absent file has none."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lines: dict[str, _Line] = {}
        self._line_count = 0  # including the lines that are damaged or superseded
        self._end = 0  # of the last sound line
        offset = 0
        with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
            for line in file:
                if line.endswith(b"]\n") and line[_CHECKSUM] == _checksum(line[_RESULT]):
                    self._lines[line[_KEY].decode("latin-1")] = _Line(offset, len(line))
                    self._end = offset + len(line)
                offset += len(line)
                self._line_count += 1

    def __iter__(self) -> Iterator[str]:
        return iter(self._lines)

    def __contains__(self, key: str) -> bool:
        return key in self._lines

    def __getitem__(self, key: str) -> bytes:
        return self._read_line(key)[_RESULT]

    def _read_line(self, key: str) -> bytes:
        line = self._lines[key]
        with self._path.open("rb") as file:
            file.seek(line.offset)
            return file.read(line.length)


class Journal(JournalReader):
    """A journal that is open for adding results. Only one process may have it open at a time."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._file = path.open("ab", buffering=0)
        self._file.truncate(self._end)  # an unfinished last line would spoil the next one

    def add(self, key: str, result: bytes) -> None:
        """Append a result, which is JSON on one line. It supersedes any earlier one with this key."""
        line = memoryview(b'["%s","%s",%s]\n' % (key.encode(), _checksum(result), result))
        written = 0
        try:
            while written < len(line):
                written += self._file.write(line[written:])
        except OSError as error:
            error.filename = str(self._path)
            raise
        self._lines[key] = _Line(self._end, len(line))
        self._end += len(line)
        self._line_count += 1

    def keep_only(self, keys: Collection[str]) -> None:
        """Drop every result but these, and close the journal."""
        if self._line_count > len(keys):
            with replacing(self._path) as file:
                for key in keys:
                    file.write(self._read_line(key))
                self.close()  # Windows cannot replace a file that is open
        self.close()

    def close(self) -> None:
        self._file.close()


def _checksum(result: bytes) -> bytes:
    return b"%08x" % zlib.crc32(result)
