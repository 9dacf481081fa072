"""Tests whether the order of each pair of systems survives on the clean items."""

from collections.abc import Sequence
from itertools import combinations

from integrity.comparison.describe import slice_gap
from integrity.comparison.paired_scores import PairedScores
from integrity.comparison.results import Comparison, PairVerdict, Ranking, RankingVerdict, Slice
from integrity.stats.estimate import bounds_of_difference, within
from integrity.stats.multiple import adjust


def rankings(paired: PairedScores, comparisons: Sequence[Comparison]) -> list[Ranking]:
    """Judge each pair's order from the comparisons that `compare_pairs` made, and test the change in its lead.

    A lead that loses its significance on fewer items has not thereby changed, so the change has a test of its own.
    """
    if not paired.has_both_slices:
        return []
    alpha = paired.settings.alpha
    changes = [slice_gap(paired, a, rival=b) for a, b in combinations(range(len(paired.names)), 2)]
    adjusted = adjust([change.p for change in changes], paired.settings.correction)
    on_all_items = [comparison for comparison in comparisons if comparison.slice == Slice.ALL]
    on_clean_items = [comparison for comparison in comparisons if comparison.slice == Slice.CLEAN]
    possible_changes = bounds_of_difference(bounds_of_difference(paired.bounds))
    results = []
    for change, p_adjusted, on_all, on_clean in zip(changes, adjusted, on_all_items, on_clean_items, strict=True):
        low, high = within(change.interval(alpha), possible_changes)
        results.append(
            Ranking(
                a=on_all.a,
                b=on_all.b,
                clean_difference=on_clean.difference,
                change=change.value,
                ci_low=low,
                ci_high=high,
                p=change.p,
                p_adjusted=p_adjusted,
                changed=p_adjusted < alpha,
                verdict=_verdict(on_all, on_clean),
            )
        )
    return results


def _verdict(on_all: Comparison, on_clean: Comparison) -> RankingVerdict:
    if on_clean.verdict not in (PairVerdict.A_BETTER, PairVerdict.B_BETTER):
        return RankingVerdict.INCONCLUSIVE
    same_leader = on_all.difference * on_clean.difference > 0
    return RankingVerdict.HOLDS if same_leader else RankingVerdict.REVERSED
