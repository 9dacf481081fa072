"""Words an analysis as sentences that can go into a paper as they are, and its numbers as the terminal shows them."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

from integrity.comparison.results import (
    Analysis,
    Comparison,
    Effect,
    EffectVerdict,
    PairTest,
    PairVerdict,
    PromptSpread,
    Ranking,
    Slice,
    SliceScore,
    TwinDrop,
)
from integrity.formatting import count
from integrity.reporting.wording.scoring import scoring_sentences
from integrity.scores.outputs import TEXT_METRICS
from integrity.stats.multiple import CORRECTION_NAMES

_TEST_DESCRIPTIONS = {
    PairTest.MCNEMAR: "the exact two-sided McNemar test, with Bonett-Price intervals",
    PairTest.RANDOMISATION: "two-sided approximate randomisation, with paired bootstrap intervals",
    PairTest.BOOTSTRAP: "the one-sided paired bootstrap of Berg-Kirkpatrick et al. (2012)",
    PairTest.T: "the two-sided paired t-test",
    PairTest.WILCOXON: "the two-sided Wilcoxon signed-rank test, with t intervals",
    PairTest.CROSSED: "a two-sided t-test on crossed item and prompt variance, with Satterthwaite's degrees of freedom",
}
_MOST_SYSTEMS_SHOWN_IN_FULL = 4  # Beyond this there are ten pairs or more, too many to read.
_SMALLEST_DECIMAL_P = 1e-4
_SMALLEST_P = 1e-300  # A p that has underflowed is shown as this, and never as 0.

_Pair = TypeVar("_Pair", Comparison, Ranking)


class Scale:
    """Formats the scores of one analysis: fractions as percentage points, and other scores as they are."""

    def __init__(self, analysis: Analysis) -> None:
        are_fractions = all(0 <= scored.score <= 1 for scored in analysis.scores)
        self.in_percent = are_fractions and analysis.metric not in TEXT_METRICS
        self.level = f"{100 * (1 - analysis.settings.alpha):g}%"

    def number(self, value: float, sign: str = "") -> str:
        """Format a score or a difference. A `sign` of "+" shows the sign of a positive one too."""
        if math.isnan(value):
            return "n/a"
        value += 0.0  # This turns a negative zero into a plain one.
        return f"{100 * value:{sign}.1f}" if self.in_percent else f"{value:{sign}.2f}"

    def points(self, value: float, sign: str = "") -> str:
        """Format a difference with its unit, as in "3.5 points"."""
        number = self.number(value, sign)
        return f"{number} points" if self.in_percent else number

    def span(self, low: float, high: float) -> str:
        """Format the ends of an interval, as in "1.2 to 5.8"."""
        return "n/a" if math.isnan(low) else f"{self.number(low)} to {self.number(high)}"

    def interval(self, low: float, high: float) -> str:
        """Format an interval with its level, as in "95% CI 1.2 to 5.8"."""
        return f"{self.level} CI {self.span(low, high)}"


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


def ranked_systems(analysis: Analysis) -> list[str]:
    """Return the systems' names from the best score on all items to the worst."""
    on_all_items = [scored for scored in analysis.scores if scored.slice == Slice.ALL]
    ranked = sorted(on_all_items, key=lambda scored: scored.score, reverse=not analysis.lower_is_better)
    return [scored.system for scored in ranked]


def is_abridged(analysis: Analysis) -> bool:
    """Tell whether there are so many systems that only neighbours in the ranking are spelt out."""
    return len(ranked_systems(analysis)) > _MOST_SYSTEMS_SHOWN_IN_FULL


def shown_pairs(analysis: Analysis, pairs: Sequence[_Pair]) -> Sequence[_Pair]:
    """Return those of the analysis's comparisons or rankings that are spelt out."""
    if not is_abridged(analysis):
        return pairs
    neighbours = {frozenset(names) for names in pairwise(ranked_systems(analysis))}
    return [pair for pair in pairs if frozenset((pair.a, pair.b)) in neighbours]


def sentences(analysis: Analysis, rule: str | None) -> Iterator[str]:
    """Word the method and each finding. `rule` is the published rule by which the items were sliced, if any."""
    scale = Scale(analysis)
    if analysis.comparisons:
        yield _method(analysis)
    else:
        for scored in analysis.scores:
            yield _score(scored, scale)
    yield from scoring_sentences(analysis)
    for comparison in shown_pairs(analysis, analysis.comparisons):
        yield _comparison(comparison, scale, analysis.settings.margin, lower_is_better=analysis.lower_is_better)
    for ranking in shown_pairs(analysis, analysis.rankings):
        yield _ranking(ranking, scale)
    for effect in analysis.effects:
        if effect.verdict == EffectVerdict.ADVANTAGE:
            yield _advantage(effect, scale)
        elif effect.verdict == EffectVerdict.NO_EVIDENCE and not is_abridged(analysis):
            yield _no_advantage(effect)
    for drop in analysis.twins:
        yield _twin_drop(drop, scale)
    for spread in analysis.prompts:
        yield _prompt_spread(spread, scale)
    if rule:
        yield f"The items were sliced by the published rule {rule}."


def _method(analysis: Analysis) -> str:
    settings = analysis.settings
    tests = dict.fromkeys(comparison.test for comparison in analysis.comparisons)
    on_all_items = analysis.comparisons[0]
    if settings.group:
        unit = f"groups of items (n = {on_all_items.units:,} groups of {on_all_items.n:,} items)"
    else:
        unit = f"items (n = {on_all_items.n:,})"
    draws = ""
    if PairTest.RANDOMISATION in tests or PairTest.BOOTSTRAP in tests:
        draws = f", using {settings.resamples:,} resamples with seed {settings.seed}"
    return (
        f"We compared {analysis.metric} by {' and '.join(_TEST_DESCRIPTIONS[test] for test in tests)}, "
        f"paired over {unit}{draws}. P-values have {family_text(analysis)}."
    )


def _items(slice_: Slice, size: int) -> str:
    return count(size, "item" if slice_ == Slice.ALL else f"{slice_} item")


def _score(scored: SliceScore, scale: Scale) -> str:
    return (
        f"On the {_items(scored.slice, scored.n)}, {scored.system} scores {scale.number(scored.score)} "
        f"({scale.interval(scored.ci_low, scored.ci_high)})."
    )


def _comparison(comparison: Comparison, scale: Scale, margin: float | None, *, lower_is_better: bool) -> str:
    """Word a comparison from the side of the system that is ahead."""
    article = "all" if comparison.slice == Slice.ALL else "the"
    opening = f"On {article} {_items(comparison.slice, comparison.n)}"
    if comparison.difference >= 0:
        ahead, behind = comparison.a, comparison.b
        interval = scale.interval(comparison.ci_low, comparison.ci_high)
    else:
        ahead, behind = comparison.b, comparison.a
        interval = scale.interval(-comparison.ci_high, -comparison.ci_low)
    if lower_is_better:
        ahead, behind = behind, ahead
    figures = f"{scale.points(abs(comparison.difference))} ({interval}, adjusted p = {p_text(comparison.p_adjusted)})"

    if comparison.verdict == PairVerdict.EQUIVALENT:
        return (
            f"{opening}, {ahead} and {behind} are equivalent within ±{scale.points(margin or 0)} by "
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


def _ranking(ranking: Ranking, scale: Scale) -> str:
    significance = "significant" if ranking.changed else "not significant"
    return (
        f"From clean to contaminated items, the lead of {ranking.a} over {ranking.b} changes by "
        f"{scale.points(ranking.change, '+')} ({scale.interval(ranking.ci_low, ranking.ci_high)}, Welch test, "
        f"adjusted p = {p_text(ranking.p_adjusted)}), which is {significance}."
    )


def _advantage_claim(effect: Effect) -> str:
    if effect.suggestive:
        tests = "Mantel-Haenszel alone, so only suggestive"
    else:
        tests = "the larger of the Mantel-Haenszel and panel tests"
    return (
        f"{effect.system} has an advantage on contaminated items "
        f"(odds ratio {odds_text(effect)}, adjusted p = {p_text(effect.p_adjusted)}, {tests})"
    )


def _advantage(effect: Effect, scale: Scale) -> str:
    inflation = "" if effect.suggestive else f", which inflates its score by about {scale.points(effect.inflation)}"
    return f"Against {count(effect.references, 'reference system')}, {_advantage_claim(effect)}{inflation}."


def _no_advantage(effect: Effect) -> str:
    references = count(effect.references, "reference system")
    return f"Against {references}, there is no evidence that {_advantage_claim(effect)}."


def _twin_drop(drop: TwinDrop, scale: Scale) -> str:
    opening = (
        f"On {drop.n:,} perturbed twins, the score of {drop.system} changes by {scale.points(-drop.drop, '+')} "
        f"(p = {p_text(drop.drop_p)})"
    )
    if drop.reference is None:
        return f"{opening}; without a reference system on the same twins, they may simply be harder."
    return (
        f"{opening}; its drop less that of {drop.reference} is {scale.points(drop.excess, '+')} "
        f"({scale.interval(drop.ci_low, drop.ci_high)}, paired t-test, adjusted p = {p_text(drop.p_adjusted)})."
    )


def _prompt_spread(spread: PromptSpread, scale: Scale) -> str:
    flips = f" Its order against {', '.join(spread.rank_flips)} depends on the prompt." if spread.rank_flips else ""
    return (
        f"Over {len(spread.scores)} prompts, {spread.system} scores {scale.number(spread.mean)} on average "
        f"(SD {scale.number(spread.sd)}).{flips}"
    )
