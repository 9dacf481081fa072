"""Keeps prepared benchmarks between scans, since a suite takes seconds to prepare and seldom changes.

An entry is named by the items, the canaries and the code that prepared them, so it cannot be stale. It ends in a
checksum, and one that is damaged is prepared again. A cache that cannot be written only costs time.
"""

import contextlib
import importlib.metadata
import mmap
import os
import pickle
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from isal.isal_zlib import crc32

from integrity import files
from integrity.benchmark.item import Item
from integrity.match.matcher import PreparedSearch, prepare
from integrity.native import cache
from integrity.run.journal import key_of

LEAST_ITEMS = 2000  # fewer are prepared in about the time that an entry takes to write
MOST_BYTES = 1 << 30  # of all entries; those that were used longest ago make room

_SUFFIX = ".prepared"
_CHECKSUM_BYTES = 4


def prepared_search(
    benchmarks: Sequence[Sequence[Item]], digests: Sequence[str], canaries: Sequence[str]
) -> PreparedSearch:
    """Do as `prepare` does, or take its result from the cache. `digests` stand for the items of each benchmark."""
    if sum(map(len, benchmarks)) < LEAST_ITEMS:
        return prepare(benchmarks, canaries)
    code = (cache.source_digest(), np.__version__, importlib.metadata.version("OpenCC"))
    path = folder() / f"{key_of(code, digests, canaries)}{_SUFFIX}"
    with contextlib.suppress(OSError, ValueError):
        return _read(path)
    prepared = prepare(benchmarks, canaries)
    with contextlib.suppress(OSError):
        _write(path, prepared)
        _remove_oldest()
    return prepared


def folder() -> Path:
    return cache.root() / "benchmarks"


def _checksum(content: memoryview | mmap.mmap) -> bytes:
    return crc32(content).to_bytes(_CHECKSUM_BYTES)


def _read(path: Path) -> PreparedSearch:
    """Load an entry, and mark it as used. Raises `ValueError` if it is damaged."""
    with path.open("rb") as file:
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as saved, memoryview(saved) as view:
            is_sound = _checksum(view[:-_CHECKSUM_BYTES]) == saved[-_CHECKSUM_BYTES:]
        if not is_sound:
            raise ValueError(f"{path} is damaged")
        prepared: PreparedSearch = pickle.load(file)
    os.utime(path)
    return prepared


def _write(path: Path, prepared: PreparedSearch) -> None:
    path.parent.mkdir(mode=0o700, exist_ok=True)  # an entry holds the text of the items, which may be private
    with files.replacing(path) as file:
        pickle.dump(prepared, file, protocol=5)  # this protocol writes arrays without copying them
        file.flush()
        with open(file.name, "rb") as written, mmap.mmap(written.fileno(), 0, access=mmap.ACCESS_READ) as content:
            file.write(_checksum(content))


def _remove_oldest() -> None:
    """Keep the latest entry, and as many others as fit."""
    entries = [(path.stat(), path) for path in folder().iterdir() if path.suffix in (_SUFFIX, files.PARTIAL_SUFFIX)]
    entries.sort(key=lambda entry: entry[0].st_mtime, reverse=True)
    total_bytes = 0
    for position, (status, path) in enumerate(entries):
        total_bytes += status.st_size
        if position > 0 and total_bytes > MOST_BYTES:
            path.unlink()
