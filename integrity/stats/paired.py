"""Tests of two systems on the same items that need no resampling.

For scores of 0 and 1, `a_only` and `b_only` count the items that only one of the two systems got right. Together
these are the discordant items.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special, stats

from integrity.stats.estimate import NAN, Estimate, Values, detectable, mean

_DECIMALS_FOR_TIES = 9  # Rounding keeps 0.3 - 0.2 and 0.2 - 0.1 tied.
_MAX_EXACT_WILCOXON_DIFFERENCES = 12  # On so few differences, the normal approximation gives too small a p.

# A sum of terms with random signs passes any value at most this many times as often as a normal variable with the same
# variance does (Bentkus and Dzindzalieva 2015).
_SIGN_FLIP_TAIL_FACTOR = 3.18


def mcnemar(a_only: int, b_only: int) -> float:
    """Return the two-sided p of the test of McNemar (1947), in its exact binomial form."""
    return min(1.0, float(2 * stats.binom.cdf(min(a_only, b_only), a_only + b_only, 0.5)))


def bonett_price(a_only: int, b_only: int, n: int, alpha: float) -> tuple[float, float]:
    """Return the adjusted Wald interval for a difference of paired shares (Bonett and Price 2012)."""
    share_a, share_b = (a_only + 1) / (n + 2), (b_only + 1) / (n + 2)
    error = math.sqrt((share_a + share_b - (share_a - share_b) ** 2) / (n + 2))
    low, high = Estimate(share_a - share_b, error).interval(alpha)
    return max(-1.0, low), min(1.0, high)


def detectable_share(discordant: int, n: int, alpha: float) -> float:
    """Return the smallest difference in accuracy that McNemar's test detects on n items.

    Where the systems are equally good, the difference has the standard error sqrt(discordant) / n. But a lead of k
    items takes at least k discordant ones, so systems that happen to agree must not make a tiny lead look detectable.
    The count is therefore raised to the smallest k at which a lead of k items, with an error of sqrt(k), is detected.
    """
    fewest_discordant = detectable(1, alpha) ** 2
    return detectable(math.sqrt(max(discordant, fewest_discordant)) / n, alpha)


def randomisation_bound(differences: Values) -> float:
    """Return a number that the exact two-sided p of swapping these units' results cannot exceed."""
    spread = math.sqrt(float(differences @ differences))
    if not spread:
        return 1.0
    return min(1.0, 2 * _SIGN_FLIP_TAIL_FACTOR * float(special.ndtr(-abs(differences.sum()) / spread)))


def wilcoxon(differences: Values) -> tuple[float, float]:
    """Return W and the two-sided p of the signed-rank test (Wilcoxon 1945). Differences of zero are dropped."""
    rounded = np.round(differences, _DECIMALS_FOR_TIES)
    nonzero = rounded[rounded != 0]
    if not len(nonzero):
        return NAN, 1.0
    method = "asymptotic" if len(nonzero) > _MAX_EXACT_WILCOXON_DIFFERENCES else "auto"
    result = stats.wilcoxon(nonzero, zero_method="wilcox", correction=False, method=method)
    return float(result.statistic), float(result.pvalue)


class Factor(NamedTuple):
    """Something that is sampled beside the items, such as prompts or seeds, and what it adds to a mean's variance."""

    variance: float
    """The variance of the mean, going by how the levels differ."""
    noise: float
    """How much of that is the items' noise, which the variance over items already holds."""
    levels: int
    """How many prompts or seeds there are."""


def factor(table: Values) -> Factor:
    """Measure the factor whose levels are the columns of a table with one row for each item.

    `variance` and `noise` are the mean squares of the columns and of the residuals in a two-way analysis of variance
    with random effects, each divided by the number of cells (Brennan 2001, "Generalizability Theory").
    """
    items, levels = table.shape
    level_means = table.mean(axis=0)
    residuals = table - table.mean(axis=1, keepdims=True) - level_means + table.mean()
    noise = float((residuals**2).sum()) / (max(1, items - 1) * (levels - 1)) / table.size
    return Factor(variance=float(level_means.var(ddof=1)) / levels, noise=noise, levels=levels)


def with_factors(over_items: Estimate, factors: Sequence[Factor]) -> Estimate:
    """Widen an estimate over items by further variances, with the degrees of freedom of Satterthwaite (1946)."""
    if over_items.freedom < 1 or not factors:
        return over_items
    variance = over_items.error**2 + sum(max(0.0, source.variance - source.noise) for source in factors)
    # The noise is not taken off here. With few levels, that would claim many degrees of freedom just when the levels
    # happen to agree.
    denominator = over_items.error**4 / over_items.freedom + sum(
        max(source.variance, source.noise) ** 2 / (source.levels - 1) for source in factors
    )
    least_freedom = min(source.levels for source in factors) - 1
    freedom = max(least_freedom, variance**2 / denominator) if denominator else over_items.freedom
    return Estimate(over_items.value, math.sqrt(variance), freedom)


def crossed_mean(differences: Values, groups: Values | None = None, weights: Values | None = None) -> Estimate:
    """Estimate the mean of a table of items by prompts, where both the items and the prompts are samples."""
    weighted = differences if weights is None else differences * (weights / weights.mean())[:, None]
    return with_factors(mean(differences.mean(axis=1), groups, weights), [factor(weighted)])
