"""A pool of local worker processes that may die. A task whose worker dies is tried again in a new one.

The standard library's pools cannot do that: one dead worker breaks them, and they do not say which task it had.
"""

import contextlib
import multiprocessing
import os
import pickle
import sys
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, TypeVar

from integrity.progress import Advance
from integrity.run.pool_worker import MessageKind, serve
from integrity.run.tasks import MAX_ATTEMPTS, Crash, largest_first, take_chunk

Task = TypeVar("Task")
Result = TypeVar("Result")

_TASKS_IN_RESERVE = 3  # that a worker holds, so that it never waits for the parent between two tasks
_MAX_UNBLOCKED_BYTES = 2048  # of a task that can be sent to a busy worker without filling its pipe and waiting for it


def available_cores() -> int:
    """Count the cores that this process may use, which a scheduler may have limited."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def can_fork() -> bool:
    """Tell whether workers start at once and with this process's memory, so that even a short job gains by them."""
    return sys.platform == "linux" and not multiprocessing.current_process().daemon


@dataclass
class _Worker:
    """The parent's view of one worker process."""

    process: Any
    connection: Connection
    cores: Any
    """A number in shared memory: how many cores its task may use."""
    tasks: deque[int] = field(default_factory=deque)
    """The tasks that it was sent and has not finished. It is working on the first."""
    reported_bytes: int = 0
    """The progress that it has reported on that first task, which is taken back if it dies."""

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.connection.close()


class Pool(Generic[Task, Result]):
    """Runs `job(task, advance)` for each task, when it is iterated over. `sizes` has each task's bytes.

    While no worker needs this process, it calls `meanwhile`, for as long as that returns True.
    """

    def __init__(
        self,
        job: Callable[[Task, Advance], Result],
        tasks: Sequence[Task],
        sizes: Sequence[int],
        max_workers: int,
        advance: Advance,
        meanwhile: Callable[[], bool] | None = None,
    ) -> None:
        self._meanwhile = meanwhile
        self._job = job
        self._tasks = tasks
        self._sizes = sizes
        self._max_workers = max_workers
        self._advance = advance
        self._waiting = deque(largest_first(sizes))
        self._workers: list[_Worker] = []
        self._deaths: Counter[int] = Counter()  # by task
        # Forked workers share the job's memory and start at once. Elsewhere than on Linux, forking is not safe.
        self._context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")

    def __iter__(self) -> Iterator[tuple[int, Result | Crash]]:
        """Yield each task's place with its result, in the order in which they finish."""
        try:
            while self._waiting or any(worker.tasks for worker in self._workers):
                self._hand_out()
                ready = wait([worker.connection for worker in self._workers], 0 if self._meanwhile else None)
                if not ready and self._meanwhile and not self._meanwhile():
                    self._meanwhile = None
                for worker in [worker for worker in self._workers if worker.connection in ready]:
                    outcome = self._receive(worker)
                    self._hand_out()  # before the caller takes its time over the result
                    if outcome:
                        yield outcome
        finally:
            for worker in self._workers:
                worker.process.kill()  # all at once, so that they wind down side by side
            for worker in self._workers:
                worker.stop()

    def _hand_out(self) -> None:
        """Give a chunk to each idle worker, starting workers as needed, and then top up their reserves."""
        while self._waiting:
            idle = next((worker for worker in self._workers if not worker.tasks), None)
            if idle is None and len(self._workers) == self._max_workers:
                break
            self._send(idle or self._start_worker(), take_chunk(self._waiting, self._sizes, self._max_workers))
        for worker in self._workers:
            while len(worker.tasks) < _TASKS_IN_RESERVE and self._can_send_ahead():
                self._send(worker, [self._waiting.popleft()])
        if not self._waiting:
            self._share_out_cores()

    def _share_out_cores(self) -> None:
        """Let the workers that are still busy have the cores of the others. The largest tasks get what is left over."""
        busy = [worker for worker in self._workers if worker.tasks]
        busy.sort(key=lambda worker: -self._sizes[worker.tasks[0]])
        for place, worker in enumerate(busy):
            each, left_over = divmod(self._max_workers, len(busy))
            worker.cores.value = each + 1 if place < left_over else each

    def _can_send_ahead(self) -> bool:
        """Whether the next task may go to a busy worker. Near the end, that could leave another worker idle."""
        if len(self._waiting) <= _TASKS_IN_RESERVE * self._max_workers:
            return False
        return len(pickle.dumps(self._tasks[self._waiting[0]])) <= _MAX_UNBLOCKED_BYTES

    def _send(self, worker: _Worker, chunk: list[int]) -> None:
        worker.tasks += chunk
        with contextlib.suppress(OSError):  # a dead worker is noticed on receiving
            worker.connection.send([self._tasks[task] for task in chunk])

    def _start_worker(self) -> _Worker:
        parent_end, worker_end = self._context.Pipe()
        inherited = []
        if self._context.get_start_method() == "fork":
            inherited = [parent_end, *(worker.connection for worker in self._workers)]
        cores = self._context.RawValue("i", 1)
        process = self._context.Process(target=serve, args=(self._job, worker_end, inherited, cores), daemon=True)
        with warnings.catch_warnings():
            # Python warns of forking beside other threads. Those of BLAS and Arrow are idle.
            warnings.simplefilter("ignore", DeprecationWarning)
            process.start()
        worker_end.close()
        worker = _Worker(process, parent_end, cores)
        self._workers.append(worker)
        return worker

    def _receive(self, worker: _Worker) -> tuple[int, Result | Crash] | None:
        """Take one message from a worker. If that settles a task, return the task with its result."""
        try:
            kind, bytes_done, payload = worker.connection.recv()
        except (EOFError, OSError):
            return self._bury(worker)
        if kind == MessageKind.ERROR:
            raise payload
        self._advance(bytes_done)
        if kind == MessageKind.PROGRESS:
            worker.reported_bytes += bytes_done
            return None
        worker.reported_bytes = 0
        return worker.tasks.popleft(), payload

    def _bury(self, worker: _Worker) -> tuple[int, Crash] | None:
        """Put a dead worker's tasks back in the queue. If one has had its last attempt, return it with a `Crash`."""
        self._workers.remove(worker)
        worker.stop()
        self._advance(-worker.reported_bytes)
        outcome = None
        if worker.tasks:
            task = worker.tasks[0]
            self._deaths[task] += 1
            if self._deaths[task] == MAX_ATTEMPTS:
                worker.tasks.popleft()
                self._advance(self._sizes[task])
                outcome = task, Crash.after_last_attempt(f"exit code {worker.process.exitcode}")
        self._waiting.extendleft(reversed(worker.tasks))
        return outcome
