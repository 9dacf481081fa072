"""The local pool: workers that die, and errors that are raised in them."""

import os
import signal
import subprocess
import sys
import time

import pytest

from integrity.errors import InputError
from integrity.native.errors import KernelError
from integrity.run.pool import Pool
from integrity.run.tasks import MAX_ATTEMPTS, Crash
from tests.run import failing_self_test
from tests.samples import sharded


def die_at_first(task, advance):
    """Count each attempt in the task's file, and kill the worker in the first `deaths` of them."""
    path, deaths = task
    with path.open("a") as attempts:
        attempts.write("x")
    advance(1)
    if len(path.read_text()) <= deaths:
        os.kill(os.getpid(), signal.SIGKILL)
    return path.name


def test_a_dead_workers_task_is_tried_again_and_its_neighbours_are_not_lost(tmp_path):
    dies_once, always_dies = 3, 8
    deaths = {dies_once: 1, always_dies: 99}
    tasks = [(tmp_path / str(number), deaths.get(number, 0)) for number in range(30)]
    progress = []
    results = dict(Pool(die_at_first, tasks, [1] * 30, 2, progress.append))
    assert isinstance(results.pop(always_dies), Crash)
    assert results == {number: str(number) for number in range(30) if number != always_dies}
    attempts = [len((tmp_path / str(number)).read_text()) for number in (0, dies_once, always_dies)]
    assert attempts == [1, 2, MAX_ATTEMPTS]
    assert sum(progress) == 30


class UnpicklableError(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} and {second}")


def raise_error(make_error, advance):
    raise make_error()


def unpicklable_error():
    return UnpicklableError("salt", "pepper")


def run_in_a_worker(make_error):
    list(Pool(raise_error, [make_error], [1], 1, lambda bytes_done: None))


@pytest.mark.parametrize("kind", [InputError, OSError, KernelError, ZeroDivisionError])
def test_an_error_in_a_worker_reaches_the_caller_as_it_is_with_its_traceback(kind):
    with pytest.raises(kind) as raised:
        run_in_a_worker(kind)
    assert raised.type is kind
    assert "in raise_error" in raised.value.__notes__[0]


def test_an_error_that_cannot_be_pickled_keeps_its_name_and_message():
    with pytest.raises(RuntimeError, match="UnpicklableError: salt and pepper"):
        run_in_a_worker(unpicklable_error)


def test_a_failed_self_test_in_a_worker_ends_the_command_with_a_clear_error(tmp_path):
    sharded(tmp_path / "corpus")
    command = [sys.executable, failing_self_test.__file__, "index", "corpus", "-o", "index", "--workers", "1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (2, f"Error: {failing_self_test.MESSAGE}")
    attempts = (tmp_path / "attempts.txt").read_text().split()
    assert len(attempts) == len(set(attempts)), "a task was tried again"
    assert not (tmp_path / "index/checkpoints/journal.jsonl").read_bytes(), "a piece was recorded as unread"


def wait_for_file(path, advance):
    while not path.exists():
        time.sleep(0.01)
    return path.name


def test_the_parent_works_while_it_waits_and_stops_when_it_is_done(tmp_path):
    steps = []

    def meanwhile():
        steps.append(len(steps))
        if len(steps) == 3:
            (tmp_path / "go").touch()
        return len(steps) < 3

    assert list(Pool(wait_for_file, [tmp_path / "go"], [1], 1, lambda done: None, meanwhile)) == [(0, "go")]
    assert steps == [0, 1, 2]
