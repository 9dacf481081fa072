"""Words the caption of a paper's table: what the numbers are, what each mark means, and what was left out."""

from collections.abc import Iterator, Sequence

from integrity.comparison.results import Analysis, Correction, EffectVerdict, PairTest, Slice
from integrity.reporting.paper.table import (
    ADVANTAGE_MARK,
    GROUP_HEADING,
    SLICE_HEADINGS,
    WITHOUT_LEAK_HEADING,
    WORSE_MARK,
    PaperTable,
)
from integrity.reporting.wording.items import left_out_sentences, of_benchmark
from integrity.reporting.wording.scale import Scale
from integrity.reporting.wording.scoring import scoring_sentences
from integrity.reporting.wording.standings import listed
from integrity.stats.multiple import CORRECTION_NAMES

_TEST_NAMES = {
    PairTest.MCNEMAR: "exact McNemar test",
    PairTest.RANDOMISATION: "paired randomisation test",
    PairTest.BOOTSTRAP: "one-sided paired bootstrap",
    PairTest.T: "paired t-test",
    PairTest.WILCOXON: "Wilcoxon signed-rank test",
    PairTest.CROSSED: "t-test over items and prompts",
}


def caption(analyses: Sequence[Analysis], table: PaperTable) -> str:
    """Explain only what the table has."""
    sentences = [
        _subject(analyses),
        *_headings(analyses, table),
        *_marks(analyses, table),
        *_disclosures(analyses),
    ]
    return " ".join(sentences)


def _subject(analyses: Sequence[Analysis]) -> str:
    benchmarks_by_metric: dict[str, list[str]] = {}
    for analysis in analyses:
        benchmarks_by_metric.setdefault(Scale(analysis).metric, []).append(analysis.benchmark)
    if len(analyses) == 1:
        ((metric, (benchmark,)),) = benchmarks_by_metric.items()
        return f"Results on {benchmark} ({metric})." if benchmark else f"Results ({metric})."
    phrases = [f"on {_all_named(names)} ({metric})" for metric, names in benchmarks_by_metric.items()]
    return f"Results {'; '.join(phrases)}."


def _all_named(benchmarks: Sequence[str]) -> str:
    """List every name, since a caption that left one out would leave its columns unexplained."""
    return listed([", ".join(benchmarks[:-1]), benchmarks[-1]] if len(benchmarks) > 1 else benchmarks)


def _headings(analyses: Sequence[Analysis], table: PaperTable) -> Iterator[str]:
    headings = {column.heading for column in table.columns}
    meanings = {
        SLICE_HEADINGS[Slice.CONTAMINATED]: "contaminated items",
        SLICE_HEADINGS[Slice.QUESTION_ONLY]: "those whose question alone leaked",
        SLICE_HEADINGS[Slice.QUESTION_WITH_ANSWER]: "those whose answer leaked too",
        WITHOUT_LEAK_HEADING: "the score on all items without the leak, estimated from reference systems",
        f"{Scale(analyses[0]).level} CI": "the confidence interval of the column to its left",
        GROUP_HEADING: "systems that share a number cannot be told apart in the column to its left, and 1 is best",
    }
    yield from (f"{heading}: {meaning}." for heading, meaning in meanings.items() if heading in headings)
    if GROUP_HEADING in headings:
        of_first = of_benchmark(analyses[0]) if len(analyses) > 1 else ""
        yield f"Systems are ranked on all items{of_first}."
    if any(map(_has_items_in_neither_slice, analyses)):
        yield "Items that are known to be neither clean nor contaminated count under All only."


def _has_items_in_neither_slice(analysis: Analysis) -> bool:
    sizes = {scored.slice: scored.n for scored in analysis.scores}
    on_all = sizes.pop(Slice.ALL)
    return 0 < sum(sizes.values()) < on_all


def _marks(analyses: Sequence[Analysis], table: PaperTable) -> Iterator[str]:
    marks = {mark for column in table.columns for cell in column.cells.values() for mark in cell.marks}
    if any(analysis.comparisons for analysis in analyses):
        yield "Bold: the best in its column."
        if WORSE_MARK in marks:
            yield f"{WORSE_MARK}: significantly worse than the best ({_tests(analyses, table)})."
        else:
            yield f"No system is significantly worse than the best ({_tests(analyses, table)})."
    if ADVANTAGE_MARK in marks:
        effects = [effect for analysis in analyses for effect in (*analysis.effects, *analysis.finer.effects)]
        is_suggestive = any(effect.suggestive and effect.verdict == EffectVerdict.ADVANTAGE for effect in effects)
        reservation = ", though this is only suggestive" if is_suggestive else ""
        yield f"{ADVANTAGE_MARK}: a significant advantage on leaked items against reference systems{reservation}."


def _tests(analyses: Sequence[Analysis], table: PaperTable) -> str:
    settings = analyses[0].settings
    tests = dict.fromkeys(comparison.test for analysis in analyses for comparison in analysis.comparisons)
    unit = " on groups of items" if settings.group else ""
    family = " within each benchmark" if len(analyses) > 1 else f" over a family of {analyses[0].family_size:,}"
    if any(column.heading == SLICE_HEADINGS[Slice.QUESTION_ONLY] for column in table.columns):
        family += f", and of {analyses[0].finer.family_size:,} for Q only and Q+A"
    correction = CORRECTION_NAMES[settings.correction] + ("" if settings.correction == Correction.NONE else family)
    test_and_level = f"{' or '.join(_TEST_NAMES[test] for test in tests)}{unit}, p < {settings.alpha:g}"
    is_lone_test = len(analyses) == 1 and analyses[0].family_size == 1
    return test_and_level if is_lone_test else f"{test_and_level} with {correction}"


def _disclosures(analyses: Sequence[Analysis]) -> Iterator[str]:
    """Give each sentence once, after the names of its benchmarks unless it holds for them all."""
    benchmarks_by_sentence: dict[str, list[str]] = {}
    for analysis in analyses:
        by_rule = [f"Items are sliced by the published rule {analysis.rule}."] if analysis.rule else []
        for sentence in (*scoring_sentences(analysis), *left_out_sentences(analysis), *analysis.caveats, *by_rule):
            benchmarks_by_sentence.setdefault(sentence, []).append(analysis.benchmark)
    for sentence, benchmarks in benchmarks_by_sentence.items():
        if len(benchmarks) == len(analyses):
            yield sentence
        else:
            yield f"On {_all_named(benchmarks)}: {sentence[0].lower()}{sentence[1:]}"
