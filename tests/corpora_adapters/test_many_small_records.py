"""Crawls have a frame for each record. The fast ways to read those give what the plain ways do."""

import gzip
import io
import random

import pytest

from corpora_adapters import compression
from corpora_adapters.discover import discover
from corpora_adapters.formats.warc import framing
from corpora_adapters.reader import PieceReader
from corpora_adapters.shards import Piece
from tests.samples import filler, put


def packed_with(codec, content):
    file = io.BytesIO()
    with codec.writer(file) as writer:
        writer.write(content)
    return file.getvalue()


@pytest.mark.parametrize("codec", [compression.GZIP, compression.ZSTD, compression.BZIP2], ids=lambda codec: codec.name)
@pytest.mark.parametrize("most_read_bytes", [50, 20_000, 1 << 20])
def test_frames_of_any_size_are_read_whole_wherever_the_input_is_cut(codec, most_read_bytes):
    rng = random.Random(most_read_bytes)
    sizes = [*(rng.randrange(60) for _ in range(40)), 0, 16_350, 16_384, 32_768, 70_000]
    rng.shuffle(sizes)
    contents = [rng.choice([rng.randbytes(size), b"a line\n" * (size // 7)]) for size in sizes]
    file = io.BytesIO(b"".join(packed_with(codec, content) + b"\0" * rng.randrange(2) for content in contents))
    blocks = compression.decompress(codec, lambda size: file.read(min(size, rng.randrange(2, most_read_bytes))))
    assert b"".join(blocks) == b"".join(contents)


def wet_record(number):
    content = f"Café {filler(20, number)}\r\n\r\nWARC/1.0\r\nis only text here".encode()
    return (
        b"WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: https://site.example/%d\r\n"
        b"Content-Length: %d\r\nContent-Type: text/plain\r\n\r\n%s\r\n\r\n" % (number, len(content), content)
    )


ODDITIES = {
    "none": (b"", b""),
    "another type": (b"conversion", b"metadata"),
    "an unknown type": (b"conversion", b"conversions"),
    "a second type": (b"Content-Type: text/plain", b"warc-type: metadata"),
    "a second type with a space": (b"Content-Type: text/plain", b"WARC-Type : metadata"),
    "no type": (b"WARC-Type: conversion\r\n", b""),
    "an address of the crawl's own": (b"https://site", b"<dns:site"),
    "an address after two spaces": (b"https://site", b" metadata:site"),
    "a length that is too long": (b"Content-Length: ", b"Content-Length: 1"),
    "a length that is too short": (b"only text", b"only more text"),
    "a second length": (b"Content-Type: text/plain", b"content-length: 5"),
    "no length": (b"Content-Length", b"Content-Size"),
    "Windows text": ("é".encode(), b"\xe9 "),
    "half a surrogate pair": ("fé".encode(), b"\xed\xa0\x80"),
    "a line of spaces": (b"Content-Type: text/plain", b"  "),
    "bare line feeds": (b"text/plain\r\n\r\n", b"text/plain\n\n"),
    "zeros": (b"here\r\n\r\n", b"here\r\n\r\n" + bytes(5000) + b"\n"),
}


def all_that_is_read(path):
    reader = PieceReader(Piece(discover([str(path)]).shards[0]))
    documents, most_in_place = [], 0
    for batch in reader:
        for number, (row, start, end) in enumerate(zip(batch.rows, batch.starts, batch.ends, strict=True)):
            documents.append((row, bytes(batch.data[start:end]), batch.text(number), batch.record(number)))
        if isinstance(batch.data, memoryview):
            most_in_place = max(most_in_place, len(batch.rows))
    return (documents, reader.account), most_in_place


@pytest.mark.parametrize("oddity", ODDITIES)
def test_wet_records_that_are_read_in_place_are_the_same_as_one_by_one(tmp_path, monkeypatch, oddity):
    records = [wet_record(number) for number in range(800)]  # More than the first block holds.
    for number in (400, 403, 404, 790):
        records[number] = records[number].replace(*ODDITIES[oddity])
    path = put(tmp_path / "crawl.warc.wet.gz", b"".join(gzip.compress(record, 1) for record in records))
    in_runs, most_in_place = all_that_is_read(path)
    assert most_in_place >= 30

    monkeypatch.setattr(framing, "_read_text_run", lambda stream: None)
    assert all_that_is_read(path) == (in_runs, 0)
