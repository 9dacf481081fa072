"""What runs inside a worker process of the local pool.

The parent sends lists of tasks. The worker answers with messages of three values: a `MessageKind`, the bytes done since
its last message, and a result or an error.
"""

import contextlib
import ctypes
import enum
import gc
import os
import signal
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any

from integrity.progress import Advance
from integrity.run.tasks import sendable
from integrity.run.threads import granting

_PROGRESS_INTERVAL_SECONDS = 0.1
_ALLOCATIONS_PER_COLLECTION = 50_000  # far above Python's default, since parsed records hold no cycles to collect
# The parameters of mallopt(3), with their numbers in glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_MAX_KEPT_FREE_BYTES = 64 << 20
_MAX_REUSED_ALLOCATION_BYTES = 16 << 20


class MessageKind(enum.IntEnum):
    PROGRESS = enum.auto()
    RESULT = enum.auto()
    ERROR = enum.auto()


class _Sender:
    """Sends messages to the parent, and gathers progress so as not to send it too often."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._unsent_bytes = 0
        self._last_sent = time.monotonic()

    def send(self, kind: MessageKind, payload: Any = None) -> None:
        try:
            self._connection.send((kind.value, self._unsent_bytes, payload))
        except OSError:
            os._exit(0)  # the parent is gone
        self._unsent_bytes = 0
        self._last_sent = time.monotonic()

    def advance(self, bytes_done: int) -> None:
        self._unsent_bytes += bytes_done
        if time.monotonic() - self._last_sent > _PROGRESS_INTERVAL_SECONDS:
            self.send(MessageKind.PROGRESS)


def keep_freed_memory() -> None:
    """Have the C library keep the memory of one batch for the next.

    Left to itself, it hands buffers of some megabytes back to the system, and each new one is faulted in page by page.
    """
    mallopt = getattr(ctypes.CDLL(None), "mallopt", None) if sys.platform == "linux" else None
    if mallopt:
        mallopt(_M_MMAP_THRESHOLD, _MAX_REUSED_ALLOCATION_BYTES)
        mallopt(_M_TRIM_THRESHOLD, _MAX_KEPT_FREE_BYTES)


def serve(job: Callable[[Any, Advance], Any], connection: Connection, inherited: list[Connection], cores: Any) -> None:
    """Run the tasks that arrive, until the parent closes the pipe.

    `inherited` has the parent's ends of all pipes. In `cores.value`, the parent says how many cores a task may use.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    gc.freeze()  # a collection would touch, and so copy, all that the parent holds
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    keep_freed_memory()
    for parent_end in inherited:
        parent_end.close()  # so that the pipe breaks, and this worker ends, when the parent is killed
    sender = _Sender(connection)
    with contextlib.suppress(EOFError, OSError), granting(lambda: cores.value):
        while True:
            for task in connection.recv():
                try:
                    sender.send(MessageKind.RESULT, job(task, sender.advance))
                except Exception as error:
                    sender.send(MessageKind.ERROR, sendable(error))
