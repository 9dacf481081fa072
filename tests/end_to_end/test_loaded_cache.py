"""Loaded benchmarks are kept between scans, and a scan from the cache gives what a scan without it gives."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import integrity
from integrity.native.sources import PACKAGE_FOLDER, files_of
from integrity.workflows.scan import cache_entries, loaded_cache, prepared_cache
from tests.samples import ABSENT, ITEMS, LEAK, lines, put, tables_of, verdicts

WITH_FAULTS = [*ITEMS, {"id": "blank", "question": " ", "answer": "7"}, {"id": "odd", "question": "Lone \ud800?"}]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(loaded_cache, "LEAST_BYTES", 1)
    monkeypatch.setattr(prepared_cache, "LEAST_ITEMS", 1)
    monkeypatch.setattr(cache_entries, "folder", lambda: tmp_path / "cache")


@pytest.fixture
def corpus(tmp_path):
    return put(tmp_path / "corpus.jsonl", lines([f"{LEAK} 51"]))


def clean_files(folder):
    return {path.name: path.read_bytes() for path in (folder / "clean").iterdir()}


@pytest.mark.parametrize("workers", [1, 2])
def test_the_cache_changes_no_table_and_no_message(cli, corpus, tmp_path, monkeypatch, workers):
    put(tmp_path / "faults.jsonl", lines(WITH_FAULTS))
    put(tmp_path / "gsm8k/test/birds.csv", f'"{ABSENT}",wren,goldcrest,robin,swift,B\n'.encode())
    put(tmp_path / "gsm8k/train/birds.csv", b"Which bird of the marsh booms at night?,wren,bittern,robin,swift,B\n")

    def scan(output):
        outcome = cli("scan", "faults.jsonl", corpus, "-b", "gsm8k", "-o", output, "--workers", workers)
        assert outcome.code == 0, outcome.err
        return outcome.err, tables_of(tmp_path / output), clean_files(tmp_path / output)

    with monkeypatch.context() as patch:
        patch.setattr(loaded_cache, "LEAST_BYTES", 1 << 40)
        patch.setattr(prepared_cache, "LEAST_ITEMS", 1 << 40)
        without_cache = scan("without")
    assert all(words in without_cache[0] for words in ("no question in 1 item", "Left out", "not the catalogue's"))
    assert scan("first") == without_cache
    monkeypatch.setattr(loaded_cache, "load_benchmark", pytest.fail)
    assert scan("second") == without_cache


def test_a_change_that_keeps_the_size_and_the_date_is_seen(bench, corpus):
    assert verdicts(integrity.scan(bench, corpus))["leak"] == "contaminated"
    status = bench.stat()
    bench.write_bytes(bench.read_bytes().replace(b'"leak"', b'"lake"'))
    os.utime(bench, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert verdicts(integrity.scan(bench, corpus))["lake"] == "contaminated"


def test_a_change_to_a_field_that_is_not_searched_reaches_the_tables(tmp_path, corpus):
    for level in (1, 2):
        bench = put(tmp_path / "bench.jsonl", lines([item | {"level": level} for item in ITEMS]))
        integrity.scan(bench, corpus, tmp_path / "audit")
        assert f'"level":{level}'.encode() in clean_files(tmp_path / "audit")["bench.jsonl"]
        integrity.review(tmp_path / "audit", threshold=0.9)  # It makes the clean items of benchmark.parquet.
        assert f'"level":{level}'.encode() in clean_files(tmp_path / "audit")["bench.jsonl"]


def test_other_flags_get_their_own_entry(tmp_path, corpus):
    bench = put(tmp_path / "bench.jsonl", lines([{"id": "one", "first": LEAK, "second": ABSENT}]))
    assert verdicts(integrity.scan(bench, corpus, question="first"))["one"] == "contaminated"
    assert verdicts(integrity.scan(bench, corpus, question="second"))["one"] != "contaminated"


def test_a_file_that_is_added_to_a_folder_is_seen(tmp_path, corpus):
    put(tmp_path / "bench/birds.jsonl", lines(ITEMS[1:]))
    assert integrity.scan(tmp_path / "bench", corpus).totals["contaminated"] == 0
    put(tmp_path / "bench/boats.jsonl", lines(ITEMS[:1]))
    assert integrity.scan(tmp_path / "bench", corpus).totals["contaminated"] == 1


def test_a_file_that_changes_while_it_is_loaded_leaves_no_entry_under_its_old_content(bench, corpus, monkeypatch):
    content, load = bench.read_bytes(), loaded_cache.load_benchmark

    def load_after_a_change(*arguments):
        bench.write_bytes(lines(ITEMS[1:]))
        return load(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(loaded_cache, "load_benchmark", load_after_a_change)
        integrity.scan(bench, corpus)
    bench.write_bytes(content)
    assert verdicts(integrity.scan(bench, corpus))["leak"] == "contaminated"


def test_a_benchmark_that_a_worker_cannot_load_is_refused_by_the_parent(cli, bench, corpus, tmp_path):
    put(tmp_path / "broken.jsonl", lines(ITEMS) + b'{"id": "cut\n')
    outcome = cli("scan", bench, corpus, "-b", "broken.jsonl", "--workers", 2)
    assert outcome.code == 2 and "broken.jsonl, line 4" in outcome.err


def test_the_name_of_an_entry_covers_all_the_code_that_loading_imports():
    code = "import sys, integrity.benchmark.load; print(*(m.__file__ for n, m in sys.modules.items() if n.startswith('integrity.')), sep='\\n')"  # noqa: E501
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    covered = {file for layer in (*loaded_cache.CODE, "version.py") for file in files_of(layer)}
    assert set(map(Path, imported.splitlines())) <= covered


def test_the_name_of_an_entry_covers_the_data_files_that_loading_reads(bench):
    code = (
        "import sys, integrity\n"
        "sys.addaudithook(lambda event, arguments: event == 'open' and print(arguments[0]))\n"
        "from integrity.benchmark.load import load\n"
        "load(sys.argv[1])"
    )
    opened = subprocess.run([sys.executable, "-c", code, bench], capture_output=True, text=True, check=True).stdout
    in_package = {path for path in map(Path, opened.splitlines()) if path.is_relative_to(PACKAGE_FOLDER)}
    data_files = {path for path in in_package if path.suffix != ".py" and path.parent.name != "__pycache__"}
    assert data_files and data_files <= {file for layer in loaded_cache.CODE for file in files_of(layer)}
