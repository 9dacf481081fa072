"""A run that compiles has a second process help it, which never outlives it and is never needed."""

import contextlib
import functools
import os
import subprocess
import sys
import time

import psutil
import pytest

from integrity import progress
from integrity.native import cache, compiler, first_run, self_test
from integrity.native.jit import kernel, step
from integrity.run import pool


@step
def doubled(number):
    return 2 * number


def twice(number):
    return doubled(number)


def negated(number):
    return -number


def call_negated():
    kernel(negated)(1)


def linger():
    time.sleep(60)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def assistants(parent=None):
    return [child for child in psutil.Process(parent).children() if "run_errands" in " ".join(child.cmdline())]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    self_test.check_calling_convention()
    monkeypatch.setattr(cache, "root", lambda: tmp_path)
    monkeypatch.setattr(cache, "folder", functools.cache(cache.folder.__wrapped__))
    monkeypatch.setattr(pool, "available_cores", lambda: 2)
    monkeypatch.setattr(first_run, "not_loaded", set())


def test_what_the_assistant_compiles_is_loaded_here(tmp_path, monkeypatch):
    with first_run.assisted((__name__,), [call_negated]):
        assert kernel(twice)(4) == 8
        wait_until(lambda: list(tmp_path.glob("*/negated-*.kernel")))
    monkeypatch.delattr(compiler, "compile_kernel")
    assert kernel(negated)(4) == -4


def test_progress_counts_functions_and_a_warm_run_starts_nothing():
    reports = []

    def display(action, total, counted):
        reports.append((action, total, counted))
        return contextlib.nullcontext(reports.append)

    for expected_assistants in (1, 0):
        kernels = kernel(twice), kernel(negated)
        with progress.shown_by(display), first_run.assisted((__name__,), [linger]):
            assert [each(3) for each in kernels] == [6, -3]
            assert len(assistants()) == expected_assistants
        assert not assistants()
    assert reports == [("Compiling", 3, "function"), 2, 1]


@pytest.mark.parametrize(
    ("owner", "attribute", "value"),
    [
        (pool, "available_cores", lambda: 1),
        (os, "access", lambda path, mode: False),
        (sys, "executable", "/no/such/python"),
    ],
)
def test_without_a_second_core_a_writable_cache_or_an_interpreter_it_compiles_alone(
    monkeypatch, owner, attribute, value
):
    monkeypatch.setattr(owner, attribute, value)
    with first_run.assisted((__name__,), [linger]):
        assert kernel(twice)(4) == 8
        assert not assistants()


def test_an_interruption_ends_the_assistant():
    with contextlib.suppress(KeyboardInterrupt), first_run.assisted((__name__,), [linger]):
        first_run.note_missing()
        [assistant] = assistants()
        raise KeyboardInterrupt
    assert not assistant.is_running()


def test_a_killed_run_leaves_no_assistant_and_no_claim(tmp_path):
    program = """
import functools, time
from integrity.native import first_run
from integrity.run import pool
pool.available_cores = lambda: 2
with first_run.assisted((), [functools.partial(time.sleep, 100)]):
    first_run.note_missing()
    print(flush=True)
    time.sleep(100)
"""
    environment = os.environ | {"INTEGRITY_CACHE": str(tmp_path)}
    claimed = cache.folder(cache.__name__) / "assistant"
    with subprocess.Popen([sys.executable, "-c", program], env=environment, stdout=subprocess.PIPE) as run:
        try:
            run.stdout.readline()
            [assistant] = assistants(run.pid)
            with cache.claim(claimed) as is_ours:
                assert not is_ours
        finally:
            run.kill()
    with contextlib.suppress(psutil.NoSuchProcess):
        wait_until(lambda: assistant.status() == psutil.STATUS_ZOMBIE)
    with cache.claim(claimed) as is_ours:
        assert is_ours
