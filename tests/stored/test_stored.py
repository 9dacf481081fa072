"""What each released format wrote opens, whole. The files beside this one are never written again."""

import json
import shutil
from pathlib import Path

import pytest

import integrity
from tests.samples import ABSENT, flagged, lines, put, verdicts


@pytest.fixture(params=sorted(own.name for own in Path(__file__).parent.glob("[0-9]*")))
def stored(request, tmp_path):
    return shutil.copytree(Path(__file__).with_name(request.param), tmp_path / "stored")


def test_an_audit_opens_with_its_review_rules_dates_and_analysis(cli, stored):
    audit = integrity.open_audit(stored / "audit")
    assert verdicts(audit) == {"leak": "contaminated", "other": "suspect", "absent": "clean"}
    assert [(own["shard"], own["row"]) for own in audit.matches.to_pylist()] == [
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
