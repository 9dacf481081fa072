"""What each released format wrote opens, whole. The files beside this one are never written again."""

import json
import shutil
from pathlib import Path

import pytest

import integrity
from integrity.audit.manifest import FORMAT_VERSION
from tests.samples import ABSENT, flagged, lines, put, verdicts


@pytest.fixture(params=sorted(folder.name for folder in Path(__file__).parent.glob("[0-9]*")))
def stored(request, tmp_path):
    return shutil.copytree(Path(__file__).with_name(request.param), tmp_path / "stored")


def test_an_audit_opens_with_its_review_rules_dates_and_analysis(cli, stored):
    audit = integrity.open_audit(stored / "audit")
    assert verdicts(audit) == {"leak": "contaminated", "other": "suspect", "absent": "clean"}
    assert [(match["shard"], match["row"]) for match in audit.matches.to_pylist() if match["part"] == "question"] == [
        ("corpus/page.txt", 0),
        ("corpus/web.jsonl", 1),
    ]
    report = json.loads(cli("report", audit.path, "--format", "json").out)
    assert (report["rules"][0]["rule"], report["cutoffs"][0]["verdict"]) == ("gpt3", "after_release")
    assert report["analysis"]["scores"] and "a common exercise" in report["disclosures"][0]
    assert "ferryman" in cli("report", audit.path, "--item", "leak").out
    assert cli("compare", stored / "scores.csv", "--audit", audit.path, "--rule", "gpt3").code == 0
    assert cli("report", audit.path, "--item", "other", "--overrule", "none").code == 0
    assert flagged(integrity.open_audit(audit.path)) == {"leak", "other"}


def test_opening_and_reporting_write_nothing(stored):
    def contents():
        return {path: path.read_bytes() for path in stored.rglob("*") if path.is_file()}

    before = contents()
    audit = integrity.open_audit(stored / "audit")
    for report_format in ("html", "md", "tex", "json"):
        assert "1 of 3 items contaminated" in integrity.report(audit, format=report_format)
    assert audit.evidence("leak")["matches"] and "ferryman" in audit._repr_html_()
    assert contents() == before


def test_format_1_says_that_it_did_not_look_for_parts_even_after_a_review(tmp_path):
    opened = integrity.open_audit(shutil.copytree(Path(__file__).with_name("1") / "audit", tmp_path / "audit"))
    for audit in (opened, integrity.review(opened, threshold=0.9)):
        for name in ("solution_found", "passage_found"):
            assert audit.items[name].to_pylist() == [None] * 3
            assert audit.matches[name].to_pylist() == audit.excerpts[name].to_pylist() == [None] * 2
            assert audit.totals[name] is None
        assert audit.evidence("leak")["parts"] == []
        assert "Solutions and passages were not looked for" in integrity.report(audit, format="md")


def moved_here(stored):
    """Make the audit what it would be had it been made in this folder, of these copies of its inputs."""
    scanned = integrity.scan("bench.jsonl", "corpus")
    shutil.copy(scanned.path / "shards.parquet", stored / "audit")
    integrity.review(stored / "audit", threshold=0.8)  # This records the review for the files as they are now.


def test_an_audit_cleans_its_corpus(stored, monkeypatch):
    monkeypatch.chdir(stored)
    moved_here(stored)
    cleaned = integrity.clean("audit", "cleaned", cut=True, margin=0, include_suspect=True)
    assert cleaned.cut >= 2
    assert set(verdicts(integrity.scan("bench.jsonl", "cleaned")).values()) == {"clean"}


def test_a_new_scan_into_an_audit_keeps_its_review(stored, monkeypatch):
    monkeypatch.chdir(stored)
    moved_here(stored)
    audit = integrity.scan("bench.jsonl", "corpus", "audit")
    assert verdicts(audit) == {"leak": "contaminated", "other": "suspect", "absent": "clean"}
    assert "threshold:0.8" in audit.signature
    assert json.loads((stored / "audit" / "audit.json").read_text())["format_version"] == FORMAT_VERSION
    assert None not in audit.items["solution_found"].to_pylist()


@pytest.mark.parametrize(("read_back", "text"), [((), "text-all"), ("none", "text-none")])
def test_an_index_answers(stored, read_back, text):
    audit = integrity.scan(stored / "bench.jsonl", stored / "index", read_back=read_back)
    assert verdicts(audit) == {"leak": "contaminated", "other": "contaminated", "absent": "clean"}
    assert text in audit.signature and audit.complete and audit.documents == 3


def test_an_index_is_extended_without_its_corpus(stored, tmp_path):
    shutil.rmtree(stored / "corpus")
    integrity.index(put(tmp_path / "new.jsonl", lines([ABSENT])), stored / "index")
    assert flagged(integrity.scan(stored / "bench.jsonl", stored / "index")) == {"leak", "other", "absent"}


def test_a_registry_file_opens(cli, stored):
    for model in ("lab/Lab-7B", "lab-latest"):
        assert "2025-03-04" in cli("cutoff", "bench", "--model", model, "--registry", stored / "registry.toml").out


def test_a_suite_file_opens(tmp_path):
    stored = shutil.copytree(Path(__file__).with_name("2"), tmp_path / "stored")
    audit = integrity.scan(suite=stored / "suite.toml")
    assert {name: totals["contaminated"] for name, totals in audit.benchmarks.items()} == {"named": 2, "guessed": 2}
    assert audit.gate_failures == ("2 of the 3 items of guessed are contaminated, which is above 1%.",)


def test_format_2_keeps_the_parts_that_were_found():
    audit = integrity.open_audit(Path(__file__).with_name("2") / "audit")
    assert audit.items["solution_found"].to_pylist() == [True, False, False]
    assert audit.items["passage_found"].to_pylist() == [False, True, False]
    assert [match["part"] for match in audit.evidence("leak")["matches"]] == ["question", "solution"]
    (passage,) = audit.evidence("other")["parts"]
    assert (passage["part"], passage["shard"], passage["row"]) == ("passage", "corpus/web.jsonl", 0)
    assert "searched all the same: marginalia" in integrity.report(audit, format="md")


def test_format_2_keeps_a_probe_with_its_recitations():
    audit = Path(__file__).with_name("2") / "audit"
    (probed,) = json.loads(integrity.report(audit, format="json"))["probes"]
    assert (probed["model"], probed["verdict"], probed["probes"][2]["n"]) == ("lab-7b", "not_applicable", 3)
    assert "carry home to his daughter</mark>" in integrity.report(audit)


def test_a_stored_review_outlasts_a_move_and_new_shards_until_they_hold_its_item(stored):
    put(stored / "corpus" / "more.jsonl", lines([ABSENT]))
    audit = integrity.scan(stored / "bench.jsonl", stored / "corpus", stored / "audit")
    assert verdicts(audit) == {"leak": "contaminated", "other": "suspect", "absent": "contaminated"}
    put(stored / "corpus" / "more.jsonl", lines([f"Quiz night. {audit.evidence('other')['question']}"]))
    assert flagged(integrity.scan(stored / "bench.jsonl", stored / "corpus", stored / "audit")) == {"leak", "other"}


def test_a_decisions_file_finds_its_items_and_documents():
    stored = Path(__file__).with_name("2")
    audit = integrity.scan(stored / "bench.jsonl", stored / "corpus")
    reviewed = integrity.review(audit, decisions=stored / "decisions.jsonl")
    assert verdicts(reviewed) == {"leak": "suspect", "other": "clean", "absent": "clean"}


def test_a_review_counts_the_new_leaks_again_from_the_known_ones(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("2") / "audit", tmp_path / "audit")
    audit = integrity.review(folder, item="other", overrule="none")
    assert flagged(audit) == {"leak", "other"}
    assert [item["id"] for item in audit.items.to_pylist() if item["new"]] == ["other"]
