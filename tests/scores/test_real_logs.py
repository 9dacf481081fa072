"""The reference values of ../shared/notes/statistics-reference.md, through the product's own readers."""

import json
import re
from functools import cache

import pyarrow as pa
import pytest

import integrity
from tests.samples import DATA, SHARED, needs_data

pytestmark = needs_data
RESULTS = DATA / "results"
WMT, LIVE = RESULTS / "wmt24_en-de", RESULTS / "livecodebench" / "performances_generation.json.gz"
LEETCODE = {"where": "platform=leetcode", "date_column": "date", "date": "2023-09-01"}


def reference(section, number):
    """The rows of a section's table, with numbers as numbers."""
    text = (SHARED / "notes" / "statistics-reference.md").read_text().split("\n## ")[section]
    rows = [
        [cell.strip() for cell in line.strip("|").split("|")]
        for line in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE)[number].splitlines()[2:]
    ]
    return [[float(cell) if re.fullmatch(r"[-\d.e]+", cell) else cell for cell in row] for row in rows]


def close(expected):
    return pytest.approx(expected, rel=1e-7, abs=0)


def test_section_1():
    holm, bh, by_t = (
        integrity.compare(RESULTS / "gsm8k" / "example_model_solutions.jsonl.gz", **flags)
        for flags in ({}, {"correction": "bh"}, {"test": "t"})
    )
    for own, (name, correct, low, high) in zip(holm.scores, reference(1, 0), strict=True):
        assert (own.system, [own.score * 1319, own.ci_low, own.ci_high]) == (name, close([correct, low, high]))
    for first, second, third, (a, b, a_only, b_only, *expected) in zip(
        holm.comparisons, bh.comparisons, by_t.comparisons, reference(1, 1), strict=True
    ):
        assert (first.a, first.b, first.difference) == (a, b, close((a_only - b_only) / 1319))
        assert [first.p, first.p_adjusted, second.p_adjusted, third.p, first.ci_low, first.ci_high] == close(expected)


def test_section_2():
    plus = [RESULTS / "evalplus" / "llama3-exp" / name for name in ("70B-instruct-base", "8b-instruct-base")]
    runs = [
        integrity.compare(plus, metric="base"),
        integrity.compare(plus),
        integrity.compare([RESULTS / "lighteval" / name for name in ("gpt-5.2", "gemini-3-flash-preview")]),
        integrity.compare(
            [RESULTS / "lm_eval" / "replayed" / f"replay__{name}" for name in ("6b_verification", "175b_finetuning")]
        ),
    ]
    for analysis, (_, n, a, b, _, _, p) in zip(runs, reference(2, 0), strict=True):
        assert [
            analysis.comparisons[0].n,
            *(own.score * n for own in analysis.scores),
            analysis.comparisons[0].p,
        ] == close([n, a, b, p])


def test_section_3_and_the_placebo():
    items = map(json.loads, (DATA / "benchmarks" / "gsm8k" / "test.jsonl").read_text().splitlines())
    slices = [
        {"id": row, "verdict": "contaminated" if item["answer"].count("\n") <= 2 else "clean"}
        for row, item in enumerate(items)
    ]
    table = RESULTS / "gsm8k" / "41_models.csv"
    analysis = integrity.compare(table, slices=slices, reference=table, correction="none")
    gaps, effects = ({entry.system: entry for entry in entries} for entries in (analysis.gaps, analysis.effects))
    for name, _, _, *expected in reference(3, 0):
        assert [gaps[name].naive_p, gaps[name].ci_low, gaps[name].ci_high, gaps[name].all_minus_clean] == close(
            expected
        )
    for name, *expected in reference(3, 1):
        own = effects[name]
        assert [own.odds_ratio, own.ci_low, own.ci_high, own.mantel_haenszel_p, own.panel_t, own.panel_p] == close(
            expected
        )
    assert len(effects) == 41
    assert sum(effect.verdict == "advantage" for effect in effects.values()) <= 2


def test_section_4():
    document = json.loads(pa.input_stream(LIVE).read())
    earliest = min(row["date"] for row in document["performances"])
    older = [model["model_repr"] for model in document["models"] if model["release_date"] < earliest]
    rows = reference(4, 0)
    analysis = integrity.compare(LIVE, system=[row[0] for row in rows], reference=older, **LEETCODE)
    scores = {(own.system, own.slice): own.score for own in analysis.scores}
    for gap, effect, (name, *expected) in zip(analysis.gaps, analysis.effects, rows, strict=True):
        assert [
            scores[name, "contaminated"],
            scores[name, "clean"],
            gap.naive_p,
            effect.odds_ratio,
            effect.mantel_haenszel_p,
            effect.panel_p,
        ] == close(expected)
    assert [effect.verdict for effect in analysis.effects] == ["advantage", "advantage", "no_evidence", "no_evidence"]

    by_t, by_rank = (
        integrity.compare(LIVE, system=["DSCoder-33b-Ins", "GPT-4-0613"], test=test, **LEETCODE)
        for test in ("t", "wilcoxon")
    )
    for at, (_, n, difference, low, high, p, _, rank_p, _) in zip((0, 2, 1), reference(4, 1), strict=True):
        own = by_t.comparisons[at]
        assert [own.n, own.difference, own.ci_low, own.ci_high, own.p, by_rank.comparisons[at].p] == close(
            [n, difference, low, high, p, rank_p]
        )
    assert [by_t.rankings[0].change, by_t.rankings[0].p] == close([0.3810498883, 1.298875584e-08])


@cache
def wmt(*systems, golds=("B",), **flags):
    outputs = [WMT / "system-outputs" / f"{name}.txt" for name in systems]
    return integrity.compare(outputs, gold=[WMT / "references" / f"en-de.ref{name}.txt" for name in golds], **flags)


@pytest.mark.parametrize(("metric", "column"), [("bleu", 1), ("chrf", 2)])
def test_section_5(metric, column):
    systems = reference(5, 0)
    names = [row[0] for row in systems]
    by_segment, by_document = (
        wmt(*names, metric=metric, group=group) for group in (None, WMT / "documents" / "en-de.docs")
    )
    assert [own.score for own in by_segment.scores] == close([row[column] for row in systems])
    assert (by_document.comparisons[0].n, by_document.comparisons[0].units) == (997, 170)
    rows = [row for row in reference(5, 1) if row[0].lower().startswith(metric)]
    for at, row in enumerate(rows):
        for ours, theirs in ((by_segment.comparisons[at].p, row[4]), (by_document.comparisons[at].p, row[5])):
            assert ours == pytest.approx(theirs, abs=4 * (theirs * (1 - theirs) / 9999) ** 0.5 + 2e-4)


def test_section_5_two_references_sentences_and_identical_systems():
    assert [own.score for own in wmt(*(row[0] for row in reference(5, 0)), golds=("A", "B")).scores] == close(
        [row[3] for row in reference(5, 0)]
    )
    ((difference, _, t_p, _, rank_p, _, clustered_p),) = reference(5, 3)
    flags = ({"test": "t"}, {"test": "wilcoxon"}, {"test": "t", "group": WMT / "documents" / "en-de.docs"})
    found = [wmt("Claude-3.5", "GPT-4", metric="sentence-chrf", **own).comparisons[0] for own in flags]
    assert [found[0].difference, found[0].p, found[2].p] == close([difference, t_p, clustered_p])
    assert found[1].p == close(rank_p)
    assert [wmt("CycleL", "CycleL2", test=test).comparisons[0].p for test in (None, "bootstrap")] == [1, 1]


LOGS = [
    path
    for tool in ("evalplus", "helm", "inspect", "lighteval", "lm_eval")
    for path in sorted((RESULTS / tool).rglob("*"))
    if path.suffix in (".json", ".jsonl", ".gz", ".eval", ".parquet")
]
EXCERPTS = ("every_eval_ever", "olot", "pyfade")


@pytest.mark.parametrize("path", LOGS, ids=lambda path: str(path.relative_to(RESULTS))[-70:])
def test_every_log_loads_or_says_why_not(path):
    if "no-samples" in path.name or "dPiJifo" in path.name:
        with pytest.raises(integrity.InputError, match="holds no per-item scores"):
            integrity.compare(path)
        return
    analysis = integrity.compare(path)
    warnings = " ".join(analysis.warnings)
    assert analysis.scores[0].n
    assert "but the mean" not in warnings
    is_excerpt = "lm_eval" in path.parts and any(name in path.parts for name in EXCERPTS)
    assert bool(re.search(r"holds \d+ samples of the [\d,]+", warnings)) == is_excerpt


def test_a_log_whose_stated_mean_is_wrong_gets_a_warning(tmp_path):
    log = json.loads((RESULTS / "inspect" / "every_eval_ever" / "data_arc_qwen.json").read_text())
    log["results"]["scores"][0]["metrics"]["accuracy"]["value"] = 0.9
    (tmp_path / "log.json").write_text(json.dumps(log))
    assert (
        "states choice = 0.9, but the mean of its items is 0.333333"
        in integrity.compare(tmp_path / "log.json").warnings[0]
    )
