"""Lets one task use the cores that no other task needs, as when a corpus is one large compressed file.

Threads will do for this, because decompressors and kernels release Python's global lock. They need no copy of the text,
and they end with their process, so a task still succeeds or fails as a whole.
"""

import contextlib
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

Batch = TypeVar("Batch")
Examined = TypeVar("Examined")

_MAX_CORES = 8  # One thread cannot read fast enough to feed more.
_WORTH_THREADS_BYTES = 16 << 20  # A task that is smaller is done before threads would have gained anything.
_BATCHES_IN_RESERVE = 2  # These wait beside one for each core, to even out slow and fast ones.
_MAX_PENDING_BYTES = 96 << 20  # With this much under way, reading waits. So a huge document is held only by itself.
# The reader needs the global lock after each few kilobytes. Python would let another thread keep it for 5 ms each time.
_SWITCH_SECONDS = 20e-6

_granted_cores: ContextVar[Callable[[], int]] = ContextVar("granted_cores", default=lambda: 1)


@contextlib.contextmanager
def granting(cores: Callable[[], int]) -> Iterator[None]:
    """Let the tasks that run within this use `cores()` cores each. The number may rise while a task runs."""
    token = _granted_cores.set(cores)
    try:
        yield
    finally:
        _granted_cores.reset(token)


def for_each_batch(
    batches: Iterable[Batch],
    *,
    size_of: Callable[[Batch], int],
    examine: Callable[[Batch], Examined],
    new_examiner: Callable[[], Callable[[Batch], Examined]],
    record: Callable[[Batch, Examined], None],
) -> None:
    """Call `record(batch, examine(batch))` for each batch, on as many cores as this task is granted.

    The calling thread reads the batches. Several may be examined at once, but they are recorded one at a time and in
    their order, so the outcome is the same for any number of cores. Only the calling thread uses `examine`. The others
    use the like functions that `new_examiner` makes, each for one batch at a time.
    """
    granted_cores = _granted_cores.get()
    threads: _Threads[Batch, Examined] | None = None
    read_bytes = 0
    try:
        for batch in batches:
            read_bytes += size_of(batch)
            if not threads and read_bytes > _WORTH_THREADS_BYTES and granted_cores() > 1:
                threads = _Threads(new_examiner, record)
            if threads:
                threads.use_cores(min(granted_cores(), _MAX_CORES))
                threads.add(batch, size_of(batch))
            else:
                record(batch, examine(batch))
        if threads:
            threads.finish()
    finally:
        if threads:
            threads.stop()


class _Threads(Generic[Batch, Examined]):
    """The threads of one task. Each of them, and the one that reads, works only while it holds a core."""

    def __init__(
        self, new_examiner: Callable[[], Callable[[Batch], Examined]], record: Callable[[Batch, Examined], None]
    ) -> None:
        self._new_examiner = new_examiner
        self._idle_examiners: SimpleQueue[Callable[[Batch], Examined]] = SimpleQueue()
        self._record = record
        self._examining = ThreadPoolExecutor(_MAX_CORES)
        self._recording = ThreadPoolExecutor(1)
        self._cores = 1
        self._free_cores = threading.Semaphore(0)  # The thread that reads holds the first.
        self._pending: deque[tuple[Future[None], int]] = deque()  # Each batch that is not yet recorded, with its size.
        self._usual_switch_seconds = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)

    def use_cores(self, cores: int) -> None:
        if cores > self._cores:
            self._free_cores.release(cores - self._cores)
            self._cores = cores

    def add(self, batch: Batch, size: int) -> None:
        """Hand a batch on, and wait until there is room for the next."""
        examined = self._examining.submit(self._examine_on_a_core, batch)
        self._pending.append((self._recording.submit(self._record_on_a_core, batch, examined), size))
        while self._pending and (self._pending[0][0].done() or self._is_full()):
            self._wait_for_oldest()

    def finish(self) -> None:
        while self._pending:
            self._wait_for_oldest()

    def stop(self) -> None:
        """End the threads. After an error, the batches that none has begun are dropped."""
        sys.setswitchinterval(self._usual_switch_seconds)
        self._free_cores.release()
        self._examining.shutdown(cancel_futures=True)
        self._recording.shutdown(cancel_futures=True)

    def _is_full(self) -> bool:
        pending_bytes = sum(size for _, size in self._pending)
        return len(self._pending) >= self._cores + _BATCHES_IN_RESERVE or pending_bytes >= _MAX_PENDING_BYTES

    def _wait_for_oldest(self) -> None:
        """Lend the core until the oldest batch is recorded, and raise its error if it has one."""
        recorded, _ = self._pending.popleft()
        if recorded.done():
            recorded.result()
            return
        self._free_cores.release()
        recorded.result()
        self._free_cores.acquire()

    def _examine_on_a_core(self, batch: Batch) -> Examined:
        with self._free_cores:
            try:
                examine = self._idle_examiners.get_nowait()
            except Empty:
                examine = self._new_examiner()
            examined = examine(batch)
            self._idle_examiners.put(examine)
            return examined

    def _record_on_a_core(self, batch: Batch, examined: Future[Examined]) -> None:
        outcome = examined.result()
        with self._free_cores:
            self._record(batch, outcome)
