"""Tests of two systems on the same items that need no resampling."""

import math

import numpy as np
from scipy import stats

from integrity.stats.estimate import NAN, Estimate, Values, detectable, mean


def mcnemar(a_only: int, b_only: int) -> float:
    """Exact and two-sided."""
    return min(1.0, float(2 * stats.binom.cdf(min(a_only, b_only), a_only + b_only, 0.5)))


def bonett_price(a_only: int, b_only: int, n: int, alpha: float) -> tuple[float, float]:
    """The interval for a difference of paired shares (Bonett and Price 2012)."""
    first, second = (a_only + 1) / (n + 2), (b_only + 1) / (n + 2)
    low, high = Estimate(first - second, math.sqrt((first + second - (first - second) ** 2) / (n + 2))).interval(alpha)
    return max(-1.0, low), min(1.0, high)


def detectable_share(discordant: int, n: int, alpha: float) -> float:
    """A difference is itself discordance, so systems that happen to agree do not make a tiny one detectable."""
    return detectable(math.sqrt(max(discordant, detectable(1, alpha) ** 2)) / n, alpha)


def wilcoxon(differences: Values) -> tuple[float, float]:
    """W and p. Rounding keeps 0.3 - 0.2 and 0.2 - 0.1 tied."""
    rounded = np.round(differences, 9)
    changed = rounded[rounded != 0]
    if not len(changed):
        return NAN, 1.0
    # The normal approximation is too bold on a handful of differences.
    method = "asymptotic" if len(changed) > 12 else "auto"
    result = stats.wilcoxon(changed, zero_method="wilcox", correction=False, method=method)
    return float(result.statistic), float(result.pvalue)


def crossed(differences: Values, groups: Values | None = None) -> Estimate:
    """The mean of an items x prompts table, where both are samples. Satterthwaite's degrees of freedom."""
    items, prompts = differences.shape
    by_item = mean(differences.mean(axis=1), groups)
    if by_item.freedom < 1:
        return by_item
    by_prompt = differences.mean(axis=0)
    residual = differences - differences.mean(axis=1, keepdims=True) - by_prompt + by_item.value
    noise = float((residual**2).sum()) / ((items - 1) * (prompts - 1)) / differences.size
    prompt_variance = float(by_prompt.var(ddof=1)) / prompts
    variance = by_item.error**2 + max(0.0, prompt_variance - noise)
    # The noise is not taken off here. With few prompts that would claim many degrees of freedom just when the
    # prompts happen to agree.
    weight = by_item.error**4 / by_item.freedom + max(prompt_variance, noise) ** 2 / (prompts - 1)
    return Estimate(
        by_item.value, math.sqrt(variance), max(prompts - 1, variance**2 / weight) if weight else by_item.freedom
    )
