"""Decisions outlast the scan that they were made in, and never cover evidence that the reviewer did not see."""

import json
import os
import shutil
from pathlib import Path

import pytest

import integrity
from integrity.audit.decision_keys import item_keys, seen_documents
from integrity.audit.folder import manifest_of
from tests.samples import ITEMS, LEAK, OTHER, filler, flagged, lines, put, verdicts

SUITE = """corpora = ["mix"]
decisions = "decisions.jsonl"
fail_above = "0%"
[benchmarks.quiz]
path = "bench.jsonl"
"""
FORUM = {"text": f"Seen on a forum. {LEAK}", "source": "forum"}
BLOG = {"text": f"From my blog. {LEAK}", "source": "blog"}
BOOK = {"text": OTHER, "source": "book"}


def scan():
    return integrity.scan(suite="suite.toml", output="audit", workers=1)


@pytest.fixture
def audit(cli, bench):
    """The audit of a suite in the working folder, in which `leak` has two documents and `other` has one."""
    Path("suite.toml").write_text(SUITE)
    put(Path("mix/a.jsonl"), lines([FORUM, BLOG, BOOK, {"text": filler(9), "source": "book"}]))
    return scan()


def about_item(audit, row, verdict, day=1):
    """Make a line as the page does."""
    names = audit.items.select(["benchmark", "id"]).to_pylist()[row]
    keys = {"item_key": item_keys(audit.path)[row], "seen": seen_documents(audit.path).get(row, [])}
    return {**names, "verdict": verdict, "reason": "", "decided": f"2025-01-0{day}T10:00:00.000Z", **keys}


def about_match(audit, source, verdict, day=1):
    (match,) = [match for match in audit.matches.to_pylist() if match["source"] == source]
    keys = {"seen": None, "document_key": match["document_key"], "match_key": match["match_key"]}
    return about_item(audit, match["item"], verdict, day) | keys


def in_file(path="decisions.jsonl"):
    return [(line["id"], line["verdict"]) for line in map(json.loads, Path(path).read_text().splitlines())]


def test_a_download_goes_into_the_suites_file_only_when_asked(cli, audit):
    download = put(Path("review.jsonl"), lines([about_item(audit, 1, "clean"), about_item(audit, 0, "clean")]))
    before = download.read_bytes()
    assert "--into decisions.jsonl" in cli("review", "audit", download).err
    assert not Path("decisions.jsonl").exists()
    again = cli("scan", "--suite", "suite.toml", "-o", "audit")
    assert again.code == 0 and "2 decisions that decisions.jsonl lacks" in again.err

    assert cli("review", "audit", "--into", "decisions.jsonl").code == 0
    assert in_file() == [("leak", "clean"), ("other", "clean")]
    assert download.read_bytes() == before
    assert "ferryman" not in Path("decisions.jsonl").read_text()
    assert "lacks" not in cli("scan", "--suite", "suite.toml", "-o", "audit").err


def test_decisions_outlast_new_shards_moves_renumbering_and_a_fresh_checkout(audit, tmp_path, monkeypatch):
    integrity.review(audit, item=["leak", "other"], overrule="clean", reason="read", into="decisions.jsonl")
    os.utime("mix/a.jsonl", (1, 1))
    put(Path("mix/b.jsonl"), lines([filler(20), FORUM]))
    assert scan().passed

    checkout = tmp_path / "checkout"
    put(checkout / "mix" / "all.jsonl", lines([BOOK, BLOG, FORUM]))
    put(checkout / "bench.jsonl", lines([item | {"id": f"n-{item['id']}"} for item in reversed(ITEMS)]))
    (checkout / "suite.toml").write_text(SUITE.replace("quiz", "renamed"))
    shutil.copy("decisions.jsonl", checkout)
    monkeypatch.chdir(checkout)
    fresh = scan()
    assert fresh.passed and fresh.documents_contaminated == 0
    assert {overrule.id for overrule in manifest_of(fresh).overrules} == {"n-leak", "n-other"}


def test_new_evidence_reopens_a_cleared_item_and_alone_counts_against_it(cli, audit):
    integrity.review(audit, item=["leak", "other"], overrule="clean", reason="read", into="decisions.jsonl")
    put(Path("mix/b.jsonl"), lines([{"text": f"Homework. {LEAK}", "source": "school"}]))
    outcome = cli("scan", "--suite", "suite.toml", "-o", "audit")
    assert outcome.code == 1 and "1 reviewed item has new evidence (quiz:leak)" in outcome.err
    reopened = integrity.open_audit("audit")
    assert (reopened.evidence("leak")["documents"], flagged(reopened)) == (1, {"leak"})
    assert "new evidence" in reopened.evidence("leak")["reason"]
    assert [source["source"] for source in reopened.sources] == ["school"]
    assert integrity.clean(reopened, "cleaned").removed == 1

    integrity.review(reopened, item="leak", overrule="clean", reason="read again", into="decisions.jsonl")
    assert in_file() == [("leak", "clean"), ("other", "clean")] and scan().passed


def test_an_item_is_clean_once_each_of_its_matches_is(audit):
    one = integrity.review(audit, decisions=[about_match(audit, "forum", "clean")])
    assert flagged(one) == {"leak", "other"} and "decided:1" in one.signature
    assert one.matches["decision"].to_pylist() == ["clean", None, None]
    assert {source["source"] for source in one.sources} == {"blog", "book"}
    assert "1 match of item leak of quiz was judged clean" in integrity.report(one, format="md")
    assert integrity.clean(one, "cleaned", include_suspect=True).removed == 2

    both = integrity.review(one, decisions=[about_match(audit, "blog", "clean"), about_match(audit, "book", "clean")])
    assert both.passed and set(verdicts(both).values()) == {"clean"}
    assert flagged(integrity.review(both, item="leak", overrule="none")) == {"leak"}


@pytest.mark.parametrize(
    ("of_item", "item_day", "of_match", "verdict", "documents"),
    [
        ("clean", 1, "contaminated", "contaminated", 1),
        ("clean", 3, "contaminated", "clean", 0),
        ("contaminated", 1, "clean", "contaminated", 1),
        ("contaminated", 3, "clean", "contaminated", 1),
        ("clean", 1, "suspect", "suspect", 0),
        ("none", 3, "clean", "contaminated", 1),
    ],
)
def test_decisions_about_an_item_and_its_match(audit, of_item, item_day, of_match, verdict, documents):
    decisions = [about_item(audit, 0, of_item, item_day), about_match(audit, "forum", of_match, day=2)]
    reviewed = integrity.review(audit, decisions=[*decisions, about_item(audit, 1, "clean")])
    assert (verdicts(reviewed)["leak"], reviewed.documents_contaminated) == (verdict, documents)


def test_a_decision_that_matches_nothing_is_reported_and_kept(cli, audit):
    foreign = about_item(audit, 0, "clean") | {"id": "elsewhere", "item_key": "0" * 16}
    integrity.review(audit, decisions=[foreign, about_item(audit, 1, "contaminated")], into="decisions.jsonl")
    put(Path("mix/a.jsonl"), lines([FORUM]))
    assert "2 decisions match nothing" in cli("scan", "--suite", "suite.toml", "-o", "audit").err
    assert flagged(integrity.open_audit("audit")) == {"leak"}  # A confirmed leak that was cleaned away is gone.
    assert {line["id"] for line in cli("review", "audit", "--json").json["unmatched_decisions"]} == {
        "elsewhere",
        "other",
    }
    cli("review", "audit", "--into", "decisions.jsonl")
    assert in_file() == [("elsewhere", "clean"), ("other", "contaminated")]


def test_the_later_decision_holds_in_any_order_and_a_deleted_line_is_undone(audit):
    early, late = about_item(audit, 0, "clean", day=1), about_item(audit, 0, "none", day=2)
    for merged in ([early, late], [late, early, early]):
        put(Path("decisions.jsonl"), lines(merged))
        assert flagged(scan()) == {"leak", "other"}
    assert flagged(integrity.review("audit", decisions=[early])) == {"leak", "other"}

    integrity.review("audit", item="leak", overrule="clean", reason="read", into="decisions.jsonl")
    assert flagged(scan()) == {"other"}
    Path("decisions.jsonl").write_text("")
    assert flagged(scan()) == {"leak", "other"}


def test_a_typed_line_applies_only_once_it_has_keys(cli, audit):
    Path("decisions.jsonl").write_text('{"id": "leak", "Verdict": "Clean", "by": "Åsa"}\n', encoding="utf-8-sig")
    assert flagged(scan()) == {"leak", "other"}
    assert "no keys yet" in cli("review", "audit").out
    cli("review", "audit", "decisions.jsonl", "--into", "decisions.jsonl")
    (line,) = map(json.loads, Path("decisions.jsonl").read_bytes().splitlines())
    assert (line["benchmark"], line["by"], len(line["seen"])) == ("quiz", "Åsa", 2)
    assert flagged(scan()) == {"other"}


def test_a_table_from_a_spreadsheet_applies_and_an_empty_file_is_noticed(cli, audit):
    put(Path("typed.csv"), "\ufeffBenchmark;ID;Verdict\r\nquiz ; leak;CLEAN\r\n;;\r\nquiz;nobody;clean\r\n")
    assert "no items with the id 'quiz:nobody'" in cli("review", "audit", "typed.csv").err
    assert flagged(integrity.open_audit("audit")) == {"other"}
    assert "has no decisions" in cli("review", "audit", put(Path("empty.jsonl"), "")).err


def test_bad_lines_are_named_and_change_nothing(cli, audit):
    good = json.dumps(about_item(audit, 0, "clean"))
    for bad, message in [
        ('{"id": "leak", "verdit": "clean"}', "line 2: a decision has no key 'verdit'. Did you mean 'verdict'?"),
        ('{"id": "leak", "verdict": "fine"}', "line 2: 'fine' is no verdict"),
        ('{"id": "leak", "verdict": "clean", "seen": ["x"]}', "line 2: 'x' in its `seen` is not a key"),
        ('{"id": "leak", "verdict": "clean", "decided": "01/02/2025"}', "line 2: `decided`"),
        ('{"id": "leak", "verdict": "clean", "format_version": 2}', "Upgrade"),
        (good[:-30], "line 2"),
        (f"<<<<<<< HEAD\n{good}\n=======\n>>>>>>> theirs", "merge conflict"),
    ]:
        Path("decisions.jsonl").write_text(f"{good}\n{bad}\n")
        for command in (["review", "audit", "decisions.jsonl"], ["scan", "--suite", "suite.toml", "-o", "audit"]):
            outcome = cli(*command)
            assert outcome.code == 2 and message in outcome.err
    benchmark = Path("bench.jsonl").read_bytes()
    assert cli("review", "audit", "--into", "bench.jsonl").code == 2
    assert Path("bench.jsonl").read_bytes() == benchmark
    assert integrity.open_audit("audit").signature == audit.signature


def test_every_repeated_item_is_overruled(cli, audit):
    outcome = cli(
        "report", "audit", "--item", "leak", "--item", "other", "--overrule", "clean", "--reason", "r", "--json"
    )
    assert [(item["id"], item["verdict"]) for item in outcome.json] == [("leak", "clean"), ("other", "clean")]
    assert cli("review", "audit", "--item", "leak", "--item", "nobody", "--overrule", "none").code == 2
    assert flagged(integrity.open_audit("audit")) == set()


def test_a_damaged_review_is_set_aside_with_a_warning(audit):
    Path("audit/review.json").write_text("{")
    assert "review.json is damaged" in scan().warnings[-1]
    assert [path.read_text() for path in Path("audit").glob("review-*.json")] == ["{"]


@pytest.mark.parametrize("is_shared", [True, False])
@pytest.mark.parametrize(("shard", "row", "has_text"), [("b.jsonl", 0, True), ("a.jsonl", 4, False)])
def test_a_reopened_item_shows_the_match_that_reopened_it(cli, bench, is_shared, shard, row, has_text):
    Path("suite.toml").write_text(SUITE)
    cleared = [{"text": f"{filler(9, seed)} {LEAK}"} for seed in range(4)]
    put(Path("mix/a.jsonl"), lines(cleared))
    into = "decisions.jsonl" if is_shared else None
    integrity.review(scan(), item="leak", overrule="clean", reason="a folk tale", into=into)
    put(Path("mix") / shard, lines([*cleared[:row], BLOG]))

    summary = cli("scan", "--suite", "suite.toml", "--workers", 1).out
    assert f"mix/{shard}, row {row}" in summary and "mix/a.jsonl, row 0" not in summary
    shown = integrity.open_audit("audit").evidence("leak")["matches"]
    assert [match["decision"] for match in shown] == ["clean", "clean", None]
    assert (shown[-1]["source"], bool(shown[-1]["text"])) == ("blog", has_text)
    assert "fingerprints" not in summary + cli("report", "audit", "--item", "leak").out


def test_an_id_of_several_benchmarks_is_refused_with_each_spelling(tmp_path):
    benchmarks = [put(tmp_path / f"{name}.jsonl", lines(ITEMS)) for name in ("quiz", "exam")]
    with pytest.raises(integrity.InputError, match="quiz:leak or exam:leak"):
        integrity.review(integrity.scan(benchmarks, [FORUM]), item="leak", overrule="clean", reason="a folk tale")
