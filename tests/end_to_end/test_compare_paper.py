"""`integrity compare` on several tasks and many systems, and the table that it writes for a paper."""

import gzip
import json
import math
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import integrity
from integrity.comparison import saved
from integrity.workflows.incomplete import IncompleteWarning
from tests.samples import lines, put

TIME = "2025-03-01T10-00-00.000000"
ITEMS_OF_A_TASK = 20
LEAKED = {"sums": range(8), "rivers": range(15, 20)}
RIGHT = {"strong": {"sums": range(18), "rivers": range(5)}, "weak": {"sums": range(4), "rivers": range(10, 20)}}
AWKWARD_NAME = r"[a] & b_c 50% $x$ #1 {\input} ~^ **b** | <i> 中"


def questions_of(task):
    """Make questions of made-up words, so that no two are alike."""
    rng = np.random.default_rng(list(task.encode()))
    letters = list("abcdefghiklmnoprstuvw")
    return [" ".join("".join(rng.choice(letters, 6)) for _ in range(16)) + "?" for _ in range(ITEMS_OF_A_TASK)]


@pytest.fixture
def run(tmp_path):
    """lm-eval's output for two models on two tasks, each of which counts its items from 0."""
    for model, right_by_task in RIGHT.items():
        for task, right in right_by_task.items():
            rows = [
                {"doc_id": id_, "doc": {"question": question}, "metrics": ["acc"], "acc": float(id_ in right)}
                for id_, question in enumerate(questions_of(task))
            ]
            put(tmp_path / "run" / model / f"samples_{task}_{TIME}.jsonl", lines(rows))
    return tmp_path / "run"


def scan(folder, tasks_by_benchmark):
    benchmarks = [
        put(folder / f"{name}.jsonl", lines([{"question": question} for question in questions_of(task)]))
        for name, task in tasks_by_benchmark.items()
    ]
    corpus = [questions_of(task)[id_] for task, leaked in LEAKED.items() for id_ in leaked]
    return integrity.scan(benchmarks, corpus, folder / "audit")


@pytest.fixture
def audit(tmp_path):
    """An audit whose benchmarks are not named like the tasks, so that only the questions can join them."""
    return scan(tmp_path, {"maths": "sums", "geography": "rivers"})


def scores_of(analysis, system):
    return {(row.benchmark, row.slice): (row.n, row.score) for row in analysis.scores if row.system == system}


def right_on_first(counts, items):
    """Give each system the first so many items right."""
    return {name: {id_: int(id_ < right) for id_ in range(items)} for name, right in counts.items()}


# Several tasks


def test_each_task_has_its_own_table_and_nothing_is_averaged(cli, run):
    result = cli("compare", run, "--json").json
    assert [(task["benchmark"], task["comparisons"][0]["difference"]) for task in result["tasks"]] == [
        ("rivers", pytest.approx(-0.25)),
        ("sums", pytest.approx(0.7)),
    ]
    assert result["scores"] == [row for task in result["tasks"] for row in task["scores"]]
    assert [(row["benchmark"], row["n"]) for row in result["comparisons"]] == [("rivers", 20), ("sums", 20)]
    shown = cli("compare", run).out
    assert re.findall("Scores on (.*):", shown) == ["rivers", "sums"]
    assert "On all 20 items of sums, strong (90.0%) beats weak (20.0%) by 70.0 points" in shown


def test_each_task_is_sliced_by_its_own_benchmark(run, audit):
    assert scores_of(integrity.compare(run, audit=audit), "strong") == {
        ("maths", "all"): (20, 0.9),
        ("maths", "clean"): (12, pytest.approx(10 / 12)),
        ("maths", "contaminated"): (8, 1),
        ("geography", "all"): (20, 0.25),
        ("geography", "clean"): (15, pytest.approx(5 / 15)),
        ("geography", "contaminated"): (5, 0),
    }


def test_benchmark_picks_one_task(run, audit):
    with_audit = integrity.compare(run, audit=audit, benchmark="maths")
    without_audit = integrity.compare(run, benchmark="sums")
    assert (with_audit.benchmark, with_audit.tasks, with_audit.scores[0].score) == ("maths", (), 0.9)
    assert (without_audit.benchmark, without_audit.tasks, without_audit.scores[0].score) == ("sums", (), 0.9)


def test_a_task_that_was_not_audited_gets_no_clean_slice(run, tmp_path):
    analysis = integrity.compare(run, audit=scan(tmp_path, {"maths": "sums"}))
    assert [slice_ for benchmark, slice_ in scores_of(analysis, "weak") if benchmark == "rivers"] == ["all"]
    assert any(warning.startswith("rivers: no benchmark of the audit") for warning in analysis.warnings)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"benchmark": "lakes"}, "no such task. Choose among rivers, sums"),
        ({"slices": [{"id": 0, "verdict": "clean"}]}, "--slices lists the items of one task"),
        ({"where": "platform=web"}, "the task rivers: "),
    ],
)
def test_what_fits_only_one_task_is_refused(run, keywords, message):
    with pytest.raises(integrity.InputError, match=message):
        integrity.compare(run, **keywords)


def test_an_audit_of_none_of_the_tasks_is_refused(run, tmp_path):
    with pytest.raises(integrity.InputError, match="none of the tasks rivers, sums"):
        integrity.compare(run, audit=scan(tmp_path, {"lakes": "lakes"}))


# What an audit keeps


def kept(audit):
    return [(entry["benchmark"], entry["family_size"]) for entry in report_json(audit)["analyses"]]


def report_json(audit):
    return json.loads(integrity.report(audit.path, format="json"))


def test_an_audit_keeps_the_latest_comparison_of_every_benchmark(run, audit):
    integrity.compare(run, audit=audit, benchmark="geography")
    integrity.compare(run, audit=audit, benchmark="maths")
    assert kept(audit) == [("maths", 3), ("geography", 3)]
    for report_format in ("html", "md", "tex"):
        report = integrity.report(audit, format=report_format)
        for benchmark, score in (("maths", "90.0 (69.9 to 97.2)"), ("geography", "25.0 (11.2 to 46.9)")):
            assert f"Scores on {benchmark}" in report and f"items of {benchmark}" in report and score in report

    integrity.compare(run, audit=audit, benchmark="maths", system="weak")
    assert kept(audit) == [("maths", 0), ("geography", 3)]
    assert report_json(audit)["analysis"]["benchmark"] == "maths"


def test_a_review_and_a_new_scan_remove_every_comparison(run, audit, tmp_path):
    integrity.compare(run, audit=audit)
    integrity.review(audit, threshold=0.9)
    assert kept(audit) == []
    integrity.compare(run, audit=audit.path)
    assert kept(scan(tmp_path, {"maths": "sums", "geography": "rivers"})) == []


def test_a_comparison_of_format_1_is_kept_until_it_must_have_been_replaced(run, audit):
    released = Path(__file__).parents[1] / "stored/1/audit/analyses/compare.json"
    put(audit.path / "analyses" / "compare.json", released.read_text())
    integrity.compare(run, audit=audit, benchmark="maths")
    assert kept(audit) == [("maths", 3), ("", 0)]
    assert "66.7 (20.8 to 93.9)" in integrity.report(audit, format="md")
    integrity.compare(run, audit=audit, benchmark="geography")
    assert kept(audit) == [("maths", 3), ("geography", 3)]


def test_a_saved_comparison_is_read_back_as_it_was(run, audit):
    analysis = integrity.compare(run, audit=audit, benchmark="maths")
    (read_back,) = map(saved.decoded, saved.benchmark_analyses(audit))
    assert (read_back.standings, read_back.settings) == (analysis.standings, analysis.settings)
    assert math.isnan(read_back.scores[0].llama2_z)


# Sentences and tables


def test_markdown_marks_the_best_and_those_that_it_beats(cli, run, audit):
    table = cli("compare", run, "--audit", audit.path, "--format", "md").out
    assert table.splitlines()[:5] == [
        "| System | geography: All | geography: Clean | geography: Cont. | maths: All | maths: Clean | maths: Cont. |",
        "| --- | --: | --: | --: | --: | --: | --: |",
        "| weak | **50.0** | **33.3** | **100.0** | 20.0† | 0.0† | 50.0 |",
        "| strong | 25.0 | **33.3** | 0.0 | **90.0** | **83.3** | **100.0** |",
        "| *Items* | 20 | 15 | 5 | 20 | 12 | 8 |",
    ]
    assert "Results on geography and maths (acc in %)" in table
    assert "†: significantly worse than the best (exact McNemar test, p \\< 0.05 with Holm's" in table


def test_the_table_and_the_sentences_follow_the_direction():
    scores = right_on_first({"bad": 16, "good": 2}, 20)
    analysis = integrity.compare(scores, benchmark="speech", lower_is_better=True, format="md")
    assert re.findall(r"\| (good|bad) \| (\S+)", analysis.table) == [("good", "**10.0**"), ("bad", "80.0†")]
    assert "Lower scores are better." in analysis.table
    assert "of speech, good (10.0%) beats bad (80.0%) by 70.0 points" in analysis.sentences[-1]


def test_dropped_items_are_disclosed_in_the_sentences_and_the_caption():
    scores = right_on_first({"whole": 10}, 40) | right_on_first({"partial": 20}, 20)
    analysis = integrity.compare(scores, format="tex")
    disclosure = "Of 40 items, only the 20 for which every system has a score are counted"
    assert disclosure in analysis.table and disclosure in " ".join(analysis.sentences)
    assert analysis.sentences[-1].startswith("On 20 of the 40 items, partial (100.0%) beats whole (50.0%)")


def test_the_caption_says_that_the_scan_was_incomplete(run, tmp_path):
    benchmark = put(tmp_path / "sums.jsonl", lines([{"question": question} for question in questions_of("sums")]))
    put(tmp_path / "corpus" / "whole.jsonl", lines([{"text": questions_of("sums")[0]}]))
    put(tmp_path / "corpus" / "cut.jsonl.gz", gzip.compress(lines([{"text": "a page"}]))[:-12])
    with pytest.warns(IncompleteWarning):
        audit = integrity.scan(benchmark, tmp_path / "corpus", tmp_path / "audit")
    analysis = integrity.compare(run, audit=audit, benchmark="sums", suspect="clean", format="md")
    for sentence in ("The scan was incomplete, so the clean items may", "Suspect items count as clean."):
        assert sentence in analysis.table and sentence in " ".join(analysis.sentences)


def test_the_finer_slices_and_the_score_without_the_leak_are_shown(cli):
    cli("demo")
    folder = Path("integrity-demo")
    arguments = [folder / "simulated-scores.csv", "--audit", folder / "audit"]
    arguments += ["--reference", folder / "simulated-references.csv"]
    parrot = next(row for row in cli("compare", *arguments, "--json").json["to_report"] if row["system"] == "parrot")
    estimate = f"{100 * parrot['without_leak']:.1f}"
    headings, _, _, of_parrot, sizes = cli("compare", *arguments, "--format", "md").out.splitlines()[:5]
    assert headings.endswith("| Cont. | Q only | Q+A | No leak | 95% CI |")
    assert f"| {estimate} |" in of_parrot and "| 16 | 3 | 13 |" in sizes
    shown = cli("compare", *arguments).out
    assert "question only (n = 3)" in shown and f"without the leak would be {estimate}%" in shown


def test_a_loss_below_one_is_no_percentage():
    records = [{"id": id_, "loss": 0.25 + id_ % 2 / 2} for id_ in range(10)]
    assert "scores 0.500 (" in integrity.compare(records, metric="loss").sentences[0]


def test_many_systems_are_ranked_in_groups_and_json_keeps_their_pairs(cli, tmp_path):
    counts = {"a": 100, "b": 99, "c": 60, "d": 59, "e": 58, "f": 10}
    records = [{"id": id_, **{name: int(id_ < right) for name, right in counts.items()}} for id_ in range(100)]
    scores = put(tmp_path / "scores.jsonl", lines(records))
    shown = cli("compare", scores).out
    ranking = re.findall(r"^ +(\d) +(\w) .*\) +(\d)$", shown, re.MULTILINE)
    assert ["".join(row) for row in ranking] == ["1a1", "2b1", "3c2", "4d2", "5e2", "6f3"]
    assert "a (100.0%) ranks first of 6 systems, and cannot be told apart from b (99.0%)" in shown
    assert "places 1 to 2; 3 to 5; 6." in shown and "a - b" not in shown
    assert "| d | 59.0† | 2 |" in cli("compare", scores, "--format", "md").out
    assert len(cli("compare", scores, "--json").json["comparisons"]) == 15


def test_names_stay_text_in_markdown():
    table = integrity.compare(right_on_first({AWKWARD_NAME: 5}, 10), benchmark="<b>|x", format="md").table
    assert r"| \[a\] \& b\_c 50% \$x\$ \#1 {\\input} \~^ \*\*b\*\* \| \<i\> 中 | 50.0 |" in table
    assert r"Results on \<b\>\|x " in table


def test_the_output_is_written_in_the_format_of_its_name(cli, run):
    outcome = cli("compare", run, "-o", run / "table.tex")
    assert outcome.out.endswith("table.tex\n")
    assert (run / "table.tex").read_text() == cli("compare", run, "--format", "tex", "--json").json["table"]
    assert cli("compare", run, "-o", run / "table.tex").code == 0


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--format", "html"], "Choose tex or md"),
        (["-o", "table.docx"], "End -o in .tex or .md"),
        (["-o", "scores.csv", "--format", "md"], "is the input"),
        (["-o", "paper.tex"], "is a whole LaTeX document"),
    ],
)
def test_a_bad_output_is_refused_and_nothing_is_lost(cli, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    files = {"scores.csv": "id,score\n1,1\n", "paper.tex": r"\documentclass{article}"}
    for name, text in files.items():
        put(tmp_path / name, text)
    outcome = cli("compare", "scores.csv", *flags)
    assert (outcome.code, message in outcome.err) == (2, True)
    assert {name: (tmp_path / name).read_text() for name in files} == files


# LaTeX

# These are the sizes of ACL's style. Computer Modern is wider than its Times, so it is the harder font to fit.
PAPER = r"""\documentclass[11pt,a4paper,twocolumn]{article}
\usepackage[margin=2.5cm,columnsep=0.6cm]{geometry}
\usepackage{booktabs}
\begin{document}
\typeout{The column is \the\columnwidth}
%s
\end{document}
"""
LONG_NAMES = [
    "meta-llama/Meta-Llama-3.1-405B-Instruct-FP8-dynamic",
    "WWWMMM" * 8,
    "(ours) with retrieval",
    "*starred",
    AWKWARD_NAME,
]


def random_scores(names, rng, largest=1):
    """Score each system on 1,200 items: right or wrong, or else with numbers of up to the largest size."""
    scores = {}
    for position, name in enumerate(names):
        draws = rng.random(1200)
        values = (draws > position / len(names)).astype(int) if largest == 1 else largest * draws
        scores[name] = dict(enumerate(values.tolist()))
    return scores


def hard_tables(run, audit, folder):
    rng = np.random.default_rng(0)
    slices = [{"id": id_, "verdict": "contaminated" if id_ % 3 else "clean"} for id_ in range(1200)]
    many = [f"{LONG_NAMES[0]}-{number}" if number % 9 == 0 else f"model-{number}" for number in range(45)]
    for model, name in zip(RIGHT, LONG_NAMES, strict=False):
        for task in ("a_task_with_a_very_long_name_indeed_5shot_cot", "W" * 30, "x", "y"):
            rows = [
                {"doc_id": id_, "doc": {"question": question}, "metrics": ["acc"], "acc": float(id_ < len(name) / 3)}
                for id_, question in enumerate(questions_of(task))
            ]
            put(run / model / f"samples_{task}_{TIME}.jsonl", lines(rows))
    comparisons = [
        ({name: run / model for model, name in zip(RIGHT, LONG_NAMES, strict=False)}, {"audit": audit}),
        (run, {"audit": audit}),
        (random_scores(LONG_NAMES[:4], rng), {"slices": slices, "benchmark": AWKWARD_NAME + "W" * 40}),
        (random_scores(LONG_NAMES, rng), {"slices": slices, "benchmark": "errors", "lower_is_better": True}),
        (random_scores(LONG_NAMES[1:4], rng, -900_000), {"slices": slices, "benchmark": "wide", "test": "t"}),
        (random_scores(many, rng), {"slices": slices, "benchmark": "many"}),
        (random_scores(["(short)", "*b", "[c]"], rng), {"benchmark": "short"}),
    ]
    for number, (scores, keywords) in enumerate(comparisons):
        integrity.compare(scores, **keywords, output=folder / f"table{number}.tex")
        yield rf"\input{{table{number}}}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_every_table_fits_a_column_and_a_page_of_an_acl_paper(run, audit, tmp_path):
    if subprocess.run(["kpsewhich", "booktabs.sty"], capture_output=True).returncode:
        pytest.skip("booktabs is not installed")
    put(tmp_path / "paper.tex", PAPER % "\n".join(hard_tables(run, audit, tmp_path)))
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    assert "The column is 219.0" in done.stdout
    assert (
        re.findall("(?:Overfull|.*too large|Missing character).*", (tmp_path / "paper.log").read_text("latin-1")) == []
    )
    assert (tmp_path / "table2.tex").read_text().count(r"\toprule") == 1
    of_many = (tmp_path / "table5.tex").read_text()
    assert r"\label{tab:compare-many}" in of_many and "continued" in of_many
    assert len(re.findall(r"^\\raggedright", of_many, re.MULTILINE)) == 45
