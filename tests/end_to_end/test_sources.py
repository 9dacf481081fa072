"""The corpus's side of an audit: each match's labels and keys, and the documents by source."""

import gzip
import hashlib
import json
import shutil
from pathlib import Path

import pyarrow as pa
import pytest

import integrity
from integrity.audit import sources
from tests.corpora_adapters.files import arrow, parquet, tar
from tests.samples import ITEMS, LEAK, OTHER, filler, lines, put

URL = "https://www.example.org/ferry"
FLAT = [
    {"id": "d0", "url": "https://example.com", "source": "news", "crawl": 1, "text": filler(30)},
    {"id": "d1", "url": URL, "source": "math-mix", "crawl": 7, "text": LEAK},
]
NESTED = [
    {"id": row["id"], "source": row["source"], "metadata": {"url": row["url"]}, "about": {"crawl": row["crawl"]}}
    | {"text": row["text"]}
    for row in FLAT
]
TABLE = pa.Table.from_pylist(NESTED)
TSV = "\n".join("\t".join(map(str, row)) for row in [FLAT[0], *map(dict.values, FLAT)])


def scan(corpus, output=None, benchmark=ITEMS, **flags):
    return integrity.scan(benchmark, corpus, output, workers=1, **flags)


def column(audit, *names):
    return [tuple(match.values()) for match in audit.matches.select(names).to_pylist()]


def entries(audit):
    return [(entry["source"], entry["kind"], entry["documents"], entry["items"]) for entry in audit.sources]


def key_of(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@pytest.mark.parametrize("text_field", [(), "text"])
def test_every_format_with_fields_keeps_the_labels(tmp_path, text_field):
    files = {
        "a.jsonl.gz": gzip.compress(lines(NESTED)),
        "a.json": json.dumps(NESTED, indent=1),
        "a.parquet": parquet(TABLE, row_group_size=1),
        "a.arrow": arrow(TABLE),
        "a.tar": tar({"a.jsonl": lines(NESTED)}),
        "a.tsv": TSV.replace("crawl", "about.crawl"),
    }
    for name, data in files.items():
        put(tmp_path / "corpus" / name, data)
    kept = ("d1", URL, "math-mix", [{"field": "about.crawl", "value": "7"}])
    for corpus, copies in [(tmp_path / "corpus", len(files)), (NESTED, 1), (TABLE, 1)]:
        audit = scan(corpus, keep_fields="about.crawl", text_field=text_field)
        assert column(audit, "document_id", "url", "source", "kept_fields") == [kept] * copies
        assert column(audit, "match_key") == [(key_of(LEAK),)] * copies
        assert entries(audit) == [("math-mix", "field", copies, 1)]
        assert not audit.warnings


def test_a_web_archive_is_counted_by_domain(tmp_path):
    headers = f"WARC-Type: conversion\r\nWARC-Target-URI: <{URL}>\r\nWARC-Record-ID: <urn:1>\r\nWARC-Date: 2024\r\n"
    wet = put(tmp_path / "a.wet", f"WARC/1.0\r\n{headers}Content-Length: {len(LEAK)}\r\n\r\n{LEAK}\r\n\r\n")
    audit = scan(wet, keep_fields="WARC-Date")
    assert column(audit, "document_id", "url", "kept_fields") == [
        ("<urn:1>", URL, [{"field": "WARC-Date", "value": "2024"}])
    ]
    assert entries(audit) == [("example.org", "domain", 1, 1)]


def test_a_misspelt_field_is_said_also_by_a_scan_that_resumes(cli, bench, tmp_path):
    put(tmp_path / "a.parquet", parquet(TABLE))
    assert not cli("scan", bench, "a.parquet", "--json").json["warnings"]
    for _ in range(2):
        scanned = cli("scan", bench, "a.parquet", "--keep-field", "sorce", "--keep-field", "url", "--json").json
        (warning,) = scanned["warnings"]
        assert "a value in 'sorce'. Their fields are id, source, metadata.url, about, text." in warning
        assert scanned["settings"]["keep_fields"] == ["sorce", "url"]


@pytest.fixture
def mix(tmp_path, monkeypatch):
    """A corpus with five contaminated documents, and a suspect match across two more."""
    monkeypatch.chdir(tmp_path)
    chat = [
        {"source": "math-mix", "text": f"{LEAK}\n{filler(300)}\n{OTHER}\n{filler(300)}\n{LEAK}"},
        {"source": "math-mix", "text": LEAK},
        {"source": "poems", "text": filler(50)},
        {"source": "cut", "id": "first", "text": OTHER[:80]},
        {"source": "cut", "id": "second", "text": OTHER[80:]},
    ]
    put(tmp_path / "mix/chat.jsonl", lines(chat))
    put(tmp_path / "mix/web.jsonl", lines([{"url": URL, "text": OTHER}, {"url": "http://[bad", "text": LEAK}]))
    put(tmp_path / "mix/books/a.txt", f"{filler(20)}\n{LEAK}")
    return "mix"


MIX_SOURCES = [
    ("math-mix", "field", 2, 2),
    ("example.org", "domain", 1, 1),
    ("mix", "corpus", 1, 1),
    ("mix/books", "corpus", 1, 1),
]


def test_the_count_is_what_clean_removes_before_and_after_reviews(mix):
    audit = scan(mix, "audit")
    assert entries(audit) == MIX_SOURCES
    across = [labels[1:] for labels in column(audit, "last_row", "source", "document_id") if labels[0]]
    assert across == [("cut", "first"), ("cut", "second")]
    assert audit.documents_contaminated == integrity.clean(audit, "first").removed == 5
    audit = integrity.review(audit, item="leak", overrule="clean", reason="a common exercise")
    assert audit.documents_contaminated == integrity.clean(audit, "second").removed == 2
    audit = integrity.review(audit, item="other", overrule="contaminated", reason="the halves count too")
    assert audit.documents_contaminated == integrity.clean(audit, "third").removed == 4
    assert scan(mix, "audit").sources == audit.sources


def test_a_document_with_two_benchmarks_counts_once_in_all(mix, tmp_path):
    benchmarks = [put(tmp_path / f"{item['id']}.jsonl", lines([item])) for item in ITEMS]
    audit = scan(mix, "audit", benchmarks)
    stored = json.loads(Path("audit/audit.json").read_text())
    assert [benchmark["documents_contaminated"] for benchmark in stored["benchmarks"]] == [4, 2, 0]
    assert audit.documents_contaminated == 5
    assert stored["sources"][0] == {
        "source": "math-mix",
        "benchmark": "leak",
        "documents": 2,
        "items": 1,
        "kind": "field",
    }


def test_parts_and_a_saved_index_give_the_same_sources(mix):
    for part in ("1/2", "2/2"):
        scan(mix, "merged", part=part)
    assert entries(scan(mix, "merged", merge=True)) == MIX_SOURCES
    integrity.index(mix, "index", workers=1)
    assert entries(scan("index")) == MIX_SOURCES
    blind = scan("index", read_back="none")
    assert set(column(blind, "source", "document_key", "match_key")) == {(None, None, None)}
    assert {entry["kind"] for entry in blind.sources} == {"corpus"}
    assert sum(entry["documents"] for entry in blind.sources) == blind.documents_contaminated


def test_small_sources_are_summed_and_none_is_lost(monkeypatch):
    monkeypatch.setattr(sources, "MAX_SOURCES_PER_BENCHMARK", 1)
    monkeypatch.setattr(sources, "_MAX_COUNTED_NAMES", 20)
    monkeypatch.setattr(sources, "_MAX_MERGED_KINDS", 10)
    pages = [{"url": f"https://{number if number % 3 else 'big'}.example/", "text": LEAK} for number in range(600)]
    audit = scan(pages)
    assert entries(audit) == [("big.example", "domain", 200, 1), ("(other sources)", "other", 400, 1)]
    assert audit.documents_contaminated == 600


def test_a_field_of_titles_or_of_matched_text_is_no_source():
    titled = [{"source": f"title-{number}", "url": URL, "text": LEAK} for number in range(30)]
    assert entries(scan(titled)) == [("example.org", "domain", 30, 1)]
    assert column(scan([{"source": "A ferryman rows", "text": LEAK}]), "source") == [(None,)]


def test_keys_outlast_a_move_other_shards_and_other_line_ends(tmp_path):
    text = f"{filler(20)}\n{LEAK}\n{filler(90)}"
    before = scan(put(tmp_path / "a.jsonl", lines([{"id": "a", "text": text}])))
    ((start, end),) = column(before, "start", "end")
    keys = [(key_of(text), key_of(text[start:end]))]
    assert column(before, "document_key", "match_key") == keys
    put(tmp_path / "moved/b.parquet", parquet(pa.table({"id": ["y", "z"], "text": [filler(9), text]})))
    put(tmp_path / "moved/c.txt", text.replace("\n", "\r\n"))
    put(tmp_path / "moved/long.txt", f"{text}\n" + f"{filler(1000)}\n" * 1000)
    assert column(scan(tmp_path / "moved"), "document_key", "match_key") == [*keys, *keys, (None, keys[0][1])]


def test_an_audit_of_format_1_has_no_count_until_it_is_reviewed(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "stored/1/audit", tmp_path / "audit")
    audit = integrity.open_audit(folder)
    assert (audit.documents_contaminated, audit.sources) == (None, [])
    assert set(column(audit, "source", "match_key")) == {(None, None)}
    reviewed = integrity.review(audit, threshold=0.75)
    assert sum(entry["documents"] for entry in reviewed.sources) == reviewed.documents_contaminated > 0


@pytest.mark.parametrize("most_kinds", [0, 100])
def test_documents_count_the_same_whether_or_not_alike_ones_are_merged(monkeypatch, most_kinds):
    monkeypatch.setattr(sources, "_MAX_MERGED_KINDS", most_kinds)
    cases = [("forum", LEAK), ("forum", OTHER), ("books", LEAK), ("forum", f"{LEAK} {OTHER}"), ("books", LEAK)]
    audit = scan([{"source": source, "text": text} for source, text in cases])
    assert entries(audit) == [("forum", "field", 3, 2), ("books", "field", 2, 1)]
    assert audit.documents_contaminated == 5
