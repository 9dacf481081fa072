"""One task on several cores: the order of its batches, its memory and its errors, and a scan of one large shard."""

import gzip
import os
import signal
import threading
import time

import pytest

import integrity
from corpora_adapters import compression
from corpora_adapters import lines as line_reading
from integrity.run import threads
from integrity.run.pool import Pool
from integrity.workflows.scan import job
from tests.samples import LEAK, OTHER, filler, flagged, lines, put, tables_of

WAIT_SECONDS = 30  # Only a test that fails waits this long.


@pytest.fixture(autouse=True)
def _threads_for_any_size(monkeypatch):
    monkeypatch.setattr(threads, "_WORTH_THREADS_BYTES", 0)


def run(batches, examine, record, cores, size=1):
    with threads.granting(cores if callable(cores) else lambda: cores):
        threads.for_each_batch(
            batches, size_of=lambda _: size, examine=examine, new_examiner=lambda: examine, record=record
        )


def test_batches_are_examined_side_by_side_and_recorded_in_order():
    is_examined = [threading.Event() for _ in range(20)]

    def examine(batch):
        if batch % 2 == 0:
            assert is_examined[batch + 1].wait(WAIT_SECONDS)
        is_examined[batch].set()
        return -batch

    recorded = []
    run(range(20), examine, lambda *outcome: recorded.append(outcome), cores=3)
    assert recorded == [(batch, -batch) for batch in range(20)]


def test_no_more_threads_work_at_once_than_there_are_cores():
    working, counts = set(), []

    def work(batch, _examined=None):
        working.add(threading.get_ident())
        time.sleep(0.002)
        counts.append(len(working))
        working.remove(threading.get_ident())
        return batch

    run(map(work, range(30)), work, work, cores=2)
    assert len(counts) == 90
    assert max(counts) <= 2


def test_threads_start_only_once_a_core_is_granted():
    recorded = []
    run(
        range(8),
        lambda _: threading.current_thread() is threading.main_thread(),
        lambda _, was_in_main_thread: recorded.append(was_in_main_thread),
        cores=lambda: 1 if len(recorded) < 3 else 2,
    )
    assert recorded == [True] * 3 + [False] * 5


@pytest.mark.parametrize(("size", "most_under_way"), [(1, 4), (1 << 30, 1)])
def test_reading_waits_for_slow_recording(size, most_under_way):
    recorded, under_way = [], []

    def batches():
        for batch in range(15):
            under_way.append(batch + 1 - len(recorded))
            yield batch

    def record(batch, _examined):
        time.sleep(0.002)
        recorded.append(batch)

    run(batches(), str, record, cores=2, size=size)
    assert max(under_way) <= most_under_way


@pytest.mark.parametrize("failing", ["read", "examine", "record"])
@pytest.mark.parametrize("error", [MemoryError, KeyboardInterrupt])
def test_an_error_in_any_step_is_raised_and_leaves_no_thread(failing, error):
    def step(name):
        def work(batch, _examined=None):
            if name == failing and batch == 5:
                raise error
            return batch

        return work

    before = threading.active_count()
    with pytest.raises(error):
        run(map(step("read"), range(10**9)), step("examine"), step("record"), cores=2)
    assert threading.active_count() == before


def wait_for_cores(wanted, advance):
    cores = threads._granted_cores.get()
    deadline = time.monotonic() + WAIT_SECONDS
    while cores() < wanted and time.monotonic() < deadline:
        time.sleep(0.001)
    return cores()


def test_the_last_task_gets_the_cores_of_the_workers_that_are_done():
    results = dict(Pool(wait_for_cores, [3, 1, 1, 1], [1 << 30] * 4, 3, lambda _: None))
    assert results[0] == 3


@pytest.fixture
def packed(monkeypatch):
    """The gzip of a shard that is read in many batches, with leaks, one across records, and a damaged line."""
    monkeypatch.setattr(compression, "LINE_BATCH_BYTES", 1 << 15)
    monkeypatch.setattr(line_reading, "LINE_BATCH_BYTES", 1 << 15)
    pages = [filler(60, row) + (f" {LEAK}" if row % 150 == 0 else "") for row in range(3000)]
    pages[1000:1002] = [OTHER[:80], OTHER[80:]]
    return gzip.compress(lines(pages[:2000]) + b"{not JSON\n" + lines(pages[2000:]), 1)


@pytest.mark.filterwarnings("ignore:the scan is incomplete")
@pytest.mark.parametrize("is_cut", [False, True])
def test_one_compressed_shard_gives_the_same_audit_on_any_number_of_cores(tmp_path, bench, packed, is_cut, monkeypatch):
    shard = put(tmp_path / "one.jsonl.gz", packed[:-5000] if is_cut else packed)
    alone = integrity.scan(bench, shard, tmp_path / "alone", workers=1)
    assert len(set(alone.matches["item"].to_pylist())) == 2

    def screen(matcher, batch, screen=job._screen):
        if threading.current_thread() is not threading.main_thread():
            (tmp_path / "was helped").touch()
        return screen(matcher, batch)

    monkeypatch.setattr(job, "_screen", screen)
    integrity.scan(bench, shard, tmp_path / "helped", workers=3)
    assert (tmp_path / "was helped").exists()
    assert tables_of(tmp_path / "helped") == tables_of(tmp_path / "alone")


def test_a_worker_that_is_killed_amid_its_threads_is_replaced(tmp_path, bench, packed, monkeypatch):
    def screen(matcher, batch, screen=job._screen):
        if threading.current_thread() is not threading.main_thread() and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return screen(matcher, batch)

    monkeypatch.setattr(job, "_screen", screen)
    monkeypatch.setattr("integrity.workflows.dispatch._WORTH_A_WORKER_BYTES", 0)
    audit = integrity.scan(bench, put(tmp_path / "one.jsonl.gz", packed), workers=2)
    assert (tmp_path / "killed").exists()
    assert "leak" in flagged(audit)
    assert audit.shards["documents"].to_pylist() == [3001]
