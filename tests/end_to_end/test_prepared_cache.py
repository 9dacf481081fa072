"""Prepared benchmarks are kept between scans, and never stand in for other ones."""

import pytest

import integrity
from integrity.workflows.scan import prepared_cache
from tests.samples import ITEMS


@pytest.fixture
def entries(tmp_path, monkeypatch):
    """Gives a cache that takes even small benchmarks, as a function that lists its entries."""
    monkeypatch.setattr(prepared_cache, "LEAST_ITEMS", 1)
    monkeypatch.setattr(prepared_cache, "folder", lambda: tmp_path / "cache")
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
    assert first[0] == "contaminated" and len(entries()) == 1


def test_other_items_get_their_own_entry(entries, verdicts):
    assert verdicts(ITEMS[::-1]) == verdicts(ITEMS)[::-1]
    assert len(entries()) == 2


@pytest.mark.parametrize("damage", [lambda saved: b"", lambda saved: saved[:-9], lambda saved: saved[::-1]])
def test_a_damaged_entry_is_prepared_again(entries, verdicts, damage):
    first = verdicts(ITEMS)
    (entry,) = entries()
    saved = entry.read_bytes()
    entry.write_bytes(damage(saved))
    assert verdicts(ITEMS) == first
    assert entry.stat().st_size == len(saved)


def test_older_entries_make_room(entries, verdicts, monkeypatch):
    monkeypatch.setattr(prepared_cache, "MOST_BYTES", 1)
    verdicts(ITEMS)
    older = entries()
    verdicts(ITEMS[::-1])
    assert len(entries()) == 1 and entries() != older
