"""Shows an analysis in the terminal: a table for each question, and then the sentences for a paper."""

import math
from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from integrity.cli.views.grid import grid
from integrity.comparison.results import Analysis, Comparison, EffectVerdict, PairVerdict, RankingVerdict, Slice
from integrity.formatting import one_line
from integrity.reporting.score_table import finer_score_table, score_table
from integrity.reporting.table import Table
from integrity.reporting.wording.comparison import family_text, odds_text, p_text
from integrity.reporting.wording.items import has_both_finer_slices, slice_name
from integrity.reporting.wording.scale import Scale
from integrity.reporting.wording.standings import has_many_systems, listed, orders_summary, ranked_systems

_MOST_REVERSALS_SHOWN = 10


def summary(analysis: Analysis) -> Iterator[RenderableType]:
    """Lay out each task's analysis in turn."""
    for position, of_one_task in enumerate(analysis.tasks or [analysis]):
        if position:
            yield Text()
        yield from _summary_of_task(of_one_task)


def _summary_of_task(analysis: Analysis) -> Iterator[RenderableType]:
    """Leave out the sections that have nothing to show."""
    scale = Scale(analysis)
    for section in _SECTIONS:
        if blocks := list(section(analysis, scale)):
            yield from blocks
            yield Text()
    yield _title("For the paper")
    for sentence in analysis.sentences:
        yield Text(one_line(sentence))


def _title(text: str) -> Text:
    return Text(one_line(text), "bold")


def _unscaled(value: float, format_spec: str) -> str:
    return "n/a" if math.isnan(value) else format(value, format_spec)


def _in_words(verdict: PairVerdict | EffectVerdict) -> str:
    return verdict.replace("_", " ")


def _titled(table: Table) -> Iterator[RenderableType]:
    yield _title(table.title)
    yield grid(table.headings, table.rows)
    if table.note:
        yield Text(table.note, "dim")


def _scores(analysis: Analysis, scale: Scale) -> Iterator[RenderableType]:
    yield from _titled(score_table(analysis))


def _finer_scores(analysis: Analysis, scale: Scale) -> Iterator[RenderableType]:
    if has_both_finer_slices(analysis):
        yield from _titled(finer_score_table(analysis))
    elif analysis.finer.scores:
        part = analysis.finer.scores[0]
        contaminated = next(score.n for score in analysis.scores if score.slice == Slice.CONTAMINATED)
        if part.n == contaminated:
            yield Text(f"Every contaminated item is in the slice {slice_name(part.slice)}.", "dim")
        else:
            share = f"Of the {contaminated:,} contaminated items, the slice {slice_name(part.slice)} has {part.n:,}."
            yield Text(f"{share} Whether the others' answers leaked is not known.", "dim")


def _to_report(analysis: Analysis, scale: Scale) -> Iterator[RenderableType]:
    if not analysis.to_report:
        return
    if all(math.isnan(reported.without_leak) for reported in analysis.to_report):
        yield Text("The score to report is that on the clean items.", "dim")
        return
    ranked = ranked_systems(analysis)
    yield _title("The score to report")
    rows = [
        [
            reported.system,
            scale.with_span(reported.score, reported.ci_low, reported.ci_high),
            scale.with_span(reported.without_leak, reported.without_leak_low, reported.without_leak_high),
        ]
        for reported in sorted(analysis.to_report, key=lambda reported: ranked.index(reported.system))
    ]
    yield grid(["system", ">clean", ">all, estimated without the leak"], rows)


def _gaps(analysis: Analysis, scale: Scale) -> Iterator[RenderableType]:
    if not analysis.gaps:
        return
    ranked = ranked_systems(analysis)
    llama2_z = {(scored.system, scored.slice): scored.llama2_z for scored in analysis.scores}
    yield _title("Gaps between the slices: descriptions, not tests, since leaked items tend to be easier")
    headings = [
        "system",
        ">contaminated - clean",
        ">all - clean",
        ">GPT-3 relative",
        ">Llama 2 Z, clean",
        ">Z, contaminated",
    ]
    rows = [
        [
            gap.system,
            scale.with_span(gap.difference, gap.ci_low, gap.ci_high, "+"),
            scale.number(gap.all_minus_clean, "+"),
            _unscaled(gap.gpt3_relative, "+.1%"),
            _unscaled(llama2_z[gap.system, Slice.CLEAN], "+.2f"),
            _unscaled(llama2_z[gap.system, Slice.CONTAMINATED], "+.2f"),
        ]
        for gap in sorted(analysis.gaps, key=lambda gap: ranked.index(gap.system))
    ]
    yield grid(headings, rows)


def _comparisons(analysis: Analysis, scale: Scale) -> Iterator[RenderableType]:
    if not analysis.comparisons:
        return
    tests = ", ".join(dict.fromkeys(comparison.test for comparison in analysis.comparisons))
    yield _title(f"Pairs: {tests}; {family_text(analysis)}")
    if has_many_systems(analysis):
        yield Text("The groups above sum the pairs up. --json has every pair, and --system narrows the family.", "dim")
        return
    shown = [*analysis.comparisons]
    if has_both_finer_slices(analysis):
        shown += analysis.finer.comparisons
    rows = [
        [
            comparison.a,
            comparison.b,
            slice_name(comparison.slice),
            scale.with_span(comparison.difference, comparison.ci_low, comparison.ci_high, "+"),
            _unscaled(comparison.correlation, ".2f"),
            p_text(comparison.p),
            p_text(comparison.p_adjusted),
            _verdict_with_power(comparison, scale),
        ]
        for comparison in shown
    ]
    yield grid(["a", "b", "slice", ">a - b", ">r", ">p", ">adjusted", "verdict"], rows)
    if has_both_finer_slices(analysis):
        yield Text("The slices by what leaked are a family of their own.", "dim")


def _verdict_with_power(comparison: Comparison, scale: Scale) -> str:
    if comparison.verdict == PairVerdict.INCONCLUSIVE and not math.isnan(comparison.minimum_detectable):
        if scale.in_percent and comparison.minimum_detectable > 1:
            return "inconclusive (too few items)"
        return f"inconclusive (can detect {scale.number(comparison.minimum_detectable)})"
    return _in_words(comparison.verdict)


def _rankings(analysis: Analysis, scale: Scale) -> Iterator[RenderableType]:
    if not analysis.rankings:
        return
    yield _title("Does the ranking survive on clean items?")
    shown = analysis.rankings
    if has_many_systems(analysis):
        yield Text(one_line(orders_summary(analysis)))
        reversals = [ranking for ranking in shown if ranking.verdict == RankingVerdict.REVERSED]
        shown = tuple(sorted(reversals, key=lambda ranking: -abs(ranking.clean_difference))[:_MOST_REVERSALS_SHOWN])
        if not shown:
            return
        yield Text("The largest reversals:", "dim")
    rows = [
        [
            ranking.a,
            ranking.b,
            scale.number(ranking.clean_difference, "+"),
            ranking.verdict,
            scale.with_span(ranking.change, ranking.ci_low, ranking.ci_high, "+"),
            p_text(ranking.p_adjusted),
        ]
        for ranking in shown
    ]
    yield grid(["a", "b", ">clean a - b", "order", ">change on contaminated", ">adjusted p"], rows)


def _effects(analysis: Analysis, scale: Scale) -> Iterator[RenderableType]:
    if all(scored.slice == Slice.ALL for scored in analysis.scores):
        return
    yield _title("Did contamination help?")
    finer_effects = analysis.finer.effects if has_both_finer_slices(analysis) else ()
    rows = [
        [
            effect.system,
            slice_name(effect.slice),
            odds_text(effect),
            p_text(effect.p),
            p_text(effect.p_adjusted),
            scale.number(effect.inflation, "+"),
            _in_words(effect.verdict),
        ]
        for effect in (*analysis.effects, *finer_effects)
        if effect.verdict != EffectVerdict.NOT_IDENTIFIABLE
    ]
    if rows:
        yield grid(["system", "slice", ">odds ratio", ">p", ">adjusted", ">inflation", "verdict"], rows)
    yield from _effect_details(analysis)
    if rows:
        yield Text("The tests are blind if the references saw the same items.", "dim")


def _effect_details(analysis: Analysis) -> Iterator[Text]:
    """Give each detail once, naming the systems that it concerns unless it concerns them all."""
    systems_by_detail: dict[str, list[str]] = {}
    for effect in analysis.effects:
        if effect.detail:
            prefix = "not identifiable: " if effect.verdict == EffectVerdict.NOT_IDENTIFIABLE else ""
            systems_by_detail.setdefault(prefix + effect.detail, []).append(effect.system)
    for detail, systems in systems_by_detail.items():
        concerned = "" if len(systems) == len(analysis.effects) else f"{listed(systems)}: "
        yield Text(one_line(f"{concerned}{detail}."))


def _twins(analysis: Analysis, scale: Scale) -> Iterator[RenderableType]:
    if not analysis.twins:
        return
    yield _title("Original items against their perturbed twins")
    rows = [
        [
            drop.system,
            f"{drop.n:,}",
            scale.number(drop.drop, "+"),
            p_text(drop.drop_p),
            drop.reference or "none",
            scale.number(drop.excess, "+"),
            p_text(drop.p_adjusted),
            _in_words(drop.verdict),
        ]
        for drop in analysis.twins
    ]
    yield grid(["system", ">n", ">drop", ">p", "reference", ">beyond its drop", ">adjusted p", "verdict"], rows)


_SECTIONS = (_scores, _finer_scores, _gaps, _comparisons, _rankings, _effects, _twins, _to_report)
