"""Worker processes that may die. A task whose worker dies is tried again in a new one."""

import contextlib
import gc
import multiprocessing
import os
import pickle
import signal
import sys
import time
import traceback
import warnings
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, TypeVar

from integrity.errors import InputError

T = TypeVar("T")
R = TypeVar("R")
Report = Callable[[int], None]
ATTEMPTS = 3
_CHUNK_TASKS, _CHUNK_SIZE = 256, 1 << 22  # small tasks are sent together
_RESERVE, _UNBLOCKED = 3, 2048  # tasks; and the bytes that can be sent to a busy worker without waiting for it
_REPORT_SECONDS = 0.1
_PROGRESS, _RESULT, _ERROR = range(3)


@dataclass(frozen=True)
class Crash:
    """In place of the result of a task that killed every worker it was given to."""

    reason: str


@dataclass
class _Worker:
    process: Any
    connection: Connection
    tasks: deque[int] = field(default_factory=deque)
    reported: int = 0  # of the task in hand


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def next_chunk(waiting: deque[int], sizes: Sequence[int], workers: int) -> list[int]:
    chunk: list[int] = []
    size, most = 0, min(_CHUNK_TASKS, len(waiting) // (2 * workers) + 1)
    while waiting and size < _CHUNK_SIZE and len(chunk) < most:
        chunk.append(waiting.popleft())
        size += sizes[chunk[-1]]
    return chunk


class Pool(Generic[T, R]):
    """Runs `job(task, report)` for each task. `sizes` are in the units that the job reports its progress in."""

    def __init__(
        self, job: Callable[[T, Report], R], tasks: Sequence[T], sizes: Sequence[int], workers: int, report: Report
    ) -> None:
        self._job, self._tasks, self._sizes, self._report = job, tasks, sizes, report
        self._most = workers
        self._waiting = deque(sorted(range(len(tasks)), key=lambda task: -sizes[task]))  # the largest first
        self._workers: list[_Worker] = []
        self._deaths: Counter[int] = Counter()
        # Forked workers share the job's memory and start at once. Elsewhere than Linux, forking is not safe.
        self._context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")

    def __iter__(self) -> Iterator[tuple[int, R | Crash]]:
        """(task's index, result) in the order of finishing."""
        try:
            while self._waiting or any(worker.tasks for worker in self._workers):
                self._hand_out()
                ready = wait([worker.connection for worker in self._workers])
                for worker in [worker for worker in self._workers if worker.connection in ready]:
                    results = list(self._receive(worker))
                    self._hand_out()  # before the caller takes its time over them
                    yield from results
        finally:
            for worker in self._workers:
                worker.process.kill()
            for worker in self._workers:
                worker.process.join()
                worker.connection.close()

    def _hand_out(self) -> None:
        while self._waiting:
            worker = next((worker for worker in self._workers if not worker.tasks), None)
            if worker is None and len(self._workers) == self._most:
                break
            self._send(worker or self._start(), next_chunk(self._waiting, self._sizes, self._most))
        for worker in self._workers:  # a task in reserve, except near the end, where it could leave another idle
            while len(worker.tasks) < _RESERVE and len(self._waiting) > _RESERVE * self._most:
                if len(pickle.dumps(self._tasks[self._waiting[0]])) > _UNBLOCKED:
                    break
                self._send(worker, [self._waiting.popleft()])

    def _send(self, worker: _Worker, chunk: list[int]) -> None:
        worker.tasks += chunk
        with contextlib.suppress(OSError):  # a dead worker is noticed on receiving
            worker.connection.send([self._tasks[task] for task in chunk])

    def _start(self) -> _Worker:
        ours, theirs = self._context.Pipe()
        forked = self._context.get_start_method() == "fork"
        inherited = [ours, *(worker.connection for worker in self._workers)] if forked else []
        process = self._context.Process(target=_serve, args=(self._job, theirs, inherited), daemon=True)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # about threads: those of BLAS and Arrow are idle
            process.start()
        theirs.close()
        self._workers.append(_Worker(process, ours))
        return self._workers[-1]

    def _receive(self, worker: _Worker) -> Iterator[tuple[int, R | Crash]]:
        try:
            kind, amount, value = worker.connection.recv()
        except (EOFError, OSError):
            yield from self._bury(worker)
            return
        if kind == _ERROR:
            raise value
        self._report(amount)
        worker.reported = worker.reported + amount if kind == _PROGRESS else 0
        if kind == _RESULT:
            yield worker.tasks.popleft(), value

    def _bury(self, worker: _Worker) -> Iterator[tuple[int, Crash]]:
        self._workers.remove(worker)
        worker.process.kill()
        worker.process.join()
        worker.connection.close()
        self._report(-worker.reported)
        if worker.tasks:
            self._deaths[worker.tasks[0]] += 1
            if self._deaths[worker.tasks[0]] == ATTEMPTS:
                task = worker.tasks.popleft()
                self._report(self._sizes[task])
                yield (
                    task,
                    Crash(
                        f"its worker died {ATTEMPTS} times (exit code {worker.process.exitcode}); "
                        "if memory ran out, use fewer workers"
                    ),
                )
        self._waiting.extendleft(reversed(worker.tasks))


def _serve(job: Callable[[Any, Report], Any], connection: Connection, inherited: list[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    gc.freeze()  # a collection would touch, and so copy, all that the parent holds
    gc.set_threshold(50_000)
    for other in inherited:  # so that the pipe breaks, and this worker ends, when the parent is killed
        other.close()
    unsent, last = 0, time.monotonic()

    def send(kind: int, value: Any = None) -> None:
        nonlocal unsent, last
        try:
            connection.send((kind, unsent, value))
        except OSError:
            os._exit(0)
        unsent, last = 0, time.monotonic()

    def report(amount: int) -> None:
        nonlocal unsent
        unsent += amount
        if time.monotonic() - last > _REPORT_SECONDS:
            send(_PROGRESS)

    with contextlib.suppress(EOFError, OSError):
        while True:
            for task in connection.recv():
                try:
                    send(_RESULT, job(task, report))
                except (InputError, OSError) as error:
                    send(_ERROR, error)
                except Exception as error:
                    failure = RuntimeError(f"{type(error).__name__}: {error}")
                    failure.add_note(traceback.format_exc())
                    send(_ERROR, failure)
