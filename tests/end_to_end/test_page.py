"""The page of a suite, in a browser: search, links, Back, a narrow screen, and a review from first key to file."""

import json
import shutil

import pytest

import integrity
from tests.samples import ABSENT, ITEMS, LEAK, OTHER, filler, lines, put, verdicts

LONG_NAME = "a-file-whose-name-goes-on-and-on-without-any-space-in-it-at-all-00000-of-00001"
METALS = "Which of the elements in the third period of the table are metals that conduct electricity well when solid?"
LONG_QUESTION = f"{filler(40, seed=3)} Which cartographer drew it?"
OPEN_ROW = "tr.item[aria-expanded=true]"
# Every element whose content is wider than its box, or which sticks out of the window. A preview is cut on purpose.
CLIPPED = """() => [...document.querySelectorAll("body, .scroll, table, td, .text, button, select")]
    .filter((node) => node.checkVisibility() && !node.matches("td.fill"))
    .filter((node) => node.scrollWidth > node.clientWidth + 1 || node.getBoundingClientRect().right > innerWidth)
    .map((node) => node.outerHTML.slice(0, 120))"""


def document(number, source, text):
    return {"id": f"doc-{number}", "url": f"https://{source}.example/{number}", "source": source, "text": text}


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    """Two benchmarks, with `sums:leak` in five documents, `sums:other` in two, and a doubtful match of `quiz:6`."""
    folder = tmp_path_factory.mktemp("suite")
    quiz = [{"id": str(number), "question": f"{filler(20, seed=100 + number)} {number}?"} for number in range(7, 200)]
    quiz += [{"id": "6", "question": METALS, "answer": "sodium"}, {"id": "long", "question": LONG_QUESTION}]
    put(folder / "sums.jsonl", lines(ITEMS))
    put(folder / "quiz.jsonl", lines(quiz))
    copies = [document(number, "math-mix", f"Exercise {number}. {LEAK}") for number in range(4)]
    put(folder / "mix" / f"{LONG_NAME}.jsonl", lines([*copies, document(4, "math-mix", OTHER)]))
    others = [LEAK, OTHER.replace("wooden", "steel"), METALS.replace("metals", "nonmetals"), "Nothing of note."]
    put(folder / "mix" / "talk.jsonl", lines(document(5 + row, "forum", text) for row, text in enumerate(others)))
    return integrity.scan([folder / "sums.jsonl", folder / "quiz.jsonl"], folder / "mix", folder / "audit")


@pytest.fixture
def audit(scanned, tmp_path):
    """A copy that a test may review."""
    return integrity.open_audit(shutil.copytree(scanned.path, tmp_path / "audit"))


def visit(page, audit, address=""):
    page.goto("about:blank")
    page.goto((audit.path / "report.html").as_uri() + address)


def listed(page):
    return page.locator("tr.item .name bdi").all_inner_texts()


def opened(page):
    return page.inner_text(f"{OPEN_ROW} .name bdi")


def download(page, path):
    with page.expect_download() as started:
        page.keyboard.press("d")
    started.value.save_as(path)
    return path


def test_search_finds_printed_ids_words_apart_files_documents_and_late_words(scanned, page):
    visit(page, scanned)
    for search, expected in {
        "quiz:19": ["quiz:19"],  # and not quiz:190
        " SUMS:other ": ["sums:other"],
        "chapel marisol": ["sums:other"],
        "cartographer": ["quiz:long"],
        "talk.jsonl": ["sums:leak", "sums:other", "quiz:6"],  # The best three matches of the first are elsewhere.
        "doc-7": ["quiz:6"],
        "chapel ferryman": [],
    }.items():
        page.fill("#search", search)
        assert listed(page) == expected, search
    page.fill("#search", "12")
    assert listed(page)[0] == "quiz:12"


def test_the_address_holds_the_view_and_back_restores_it(scanned, page):
    visit(page, scanned)
    page.select_option("#benchmark", "sums")
    page.select_option("#verdict", "contaminated")
    page.locator("#search").press_sequentially("marisol")
    page.click("tr.item")
    link = page.url
    assert link.endswith("#search=marisol&verdict=contaminated&benchmark=sums&item=sums:other")

    page.go_back()
    assert page.locator(".evidence").count() == 0
    page.go_back()
    assert (page.input_value("#search"), listed(page)) == ("", ["sums:leak", "sums:other"])
    page.go_back()
    assert (page.input_value("#verdict"), len(listed(page))) == ("", 3)
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("#benchmark"), len(listed(page))) == ("sums", 3)

    page.goto(link)
    assert (opened(page), page.input_value("#search")) == ("sums:other", "marisol")
    visit(page, scanned, "#item=quiz:180&sort=nonsense&state=constructor")
    assert opened(page) == "quiz:180"
    assert 0 <= page.locator(OPEN_ROW).bounding_box()["y"] < page.viewport_size["height"]
    visit(page, scanned, "#item=quiz:999")
    assert "has no item quiz:999" in page.inner_text("#shown")


def test_evidence_names_its_documents_its_doubt_and_what_it_leaves_out(scanned, page):
    visit(page, scanned, "#item=sums:leak")
    evidence = page.inner_text(".evidence")
    assert "id doc-0, source math-mix, https://math-mix.example/0" in evidence
    assert "These are the best 3 of 5 matches" in evidence
    assert "Highlighted words are in both texts" in evidence
    visit(page, scanned, "#item=quiz:6")
    assert page.inner_text(".doubt") == "Doubt: the text differs in a word or sign that may decide the answer"

    assert page.locator(".sources .group").all_inner_texts() == ["math-mix", "forum"]
    assert page.locator(".sources .number").all_inner_texts() == ["2 (66.7%)", "2 (66.7%)"]
    assert "2 of sums" in page.inner_text(".note")
    page.locator(".sources button").first.click()
    assert (page.input_value("#source"), listed(page)) == ("math-mix", ["sums:leak", "sums:other"])


def test_nothing_is_clipped_on_a_narrow_or_a_wide_screen(scanned, page, tmp_path):
    twins = [f"{LEAK} {OTHER} {ABSENT} Name the {last} one." for last in ("first", "final")]
    put(tmp_path / "set" / f"test-{LONG_NAME}.jsonl", lines({"question": text, "answer": "1"} for text in twins))
    integrity.check(tmp_path / "set", output=tmp_path / "checks.html")
    for width in (1280, 800, 390):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((tmp_path / "checks.html").as_uri())
        assert page.locator("td mark").all_inner_texts() == ["first", "final"]
        assert page.evaluate(CLIPPED) == []
        visit(page, scanned, "#item=sums:leak")
        page.evaluate("dispatchEvent(new Event('beforeprint'))")  # This unfolds every table.
        assert page.evaluate(CLIPPED) == []
    assert page.locator(f"{OPEN_ROW} .fill").bounding_box()["width"] > 300


def test_a_review_from_the_first_key_to_the_applied_file(audit, page, cli, tmp_path):
    visit(page, audit)
    page.keyboard.press("j")
    assert opened(page) == "sums:leak"
    page.keyboard.type("rsix cats\nx")  # The reason's letters are no commands.
    assert opened(page) == "sums:other"
    page.keyboard.type("2xj")
    assert opened(page) == "quiz:6"
    page.keyboard.type("xuc")
    assert page.inner_text("#progress") == "2 of 3 flags decided."
    page.reload()
    assert page.inner_text("#pending-count") == "3 decisions"
    assert page.locator("tr.item .decision").all_inner_texts()[:3] == [
        "decided: clean", "1 match decided", "decided: contaminated",
    ]  # fmt: skip

    file = download(page, tmp_path / "review.jsonl")
    assert "ferryman" not in file.read_text()
    assert [json.loads(line)["reason"] for line in file.read_text().splitlines()] == ["six cats", "", ""]
    assert cli("review", audit.path, file).code == 0
    reviewed = integrity.open_audit(audit)
    assert [verdicts(reviewed)[item] for item in ("leak", "other", "6")] == ["clean", "contaminated", "contaminated"]
    assert reviewed.documents_contaminated == 2  # The exact copy of `other`, and the document of `6`.

    visit(page, audit, "#item=sums:leak")
    assert not page.is_visible("#pending")
    assert page.input_value("#reason") == "six cats"
    page.keyboard.press("w")
    integrity.review(audit, decisions=download(page, tmp_path / "again.jsonl"))
    assert verdicts(integrity.open_audit(audit))["leak"] == "contaminated"


def test_a_decision_does_not_cover_documents_that_a_later_scan_finds(bench, page, tmp_path):
    put(tmp_path / "mix" / "a.jsonl", lines([LEAK, OTHER]))
    audit = integrity.scan(bench, tmp_path / "mix", tmp_path / "audit")
    visit(page, audit)
    page.keyboard.type("jxx")
    put(tmp_path / "mix" / "b.jsonl", lines([f"Homework: {OTHER}"]))
    integrity.scan(bench, tmp_path / "mix", tmp_path / "audit")
    visit(page, audit, "#state=undecided")
    assert listed(page) == ["other"]

    integrity.review(audit.path, decisions=download(page, tmp_path / "review.jsonl"))
    visit(page, audit, "#state=reopened&item=other")
    assert listed(page) == ["other"]
    assert "did not see" in page.inner_text(".evidence")


def test_a_review_goes_on_with_a_warning_where_the_browser_stores_nothing(scanned, page, tmp_path):
    page.add_init_script("Storage.prototype.setItem = () => { throw new Error('full'); }")
    visit(page, scanned)
    page.click("[data-action=start]")
    page.click("[data-action=clean]")
    assert page.is_visible("#unstored")
    assert json.loads(download(page, tmp_path / "review.jsonl").read_text())["id"] == "leak"


def test_reports_to_publish_hold_sources_and_no_absolute_path_or_document(scanned):
    for options in ({"format": "md"}, {"format": "tex"}, {"redact": True}, {"format": "json", "redact": True}):
        text = integrity.report(scanned, **options).replace("\\", "").replace("allowbreak{}", "")
        assert "mix/talk.jsonl" in text, options
        for private in (scanned.path.parent.name, "doc-0", ".example/", scanned.excerpts["document_key"][0].as_py()):
            assert private not in text, options
    markdown = integrity.report(scanned, format="md")
    assert "| math-mix | sums | 2 (66.7%) | 5 |" in markdown
    assert "Cleaning would remove 7 of 9 documents (77.8%)." in markdown


def test_corpora_of_one_name_stay_apart_when_their_paths_are_shortened(bench, tmp_path):
    corpora = [put(tmp_path / week / "mix" / "a.jsonl", lines([LEAK])).parent for week in ("may", "june")]
    markdown = integrity.report(integrity.scan(bench, corpora), format="md")
    assert "We searched may/mix, june/mix for" in markdown
    assert "| june/mix/a.jsonl | 1 | 1 of bench |" in markdown


def test_the_page_and_the_markdown_say_what_is_new(bench, page, tmp_path):
    put(tmp_path / "mix" / "a.jsonl", lines([LEAK]))
    earlier = integrity.scan(bench, tmp_path / "mix", tmp_path / "earlier")
    put(tmp_path / "mix" / "b.jsonl", lines([OTHER.replace("wooden", "steel")]))
    audit = integrity.scan(bench, tmp_path / "mix", tmp_path / "audit", baseline=earlier.path)
    markdown = integrity.report(audit, format="md")
    assert "1 new leak since the baseline (earlier, " in markdown
    assert "| bench | 1 | 1 | other |" in markdown
    visit(page, audit)
    assert listed(page)[:2] == ["other", "leak"]
    page.get_by_text("Show the new leaks").click()
    assert listed(page) == ["other"]


def test_benchmarks_take_turns_in_the_chart_of_subjects(tmp_path):
    questions = [f"{filler(30, seed=number)} What is left on day {number}?" for number in range(18)]
    items = [{"question": question, "subject": f"topic {number}"} for number, question in enumerate(questions)]
    items[16]["subject"] = items[15]["subject"]  # Only half of this subject leaks, and all of fifteen others.
    benchmarks = [put(tmp_path / "large.jsonl", lines(items[:15])), put(tmp_path / "small.jsonl", lines(items[15:]))]
    html = integrity.report(integrity.scan(benchmarks, put(tmp_path / "mix.jsonl", lines(questions[:16]))))
    assert html.count("<bdi>large: topic") == 11
    assert html.count("<bdi>small: topic") == 1
    assert "<bdi>small: topic 15</bdi>" in html
