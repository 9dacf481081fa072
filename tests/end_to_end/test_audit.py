"""What an `Audit` gives a Python caller, and how its tables are stored."""

import json

import pytest

import integrity
from integrity.audit import tables
from tests.samples import ITEMS, LEAK, OTHER, filler, lines, put

CANARY = "violet walrus marker"


@pytest.fixture
def audit(bench, tmp_path):
    """The first item stands in rows 0 to 4, and only in row 3 with its answer. Row 5 has a canary."""
    documents = [LEAK, LEAK, LEAK, f"Try this. {LEAK} Answer: 51", LEAK, f"{filler(9)} {CANARY}"]
    corpus = put(tmp_path / "web.jsonl", lines(documents))
    return integrity.scan(bench, corpus, tmp_path / "audit", canary=CANARY)


def test_excerpts_are_the_best_three_matches_with_their_text(audit):
    assert audit.matches.num_rows == 5
    assert audit.excerpts["row"].to_pylist() == [3, 0, 1]
    best = audit.excerpts.to_pylist()[0]
    assert (best["before"], best["text"]) == ("Try this. ", f"{LEAK} Answer: 51")


def test_canaries_name_their_documents(audit, tmp_path):
    assert audit.canaries.to_pylist() == [{"canary": CANARY, "shard": str(tmp_path / "web.jsonl"), "row": 5}]


def test_each_benchmark_has_its_totals(bench, tmp_path):
    audit = integrity.scan([bench, put(tmp_path / "second.txt", OTHER)], [LEAK])
    assert {name: (totals["items"], totals["contaminated"]) for name, totals in audit.benchmarks.items()} == {
        "bench": (3, 1),
        "second": (1, 0),
    }
    assert audit.benchmarks["bench"].keys() == audit.totals.keys()


def test_evidence_is_what_the_report_prints_for_an_item(cli, audit):
    evidence = audit.evidence("leak")
    assert (evidence["verdict"], evidence["question"], len(evidence["matches"])) == ("contaminated", LEAK, 3)
    assert cli("report", audit.path, "--item", "leak", "--json").json == evidence
    assert audit.evidence("bench:absent")["matches"] == []
    with pytest.raises(integrity.InputError, match="no items with the id 'nope'"):
        audit.evidence("nope")


def test_a_matchs_verdict_follows_the_threshold_and_is_not_stored():
    words = LEAK.split()
    words[len(words) // 2] = "zebra"
    audit = integrity.scan(ITEMS, [LEAK, " ".join(words)])
    assert audit.matches["verdict"].to_pylist() == ["contaminated", "contaminated"]
    assert integrity.review(audit, threshold=1).matches["verdict"].to_pylist() == ["contaminated", "suspect"]
    assert audit.matches.column_names == [*tables.read(audit.path, "matches").column_names, "verdict", "decision"]


def test_a_review_keeps_the_method_that_the_audit_was_made_with(audit):
    stored = json.loads((audit.path / "audit.json").read_text())
    stored["settings"]["method"] = "align-0"
    (audit.path / "audit.json").write_text(json.dumps(stored))
    assert "|method:align-0|" in integrity.review(audit.path, threshold=0.9).signature


def test_the_notebook_view_shows_evidence_and_escapes_users_text(tmp_path):
    bench = put(tmp_path / "<i>.jsonl", lines([{"id": "<img src=x>", "question": LEAK}]))
    corpus = put(tmp_path / "<u>.jsonl", lines([f"<script>go()</script> {LEAK} <hr>"]))
    view = integrity.scan(bench, corpus, fail_above="1%")._repr_html_()
    assert "1 (100%)" in view and "<mark>" in view and "Gate failed" in view
    assert "&lt;script&gt;" in view
    assert [tag for tag in ("<i>", "<img", "<u>", "<script", "<hr") if tag in view] == []


@pytest.mark.parametrize("row_count", [0, 1, 200])
def test_a_table_keeps_awkward_values_exactly(tmp_path, row_count):
    texts = ["", 'a "line"\n\x00\\', "2024-01-02", "null", "日本語 😀"]
    shares = [0.1 + 0.2, 1.0, 5e-324, None, 2 / 3]
    rows = [
        {"benchmark": texts[row % 5], "id": str(row), "rule": None, "verdict": "clean", "share": shares[row % 5]}
        for row in range(row_count)
    ]
    tables.write(tmp_path, "rules", tables.columns_of(rows, "rules"))
    assert tables.read(tmp_path, "rules").to_pylist() == rows


def test_a_lone_surrogate_is_stored_as_a_replacement_character():
    table = tables.from_columns({"canary": ["a\ud800"], "shard": [""], "row": [2**62 + 1]}, tables.SCHEMAS["canaries"])
    assert table.to_pylist() == [{"canary": "a\ufffd", "shard": "", "row": 2**62 + 1}]
