"""Keeps compiled kernels and the character table between runs.

The cache has one folder for each digest of source, so several versions can share it. Every file ends in a checksum,
and a file that is missing or damaged is built again. Runs that need the same file at once wait for the one that
builds it. A cache that cannot be written only costs time.
"""

import contextlib
import fcntl
import functools
import hashlib
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from integrity import files
from integrity.native.sources import layers_under, source_digest

__all__ = ["claim", "folder", "load", "load_or_build", "remove_unused_folders", "root", "source_digest"]

UNUSED_DAYS = 30  # a folder that no run has used for this long is removed

_MOST_WAITING_SECONDS = 120  # for a run that builds the same file, and that may have been suspended
_POLLING_SECONDS = 0.02

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_FOLDER_NAME = re.compile(r"[0-9a-f]{16}(-checked)?")
# The last two are what an interrupted run leaves behind, in this release and in earlier ones.
_FILE_NAME = re.compile(
    r"\w+-[0-9a-f]{16}\.(kernel|step)|characters(\.\d+)?\.npy|\..+\.(partial|lock)|\w+-[0-9a-f]{16}\.\d+"
)


def load(module: str, name: str) -> bytes | None:
    """The content called `name` in the folder of `module`, or None if it is missing or damaged."""
    path = folder(module) / name
    try:
        saved = path.read_bytes()
    except OSError:
        return None
    content, checksum = saved[:-_CHECKSUM_BYTES], saved[-_CHECKSUM_BYTES:]
    return content if checksum == _checksum(path, content) else None


def load_or_build(module: str, name: str, build: Callable[[], bytes]) -> bytes:
    """The cached content called `name`, which `build` makes from the source of `module` and what lies beneath it."""
    path = folder(module) / name
    deadline = time.monotonic() + _MOST_WAITING_SECONDS
    while (content := load(module, name)) is None:
        with claim(path) as is_ours:
            if is_ours or time.monotonic() > deadline:
                return load(module, name) or _save(path, build())  # another run may have finished just before the claim
        time.sleep(_POLLING_SECONDS)
    return content


def _save(path: Path, content: bytes) -> bytes:
    with contextlib.suppress(OSError):
        files.write_bytes(path, content + _checksum(path, content))
    return content


@contextlib.contextmanager
def claim(path: Path) -> Iterator[bool]:
    """Tell other processes and threads that we work on `path`. The context gives False if one of them already does.

    A claim ends with its process. It only spares double work, so where there are no locks, everyone gets it.
    """
    lock_path = path.with_name(f".{path.name}.lock")
    with contextlib.ExitStack() as stack:
        is_ours = True
        try:
            path.parent.mkdir(exist_ok=True)
            lock_file = stack.enter_context(lock_path.open("ab"))
            fcntl.flock(lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            stack.callback(_release, lock_file.fileno(), lock_path)
        except OSError as error:
            is_ours = not isinstance(error, BlockingIOError)
        yield is_ours


def _release(descriptor: int, lock_path: Path) -> None:
    with contextlib.suppress(OSError):
        fcntl.flock(descriptor, fcntl.LOCK_UN)  # closing is not enough if another thread has forked meanwhile
        lock_path.unlink()


def _checksum(path: Path, content: bytes) -> bytes:
    """Covers the names too, so that a sound file in the wrong place is not trusted."""
    digest = hashlib.sha256(f"{path.parent.name}/{path.name}".encode())
    digest.update(content)
    return digest.digest()


@functools.cache
def folder(module: str = __name__) -> Path:
    """The folder for what is built from a module's source. Asking for it marks it as used."""
    suffix = "" if os.environ.get("NUMBA_BOUNDSCHECK", "0") == "0" else "-checked"
    path = root() / f"{source_digest(layers_under(module))}{suffix}"
    with contextlib.suppress(OSError):
        os.utime(path)
    return path


@functools.cache
def root() -> Path:
    """The first writable one of the cache's possible places. Folders that have long been unused are removed from it."""
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    last_resort = Path(__file__).parent / "__pycache__"
    for path in (Path(os.environ.get("INTEGRITY_CACHE", "")), Path(user_cache, "eval-integrity"), last_resort):
        if path.is_absolute() and _is_writable(path):
            remove_unused_folders(path)
            return path
    return last_resort


def _is_writable(path: Path) -> bool:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(path, os.W_OK)


def remove_unused_folders(cache_root: Path) -> None:
    """Remove the folders that are plainly ours and have not been used for UNUSED_DAYS.

    A run that loses its folder in this way is not harmed: it has its code in memory, or builds it again.
    """
    cutoff = time.time() - UNUSED_DAYS * 24 * 60 * 60
    for path in cache_root.glob("*"):
        with contextlib.suppress(OSError):  # another run may be removing the same folder
            if _is_ours_and_unused(path, cutoff):
                shutil.rmtree(path)


def _is_ours_and_unused(path: Path, cutoff: float) -> bool:
    if not _FOLDER_NAME.fullmatch(path.name) or path.is_symlink() or path.stat().st_mtime > cutoff:
        return False
    # Earlier releases do not mark their folders as used, so the time at which each file was last read counts too.
    return all(
        _FILE_NAME.fullmatch(file.name) and file.is_file() and file.stat().st_atime <= cutoff for file in path.iterdir()
    )
