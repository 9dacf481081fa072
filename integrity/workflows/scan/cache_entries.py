"""Keeps large values between scans, each in a file of the cache's `benchmarks` folder.

An entry is named by a digest of all that it was made from, so it cannot be stale. Its checksum covers that name too,
and an entry that is damaged counts as absent. A cache that cannot be written only costs time.

A file holds the value's arrays, then the value's pickle, then the arrays' places, and last the trailer. The arrays are
mapped and not read, so they take no time to load, and a process holds only those pages that it looks at.
"""

import contextlib
import functools
import importlib.util
import mmap
import os
import pickle
import struct
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any

from isal.isal_zlib import crc32, crc32_combine

from integrity import files
from integrity.native import cache
from integrity.run.pool import available_cores

MOST_BYTES = 1 << 30  # of the entries that were used last; any older ones are removed

_SUFFIX = ".prepared"
_PLACE = struct.Struct("<QQ")  # the start and the end of an array, or of the pickle
_TRAILER = struct.Struct("<II")  # the number of places, and the checksum of all that stands before the trailer
_ALIGNMENT_BYTES = 64  # a line of the processor's cache
_CHECKED_BYTES = 16 << 20  # at a time, after which their pages are given back
_MOST_CHECKING_THREADS = 4  # the speed of the memory is the limit after these
# On a network's file system, a process dies if another machine removes a file that it has mapped.
_LOCAL_FILE_SYSTEMS = frozenset({"btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"})

_mappings: set[weakref.ref[mmap.mmap]] = set()  # unlike a `WeakSet`, this can be copied while other threads add to it


def folder() -> Path:
    return cache.root() / "benchmarks"


def installed_version(distribution: str, package: str) -> str:
    """Return a library's version for a key. The name of its `dist-info` folder has it, and is quick to read."""
    spec = importlib.util.find_spec(package)
    if spec and spec.origin:
        prefix = f"{distribution.lower()}-"
        names = _names_in(Path(spec.origin).parent.parent)
        found = [name for name in names if name.startswith(prefix) and name.endswith(".dist-info")]
        if len(found) == 1:
            return found[0]
    from importlib import metadata  # It takes 20 ms, for the parser of emails.

    return metadata.version(distribution)


@functools.cache
def _names_in(packages: Path) -> list[str]:
    with contextlib.suppress(OSError):
        return [name.lower() for name in os.listdir(packages)]
    return []


def _path_of(key: str) -> Path:
    return folder() / f"{key}{_SUFFIX}"


def exists(key: str) -> bool:
    """Tell whether there is an entry, without checking that it is sound."""
    return os.path.exists(_path_of(key))


def load(key: str) -> Any:
    """Return the value that was saved under a key and mark it as used, or None if there is no sound entry.

    Its arrays must not be changed, since `release_pages` would undo that.
    """
    path = _path_of(key)
    try:
        with path.open("rb") as file:
            content = _content_of(file)
        *arrays, pickled = _checked_parts(content, key)
    except (OSError, ValueError, struct.error):
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    return pickle.loads(pickled, buffers=arrays)


def release_pages() -> None:
    """Give back the memory of the loaded entries. A page is taken from its file again when it is next looked at."""
    for reference in list(_mappings):
        if (mapping := reference()) is not None:
            mapping.madvise(mmap.MADV_DONTNEED)


def save(key: str, value: Any) -> bool:
    """Save a value, and say whether that worked. Its numpy arrays and `PickleBuffer`s are mapped when it is loaded."""
    arrays: list[pickle.PickleBuffer] = []
    pickled = pickle.dumps(value, protocol=5, buffer_callback=arrays.append)
    try:
        folder().mkdir(mode=0o700, exist_ok=True)  # an entry holds the text of the items, which may be private
        with files.replacing(_path_of(key)) as file:
            _write_parts(file, [*(array.raw() for array in arrays), memoryview(pickled)], key)
    except OSError:
        return False
    with contextlib.suppress(OSError):  # another scan may be removing the same entries
        _remove_oldest()
    return True


def _write_parts(file: IO[bytes], parts: list[memoryview], key: str) -> None:
    pieces: list[bytes | memoryview] = []
    places = []
    end = 0
    for part in parts:
        padding = bytes(-end % _ALIGNMENT_BYTES)
        start = end + len(padding)
        end = start + len(part)
        pieces += [padding, part]
        places.append(_PLACE.pack(start, end))
    checksum = crc32(key.encode())
    for piece in (*pieces, *places):
        file.write(piece)
        checksum = crc32(piece, checksum)
    file.write(_TRAILER.pack(len(places), crc32(len(places).to_bytes(4), checksum)))


def _checked_parts(content: mmap.mmap | bytearray, key: str) -> list[memoryview]:
    """Cut an entry into its parts. Raises `ValueError` or `struct.error` if it is damaged."""
    place_count, saved_checksum = _TRAILER.unpack(content[-_TRAILER.size :])
    body = memoryview(content)[: -_TRAILER.size]

    def checksum_from(start: int) -> int:
        of_stretch = crc32(body[start : start + _CHECKED_BYTES])
        if isinstance(content, mmap.mmap):
            content.madvise(mmap.MADV_DONTNEED, start, _CHECKED_BYTES)
        return of_stretch

    checksum = crc32(key.encode())
    starts = range(0, len(body), _CHECKED_BYTES)
    with ThreadPoolExecutor(min(available_cores(), _MOST_CHECKING_THREADS)) as threads:
        of_stretches = threads.map(checksum_from, starts) if len(starts) > 1 else map(checksum_from, starts)
        for start, of_stretch in zip(starts, of_stretches, strict=True):
            checksum = crc32_combine(checksum, of_stretch, min(_CHECKED_BYTES, len(body) - start))
    if crc32(place_count.to_bytes(4), checksum) != saved_checksum:
        raise ValueError("the entry is damaged")
    return [body[start:end] for start, end in _PLACE.iter_unpack(body[-place_count * _PLACE.size :])]


def _content_of(file: IO[bytes]) -> mmap.mmap | bytearray:
    """Map a file where that is safe, and read it otherwise. Either way, changing the content leaves the file alone."""
    status = os.fstat(file.fileno())
    if _is_local(status.st_dev):
        mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        _mappings.add(weakref.ref(mapping, _mappings.discard))
        return mapping
    content = bytearray(status.st_size)
    file.readinto(content)  # type: ignore[attr-defined]
    return content


@functools.cache
def _is_local(device: int) -> bool:
    """Tell whether a device's file system is known to be on this machine. proc(5) describes the table of mounts."""
    with contextlib.suppress(OSError):
        for mount in Path("/proc/self/mountinfo").read_text(errors="replace").splitlines():
            if mount.split()[2] == f"{os.major(device)}:{os.minor(device)}":
                return mount.partition(" - ")[2].split()[0] in _LOCAL_FILE_SYSTEMS
    return False


def _remove_oldest() -> None:
    """Remove the entries behind those that fill the cache. So even one that is larger than the cache can stay."""
    entries = [(path.stat(), path) for path in folder().iterdir() if path.suffix in (_SUFFIX, files.PARTIAL_SUFFIX)]
    entries.sort(key=lambda entry: entry[0].st_mtime, reverse=True)
    newer_bytes = 0
    for status, path in entries:
        if newer_bytes >= MOST_BYTES:
            path.unlink()
        newer_bytes += status.st_size
