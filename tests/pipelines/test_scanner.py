"""A scanner gives a scan's verdicts, travels between processes, and never passes what it could not read."""

import gzip
import json
import multiprocessing
import pickle
import random
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import integrity
from integrity import InputError, Scanner
from integrity.workflows.incomplete import IncompleteWarning
from tests.samples import ABSENT, ITEMS, LEAK, OTHER, filler, lines, put

CHINESE = "一位渔夫清晨在湖边捕到了二十四条鲤鱼，他把其中三分之一送给了邻居，又卖掉了五条。请问他还剩下多少条鲤鱼？"
SHORT = "Who painted the ceiling of Velmora Abbey?"
PASSAGE = (
    "The lighthouse at Kerrow Point was built from granite that oxen dragged over the frozen bay. Its first keeper, a "
    "widow named Ysolde Marr, trimmed the wicks for thirty years and recorded every passing schooner in a green ledger."
)
MORE_ITEMS = [
    {"id": "chinese", "question": CHINESE, "answer": "11", "context": ""},
    {"id": "short", "question": SHORT, "answer": "Ottavia Brenner", "context": ""},
    {"id": "reading", "question": "Where did the keeper note the schooners?", "answer": "a ledger", "context": PASSAGE},
]
TOKEN_IDS = random.Random(0).choices(range(50_000), k=60)
DOCUMENTS = [
    LEAK,
    "",
    filler(200),
    f"Ünïcödé 🚢 İß 渡し守 {LEAK} 🚢 {OTHER}",
    f"题目：{CHINESE}答案是11。",
    "<p>" + LEAK.replace(" ", "&nbsp;", 9).replace("copper", "<b>copper</b>") + '<img alt="A ferry"></p>',
    json.dumps({"nested": f"é\n{CHINESE}"}),
    " ".join(f"▁{word}" for word in OTHER.split()),
    LEAK.upper().replace(" ", "\r\n"),
    LEAK.replace("estuary", "river").replace("baskets", "crates"),
    LEAK.replace("12", "14").replace("5", "7").replace("3", "2"),
    LEAK[:130],
    f"{filler(30)} {SHORT} {filler(30)}",
    f"{SHORT} Ottavia Brenner.",
    PASSAGE,
    f"{PASSAGE} Where did the keeper note the schooners? In a ledger.",
    f"\0\ud83d {OTHER}",
    f"{LEAK} é {filler(500_000)} {OTHER} 🚢 {filler(1_200_000)} {LEAK}",
    {"id": "a7", "turns": [{"role": "user", "content": OTHER}, {"role": "assistant", "content": "36"}]},
    {"note": LEAK, "text": "A ferry", "answer": 51},
    {"text": None},
]
COMPARED = ("benchmark", "id", "verdict", "score", "start", "end", "answer_found", "doubt")


@pytest.fixture(scope="module")
def scanner():
    return Scanner(ITEMS)


def test_matches_are_those_of_a_scan_and_flags_are_what_clean_removes(tmp_path):
    benchmarks = [put(tmp_path / "sums.jsonl", lines(ITEMS)), put(tmp_path / "more.jsonl", lines(MORE_ITEMS))]
    documents = [each for document in DOCUMENTS for each in (document, filler(40))]  # No item stands across two.
    audit = integrity.scan(benchmarks, put(tmp_path / "mix.jsonl", lines(documents)), tmp_path / "audit", workers=1)
    expected = [[] for _ in documents]
    for match in sorted(audit.matches.to_pylist(), key=lambda match: (match["start"], match["end"])):
        expected[match["row"]].append({name: pytest.approx(match[name]) for name in COMPARED})
    assert set(audit.matches["verdict"].to_pylist()) == {"contaminated", "suspect"}
    assert set(audit.matches["id"].to_pylist()) == {"leak", "other", "chinese", "short", "reading"}

    scanner = Scanner(benchmarks)
    found = scanner.match_batch(documents)
    assert [[{name: match[name] for name in COMPARED} for match in matches] for matches in found] == expected
    assert [scanner.match(document) for document in documents] == found

    integrity.clean(tmp_path / "audit", tmp_path / "cleaned")
    kept = [document for document, flag in zip(documents, scanner.flags(documents), strict=True) if not flag]
    assert (tmp_path / "cleaned" / "mix.jsonl").read_bytes() == lines(kept)


def test_places_count_the_characters_of_the_given_text(scanner):
    text = f"🚢 İß 渡し守 {LEAK} Fin."
    [match] = scanner.match(text)
    assert match.start == text.index(LEAK)
    assert match.text == text[match.start : match.end]
    assert match.text.rstrip("?") == LEAK.rstrip("?")
    assert json.loads(json.dumps(dict(match)))["verdict"] == "contaminated"


def test_only_a_scan_joins_neighbouring_records(scanner):
    words = LEAK.split()
    chunks = [" ".join(words[first : first + 10]) for first in range(0, len(words), 10)]
    assert integrity.scan(ITEMS, chunks, workers=1).totals["suspect"] == 1
    assert not any(scanner.match_batch(chunks))


def test_blank_documents_keep_their_places(scanner):
    assert scanner.flags([]) == []
    assert scanner.flags(["", None]) == [False, False]
    assert scanner.flags(["", " \n", None, LEAK, float("nan"), {}, [], b""]) == [False] * 3 + [True] + [False] * 4
    assert scanner.match("") == scanner.match(None) == []


@pytest.mark.parametrize(
    "as_batch",
    [tuple, iter, np.array, pa.array, lambda texts: pa.table({"body": texts}), lambda texts: {"body": texts}],
)
def test_a_batch_may_be_of_any_kind(scanner, as_batch):
    assert scanner.flags(as_batch(["Nothing here.", LEAK, None])) == [False, True, False]


def test_the_missing_values_of_pandas_are_blank(scanner):
    pandas = pytest.importorskip("pandas")
    column = pandas.Series([None, LEAK], dtype="string")
    assert scanner.flags(column) == scanner.flags(column.to_frame("body")) == [False, True]


@pytest.mark.parametrize(
    "document",
    [
        LEAK.encode(),
        f"Café. {LEAK}".encode("cp1252"),
        [{"role": "user", "content": LEAK}],
        {"turns": np.array(["Hello.", LEAK])},
    ],
)
def test_text_is_found_in_whatever_holds_it(scanner, document):
    assert scanner.flags([document]) == [True]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (7, "of the type int"),
        (TOKEN_IDS, "token ids"),
        (np.array(TOKEN_IDS), "token ids"),
        ({"input_ids": TOKEN_IDS, "source": "web"}, "token ids"),
        (gzip.compress(LEAK.encode(), mtime=0), "not text"),
        (LEAK.encode("utf-16"), "not text"),
        (Path("page.txt"), "a path"),
        ({"text": iter([LEAK])}, "list_iterator"),
    ],
    ids=["number", "ids", "array", "record", "gzip", "utf-16", "path", "iterator"],
)
def test_what_is_not_text_is_refused(scanner, document, message):
    with pytest.raises(InputError, match=f"document 1 of the batch .*{message}"):
        scanner.flags([LEAK, document])
    with pytest.raises(InputError, match=message):
        scanner.match(document)


def test_token_ids_that_are_spelt_out_give_a_warning(scanner):
    with pytest.warns(IncompleteWarning, match="token ids"):
        scanner.match(str(TOKEN_IDS))


@pytest.mark.parametrize("batch", [LEAK, LEAK.encode(), {LEAK}, {"text": LEAK}, None])
def test_what_is_no_batch_is_refused(scanner, batch):
    with pytest.raises(InputError, match="batch"):
        scanner.flags(batch)


def test_a_text_field_narrows_the_search_only_where_a_record_has_it():
    records = [{"body": "Nothing.", "note": LEAK}, {"body": LEAK, "picture": object()}, {"note": LEAK}]
    assert Scanner(ITEMS, text_field="body").flags(records) == [False, True, True]


def test_a_spawned_process_needs_none_of_the_files(bench):
    scanner = Scanner(bench)
    bench.unlink()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(scanner.match, OTHER).result() == scanner.match(OTHER) != []


def test_the_pickle_depends_on_the_items_and_not_on_their_folder_or_on_use(bench, tmp_path):
    scanner = Scanner(bench)
    pickled = pickle.dumps(scanner)
    scanner.flags([LEAK])
    assert pickle.dumps(scanner) == pickled
    assert pickle.dumps(Scanner(put(tmp_path / "moved" / bench.name, lines(ITEMS)))) == pickled
    assert pickle.dumps(Scanner(put(bench, lines(ITEMS[:2])))) != pickled


def test_threads_share_a_scanner(scanner):
    texts = [f"{filler(50 * number)} {(LEAK, OTHER, '')[number % 3]}" for number in range(90)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(scanner.match, texts)) == scanner.match_batch(texts)


def test_a_suite_gives_names_and_fields(tmp_path, caplog):
    put(tmp_path / "items.jsonl", lines([{"question": ABSENT, "wording": LEAK}]))
    put(tmp_path / "decisions.jsonl", "")
    table = '[benchmarks.ferry]\npath = "items.jsonl"\nquestion = "wording"\n'
    suite = put(tmp_path / "suite.toml", f'text_fields = ["body"]\ndecisions = "decisions.jsonl"\n{table}')
    assert Scanner(suite).flags([LEAK, {"body": "Nothing.", "note": LEAK}]) == [True, False]
    assert "decisions.jsonl is not applied" in caplog.text
    with_more = Scanner(put(tmp_path / "tiles.jsonl", lines(ITEMS[1:])), suite=suite)
    assert [match.benchmark for match in with_more.match(f"{LEAK} {OTHER}")] == ["ferry", "tiles"]
    with pytest.raises(InputError, match="in its tables"):
        Scanner(suite, question="question")


def test_a_list_may_mix_paths_and_records(tmp_path):
    path = put(tmp_path / "tiles.jsonl", lines(ITEMS[1:]))
    assert Scanner([path, ITEMS[:1]]).flags([LEAK, OTHER]) == [True, True]


@pytest.mark.parametrize("benchmarks", [None, [], "missing.jsonl", ["no-such-name", "nor-this"], ["my evals", "a b"]])
def test_a_scanner_that_could_flag_nothing_is_refused(benchmarks):
    with pytest.raises(InputError):
        Scanner(benchmarks)


def test_items_that_cannot_be_checked_are_listed(caplog):
    scanner = Scanner([*ITEMS, {"id": "tiny", "question": "Why?", "answer": "No"}])
    assert [item["id"] for item in scanner.unchecked] == ["tiny"]
    assert "1 of 4 items cannot be checked" in caplog.text
