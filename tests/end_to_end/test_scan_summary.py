"""The summary of several benchmarks says on its first screen what leaked, from where, and what cleaning costs."""

import io
import re

import pytest
from rich.console import Console

import integrity
from integrity.cli.views.scan import summary
from tests.samples import ABSENT, LEAK, OTHER, filler, lines, put

SCREEN_LINES = 24


def on_screen(audit):
    console = Console(file=io.StringIO(), width=80, markup=False)
    for block in summary(audit):
        console.print(block)
    return [line.rstrip() for line in console.file.getvalue().splitlines()]


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    """49 benchmarks, of which only the last two have leaked: a third of one, and all of the other."""
    folder = tmp_path_factory.mktemp("suite")
    questions = {f"untouched-{number}": [f"{number}. {ABSENT}"] for number in range(47)}
    questions["roofs"] = [OTHER, f"Think first. {ABSENT}", "What is it?"]
    questions["ferries_[/bold]"] = [LEAK]
    tables = ['corpora = ["mix.jsonl"]']
    for number, (name, texts) in enumerate(questions.items()):
        put(folder / f"{number}.jsonl", lines({"question": text} for text in texts))
        tables.append(f'[benchmarks."{name}"]\npath = "{number}.jsonl"')
    documents = [("math-mix", LEAK), ("math-mix", f"{OTHER} {LEAK}"), ("forum", OTHER), ("forum", filler(50))]
    put(folder / "mix.jsonl", lines({"source": source, "text": text} for source, text in documents))
    return put(folder / "suite.toml", "\n".join(tables))


@pytest.fixture(scope="module")
def audit(suite):
    return integrity.scan(suite=suite)


def test_the_first_screen_has_the_cost_the_sources_and_the_worst_benchmarks(audit):
    screen = [" ".join(line.split()) for line in on_screen(audit)[:SCREEN_LINES]]
    assert screen[:7] == [
        "2 of 51 items contaminated (3.9%), in 2 of 49 benchmarks.",
        "Cleaning would remove 3 of 4 documents (75.0%).",
        "Sources, with the share of a benchmark's items that each holds:",
        "math-mix: 100% of ferries_[/bold], 33.3% of roofs",
        "forum: 33.3% of roofs",
        "",
        "benchmark items contaminated suspect unchecked documents",
    ]
    assert screen[8:11] == ["ferries_[/bold] 1 1 100% 0 0 2", "roofs 3 1 33.3% 0 1 2", "untouched-0 1 0 0% 0 0 0"]


def test_each_benchmark_has_one_row_and_the_evidence_follows_the_table(audit):
    text = "\n".join(on_screen(audit))
    assert len(re.findall(r"(?m)^untouched-\d+ ", text)) == text.count("untouched") == 47
    assert text.index("untouched-46") < text.index("«A ferryman") < text.index("roofs: 1 of 3 items")


def test_an_incomplete_scan_says_so_above_the_table(suite, tmp_path):
    broken = put(tmp_path / "broken.jsonl.gz", b"\x1f\x8b\x08 cut short")
    with pytest.warns(UserWarning, match="incomplete"):
        screen = on_screen(integrity.scan(suite=suite, corpus=[suite.parent / "mix.jsonl", broken]))
    assert screen[0].startswith("At least 2 of 51 items")
    assert screen[1].startswith("INCOMPLETE: 1 file could not be read")
    assert screen[2] == "Cleaning would remove 3 of the 4 documents read so far."


def test_what_is_new_stands_at_the_top_has_a_column_and_is_shown_first(suite):
    baseline = integrity.scan(suite=suite, corpus=[LEAK])
    screen = [" ".join(line.split()) for line in on_screen(integrity.scan(suite=suite, baseline=baseline))]
    assert screen[1].startswith("1 new leak since the baseline")
    assert "roofs 3 1 33.3% 1 0 1 2" in screen[:SCREEN_LINES]
    assert next(line for line in screen if line.startswith("item ")).startswith("item 0, new, ")


def test_the_notes_of_many_benchmarks_do_not_fill_the_screen(cli, suite):
    assert len(cli("scan", "--suite", suite).err.splitlines()) <= 3


def test_one_benchmark_has_the_cost_too_and_no_source_that_says_nothing(cli, bench, tmp_path):
    out = cli("scan", bench, put(tmp_path / "web.jsonl", lines([LEAK, filler(50)]))).out
    assert "Cleaning would remove 1 of 2 documents (50.0%)." in out and "Sources" not in out


def test_a_crawl_names_its_worst_domains_and_counts_the_rest(cli, bench, tmp_path):
    pages = [{"url": f"https://site{number}.example/a", "text": LEAK} for number in range(6)]
    pages.append({"url": "https://site5.example/b", "text": OTHER})
    out = cli("scan", bench, put(tmp_path / "web.jsonl", lines(pages))).out
    assert "each holds:\n  site5.example: 66.7% of bench\n" in out and "and 2 more sources" in out
