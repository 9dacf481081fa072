"""Scans of hosted indexes, from the command line and from Python."""

import json
import random
import socket
import zlib

import pytest

import integrity
from integrity.hosted.lookup import Gap
from integrity.hosted.policy import MAX_REQUESTS
from tests.hosted.server import BYTES, FAULTS, TOKENS, Index
from tests.samples import ABSENT, ITEMS, LEAK, OTHER, filler, lines, put, verdicts

pytestmark = pytest.mark.filterwarnings("ignore:the scan is incomplete")
both_services = pytest.mark.parametrize("corpus", [TOKENS, BYTES])

DOCUMENTS = [filler(50), f"{filler(30, 1)}\nQ: {LEAK}\nThe answer is 51.", f'He asked, "{OTHER}"', filler(40, 2)]
VERDICTS = {"leak": "contaminated", "other": "contaminated", "absent": "clean"}
WEAKER = "was exact and hosted, and so weaker than a scan"
CHINESE = "一位船夫在天亮之前把十二名朝圣者送过河口然后又带回五名商人和他们的篮子请问他一共收到多少枚铜钱"


@pytest.fixture(autouse=True)
def _documents(server):
    server.index = Index(DOCUMENTS)


def look_up(benchmark, corpus=TOKENS, output=None, **flags):
    return integrity.scan(benchmark, corpus, output, send_items=True, **flags)


def column(audit, name):
    return audit.items[name].to_pylist()


def asks_about(request, text):
    return request["query"] in text


@both_services
def test_leaks_are_found_with_the_usual_evidence(server, bench, corpus):
    server.index = Index(DOCUMENTS, files=[("train/00.jsonl.zst", 70 + line) for line in range(4)])
    audit = look_up(bench, corpus)
    assert (verdicts(audit), audit.complete) == (VERDICTS, True)
    assert column(audit, "answer_found") == [True, False, False]
    assert column(audit, "documents") == [1, 1, 0]
    (match,) = audit.evidence("leak")["matches"]
    assert (match["shard"], match["row"]) == (f"{corpus}::train/00.jsonl.zst", 71)
    assert match["text"].startswith(LEAK)
    assert [(entry["source"], entry["documents"]) for entry in audit.sources] == [("web", 2)]
    assert sum(request["query_type"] == "get_doc_by_rank" for request in server.requests) == 2


def test_without_metadata_a_document_goes_by_its_number(bench):
    assert look_up(bench).matches.select(["shard", "row"]).to_pylist()[0] == {"shard": TOKENS, "row": 1}


def test_nothing_is_sent_or_written_without_leave(cli, server, bench, tmp_path):
    outcome = cli("scan", bench, TOKENS)
    assert outcome.code == 2
    assert all(words in outcome.err for words in ("logs every query", "--send-items", "will take about"))
    with pytest.raises(integrity.InputError, match="send_items=True"):
        integrity.scan(ITEMS, iter([BYTES]))
    assert server.requests == []
    assert not (tmp_path / "audit").exists()


def test_every_account_says_that_the_search_was_exact_and_hosted(cli, server, bench, tmp_path):
    outcome = cli("scan", bench, TOKENS, "--send-items", "--endpoint", f"{server.url}?key=hush")
    assert outcome.code == 0
    assert all(words in outcome.err for words in ("logs every query", "will take about"))
    assert (outcome.err + outcome.out).count(WEAKER) == 1 and "weaker than a scan" in outcome.out
    assert "at least 2 of 3 items contaminated" in outcome.out
    stored = (tmp_path / "audit" / "audit.json").read_text()
    assert json.loads(stored)["hosted"] == [{"name": TOKENS, "address": server.url, "method": "exact-phrases-1"}]
    assert f"|hosted:{TOKENS}+exact-phrases-1|" in json.loads(stored)["signature"]
    assert WEAKER in stored
    assert "hush" not in stored + outcome.err
    assert WEAKER in (tmp_path / "audit" / "report.html").read_text()
    for name in ("report.md", "report.tex"):
        assert cli("report", "audit", "-o", name).code == 0
        assert WEAKER in (tmp_path / name).read_text().partition("Methods")[2]


def test_an_index_without_any_item_gives_a_complete_audit(server, bench):
    server.index = Index([filler(50)])
    audit = look_up(bench)
    assert (set(column(audit, "verdict")), audit.complete, audit.documents) == ({"clean"}, True, 0)
    assert audit.shards["status"].to_pylist() == ["looked_up"]


def test_hosted_indexes_mix_with_files_and_several_benchmarks(server, tmp_path):
    first = put(tmp_path / "first.jsonl", lines(ITEMS[:2]))
    second = put(tmp_path / "second.jsonl", lines(ITEMS[2:]))
    local = put(tmp_path / "web.jsonl", lines([ABSENT]))
    audit = look_up(first, [TOKENS, local, BYTES, TOKENS], more_benchmarks=[second])
    assert set(column(audit, "verdict")) == {"contaminated"}
    assert column(audit, "documents") == [2, 2, 1]


@both_services
@pytest.mark.parametrize("word", range(0, len(LEAK.split()), 11))
def test_one_edit_does_not_hide_a_copy(server, corpus, word):
    words = LEAK.split()
    words[word] += "x"
    server.index = Index([" ".join(words)])
    assert verdicts(look_up(ITEMS, corpus))["leak"] == "contaminated"


@both_services
def test_other_white_space_and_quotation_marks_do_not_hide_a_copy(server, corpus):
    question = "Ysolde’s orchard yields 40 quinces.  She pickles half of them in\nbrine AND sells the remainder today."
    server.index = Index(["Problem:" + " ".join(question.replace("’", "'").split())])
    audit = look_up([{"question": question, "answer": "20"}], corpus)
    assert (column(audit, "verdict"), audit.complete) == (["contaminated"], True)


def test_a_shared_instruction_is_not_asked_for(server):
    instruction = "Deliberate meticulously, enumerating intermediate computations before announcing conclusions. " * 3
    server.index = Index([instruction] * 50 + [LEAK])
    questions = [LEAK, *(filler(30, seed) for seed in range(40))]
    look_up([{"question": f"{instruction}\n{question}"} for question in questions])
    assert [request for request in server.requests if asks_about(request, instruction)] == []


def test_a_later_turn_and_a_solution_are_looked_up(server):
    solution = (
        "The gust takes one quarter of the forty-eight tiles, which comes to twelve broken ones in the yard. "
        "Subtracting those from the pallet leaves thirty-six sound tiles for roofing the chapel."
    )
    server.index = Index([LEAK, solution])
    turns = look_up([{"turns": [ABSENT, LEAK]}])
    assert column(turns, "verdict") == ["contaminated"]
    solved = look_up([{"question": OTHER, "solution": solution, "answer": "36"}])
    assert (column(solved, "verdict"), column(solved, "solution_found")) == (["suspect"], [True])


def test_an_item_with_more_prompts_than_requests_is_unchecked():
    audit = look_up([{"turns": [ABSENT, *(filler(20, seed) for seed in range(10, 17))]}])
    assert (column(audit, "verdict"), column(audit, "reason")) == (["unchecked"], [Gap.PROMPT_LEFT_OUT])


@both_services
def test_text_without_spaces_is_found_in_a_long_document(server, corpus):
    server.index = Index(["河" * 6000 + "a" + CHINESE + "ab" + "山" * 6000])
    assert column(look_up([{"question": CHINESE}], corpus), "verdict") == ["contaminated"]


@pytest.mark.parametrize(
    ("question", "corpus"),
    [(CHINESE, "infini-gram:v4_test_gpt2"), ("Pneumonoultramicroscopic 7741/2209 silicovolcanoconiosis?", TOKENS)],
)
def test_an_item_without_a_usable_phrase_is_unchecked(question, corpus):
    audit = look_up([{"question": question, "answer": "the ferryman"}], corpus)
    assert (column(audit, "verdict"), column(audit, "reason")) == (["unchecked"], [Gap.NO_PHRASE])


@both_services
def test_a_common_phrase_gives_unchecked_within_the_budget(server, corpus):
    look_up(ITEMS[2:], corpus)
    phrase = server.requests[-1]["query"]
    server.requests.clear()
    server.index = Index([f"{filler(9, seed)} {phrase} {filler(9)}" for seed in range(30)])
    audit = look_up(ITEMS[2:], corpus)
    assert (column(audit, "verdict"), column(audit, "reason")) == (["unchecked"], [Gap.TOO_COMMON])
    assert audit.complete
    assert len(server.requests) == 1 + MAX_REQUESTS  # The first request holds no item.


def test_a_longer_phrase_finds_a_copy_among_common_ones(server):
    look_up(ITEMS[2:])
    phrases = [request["query"] for request in server.requests[1:]]
    server.index = Index([*(f"{filler(9)} {phrase} {filler(9)}" for phrase in phrases for _ in range(99)), ABSENT])
    assert column(look_up(ITEMS[2:]), "verdict") == ["contaminated"]


def test_a_test_set_in_one_long_document_counts_once_for_each_item(server, bench):
    server.index = Index([f"{filler(3000)} {LEAK} {filler(20)} {OTHER} {filler(3000)}"])
    audit = look_up(bench, BYTES)
    assert audit.matches["id"].to_pylist() == ["leak", "other"]
    assert audit.evidence("other")["matches"][0]["text"] == OTHER


def test_a_blocked_document_gives_unchecked(server, bench):
    server.index.blocked = {1}
    audit = look_up(bench)
    assert (column(audit, "verdict")[0], column(audit, "reason")[0]) == ("unchecked", Gap.BLOCKED)


@pytest.mark.parametrize(
    ("query_type", "fault"),
    [
        *(("find", fault) for fault in FAULTS),
        ("find", (200, {"cnt": 0, "segment_by_shard": [[3, 4]]})),
        ("get_doc_by_rank", FAULTS[0]),
        ("get_doc_by_rank", (200, {"doc_ix": 0, "spans": [["Some other document.", None]]})),
    ],
)
def test_a_failed_request_gives_unchecked(server, bench, query_type, fault):
    server.fault = lambda request: fault if asks_about(request, LEAK) and request["query_type"] == query_type else None
    audit = look_up(bench, endpoint=server.url)
    assert (verdicts(audit), audit.complete) == (VERDICTS | {"leak": "unchecked"}, False)


def test_a_rerun_asks_only_what_failed(cli, server, bench):
    command = ("scan", bench, TOKENS, "--send-items")
    server.fault = lambda request: FAULTS[0] if asks_about(request, LEAK) else None
    outcome = cli(*command)
    assert outcome.code == 3
    assert "look-ups failed in 1 hosted index" in outcome.out

    server.fault = lambda request: None
    server.requests.clear()
    assert cli(*command).code == 0
    assert all(asks_about(request, LEAK) for request in server.requests[1:])
    assert verdicts(integrity.open_audit("audit")) == VERDICTS

    server.requests.clear()
    assert (cli(*command).code, server.requests) == (0, [])


def test_a_stopped_scan_resumes_from_its_last_reply(server, bench, tmp_path, monkeypatch):
    def stop_at_the_sixth_request(seconds):
        if len(server.requests) == 5:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("integrity.hosted.connection.sleep", stop_at_the_sixth_request)
        look_up(bench, output=tmp_path / "audit")
    assert verdicts(look_up(bench, output=tmp_path / "audit")) == VERDICTS
    assert [request for request in server.requests[6:] if request in server.requests[1:5]] == []


def test_with_a_fifth_of_the_queries_failing_no_leak_is_clean(server):
    items = [{"question": f"How many {filler(30, seed)[:-1]} remain?"} for seed in range(40)]
    server.index = Index(item["question"] for item in items)
    choose = random.Random(0).choice
    server.fault = lambda request: None if zlib.crc32(repr(request).encode()) % 5 else choose(FAULTS)
    audit = look_up(items, endpoint=server.url)
    assert "clean" not in column(audit, "verdict")
    assert column(audit, "verdict").count("contaminated") > 30


def test_an_unknown_index_is_refused_before_any_item_is_sent(cli, server, bench):
    assert cli("scan", bench, TOKENS, "--send-items").code == 0
    server.requests.clear()
    outcome = cli("scan", bench, "infini-gram:v4_misspelt", "--send-items")
    assert (outcome.code, len(server.requests)) == (2, 1)
    assert "has no index of that name" in outcome.err
    assert verdicts(integrity.open_audit("audit")) == VERDICTS


def test_a_server_of_another_kind_is_refused(server, bench):
    server.fault = lambda request: (404, "<html>Not Found</html>")
    with pytest.raises(integrity.InputError, match="does not answer as an infini-gram server"):
        look_up(bench)


def test_a_server_that_does_not_answer_leaves_every_item_unchecked(cli, bench):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        outcome = cli(
            "scan", bench, TOKENS, "--send-items", "--endpoint", f"http://127.0.0.1:{silent.getsockname()[1]}"
        )
    assert outcome.code == 3
    assert all(words in outcome.err for words in ("stopped early", "does not answer"))
    assert set(verdicts(integrity.open_audit("audit")).values()) == {"unchecked"}


def test_a_server_that_keeps_failing_is_given_up(server):
    server.fault = lambda request: FAULTS[0]
    audit = look_up([{"question": filler(30, seed)} for seed in range(100)])
    assert set(column(audit, "verdict")) == {"unchecked"}
    assert len(server.requests) == 40


@pytest.mark.parametrize(("rate", "interval"), [(None, 0.5), (0.25, 4)])
def test_requests_keep_to_the_rate(server, bench, waits, rate, interval):
    look_up(bench, rate=rate)
    assert sum(waits) == pytest.approx(interval * (len(server.requests) - 1))


@pytest.mark.parametrize(("refusal", "seconds"), [((403, ""), 90), ((429, "", ("Retry-After", "33")), 33)])
def test_a_refusal_is_waited_out(server, bench, waits, refusal, seconds):
    server.fault = lambda request: refusal if len(server.requests) == 3 else None
    assert verdicts(look_up(bench)) == VERDICTS
    assert max(waits) == pytest.approx(seconds, abs=1)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--rules", "gpt3"], "--rules needs all of the text"),
        (["--reworded"], "--reworded needs all of the text"),
        (["--canary", "a canary of some length"], "--canary needs all of the text"),
        (["--part", "1/2"], "parts cannot share it"),
        (["--text-field", "text"], "have no fields"),
        (["--endpoint", ""], "not a server's address"),
        (["--rate", "0"], "above 0"),
        (["--rate", "50"], "too fast for a public server"),
    ],
)
def test_flags_that_do_not_suit_are_refused(cli, server, bench, flags, words):
    outcome = cli("scan", bench, TOKENS, "--send-items", *flags)
    assert (outcome.code, server.requests) == (2, [])
    assert words in outcome.err


def test_commands_that_need_the_text_refuse_a_hosted_index(cli, bench, tmp_path):
    put(tmp_path / "set" / "test.jsonl", lines(ITEMS))
    cli("scan", bench, TOKENS, "--send-items")
    for command in (
        ["clean", "audit", "-o", "copy"],
        ["index", TOKENS, "-o", "saved"],
        ["check", "set", "--corpus", TOKENS],
    ):
        outcome = cli(*command)
        assert outcome.code == 2
        assert "is a hosted index" in outcome.err


def test_a_review_keeps_what_was_unchecked(server, bench, tmp_path):
    server.index.blocked = {1}
    look_up(bench, output=tmp_path / "audit")
    assert verdicts(integrity.review(tmp_path / "audit", threshold=0.9))["leak"] == "unchecked"
