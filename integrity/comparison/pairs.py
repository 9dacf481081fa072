"""Tests each pair of systems on each slice: is one better than the other?"""

import dataclasses
import functools
import math
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from integrity.comparison.paired_scores import PairedScores
from integrity.comparison.results import Comparison, Correction, PairTest, PairVerdict, Slice
from integrity.errors import InputError
from integrity.stats.estimate import Estimate, Values, bounds_of_difference, detectable, mean, within
from integrity.stats.multiple import adjust
from integrity.stats.paired import bonett_price, crossed_mean, detectable_share, mcnemar, randomisation_bound, wilcoxon

# If one system wins on all of n units, an exact two-sided test gives 2 / 2**n, which is first below 0.05 at n = 6.
FEWEST_UNITS = 6


class _Outcome(NamedTuple):
    """What any of the tests says of a difference."""

    test: PairTest
    p: float
    interval: Callable[[float], tuple[float, float]]
    """Gives the confidence interval for any alpha."""
    minimum_detectable: float


def compare_pairs(paired: PairedScores, warnings: list[str], slices: Sequence[Slice] = ()) -> list[Comparison]:
    """Compare every pair of systems on every slice, or on those given, and correct the p-values as one family."""
    pairs = list(combinations(range(len(paired.names)), 2))
    comparisons = []
    for slice_ in slices or paired.slices:
        if pairs and paired.units(slice_) < FEWEST_UNITS:
            unit = "items" if paired.groups is None else "groups"
            warnings.append(
                f"the {slice_} slice has too few {unit} ({paired.units(slice_)}) for any exact test to reach 0.05."
            )
        comparisons += [_compare(paired, a, b, slice_, warnings) for a, b in pairs]
    comparisons = _past_the_smallest_p(paired, comparisons, warnings)
    adjusted = adjust([comparison.p for comparison in comparisons], paired.settings.correction)
    return [
        _with_winner(paired, comparison, p_adjusted)
        for comparison, p_adjusted in zip(comparisons, adjusted, strict=True)
    ]


def _past_the_smallest_p(paired: PairedScores, comparisons: list[Comparison], warnings: list[str]) -> list[Comparison]:
    """Lower the p-values that only the number of resamples holds up, if that would leave the family without a winner.

    B resamples give no p below 1 / (B + 1), which Holm's correction multiplies by the size of the family. A pair that
    no resample reached therefore gets a bound on its exact p where there is one, and a warning where there is none.
    """
    settings = paired.settings
    smallest_p = 1 / (settings.resamples + 1)
    if settings.correction != Correction.HOLM or smallest_p * len(comparisons) < settings.alpha:
        return comparisons
    positions = {name: position for position, name in enumerate(paired.names)}
    results = []
    held_up = 0
    for comparison in comparisons:
        p = comparison.p
        if comparison.test in (PairTest.RANDOMISATION, PairTest.BOOTSTRAP) and p == smallest_p:
            table = paired.table(comparison.slice)
            differences = table.unit_differences(positions[comparison.a], positions[comparison.b])
            if differences is None or comparison.test == PairTest.BOOTSTRAP:
                held_up += 1
            else:
                p = min(p, randomisation_bound(differences))
        results.append(comparison if p == comparison.p else dataclasses.replace(comparison, p=p))
    if held_up:
        warnings.append(
            f"{held_up:,} comparisons have the smallest p that {settings.resamples:,} resamples can give, which is not "
            f"significant in a family of {len(comparisons):,}. Give --resamples "
            f"{math.ceil(2 * len(comparisons) / settings.alpha)} or --correction bh, or compare fewer systems."
        )
    return results


def _compare(paired: PairedScores, a: int, b: int, slice_: Slice, warnings: list[str]) -> Comparison:
    """Compare one pair. It names no winner yet, since that takes the p-values of the whole family."""
    outcome = _run_test(paired, a, b, slice_, warnings)
    low, high = within(outcome.interval(paired.settings.alpha), bounds_of_difference(paired.bounds))
    return Comparison(
        a=paired.names[a],
        b=paired.names[b],
        slice=slice_,
        n=paired.size(slice_),
        units=paired.units(slice_),
        difference=paired.score(a, slice_) - paired.score(b, slice_),
        ci_low=low,
        ci_high=high,
        test=outcome.test,
        p=outcome.p,
        p_adjusted=math.nan,
        verdict=PairVerdict.EQUIVALENT if _is_equivalent(paired, slice_, outcome) else PairVerdict.INCONCLUSIVE,
        correlation=float(paired.table(slice_).correlations[a, b]),
        minimum_detectable=outcome.minimum_detectable,
    )


def _with_winner(paired: PairedScores, comparison: Comparison, p_adjusted: float) -> Comparison:
    verdict = comparison.verdict
    if p_adjusted < paired.settings.alpha and comparison.difference != 0:
        verdict = PairVerdict.A_BETTER if paired.direction * comparison.difference > 0 else PairVerdict.B_BETTER
    return dataclasses.replace(comparison, p_adjusted=p_adjusted, verdict=verdict)


def _is_equivalent(paired: PairedScores, slice_: Slice, outcome: _Outcome) -> bool:
    """Run two one-sided tests, which both pass when the interval at twice alpha lies within the margin."""
    margin = paired.settings.margin
    if not margin or paired.units(slice_) < FEWEST_UNITS:
        return False
    low, high = outcome.interval(2 * paired.settings.alpha)
    return -margin < low and high < margin


def _run_test(paired: PairedScores, a: int, b: int, slice_: Slice, warnings: list[str]) -> _Outcome:
    """Run the requested test, or the one that suits the scores. Randomisation stands in where a test gives no p."""
    requested = paired.settings.test
    alpha = paired.settings.alpha
    table = paired.table(slice_)
    groups, weights = table.groups, table.weights

    by_prompt = paired.prompt_differences(a, b, slice_) if requested is None else None
    if by_prompt is not None:
        estimate = crossed_mean(by_prompt, groups, weights)
        if not math.isnan(estimate.p):
            return _with_t_interval(PairTest.CROSSED, estimate.p, estimate, alpha)

    # This is decided on all items, so that one slice of fractional scores does not get another test by chance.
    binary = paired.is_right_or_wrong[a] and paired.is_right_or_wrong[b]
    _refuse_unsuitable_test(paired, binary=binary, weighted=weights is not None)
    if binary and groups is None and weights is None and requested in (None, PairTest.MCNEMAR):
        return _mcnemar(table.values[a], table.values[b], alpha)
    if requested in (PairTest.T, PairTest.WILCOXON):
        differences = table.values[a] - table.values[b]
        estimate = mean(differences, groups, weights)
        p = estimate.p if requested == PairTest.T else wilcoxon(differences)[1]
        if not math.isnan(p):  # A constant difference has no t.
            return _with_t_interval(requested, p, estimate, alpha)
    return _by_resampling(paired, a, b, slice_, warnings)


def _with_t_interval(test: PairTest, p: float, estimate: Estimate, alpha: float) -> _Outcome:
    return _Outcome(test=test, p=p, interval=estimate.interval, minimum_detectable=detectable(estimate.error, alpha))


def _mcnemar(of_a: Values, of_b: Values, alpha: float) -> _Outcome:
    only_a_right = int(np.count_nonzero(of_a > of_b))
    only_b_right = int(np.count_nonzero(of_a < of_b))
    return _Outcome(
        test=PairTest.MCNEMAR,
        p=mcnemar(only_a_right, only_b_right),
        interval=functools.partial(bonett_price, only_a_right, only_b_right, len(of_a)),
        minimum_detectable=detectable_share(only_a_right + only_b_right, len(of_a), alpha),
    )


def _by_resampling(paired: PairedScores, a: int, b: int, slice_: Slice, warnings: list[str]) -> _Outcome:
    """Test by randomisation, or by the bootstrap if that was requested. Both intervals rest on the bootstrap."""
    alpha = paired.settings.alpha
    resampler = paired.resampler(slice_)
    gains = resampler.gains(a, b)
    if paired.settings.test == PairTest.BOOTSTRAP:
        test = PairTest.BOOTSTRAP
        interval = functools.partial(resampler.interval, gains)
        p, p_by_sign = resampler.berg_kirkpatrick(a, b)
        if (p < alpha) != (p_by_sign < alpha):
            warnings.append(
                f"{paired.names[a]} against {paired.names[b]}, {slice_}: the bootstrap gives p = {p:.3g} by gains "
                f"above twice the observed one, but {p_by_sign:.3g} by gains below 0. The gains are skewed; "
                "prefer the default test."
            )
    else:
        test = PairTest.RANDOMISATION
        p = resampler.randomisation(a, b)
        interval = functools.partial(resampler.interval_of_randomisation, a, b, p)
    return _Outcome(test=test, p=p, interval=interval, minimum_detectable=detectable(float(np.std(gains)), alpha))


def _refuse_unsuitable_test(paired: PairedScores, *, binary: bool, weighted: bool) -> None:
    test = paired.settings.test
    if test == PairTest.MCNEMAR and not binary:
        raise InputError("--test mcnemar needs scores of 0 or 1, one for each item. Leave --test out.")
    if test in (PairTest.MCNEMAR, PairTest.WILCOXON) and paired.groups is not None:
        raise InputError(
            f"--test {test} takes items as independent, and --group says that they are not. Leave --test out."
        )
    if test in (PairTest.MCNEMAR, PairTest.WILCOXON) and weighted:
        raise InputError(
            f"--test {test} counts every item alike, and a macro average does not. "
            "Leave --test out, or give --average micro."
        )
    if test in (PairTest.T, PairTest.WILCOXON) and not paired.is_mean:
        raise InputError(
            f"--test {test} needs a score for each item, which a corpus-level metric lacks. Leave --test out."
        )
