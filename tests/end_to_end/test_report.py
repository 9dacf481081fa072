"""Reports in every format, on an audit whose names and texts are full of markup, and the review of verdicts."""

import json
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

import integrity
from tests.samples import ITEMS, LEAK, OTHER, filler, flagged, lines, put, verdicts

MARKUP = '<img src=x onerror="alert(1)"></script><!--data--> **b** [l](u) | _a_ 50% & $x$ #1 {\\input} ~^ 中'
NAME = "a_b 5% & <i>c"
ARABIC = "يحمل الصياد اثنتي عشرة سمكة إلى السوق كل صباح ويبيع نصفها قبل الظهر، فكم سمكة تبقى معه في المساء؟"
EDITED = OTHER.replace("wooden", "steel").replace("chapel", "school")


@pytest.fixture
def audit(tmp_path):
    """An incomplete, reviewed audit with rules, dates, a canary and a comparison, so that every section is filled."""
    marked_up = {"id": MARKUP, "question": f"{ARABIC} {MARKUP}", "subject": MARKUP}
    items = [*ITEMS, marked_up]
    benchmark = put(tmp_path / f"{NAME}.jsonl", lines(items))
    corpus = tmp_path / NAME
    put(corpus / f"{NAME}.jsonl", lines([f"{MARKUP} {LEAK} Answer: 51", EDITED, marked_up["question"], filler(9)]))
    put(corpus / f"{NAME}.bin", bytes(99))
    with pytest.warns(UserWarning, match="incomplete"):
        scanned = integrity.scan(
            benchmark, corpus, tmp_path / "audit", rules="all", model="gpt2", canary="hanging nest"
        )
    reviewed = integrity.review(scanned, item="absent", overrule="suspect", reason=MARKUP)
    scores = [{"id": item["id"], MARKUP: number % 2, NAME: 1} for number, item in enumerate(items)]
    integrity.compare(scores, audit=reviewed)
    return reviewed


@pytest.fixture
def corpus(cli, bench, tmp_path):
    """A corpus with one exact and one edited copy, which has been scanned into the folder `audit`."""
    path = put(tmp_path / "corpus" / "c.jsonl", lines([LEAK, EDITED, filler(9)]))
    cli("scan", bench, path)
    return path


def test_reports_to_publish_hold_the_methods_and_no_item_text(audit):
    for report_format in ("md", "tex", "json", "html"):
        text = integrity.report(audit, format=report_format, redact=True)
        for secret in ("ferryman", "Marisol", "hanging nest", "الصياد"):
            assert secret not in text, report_format
        for fact in ("At least 3 of 4", "SHA-", "overruled from clean to suspect", "incomplete", "McNemar", "qwen2.5"):
            assert fact in text, report_format


def test_markdown_keeps_users_text_as_text(audit):
    page = MarkdownIt("commonmark").enable("table").render(integrity.report(audit, format="md"))
    assert not any(tag in page for tag in ("<img", "<a ", "<em>", "<i>", "<strong>b"))
    assert "**b** [l](u) | _a_ 50% &amp; $x$ #1 {\\input} ~^ 中</td>" in page


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_compiles(audit, tmp_path):
    integrity.report(audit, tmp_path / "report.tex")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "report.tex"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stdout[-1500:]


def test_the_page_filters_sorts_and_opens_its_items_in_a_browser(audit, page, tmp_path):
    page.goto((audit.path / "report.html").as_uri())
    rows = page.locator("tr.item")
    assert rows.count() == 4
    page.select_option("#verdict", "contaminated")
    assert rows.count() == 3
    page.click("[data-sort=score]")
    page.click("[data-sort=score]")
    assert rows.first.inner_text().startswith("other")

    page.fill("#search", "MARISOL")
    rows.click()
    assert page.locator("del").all_inner_texts() == ["wooden", "chapel"]
    assert page.locator("ins").all_inner_texts() == ["steel"]
    assert page.locator(".evidence mark").first.inner_text() == "Marisol stacks 48 roof tiles on a"

    page.fill("#search", "onerror")
    rows.click()
    assert MARKUP in rows.inner_text()
    assert f"{NAME}.jsonl" in page.inner_text(".evidence")
    assert page.locator(".evidence .text").first.evaluate("node => getComputedStyle(node).direction") == "rtl"
    assert page.locator("img, a").count() == 0

    integrity.report(audit, tmp_path / "redacted.html", redact=True)
    page.goto((tmp_path / "redacted.html").as_uri())
    rows.first.click()
    assert "score 1.00, with its answer" in page.inner_text(".evidence")


def test_an_audit_that_found_nothing_is_reported_as_fully(cli, bench, tmp_path):
    cli("scan", bench, put(tmp_path / "c.jsonl", lines([filler(9)])))
    assert "No item has a match" in (tmp_path / "audit" / "report.html").read_text()
    assert "We found 0 of 3 items contaminated" in cli("report", "audit", "--format", "md").out
    assert cli("report", "audit", "--json").json["totals"]["clean"] == 3


def test_a_report_does_not_replace_the_audit_or_its_inputs(cli, bench, corpus):
    for path in ("audit/audit.json", bench, corpus):
        assert cli("report", "audit", "-o", path).code == 2


def test_the_command_gives_what_python_gives(cli, corpus):
    audit = integrity.open_audit("audit")
    assert cli("report", "audit", "--format", "tex").out == integrity.report(audit, format="tex")
    assert cli("report", "audit", "--item", "other", "--json").json == audit.evidence("other")
    assert "«Marisol stacks 48 roof tiles on a steel" in cli("report", "audit", "--item", "other").out


def test_a_higher_threshold_makes_an_edited_copy_suspect(cli, corpus):
    outcome = cli("report", "audit", "--threshold", "0.99", "--format", "md")
    assert "from 0.75 to 0.99" in outcome.out
    assert "Recorded. Now: 1 of 3 items contaminated" in outcome.err
    assert verdicts(integrity.open_audit("audit"))["other"] == "suspect"


@pytest.mark.parametrize(
    "flags",
    [
        ["--threshold", "0.5"],
        ["--threshold", "0.9", "--format", "pdf"],
        ["--item", "leak", "--overrule", "clean"],
        ["--item", "leak", "--overrule", "fine", "--reason", "read it"],
    ],
)
def test_a_refused_review_changes_nothing(cli, corpus, flags):
    signature = integrity.open_audit("audit").signature
    assert cli("report", "audit", *flags).code == 2
    assert integrity.open_audit("audit").signature == signature


@pytest.fixture
def reviewed(cli, corpus):
    """The audit of `corpus`, with a higher threshold and the verdicts of its two copies overruled."""
    cli("report", "audit", "--threshold", "0.99")
    for item, verdict in (("leak", "clean"), ("other", "contaminated")):
        outcome = cli("report", "audit", "--item", item, "--overrule", verdict, "--reason", "read it", "--json")
        assert outcome.json["verdict"] == verdict
    return integrity.open_audit("audit")


def test_the_clean_subset_clean_and_compare_follow_a_review(reviewed):
    assert "threshold:0.99" in reviewed.signature
    assert "overruled:2" in reviewed.signature
    assert json.loads((reviewed.path / "clean" / "bench.ids.json").read_text()) == ["leak", "absent"]
    assert (integrity.clean(reviewed, "out").path / "c.jsonl").read_bytes() == lines([LEAK, filler(9)])
    analysis = integrity.compare({"model": {"leak": 0, "other": 1, "absent": 0}}, audit=reviewed)
    score_by_slice = {score.slice: score.score for score in analysis.scores}
    assert (score_by_slice["clean"], score_by_slice["contaminated"]) == (0, 1)


def test_an_overrule_can_be_withdrawn(reviewed):
    assert flagged(integrity.review(reviewed, item="leak", overrule="none")) == {"leak", "other"}


def test_a_review_survives_a_new_scan_until_there_is_new_evidence(cli, bench, corpus, reviewed):
    assert "An earlier review applies" in cli("scan", bench, corpus).out
    assert flagged(integrity.open_audit(reviewed)) == {"other"}
    put(corpus, lines([f"Homework. {LEAK}"]))
    assert "has new evidence" in cli("scan", bench, corpus).err
    assert flagged(integrity.open_audit(reviewed)) == {"leak"}
