"""Two weeks of a data lead's job: a scan, a review in the browser, more shards, and a move of the whole project."""

import shutil
from pathlib import Path

from playwright.sync_api import expect

import integrity
from integrity.workflows.scan.job import Job
from tests.samples import ITEMS, LEAK, OTHER, filler, lines, put, verdicts

RIDDLE = (
    "A clockmaker in Drumlea winds 7 clocks every morning and 4 more each evening, but rests on Sundays. "
    "How many windings does she perform in a fortnight?"
)
SUITE = """\
format_version = 1
corpora = ["mix/"]
decisions = "decisions.jsonl"
fail_above = "0%"

[benchmarks.puzzles]
path = "evals/puzzles.jsonl"

[benchmarks.riddles]
path = "evals/riddles.jsonl"
question = "riddle"
"""


def add_shard(name, source, *texts):
    pages = [f"{filler(30, f'{name} {row}')} {text}" for row, text in enumerate(["", *texts])]
    records = [{"id": f"{name}-{row}", "source": source, "text": text} for row, text in enumerate(pages)]
    put(Path("mix", f"{name}.jsonl"), lines(records))


def decide(page, report, item, key, reason):
    """Open an item in the page, type a reason, and press the key of a verdict."""
    page.goto(f"{report.resolve().as_uri()}#item={item}")
    page.locator("tr.item[aria-expanded=true]").wait_for()
    page.keyboard.press("r")
    page.keyboard.type(reason)
    page.keyboard.press("Enter")
    page.keyboard.press(key)


def listed(entries):
    return [(entry["benchmark"], entry["id"], entry["document_id"]) for entry in entries]


def test_two_weeks(cli, page, tmp_path, monkeypatch):
    read_log = tmp_path / "read.log"  # Workers are forked, so they cannot add to a list.
    run_task = Job.__call__

    def run_and_record(job, task, advance):
        with read_log.open("a") as log:
            print(Path(task.piece.shard.name).name, file=log)
        return run_task(job, task, advance)

    monkeypatch.setattr(Job, "__call__", run_and_record)

    def read_files():
        return sorted(read_log.read_text().split())

    def scan(*flags):
        read_log.write_text("")
        return cli("scan", "--suite", "suite.toml", "--workers", 1, *flags)

    # In the first week, two items leak.
    project = put(tmp_path / "project" / "suite.toml", SUITE).parent
    monkeypatch.chdir(project)
    put(Path("evals/puzzles.jsonl"), lines(ITEMS))
    put(Path("evals/riddles.jsonl"), lines([{"id": "clocks", "riddle": RIDDLE, "answer": "132"}]))
    put(Path("decisions.jsonl"), "")
    add_shard("a", "forum", LEAK)
    add_shard("b", "textbooks", OTHER)
    assert scan().code == 1
    assert read_files() == ["a.jsonl", "b.jsonl"]

    # The reviewer clears one of them in the page, and the decision goes into the project's file.
    decide(page, Path("audit/report.html"), "puzzles:other", "x", "a textbook's own exercise")
    with page.expect_download() as download:
        page.keyboard.press("d")
    download.value.save_as(tmp_path / "review.jsonl")
    assert cli("review", "audit", tmp_path / "review.jsonl", "--into", "decisions.jsonl").code == 0
    first_week = {"leak": "contaminated", "other": "clean", "absent": "clean", "clocks": "clean"}
    assert verdicts(integrity.open_audit("audit")) == first_week
    shutil.copytree("audit", "week-1")

    # The known leak fails the gate by itself, but not against the baseline.
    assert (scan().code, scan("--baseline", "week-1").code, read_files()) == (1, 0, [])

    # In the second week, new shards bring a new leak and repeat the known one. Only they are read.
    add_shard("c", "quizzes", RIDDLE)
    add_shard("d", "forum", LEAK)
    before_move = scan("--baseline", "audit")
    assert read_files() == ["c.jsonl", "d.jsonl"]
    page.goto("about:blank")  # or only the address would change, and last week's page would stay
    page.goto(f"{Path('audit/report.html').resolve().as_uri()}#state=new")
    expect(page.locator("tr.item .name bdi")).to_have_text(["riddles:clocks"])

    # The project moves. In a fresh audit, as in a fresh checkout, only the project's file can carry the decision.
    monkeypatch.chdir(tmp_path)
    monkeypatch.chdir(project.rename(tmp_path / "moved"))
    for outcome in (before_move, scan("--baseline", "week-1"), scan("--baseline", "week-1", "-o", "fresh")):
        assert outcome.code == 1
        assert [line for line in outcome.err.splitlines() if line.startswith("Gate failed")] == [
            "Gate failed: 1 of the 1 items of riddles are newly contaminated, which is above 0%."
        ]
    for audit in ("audit", "fresh"):
        assert verdicts(integrity.open_audit(audit)) == first_week | {"clocks": "contaminated"}
        assert "a textbook's own exercise" in integrity.open_audit(audit).evidence("other")["reason"]
        diff = cli("diff", "week-1", audit, "--json").json
        assert listed(diff["new"]) == [("riddles", "clocks", "c-1")]
        assert listed(diff["in_new_documents"]) == [("puzzles", "leak", "d-1")]
        assert diff["gone"] == diff["unconfirmed"] == diff["new_suspects"] == diff["caveats"] == []

    # Without the new leak's shard, the gate passes.
    Path("mix/c.jsonl").unlink()
    assert scan("--baseline", "week-1").code == 0
    assert listed(cli("diff", "fresh", "audit", "--json").json["gone"]) == [("riddles", "clocks", "c-1")]

    # The cleared item counts again once it stands in a document that the reviewer did not see.
    add_shard("e", "quizzes", OTHER)
    assert scan("--baseline", "week-1").code == 1
    assert listed(cli("diff", "week-1", "audit", "--json").json["new"]) == [("puzzles", "other", "e-1")]
