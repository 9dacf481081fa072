"""Runs tasks on a Ray cluster. The only module that imports Ray."""

import contextlib
import functools
import hashlib
import logging
import os
import socket
import urllib.parse
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import corpora_adapters
from integrity.errors import InputError
from integrity.run.pool import ATTEMPTS, Crash, Report, next_chunk

T = TypeVar("T")
R = TypeVar("R")
_AHEAD = 4  # tasks for each of the cluster's cores, so that an autoscaler sees the demand
_REACH_SECONDS, _TICK_SECONDS = 10, 1
_held: dict[str, Any] = {}  # in a worker: the job, so that it is unpacked and warmed up once


def check(address: str) -> None:
    """Ray itself takes minutes to give up on a wrong address."""
    try:
        import ray  # noqa: F401
    except ImportError:
        raise InputError('--ray needs the ray extra. In the clone, run: pip install ".[ray]"') from None
    if address == "auto":
        return
    try:
        url = urllib.parse.urlsplit(address if "://" in address else f"//{address}")
        if not url.hostname or not url.port:
            raise ValueError
        socket.create_connection((url.hostname, url.port), _REACH_SECONDS).close()
    except ValueError:
        raise InputError(f"--ray {address}: give the head's HOST:PORT, or `auto` on a node of the cluster.") from None
    except OSError as error:
        raise InputError(f"--ray {address}: {error.strerror or error}. Check that the cluster is up there.") from None


@contextlib.contextmanager
def _connected(address: str) -> Iterator[Any]:
    """A connection that the calling program has made is used, and left open."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    if ray.is_initialized():
        yield ray
        return
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise InputError(f"--ray {address}: {str(error).splitlines()[0]} Check that the cluster is up.") from None
    try:
        yield ray
    finally:
        ray.shutdown()


def run(
    job: Callable[[T, Report], R],
    tasks: Sequence[T],
    sizes: Sequence[int],
    address: str,
    most: int | None,
    report: Report,
    warn: Callable[[str], None],
) -> Iterator[tuple[int, R | Crash]]:
    """As `Pool`. The job goes into the object store, from which each node takes it once and its workers share it."""
    waiting = deque(sorted(range(len(tasks)), key=lambda task: -sizes[task]))
    deaths: Counter[int] = Counter()
    running: dict[Any, list[int]] = {}
    with _connected(address) as ray:
        stored, remote = ray.put(job), ray.remote(num_cpus=1, max_retries=0)(_serve)
        if not ray.cluster_resources().get("CPU"):
            warn(f"the cluster at {address} has no CPUs, so this waits for a node that has. Ctrl-C stops it.")
        try:
            while waiting or running:
                room = most or _AHEAD * max(1, int(ray.cluster_resources().get("CPU", 1)))
                while waiting and len(running) < room:
                    chunk = [waiting.popleft()] if deaths[waiting[0]] else next_chunk(waiting, sizes, room)
                    running[remote.remote(_code(), [stored], [tasks[task] for task in chunk])] = chunk
                while not (ready := ray.wait(list(running), timeout=_TICK_SECONDS)[0]):
                    report(0)
                chunk = running.pop(ready[0])
                results = _results(ray, ready[0])
                if isinstance(results, Crash):
                    deaths.update(chunk)
                    waiting.extendleft(task for task in chunk if deaths[task] < ATTEMPTS)
                    chunk = [task for task in chunk if deaths[task] >= ATTEMPTS]
                    results = [results] * len(chunk)
                report(sum(sizes[task] for task in chunk))
                yield from zip(chunk, results, strict=True)
        finally:
            for left in running:
                ray.cancel(left)


def _results(ray: Any, ready: Any) -> list[Any] | Crash:
    try:
        results = ray.get(ready)
    except ray.exceptions.RayTaskError as error:
        if "ModuleNotFoundError" in str(error):
            raise InputError(
                "a node of the cluster lacks eval-integrity. Install this release on every node."
            ) from None
        raise RuntimeError(f"{type(error.cause).__name__}: {error.cause}") from error
    except ray.exceptions.RayError as error:
        return Crash(f"its worker died {ATTEMPTS} times ({type(error).__name__}); if memory ran out, use fewer workers")
    if isinstance(results, Exception):
        raise results
    return list(results)


@functools.cache
def _code() -> str:
    roots = Path(__file__).parent.parent, Path(corpora_adapters.__file__).parent
    return hashlib.sha256(
        b"".join(path.read_bytes() for root in roots for path in sorted(root.rglob("*.py")))
    ).hexdigest()


def _serve(code: str, boxed: list[Any], tasks: list[Any]) -> list[Any] | Exception:
    """The job comes in a list, since Ray would unpack a bare reference for every task."""
    import ray

    if code != _code():
        return InputError(f"{socket.gethostname()} has another eval-integrity. Install this release on every node.")
    if (name := boxed[0].hex()) not in _held:
        _held.clear()
        _held[name] = ray.get(boxed[0])
    try:
        return [_held[name](task, lambda amount: None) for task in tasks]
    except (InputError, OSError) as error:
        return error
