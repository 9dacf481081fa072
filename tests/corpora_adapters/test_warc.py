"""How a response in a web archive becomes text."""

import gzip
import zlib

import pyarrow as pa
import pytest

from corpora_adapters.compression import zstd
from corpora_adapters.pages import html_text
from tests.corpora_adapters import files
from tests.samples import put

PAGE = b"<html><p>The ferry leaves at dawn.</p></html>"
PAGE_TEXT = "The ferry leaves at dawn."
RUSSIAN = "Паромщик перевозит двенадцать паломников через реку."


def response(body, *headers, content_type="text/html"):
    head = "\r\n".join(["HTTP/1.1 200 OK", f"Content-Type: {content_type}", *headers])
    return files.warc_record("response", head.encode() + b"\r\n\r\n" + body)


def read_archive(tmp_path, data):
    texts, (account,) = files.read(put(tmp_path / "a.warc", data))
    return texts, account


def test_a_page_is_reduced_to_what_a_reader_sees():
    page = (
        '<!DOCTYPE html><style>p{}</style><!-- x --><p title="a>b">Fer<b>ry</b> &amp; '
        "1 < 2</p><script>x</script>End<script>open"
    )
    assert html_text.visible_text(page) == "Ferry & 1 < 2\nEnd\nopen"


@pytest.mark.parametrize(
    ("header", "body"),
    [
        ("Transfer-Encoding: Chunked", b"9\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n" % (PAGE[:9], len(PAGE) - 9, PAGE[9:])),
        ("Transfer-Encoding: chunked", PAGE),
        ("Content-Encoding: gzip", gzip.compress(PAGE, mtime=0)),
        ("Content-Encoding: gzip", PAGE),
        ("Content-Encoding: zstd", zstd.compress(PAGE)),
        ("Content-Encoding: deflate", zlib.compress(PAGE)),
        ("Content-Encoding: deflate", zlib.compress(PAGE, wbits=-zlib.MAX_WBITS)),
        ("Content-Encoding: br", pa.compress(PAGE, "brotli", asbytes=True)),
    ],
    ids=["chunked", "stored-unchunked", "gzip", "stored-unzipped", "zstd", "deflate", "raw-deflate", "brotli"],
)
def test_the_layers_of_http_are_undone(tmp_path, header, body):
    texts, account = read_archive(tmp_path, response(body, header))
    assert (texts, account.unread) == ([PAGE_TEXT], 0)


@pytest.mark.parametrize(
    ("label", "name", "text"),
    [
        ("windows-1251", "cp1251", RUSSIAN),
        ("gb2312", "gbk", "船夫名叫朱镕"),  # The last character is in GBK, and not in GB 2312.
        ("iso-8859-1", "cp1252", "l’aube"),
        ("utf-16", "utf-16", RUSSIAN),
        ("no-such-charset", "utf-8", RUSSIAN),
        ("base64", "utf-8", RUSSIAN),
    ],
)
@pytest.mark.parametrize("declared_in", ["header", "page"])
def test_a_declared_charset_is_used(tmp_path, label, name, text, declared_in):
    if declared_in == "header":
        record = response(f"<p>{text}".encode(name), content_type=f"text/html; charset={label}")
    else:
        record = response(f'<meta charset="{label}"><p>{text}'.encode(name))
    texts, account = read_archive(tmp_path, record)
    assert ([text.lstrip("\ufeff\n") for text in texts], account.unread) == ([text], 0)


@pytest.mark.parametrize(
    ("header", "meta", "name"),
    [
        ("iso-8859-1", "utf-8", "utf-8"),
        ("iso-8859-1", "", "utf-8"),
        ("iso-8859-1", "windows-1251", "cp1251"),
        ("utf-8", "windows-1251", "cp1251"),
        ("koi8-r", "windows-1251", "koi8-r"),
    ],
)
def test_a_page_whose_charsets_disagree_is_read_in_each(tmp_path, header, meta, name):
    body = f'<meta charset="{meta}"><p>{RUSSIAN}'.encode(name)
    (text,), account = read_archive(tmp_path, response(body, content_type=f"text/html; charset={header}"))
    assert (text.split("\n").count(RUSSIAN), account.unread) == (1, 0)


def test_a_national_encoding_under_a_servers_default_charset_is_a_fault(tmp_path):
    record = response(RUSSIAN.encode("cp1251"), content_type="text/html; charset=iso-8859-1")
    _, account = read_archive(tmp_path, record)
    assert [fault.row for fault in account.faults] == [0]


def test_the_charset_of_a_script_is_not_that_of_its_page(tmp_path):
    texts, _ = read_archive(tmp_path, response(f'<script charset="shift_jis"></script>{RUSSIAN}'.encode()))
    assert texts == [RUSSIAN]


def test_a_national_encoding_that_is_not_declared_is_a_fault_and_its_english_is_still_searched(tmp_path):
    texts, account = read_archive(tmp_path, response(RUSSIAN.encode("cp1251") + PAGE) + response(PAGE))
    assert [text.endswith(PAGE_TEXT) for text in texts] == [True, True]
    assert [fault.row for fault in account.faults] == [0]


def test_a_cut_response_is_a_fault_and_keeps_its_text(tmp_path):
    texts, account = read_archive(tmp_path, response(PAGE).removesuffix(b"</html>\r\n\r\n"))
    assert texts == [PAGE_TEXT]
    assert "ends in the middle of a record" in account.faults[0].reason


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-16"])
@pytest.mark.parametrize("others", [0, 40])
def test_extracted_text_in_a_wide_encoding_is_searched(tmp_path, encoding, others):
    text = "The ferry leaves at dawn, and it takes twelve pilgrims across the river."
    blocks = [b"An ordinary page."] * others
    blocks.insert(others // 2, text.encode(encoding))
    texts, _ = read_archive(tmp_path, b"".join(files.warc_record("conversion", block) for block in blocks))
    assert [number for number, found in enumerate(texts) if text in found] == [others // 2]
