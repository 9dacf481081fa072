"""`probe --audit`: the result is kept, and enters each form of the report."""

import json
import shutil

import msgspec
import pytest

import integrity
from integrity.audit import saved_probes
from integrity.errors import InputError
from tests.probe import tiny
from tests.samples import lines, put


@pytest.fixture(scope="module")
def probed_folder(tmp_path_factory, tuned, untuned):
    folder = tmp_path_factory.mktemp("probed")
    (folder / "quiz.jsonl").write_text("".join(json.dumps(record) + "\n" for record in tiny.quiz(48)))
    put(folder / "web.jsonl", lines(["The ferry leaves at six."]))
    integrity.scan(folder / "quiz.jsonl", folder / "web.jsonl", folder / "audit")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("integrity.models.language.saved_calls.default_path", lambda: folder / "calls.sqlite")
        result = integrity.probe(folder / "quiz.jsonl", tuned, reference=untuned, limit=20, audit=folder / "audit")
    return folder, result


@pytest.fixture
def folder(probed_folder, tmp_path):
    return shutil.copytree(probed_folder[0], tmp_path / "probed")


@pytest.fixture
def result(probed_folder):
    return probed_folder[1]


def kept(folder):
    return saved_probes.load(integrity.open_audit(folder / "audit")).results


def test_the_page_has_the_verdict_at_its_top_and_highlights_the_recitations(folder, result):
    assert kept(folder) == [result]
    header, _, rest = (folder / "audit" / "report.html").read_text().partition("</header>")
    assert "0 of 48 items contaminated" in header and "shows that it has seen quiz" in header
    best = result.recitations[0]
    assert f"<mark>{best.continuation[best.start : best.end]}</mark>" in rest


@pytest.mark.parametrize("report_format", ["html", "md", "tex", "json", "card"])
def test_a_report_to_publish_has_the_verdict_and_neither_items_nor_paths(folder, result, report_format):
    text = integrity.report(folder / "audit", format=report_format, redact=True)
    assert "shows that it has seen quiz" in text
    assert "pytest" not in text
    assert not any(" ".join(shown.prompt.split()[2:6]) in text for shown in result.recitations)


def test_the_methods_paragraph_gives_the_sample_the_reference_and_each_p(folder, result, tuned, untuned):
    report = json.loads(integrity.report(folder / "audit", format="json"))
    assert f"We probed {tuned} on 20 of the 48 items of quiz, with {untuned} for reference." in report["methods"]
    recitation = result.probes[2]
    assert f"recitation on {recitation.n} items (p = {recitation.p_adjusted:.2g})" in report["methods"]
    assert report["probes"][0]["verdict"] == "seen"


def test_what_a_model_writes_stays_text(folder, result):
    markup = msgspec.structs.replace(result.recitations[0], continuation="<img src=x><b>\x1b</b>", start=11, end=14)
    saved_probes.save(integrity.open_audit(folder / "audit"), msgspec.structs.replace(result, recitations=(markup,)))
    page = integrity.report(folder / "audit")
    assert "&lt;img src=x&gt;<mark>&lt;b&gt;</mark>" in page and "\x1b" not in page


def test_a_narrower_probe_hides_no_verdict_and_the_same_one_replaces_it(folder, tuned):
    for _ in range(2):
        integrity.probe(folder / "quiz.jsonl", tuned, test="item-order", audit=folder / "audit")
    assert sorted(result.verdict for result in kept(folder)) == ["no_evidence", "seen"]


def test_a_probe_outlasts_a_new_scan_while_the_items_are_the_same(folder, result):
    integrity.scan(folder / "quiz.jsonl", folder / "web.jsonl", folder / "audit")
    assert kept(folder) == [result] and "The best recitations" in (folder / "audit" / "report.html").read_text()
    integrity.scan(tiny.quiz(48, seed=1), folder / "web.jsonl", folder / "audit")
    assert kept(folder) == []


def test_an_audit_of_other_items_is_refused_before_the_model_is_loaded(folder):
    with pytest.raises(InputError, match=r"is of quiz \(48 items\), and not of these 30 items"):
        integrity.probe(tiny.quiz(30), "./no-such-model", audit=folder / "audit")


def test_a_damaged_result_is_disclosed(folder):
    (path,) = (folder / "audit" / "probes").iterdir()
    path.write_text("{")
    assert f"probes/{path.name} is damaged" in integrity.report(folder / "audit", format="md")


def test_a_result_that_cannot_be_kept_is_still_returned(folder, tuned):
    shutil.rmtree(folder / "audit" / "probes")
    (folder / "audit" / "probes").touch()
    result = integrity.probe(folder / "quiz.jsonl", tuned, test="option-order", audit=folder / "audit")
    assert result.verdict == "seen" and "its report lacks this result" in result.warnings[-1]
