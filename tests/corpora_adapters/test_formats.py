"""Every format gives the documents that it holds, read whole or in pieces."""

import gzip
import json
import tarfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from warcio.archiveiterator import ArchiveIterator

import integrity
from corpora_adapters import shards
from corpora_adapters.compression import zstd
from corpora_adapters.formats import json_array, plaintext
from tests.corpora_adapters import files
from tests.samples import DATA, ITEMS, LEAK, OTHER, filler, flagged, lines, needs_data, put


@pytest.mark.parametrize("name", files.FILES)
def test_every_format_gives_the_same_result(tmp_path, name):
    audit = integrity.scan(ITEMS, put(tmp_path / name, files.FILES[name]))
    (match,) = audit.matches.to_pylist()
    assert (audit.complete, audit.documents, match["id"]) == (True, 3, "leak")
    assert match["row"] == 1 or match["shard"].endswith(("::1.txt", "::b.jsonl"))
    (text,) = [text for text in files.read(tmp_path / name)[0] if LEAK in text]
    assert text[match["start"] : match["end"]] == LEAK


@pytest.mark.parametrize(
    "record",
    [
        {"instruction": "Solve it.", "input": LEAK, "output": "51"},
        {"conversations": [{"from": "human", "value": LEAK}]},
        {"prompt": "Hi there", "chosen": "Hello", "rejected": LEAK},
        {
            "messages": [
                {
                    "role": "assistant",
                    "content": None,
                    "tool_calls": [{"function": {"arguments": json.dumps({"q": LEAK})}}],
                }
            ]
        },
        {"text": "A title", "source": LEAK},
        {LEAK: 51},
        [1, LEAK],
    ],
)
def test_all_of_a_records_text_is_scanned(tmp_path, record):
    assert flagged(integrity.scan(ITEMS, put(tmp_path / "a.jsonl", lines([record, filler(9)])))) == {"leak"}


@pytest.mark.parametrize("suffix", ["jsonl", "parquet", "csv"])
def test_text_field_narrows_the_scan_and_a_wrong_one_is_refused(tmp_path, suffix):
    records = [{"body": LEAK, "note": OTHER}]
    data = {
        "jsonl": lines(records),
        "parquet": files.parquet(pa.Table.from_pylist(records)),
        "csv": f'body,note\n"{LEAK}","{OTHER}"',
    }
    path = put(tmp_path / f"a.{suffix}", data[suffix])
    assert flagged(integrity.scan(ITEMS, path, text_field="body")) == {"leak"}
    with pytest.raises(integrity.InputError, match="body, note"):
        integrity.scan(ITEMS, path, text_field="content")


def test_text_code_and_notebooks_are_one_document_each(tmp_path):
    cell = {"source": [line + "\n" for line in OTHER.split(", ")], "outputs": [{"data": {"image/png": "AAAA"}}]}
    put(tmp_path / "c" / "notes.md", f"[link](x)\n{LEAK}")
    put(tmp_path / "c" / "lib" / "main.c", "{ int x; }")
    put(tmp_path / "c" / "lab.ipynb", json.dumps({"cells": [cell]}))
    put(tmp_path / "c" / ".git" / "index", b"\0\1\2\3")
    audit = integrity.scan(ITEMS, tmp_path / "c")
    assert (audit.complete, audit.documents, flagged(audit)) == (True, 3, {"leak", "other"})


@pytest.mark.parametrize("name", ["a.jsonl", "bom.jsonl", "a.parquet", "a.txt", "a.json", "misnamed.jsonl"])
def test_a_shard_read_in_pieces_gives_the_same_tables(tmp_path, monkeypatch, name):
    texts = [f"é中😀 {filler(40, row)} {LEAK if row % 7 == 0 else ''}" for row in range(300)]
    data = {
        "a.jsonl": lines(texts).replace(b"\n", b"\n\n", 9) + b"not JSON\n",
        "bom.jsonl": b"\xef\xbb\xbf" + lines(texts),
        "a.parquet": files.parquet(pa.table({"text": texts}), row_group_size=20, compression="none"),
        "a.txt": "\ufeff" + "\n".join(texts),
        "a.json": json.dumps(texts, indent=1),
        "misnamed.jsonl": gzip.compress(lines(texts)),
    }
    path = put(tmp_path / name, data[name])
    # As at the real sizes, a text that is long enough for pieces is longer than a stretch, and has no document_key.
    monkeypatch.setattr(plaintext, "_CORE_BYTES", len(data["a.txt"]) // 2)
    whole = integrity.scan(ITEMS, path)
    monkeypatch.setattr(shards, "PIECE", 997)
    monkeypatch.setattr(plaintext, "_OVERLAP_BYTES", 3000)
    monkeypatch.setattr(json_array, "BLOCK_BYTES", 101)
    split = integrity.scan(ITEMS, path, workers=2)
    assert whole.matches.num_rows == 43
    assert (split.matches, split.documents, split.complete) == (whole.matches, whole.documents, True)


def test_a_three_megabyte_row_is_read_from_zstd_with_a_long_window(tmp_path):
    options = {zstd.CompressionParameter.window_log: 31}
    packer = zstd.ZstdCompressor(options=options)
    data = packer.compress(lines([f"{filler(500_000)} {LEAK}"])) + packer.flush()
    assert flagged(integrity.scan(ITEMS, put(tmp_path / "a.jsonl.zst", data))) == {"leak"}


def count_independently(path):
    """Count a file's documents with other people's readers."""
    name = path.name
    if name.endswith(".parquet"):
        return pq.read_metadata(path).num_rows
    if name.endswith(".arrow"):
        return pa.ipc.open_stream(path).read_all().num_rows
    if name.endswith(".tar"):
        with tarfile.open(path) as archive:
            return len(archive.getmembers())
    if name.endswith(".warc.txt"):  # its lengths are wrong, so warcio cannot read it
        return path.read_bytes().count(b"WARC-Type: conversion")
    if ".warc" in name:
        with path.open("rb") as file:
            return sum(record.rec_type in ("response", "conversion") for record in ArchiveIterator(file))
    if name.endswith(".txt"):
        return 1
    data = pa.input_stream(path).read()
    if data.startswith(b"["):
        return len(json.loads(data))
    return sum(bool(json.loads(line)) for line in data.split(b"\n") if line)


@needs_data
def test_real_corpora_have_an_independent_readers_counts():
    audit = integrity.scan(ITEMS, [DATA / "formats", DATA / "training"])
    rows = {DATA / row["shard"]: row for row in audit.shards.to_pylist()}
    textless = {path.name for path, row in rows.items() if row["status"] == "no_text"}
    assert audit.complete
    assert set(rows) == {
        path for name in ("formats", "training") for path in (DATA / name).rglob("*") if path.is_file()
    }
    assert textless == {"whirlwind.warc.wat.gz", "000.json.gz", "dataset_info.json", "state.json"}
    counts = {path: row["documents"] for path, row in rows.items() if row["status"] == "read"}
    assert counts == {path: count_independently(path) for path in counts}


@pytest.mark.parametrize("traceback", [[], ["\x1b[31mValueError\x1b[0m: the ferry is full"]])
def test_a_notebooks_error_output_is_read_once(tmp_path, traceback):
    error = {"output_type": "error", "ename": "ValueError", "evalue": "the ferry is full", "traceback": traceback}
    notebook = {"cells": [{"source": ["board()"], "outputs": [error]}]}
    (text,), _ = files.read(put(tmp_path / "a.ipynb", json.dumps(notebook).encode()))
    assert text.count("the ferry is full") == 1
