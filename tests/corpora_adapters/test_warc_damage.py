"""Damage inside a web archive's payloads, and the dictionary of a .warc.zst."""

import gzip
import random
import zlib

import pyarrow as pa
import pytest

from corpora_adapters.compression import zstd
from tests.corpora_adapters import files
from tests.corpora_adapters.test_warc import PAGE, PAGE_TEXT, RUSSIAN, read_archive, response
from tests.samples import filler

LONG_PAGE = PAGE + " ".join(random.Random(0).choices(filler(200).split(), k=30_000)).encode()
COMPRESSED = {
    "gzip": gzip.compress(LONG_PAGE, mtime=0),
    "zstd": zstd.compress(LONG_PAGE, options={zstd.CompressionParameter.checksum_flag: 1}),
    "deflate": zlib.compress(LONG_PAGE),
    "br": pa.compress(LONG_PAGE, "brotli", asbytes=True),
}


def truncated(record):
    return record.replace(b"Content-Length", b"WARC-Truncated: length\r\nContent-Length", 1)


def damaged(body):
    middle = len(body) // 2
    return body[:middle] + b"\xff" * 200 + body[middle + 200 :]


@pytest.mark.parametrize("mark", [bytes, truncated])
@pytest.mark.parametrize("coding", ["gzip", "zstd", "deflate"])
def test_a_payload_that_is_damaged_midway_is_a_fault_and_later_pages_are_read(tmp_path, coding, mark):
    record = mark(response(damaged(COMPRESSED[coding]), f"Content-Encoding: {coding}"))
    texts, account = read_archive(tmp_path, record + response(PAGE))
    assert {fault.row for fault in account.faults} == {0}
    assert texts[-1] == PAGE_TEXT


@pytest.mark.parametrize("coding", COMPRESSED)
def test_a_cut_payload_is_a_fault_unless_the_crawler_says_that_it_cut_it(tmp_path, coding):
    record = response(COMPRESSED[coding][:-500], f"Content-Encoding: {coding}")
    for data, faults in [(record, 1), (truncated(record), 0)]:
        (text,), account = read_archive(tmp_path, data)
        assert (text.startswith(PAGE_TEXT), account.unread) == (True, faults)


@pytest.mark.parametrize(
    ("coding", "body"),
    [("gzip", gzip.compress(PAGE, mtime=0) + b"\r\n"), ("deflate", PAGE), ("br", PAGE), ("br", b"\n" + PAGE)],
)
def test_a_stray_line_break_and_a_body_that_was_stored_plain_are_no_fault(tmp_path, coding, body):
    texts, account = read_archive(tmp_path, response(body, f"Content-Encoding: {coding}"))
    assert (texts, account.unread) == ([PAGE_TEXT], 0)


@pytest.mark.parametrize(
    "record",
    [
        response(LONG_PAGE + RUSSIAN.encode("cp1251")),
        response(RUSSIAN.encode("cp1251"), content_type="text/html; charset=utf-8"),
        files.warc_record("conversion", RUSSIAN.encode("cp1251")),
    ],
    ids=["late", "declared-wrongly", "wet"],
)
def test_an_undecodable_stretch_of_a_record_is_a_fault(tmp_path, record):
    _, account = read_archive(tmp_path, response(PAGE) + record)
    assert [fault.row for fault in account.faults] == [1]


def with_dictionary(records, store):
    dictionary = zstd.train_dict([response(filler(40, number).encode()) for number in range(100)], 2000)
    stored = store(dictionary.dict_content)
    frames = [zstd.compress(record, zstd_dict=dictionary) for record in records]
    return b"".join([b"\x5d\x2a\x4d\x18", len(stored).to_bytes(4, "little"), stored, *frames])


@pytest.mark.parametrize("store", [bytes, zstd.compress])
def test_archives_with_their_dictionaries_are_read_one_after_another(tmp_path, store):
    texts, account = read_archive(tmp_path, with_dictionary([response(PAGE)] * 2, store) * 2)
    assert (texts, account.unread) == ([PAGE_TEXT] * 4, 0)


@pytest.mark.parametrize("harm", [lambda data: data[:500], lambda data: data[:16] + bytes(99) + data[115:]])
def test_a_cut_or_damaged_dictionary_is_a_fault(tmp_path, harm):
    texts, account = read_archive(tmp_path, harm(with_dictionary([response(PAGE)], bytes)))
    assert (texts, account.unread) == ([], 1)
