"""Real runs' scores, read by the product and held against reference values that were computed without it.

These tests are skipped where the real data is absent. The other files here test the same readers on invented logs.
"""

import json
import re
from functools import cache

import pyarrow as pa
import pytest

import integrity
from tests.samples import DATA, SHARED, needs_data

pytestmark = needs_data
RESULTS = DATA / "results"
WMT = RESULTS / "wmt24_en-de"
WMT_DOCUMENTS = WMT / "documents" / "en-de.docs"
LIVECODEBENCH = RESULTS / "livecodebench" / "performances_generation.json.gz"
LEETCODE_BY_DATE = {"where": "platform=leetcode", "date_column": "date", "date": "2023-09-01"}
GSM8K_ITEMS = 1319
RESAMPLES = 9999

# Where each table stands among the reference values: its section, and its position in that section.
REFERENCE_TABLES = {
    "gsm8k scores": (1, 0),
    "gsm8k pairs": (1, 1),
    "harness pairs": (2, 0),
    "placebo gaps": (3, 0),
    "placebo effects": (3, 1),
    "livecodebench effects": (4, 0),
    "livecodebench pairs": (4, 1),
    "wmt scores": (5, 0),
    "wmt pairs": (5, 1),
    "wmt sentence pair": (5, 3),
}


def reference(name):
    """Return the rows of a Markdown table of reference values, with its numbers as numbers."""
    section, position = REFERENCE_TABLES[name]
    text = (SHARED / "notes" / "statistics-reference.md").read_text().split("\n## ")[section]
    _header, _rule, *lines = re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE)[position].splitlines()
    rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]
    return [[float(cell) if re.fullmatch(r"[-\d.e]+", cell) else cell for cell in row] for row in rows]


def close(expected):
    return pytest.approx(expected, rel=1e-7, abs=0)


def test_gsm8k_intervals_paired_tests_and_corrections():
    solutions = RESULTS / "gsm8k" / "example_model_solutions.jsonl.gz"
    by_holm = integrity.compare(solutions)
    by_bh = integrity.compare(solutions, correction="bh")
    by_t = integrity.compare(solutions, test="t")
    for score, (name, *expected) in zip(by_holm.scores, reference("gsm8k scores"), strict=True):
        assert score.system == name
        assert [score.score * GSM8K_ITEMS, score.ci_low, score.ci_high] == close(expected)
    pairs = zip(by_holm.comparisons, by_bh.comparisons, by_t.comparisons, reference("gsm8k pairs"), strict=True)
    for holm, bh, t, (a, b, a_only, b_only, *expected) in pairs:
        assert (holm.a, holm.b, holm.difference) == (a, b, close((a_only - b_only) / GSM8K_ITEMS))
        assert [holm.p, holm.p_adjusted, bh.p_adjusted, t.p, holm.ci_low, holm.ci_high] == close(expected)


def test_mcnemar_on_pairs_of_harness_logs():
    evalplus = [RESULTS / "evalplus" / "llama3-exp" / name for name in ("70B-instruct-base", "8b-instruct-base")]
    lighteval = [RESULTS / "lighteval" / name for name in ("gpt-5.2", "gemini-3-flash-preview")]
    lm_eval = [RESULTS / "lm_eval" / "replayed" / f"replay__{name}" for name in ("6b_verification", "175b_finetuning")]
    analyses = [
        integrity.compare(evalplus, metric="base"),
        integrity.compare(evalplus),
        integrity.compare(lighteval),
        integrity.compare(lm_eval),
    ]
    for analysis, (_, n, a_right, b_right, _, _, p) in zip(analyses, reference("harness pairs"), strict=True):
        (comparison,) = analysis.comparisons
        assert [score.score * n for score in analysis.scores] == close([a_right, b_right])
        assert [comparison.n, comparison.p] == close([n, p])


def test_flagging_the_easy_items_makes_gaps_but_hardly_any_advantage():
    """This is a placebo: the items with short solutions are called contaminated, for 41 models."""
    items = map(json.loads, (DATA / "benchmarks" / "gsm8k" / "test.jsonl").read_text().splitlines())
    slices = [
        {"id": row, "verdict": "contaminated" if item["answer"].count("\n") <= 2 else "clean"}
        for row, item in enumerate(items)
    ]
    table = RESULTS / "gsm8k" / "41_models.csv"
    analysis = integrity.compare(table, slices=slices, reference=table, correction="none")
    gaps = {gap.system: gap for gap in analysis.gaps}
    effects = {effect.system: effect for effect in analysis.effects}
    for name, _, _, *expected in reference("placebo gaps"):
        gap = gaps[name]
        assert [gap.naive_p, gap.ci_low, gap.ci_high, gap.all_minus_clean] == close(expected)
    for name, *odds, panel_t, panel_p in reference("placebo effects"):
        effect = effects[name]
        assert [effect.odds_ratio, effect.ci_low, effect.ci_high, effect.mantel_haenszel_p] == close(odds)
        assert [effect.panel_t, effect.panel_p] == close([panel_t, panel_p])
    assert len(effects) == 41
    assert sum(effect.verdict == "advantage" for effect in effects.values()) <= 2


def test_two_models_have_an_advantage_on_livecodebenchs_older_problems():
    document = json.loads(pa.input_stream(LIVECODEBENCH).read())
    earliest_problem = min(row["date"] for row in document["performances"])
    older_models = [model["model_repr"] for model in document["models"] if model["release_date"] < earliest_problem]
    rows = reference("livecodebench effects")
    systems = [name for name, *_ in rows]
    analysis = integrity.compare(LIVECODEBENCH, system=systems, reference=older_models, **LEETCODE_BY_DATE)
    scores = {(score.system, score.slice): score.score for score in analysis.scores}
    for gap, effect, (name, before, after, *tests) in zip(analysis.gaps, analysis.effects, rows, strict=True):
        assert [scores[name, "contaminated"], scores[name, "clean"]] == close([before, after])
        assert [gap.naive_p, effect.odds_ratio, effect.mantel_haenszel_p, effect.panel_p] == close(tests)
    assert [effect.verdict for effect in analysis.effects] == ["advantage", "advantage", "no_evidence", "no_evidence"]


def test_a_lead_on_livecodebench_changes_between_the_slices():
    by_t, by_rank = (
        integrity.compare(LIVECODEBENCH, system=["DSCoder-33b-Ins", "GPT-4-0613"], test=test, **LEETCODE_BY_DATE)
        for test in ("t", "wilcoxon")
    )
    t_tests = {comparison.slice: comparison for comparison in by_t.comparisons}
    rank_tests = {comparison.slice: comparison for comparison in by_rank.comparisons}
    slices = ("all", "contaminated", "clean")
    for name, (_, *expected, _, rank_p, _) in zip(slices, reference("livecodebench pairs"), strict=True):
        t_test = t_tests[name]
        assert [t_test.n, t_test.difference, t_test.ci_low, t_test.ci_high, t_test.p] == close(expected)
        assert rank_tests[name].p == close(rank_p)
    assert [by_t.rankings[0].change, by_t.rankings[0].p] == close([0.3810498883, 1.298875584e-08])


@cache
def compare_on_wmt(*systems, golds=("B",), **flags):
    outputs = [WMT / "system-outputs" / f"{name}.txt" for name in systems]
    return integrity.compare(outputs, gold=[WMT / "references" / f"en-de.ref{name}.txt" for name in golds], **flags)


def within_monte_carlo_error(p):
    """Allow four standard errors, and two resamples more for a p near zero."""
    return pytest.approx(p, abs=4 * (p * (1 - p) / RESAMPLES) ** 0.5 + 2e-4)


@pytest.mark.parametrize(("metric", "column"), [("bleu", 1), ("chrf", 2)])
def test_wmt_scores_and_randomisation_by_segment_and_by_document(metric, column):
    names = [name for name, *_ in reference("wmt scores")]
    by_segment = compare_on_wmt(*names, metric=metric)
    by_document = compare_on_wmt(*names, metric=metric, group=WMT_DOCUMENTS)
    assert [score.score for score in by_segment.scores] == close([row[column] for row in reference("wmt scores")])
    assert (by_document.comparisons[0].n, by_document.comparisons[0].units) == (997, 170)
    pairs = [row for row in reference("wmt pairs") if row[0].lower().startswith(metric)]
    for position, (_, _, _, _, segment_p, document_p, *_) in enumerate(pairs):
        assert by_segment.comparisons[position].p == within_monte_carlo_error(segment_p)
        assert by_document.comparisons[position].p == within_monte_carlo_error(document_p)


def test_wmt_bleu_against_two_references():
    rows = reference("wmt scores")
    analysis = compare_on_wmt(*(name for name, *_ in rows), golds=("A", "B"))
    assert [score.score for score in analysis.scores] == close([row[3] for row in rows])


def test_wmt_sentence_scores_by_t_by_rank_and_by_document():
    ((difference, _, t_p, _, rank_p, _, clustered_p),) = reference("wmt sentence pair")
    by_t, by_rank, by_document = (
        compare_on_wmt("Claude-3.5", "GPT-4", metric="sentence-chrf", **flags).comparisons[0]
        for flags in ({"test": "t"}, {"test": "wilcoxon"}, {"test": "t", "group": WMT_DOCUMENTS})
    )
    assert [by_t.difference, by_t.p, by_rank.p, by_document.p] == close([difference, t_p, rank_p, clustered_p])


@pytest.mark.parametrize("test", [None, "bootstrap"])
def test_wmts_two_identical_submissions_do_not_differ(test):
    assert compare_on_wmt("CycleL", "CycleL2", test=test).comparisons[0].p == 1


LOGS = [
    path
    for harness in ("evalplus", "helm", "inspect", "lighteval", "lm_eval")
    for path in sorted((RESULTS / harness).rglob("*"))
    if path.suffix in (".json", ".jsonl", ".gz", ".eval", ".parquet")
]
FOLDERS_OF_LM_EVAL_EXCERPTS = ("every_eval_ever", "olot", "pyfade")
MARKS_OF_UNSCORED_LOGS = ("no-samples", "dPiJifo")


@pytest.mark.parametrize("path", LOGS, ids=lambda path: str(path.relative_to(RESULTS))[-70:])
def test_every_log_loads_or_says_why_not(path):
    if any(mark in path.name for mark in MARKS_OF_UNSCORED_LOGS):
        with pytest.raises(integrity.InputError, match="holds no per-item scores"):
            integrity.compare(path)
        return
    analysis = integrity.compare(path)
    warnings = " ".join(analysis.warnings)
    assert analysis.scores[0].n
    assert "but its items give" not in warnings
    is_excerpt = "lm_eval" in path.parts and any(folder in path.parts for folder in FOLDERS_OF_LM_EVAL_EXCERPTS)
    assert bool(re.search(r"holds \d+ samples of the [\d,]+", warnings)) == is_excerpt
