"""One writer at a time. The system releases the lock when its process ends, however it ends."""

import contextlib
import errno
import sys
from collections.abc import Iterator
from pathlib import Path

from integrity.errors import InputError

_held: set[Path] = set()  # a process never conflicts with its own POSIX locks


@contextlib.contextmanager
def locked(folder: Path, name: str = ".lock") -> Iterator[None]:
    busy = InputError(
        f"{folder}: another process is writing to it. Wait for it to end, or choose another folder with -o."
    )
    path = folder.resolve() / name
    if path in _held:
        raise busy
    with path.open("ab") as file:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # unlike flock, not inherited by forked workers
        except OSError as error:
            if error.errno in (errno.EACCES, errno.EAGAIN):  # anything else: the file system has no locks
                raise busy from None
        _held.add(path)
        try:
            yield
        finally:
            _held.discard(path)
