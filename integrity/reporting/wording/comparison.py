"""Words an analysis as sentences that can go into a paper as they are."""

import math
from collections.abc import Iterator

from integrity.comparison.results import (
    Analysis,
    Comparison,
    Effect,
    EffectVerdict,
    PairTest,
    PairVerdict,
    PromptSpread,
    Ranking,
    ReportedScore,
    Slice,
    SliceScore,
    TwinDrop,
)
from integrity.formatting import count
from integrity.reporting.wording.items import (
    has_both_finer_slices,
    items_text,
    left_out_sentences,
    of_benchmark,
    on_items,
)
from integrity.reporting.wording.scale import Scale
from integrity.reporting.wording.scoring import scoring_sentences
from integrity.reporting.wording.standings import has_many_systems, listed, standings_sentences
from integrity.stats.multiple import CORRECTION_NAMES

_TEST_DESCRIPTIONS = {
    PairTest.MCNEMAR: "the exact two-sided McNemar test, with Bonett-Price intervals",
    PairTest.RANDOMISATION: "two-sided approximate randomisation, with paired bootstrap intervals matched to its p",
    PairTest.BOOTSTRAP: "the one-sided paired bootstrap of Berg-Kirkpatrick et al. (2012)",
    PairTest.T: "the two-sided paired t-test",
    PairTest.WILCOXON: "the two-sided Wilcoxon signed-rank test, with t intervals",
    PairTest.CROSSED: "a two-sided t-test on crossed item and prompt variance, with Satterthwaite's degrees of freedom",
}
_SMALLEST_DECIMAL_P = 1e-4
_SMALLEST_P = 1e-300  # A p that has underflowed is shown as this, and never as 0.


def p_text(p: float) -> str:
    """Format a p-value to two significant digits, or to one where it is tiny."""
    if math.isnan(p):
        return "n/a"
    if p >= _SMALLEST_DECIMAL_P:
        return f"{p:.2g}"
    return f"{max(p, _SMALLEST_P):.0e}"


def odds_text(effect: Effect) -> str:
    """Format an effect's odds ratio with its interval."""
    return f"{effect.odds_ratio:.2f} ({effect.ci_low:.2f} to {effect.ci_high:.2f})".replace("inf", "∞")


def family_text(analysis: Analysis) -> str:
    """Say how the comparisons' p-values were corrected."""
    return f"{CORRECTION_NAMES[analysis.settings.correction]} over a family of {analysis.family_size:,}"


def sentences(analysis: Analysis) -> Iterator[str]:
    """Word the method and each finding. Of many systems, the ranking is worded in place of the pairs."""
    scale = Scale(analysis)
    if analysis.comparisons:
        yield _method(analysis)
    else:
        for scored in analysis.scores:
            yield _score(analysis, scored, scale)
    yield from scoring_sentences(analysis)
    yield from left_out_sentences(analysis)
    if has_many_systems(analysis):
        yield from standings_sentences(analysis, scale)
        yield from _advantages_among_many(analysis)
    else:
        yield from _findings_in_full(analysis, scale)
    for drop in analysis.twins:
        yield _twin_drop(analysis, drop, scale)
    for spread in analysis.prompts:
        yield _prompt_spread(analysis, spread, scale)
    yield from analysis.caveats
    if analysis.rule:
        yield f"The items were sliced by the published rule {analysis.rule}."


def _findings_in_full(analysis: Analysis, scale: Scale) -> Iterator[str]:
    for comparison in analysis.comparisons:
        yield _comparison(analysis, comparison, scale)
    for ranking in analysis.rankings:
        yield _ranking(analysis, ranking, scale)
    for effect in analysis.effects:
        if effect.verdict != EffectVerdict.NOT_IDENTIFIABLE:
            yield _effect(analysis, effect, scale)
    if has_both_finer_slices(analysis):
        for effect in analysis.finer.effects:
            if effect.verdict == EffectVerdict.ADVANTAGE:
                yield _effect(analysis, effect, scale)
    for reported in analysis.to_report:
        if analysis.comparisons or not math.isnan(reported.without_leak):  # A lone system's scores were all given.
            yield _score_to_report(analysis, reported, scale)


def _method(analysis: Analysis) -> str:
    settings = analysis.settings
    tests = dict.fromkeys(comparison.test for comparison in analysis.comparisons)
    on_all_items = analysis.comparisons[0]
    if settings.group:
        unit = f"groups of items (n = {on_all_items.units:,} groups of {on_all_items.n:,} items)"
    else:
        unit = f"items (n = {on_all_items.n:,})"
    on_benchmark = f" on {analysis.benchmark}" if analysis.benchmark else ""
    draws = ""
    if PairTest.RANDOMISATION in tests or PairTest.BOOTSTRAP in tests:
        draws = f", using {settings.resamples:,} resamples with seed {settings.seed}"
    return (
        f"We compared {analysis.metric}{on_benchmark} by {' and '.join(_TEST_DESCRIPTIONS[test] for test in tests)}, "
        f"paired over {unit}{draws}. P-values have {family_text(analysis)}."
    )


def _score(analysis: Analysis, scored: SliceScore, scale: Scale) -> str:
    return (
        f"{on_items(analysis, scored.slice, scored.n)}, {scored.system} scores {scale.score(scored.score)} "
        f"({scale.interval(scored.ci_low, scored.ci_high)})."
    )


def _score_to_report(analysis: Analysis, reported: ReportedScore, scale: Scale) -> str:
    clean = (
        f"{on_items(analysis, Slice.CLEAN, reported.n)}, {reported.system} scores {scale.score(reported.score)} "
        f"({scale.interval(reported.ci_low, reported.ci_high)})"
    )
    if math.isnan(reported.without_leak):
        return f"{clean}."
    return (
        f"{clean}; going by {count(reported.references, 'reference system')}, its score on all items without the leak "
        f"would be {scale.score(reported.without_leak)} "
        f"({scale.interval(reported.without_leak_low, reported.without_leak_high)})."
    )


def _comparison(analysis: Analysis, comparison: Comparison, scale: Scale) -> str:
    """Word a comparison from the side of the system that is ahead."""
    opening = on_items(analysis, comparison.slice, comparison.n)
    scores = {scored.system: scored.score for scored in analysis.scores if scored.slice == comparison.slice}
    ahead, behind = (f"{system} ({scale.score(scores[system])})" for system in (comparison.a, comparison.b))
    if comparison.difference >= 0:
        interval = scale.interval(comparison.ci_low, comparison.ci_high)
    else:
        ahead, behind = behind, ahead
        interval = scale.interval(-comparison.ci_high, -comparison.ci_low)
    if analysis.lower_is_better:
        ahead, behind = behind, ahead
    figures = f"{scale.points(abs(comparison.difference))} ({interval}, adjusted p = {p_text(comparison.p_adjusted)})"

    if comparison.verdict == PairVerdict.EQUIVALENT:
        return (
            f"{opening}, {ahead} and {behind} are equivalent within ±{scale.points(analysis.settings.margin or 0)} by "
            f"two one-sided tests; they differ by {figures}."
        )
    if comparison.verdict == PairVerdict.INCONCLUSIVE:
        power = _power_clause(comparison.minimum_detectable, scale)
        return f"{opening}, the difference between {ahead} and {behind} is inconclusive at {figures}{power}."
    return f"{opening}, {ahead} beats {behind} by {figures}."


def _power_clause(minimum_detectable: float, scale: Scale) -> str:
    if math.isnan(minimum_detectable):
        return ""
    if scale.in_percent and minimum_detectable > 1:
        return "; no difference is detectable with 80% power"
    return f"; the smallest difference detectable with 80% power is {scale.points(minimum_detectable)}"


def _ranking(analysis: Analysis, ranking: Ranking, scale: Scale) -> str:
    # The change is in a's score less b's, which is the lead of b where lower is better.
    leader, rival = (ranking.b, ranking.a) if analysis.lower_is_better else (ranking.a, ranking.b)
    significance = "significant" if ranking.changed else "not significant"
    return (
        f"From clean to contaminated items{of_benchmark(analysis)}, the lead of {leader} over {rival} changes by "
        f"{scale.points(ranking.change, '+')} ({scale.interval(ranking.ci_low, ranking.ci_high)}, Welch test, "
        f"adjusted p = {p_text(ranking.p_adjusted)}), which is {significance}."
    )


def _effect(analysis: Analysis, effect: Effect, scale: Scale) -> str:
    size = next(scored.n for scored in (*analysis.scores, *analysis.finer.scores) if scored.slice == effect.slice)
    reservation = "; only suggestive, as other strengths cannot be ruled out" if effect.suggestive else ""
    opening = f"Against {count(effect.references, 'reference system')}"
    claim = (
        f"{effect.system} has an advantage on {items_text(analysis, effect.slice, size)} "
        f"(odds ratio {odds_text(effect)}, adjusted p = {p_text(effect.p_adjusted)}, "
        f"one-sided test on items of like difficulty{reservation})"
    )
    if effect.verdict != EffectVerdict.ADVANTAGE:
        return f"{opening}, there is no evidence that {claim}."
    if effect.suggestive or math.isnan(effect.inflation):
        return f"{opening}, {claim}."
    if analysis.lower_is_better:
        return f"{opening}, {claim}, which lowers its score by about {scale.points(-effect.inflation)}."
    return f"{opening}, {claim}, which inflates its score by about {scale.points(effect.inflation)}."


def _advantages_among_many(analysis: Analysis) -> Iterator[str]:
    """Word each advantage, and count the systems that show none."""
    for effect in analysis.effects:
        if effect.verdict == EffectVerdict.ADVANTAGE:
            yield _effect(analysis, effect, Scale(analysis))
    if without := [effect.system for effect in analysis.effects if effect.verdict == EffectVerdict.NO_EVIDENCE]:
        yield (
            f"There is no evidence of an advantage on the contaminated items{of_benchmark(analysis)} "
            f"for {listed(without)}."
        )


def _twin_drop(analysis: Analysis, drop: TwinDrop, scale: Scale) -> str:
    opening = (
        f"On {drop.n:,} perturbed twins{of_benchmark(analysis)}, the score of {drop.system} changes by "
        f"{scale.points(-drop.drop, '+')} (p = {p_text(drop.drop_p)})"
    )
    if drop.reference is None:
        return f"{opening}; without a reference system on the same twins, they may simply be harder."
    return (
        f"{opening}; its drop less that of {drop.reference} is {scale.points(drop.excess, '+')} "
        f"({scale.interval(drop.ci_low, drop.ci_high)}, paired t-test, adjusted p = {p_text(drop.p_adjusted)})."
    )


def _prompt_spread(analysis: Analysis, spread: PromptSpread, scale: Scale) -> str:
    flips = f" Its order against {listed(spread.rank_flips)} depends on the prompt." if spread.rank_flips else ""
    return (
        f"Over {len(spread.scores)} prompts{of_benchmark(analysis)}, {spread.system} scores "
        f"{scale.score(spread.mean)} on average (SD {scale.points(spread.sd)}).{flips}"
    )
