"""Shortens the wait of a run that has to compile, and shows how far it has come.

Compiling is Python code and so uses one core. A second process therefore calls some of the kernels that this one will
need later. The two share nothing but the cache, so if the second fails or is missing, that only costs time.
"""

import contextlib
import functools
import gc
import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any

from integrity import progress
from integrity.native import cache, dependencies

logger = logging.getLogger(__name__)

Errand = Callable[[], object]
"""A function at the top level of a module, which calls kernels with arguments of the usual types."""

_Kernel = Callable[..., Any]
_ASSISTANT_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as module; module.run_errands()"

not_loaded: set[_Kernel] = set()  # the loader adds each kernel when it is defined


class _Occasion:
    """A stretch of a program that calls many kernels. Nothing happens until one of them is not in the cache."""

    def __init__(self, packages: tuple[str, ...], errands: Sequence[Errand], stack: contextlib.ExitStack) -> None:
        self._packages = packages
        self._errands = errands
        self._stack = stack
        self._advance: progress.Advance | None = None
        self._functions_left: set[_Kernel] = set()

    def begin_compiling(self) -> None:
        if self._advance is None:
            self._stack.enter_context(_assistant(self._errands))
            expected = [kernel for kernel in not_loaded.copy() if kernel.__module__.startswith(self._packages)]
            self._functions_left.update(*map(dependencies.functions_of, expected))
            total = len(self._functions_left) or None
            self._advance = self._stack.enter_context(progress.tracked("Compiling", total, "function"))

    def count_as_done(self, kernel: _Kernel) -> None:
        if self._advance:
            done = self._functions_left.intersection(dependencies.functions_of(kernel))
            self._functions_left -= done
            self._advance(len(done))


_occasion: ContextVar[_Occasion | None] = ContextVar("occasion", default=None)


@contextlib.contextmanager
def assisted(packages: tuple[str, ...], errands: Sequence[Errand]) -> Iterator[None]:
    """If a kernel has to be compiled inside this context, have another process run the errands meanwhile.

    Progress is measured against the kernels of `packages`. Of nested contexts, the outermost counts.
    """
    with contextlib.ExitStack() as stack:
        if _occasion.get() is None:
            stack.callback(_occasion.reset, _occasion.set(_Occasion(packages, errands, stack)))
        yield


def note_missing() -> None:
    """The loader calls this when the cache lacks a kernel."""
    _announce()
    if occasion := _occasion.get():
        occasion.begin_compiling()


def note_loaded(kernel: _Kernel) -> None:
    not_loaded.discard(kernel)
    if occasion := _occasion.get():
        occasion.count_as_done(kernel)


@functools.cache
def _announce() -> None:
    """Logs once in each process, thanks to the decorator."""
    logger.info("Compiling for this machine. That takes about half a minute, and later runs reuse the result.")


@contextlib.contextmanager
def _assistant(errands: Sequence[Errand]) -> Iterator[None]:
    """Run the errands in another process for as long as the context is open, if that can help."""
    from integrity.run.pool import available_cores  # imports multiprocessing

    is_python = bool(sys.executable) and not getattr(sys, "frozen", False)
    can_help = is_python and available_cores() > 1 and os.access(cache.root(), os.W_OK)
    with contextlib.ExitStack() as stack:
        # Of many runs that start together, as the jobs of an array do, one assistant is enough.
        if can_help and stack.enter_context(cache.claim(cache.folder(cache.__name__) / "assistant")):
            with contextlib.suppress(OSError):
                _start_assistant(errands, stack)
        yield


def _start_assistant(errands: Sequence[Errand], stack: contextlib.ExitStack) -> None:
    """It is a new interpreter, because a fork is not safe in a program with threads."""
    process = subprocess.Popen(
        [sys.executable, "-c", _ASSISTANT_PROGRAM, *map(str, sys.path)],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,  # whatever fails there fails here too, and is then reported
        env=os.environ | {"INTEGRITY_CACHE": str(cache.root()), "OPENBLAS_NUM_THREADS": "1"},
    )
    stack.enter_context(process)
    stack.callback(process.kill)
    assert process.stdin is not None
    process.stdin.write(pickle.dumps(errands))


def run_errands() -> None:
    """What the assistant does. It ends when its standard input closes, as it does if the parent is killed."""
    gc.disable()  # the process is short-lived, and collecting would take a tenth of its time
    errands = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    for errand in errands:
        errand()
    os._exit(0)


def _exit_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)
