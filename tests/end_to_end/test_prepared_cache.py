"""Prepared benchmarks are kept between scans, and never stand in for other ones."""

import mmap
import os

import numpy as np
import pytest

import integrity
from integrity.run.where import Where
from integrity.workflows.scan import cache_entries, prepared_cache
from tests.samples import ITEMS


@pytest.fixture
def entries(tmp_path, monkeypatch):
    """Gives a cache that takes even small benchmarks, as a function that lists its entries."""
    monkeypatch.setattr(prepared_cache, "LEAST_ITEMS", 1)
    monkeypatch.setattr(cache_entries, "folder", lambda: tmp_path / "cache")
    return lambda: sorted((tmp_path / "cache").iterdir())


@pytest.fixture
def verdicts(tmp_path_factory):
    def scan(items):
        corpus = [f"{ITEMS[0]['question']} {ITEMS[0]['answer']}"]
        return integrity.scan(items, corpus, output=tmp_path_factory.mktemp("audit")).items["verdict"].to_pylist()

    return scan


def test_a_second_scan_prepares_nothing_and_finds_the_same(entries, verdicts, monkeypatch):
    first = verdicts(ITEMS)
    monkeypatch.setattr(prepared_cache, "prepare", pytest.fail)
    assert verdicts(ITEMS) == first
    assert first[0] == "contaminated" and len(entries()) == 2  # The other is benchmark.parquet.


def test_other_items_get_their_own_entry(entries, verdicts):
    assert verdicts(ITEMS[::-1]) == verdicts(ITEMS)[::-1]
    assert len(entries()) == 4


@pytest.mark.parametrize("damage", [lambda saved: b"", lambda saved: saved[:-9], lambda saved: saved[::-1]])
def test_a_damaged_entry_is_prepared_again(entries, verdicts, damage):
    first = verdicts(ITEMS)
    saved = {entry: entry.read_bytes() for entry in entries()}
    for entry, content in saved.items():
        entry.unlink()
        entry.write_bytes(damage(content))
    assert verdicts(ITEMS) == first
    assert [entry.stat().st_size for entry in entries()] == list(map(len, saved.values()))


@pytest.mark.parametrize("is_mapped", [True, False])
def test_an_entry_with_any_byte_changed_or_under_another_name_is_not_used(entries, monkeypatch, is_mapped):
    monkeypatch.setattr(cache_entries, "_is_local", lambda device: is_mapped)
    cache_entries.save("key", (np.arange(9), "text"))
    (entry,) = entries()
    saved = entry.read_bytes()
    numbers, text = cache_entries.load("key")
    assert (numbers.tolist(), text) == (list(range(9)), "text")
    numbers[0] = 7
    assert entry.read_bytes() == saved
    del numbers

    entry.with_stem("other").write_bytes(saved)
    assert cache_entries.load("other") is None
    for place in range(len(saved)):
        entry.write_bytes(saved[:place] + bytes([saved[place] ^ 1]) + saved[place + 1 :])
        assert cache_entries.load("key") is None


def test_damage_is_noticed_in_each_stretch_of_a_large_entry(entries, monkeypatch):
    monkeypatch.setattr(cache_entries, "_CHECKED_BYTES", mmap.PAGESIZE)
    cache_entries.save("key", np.arange(mmap.PAGESIZE))
    assert cache_entries.load("key").tolist() == list(range(mmap.PAGESIZE))
    (entry,) = entries()
    saved = entry.read_bytes()
    for place in range(7, len(saved), mmap.PAGESIZE):
        entry.write_bytes(saved[:place] + bytes([saved[place] ^ 1]) + saved[place + 1 :])
        assert cache_entries.load("key") is None


def test_a_cache_that_cannot_be_written_changes_nothing(entries, verdicts, tmp_path):
    (tmp_path / "cache").write_text("a file stands where the folder would")
    assert verdicts(ITEMS) == ["contaminated", "clean", "clean"]


def test_older_entries_make_room(entries, verdicts, monkeypatch):
    monkeypatch.setattr(cache_entries, "MOST_BYTES", 1)
    verdicts(ITEMS)
    older = entries()
    verdicts(ITEMS[::-1])
    assert len(entries()) == 1 and entries() != older


def test_an_entry_that_is_larger_than_the_cache_outlasts_the_small_ones_of_its_scan(entries, monkeypatch):
    monkeypatch.setattr(cache_entries, "MOST_BYTES", 1000)
    cache_entries.save("large", bytes(5000))
    os.utime(entries()[0], (1, 1))
    cache_entries.save("small", b"")
    assert cache_entries.exists("large") and cache_entries.exists("small")


def test_chinese_items_that_workers_convert_keep_their_places(entries, monkeypatch):
    monkeypatch.setattr(prepared_cache, "ITEMS_PER_TASK", 1)
    monkeypatch.setattr(Where, "local_workers", 2)
    questions = [
        "老农在河边种了两排杨树，每棵树之间隔开几丈远才不会争夺养分？",
        ITEMS[0]["question"],
        "这条渔船从东门码头开往对岸的灯塔，顺风时需要多长时间才能靠岸？",
    ]
    corpus = ["這條漁船從東門碼頭開往對岸的燈塔，順風時需要多長時間才能靠岸？"]
    assert integrity.scan(questions, corpus).items["verdict"].to_pylist() == ["clean", "clean", "contaminated"]
