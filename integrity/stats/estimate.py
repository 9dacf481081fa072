"""Means and shares, and gaps between them, each with its uncertainty.

Wherever a function takes `groups`, that array gives each value's group, such as the document of a segment. Values of
one group are not taken to be independent. None means that every value stands alone. Likewise `weights` says how much
each value counts, in any unit, and None means that all count alike.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

Values = NDArray[Any]
NAN = math.nan

Bounds = tuple[float, float]
"""The lowest and the highest value that something can have."""
UNBOUNDED: Bounds = (-math.inf, math.inf)

POWER = 0.8
"""How often a test must find a difference for it to count as detectable. This is the convention of Cohen (1988)."""

MIN_VARIED_VALUES = 10
"""How many values besides its commonest a sample needs for its spread to be trusted. This is our own rule of thumb."""

_ROUNDING_ERROR = 1e-12  # A number this small, or this small a share of another, is left over from arithmetic.
_SMALLEST_SCALE = 1e-3  # Rounding error is judged against at least this, since a value near 0 has no scale of its own.


class Estimate(NamedTuple):
    """A value with its standard error, and the degrees of freedom of its t distribution. Infinity makes that normal."""

    value: float
    error: float
    freedom: float = math.inf

    def interval(self, alpha: float) -> tuple[float, float]:
        """Return Student's two-sided interval, at the confidence 1 - alpha."""
        half_width = -float(special.stdtrit(self.freedom, alpha / 2)) * self.error if self.freedom > 0 else NAN
        return self.value - half_width, self.value + half_width

    @property
    def p(self) -> float:
        """The p of a two-sided t-test against zero. It is NaN for a value other than zero that has no spread."""
        if not self.freedom > 0:
            return 1.0
        has_spread = self.error > _ROUNDING_ERROR * max(abs(self.value), _SMALLEST_SCALE)
        if not has_spread:
            return 1.0 if abs(self.value) < _ROUNDING_ERROR else NAN
        return float(2 * special.stdtr(self.freedom, -abs(self.value) / self.error))


def is_binary(values: Values) -> bool:
    return bool(np.all((values == 0) | (values == 1)))


def within(interval: tuple[float, float], bounds: Bounds) -> tuple[float, float]:
    """Cut off the part of an interval that is impossible. An end that is NaN stays so."""
    (low, high), (lowest, highest) = interval, bounds
    return min(max(low, lowest), highest), min(max(high, lowest), highest)


def bounds_of_difference(bounds: Bounds) -> Bounds:
    """Return the bounds of the difference between two values that each lie within `bounds`."""
    lowest, highest = bounds
    return lowest - highest, highest - lowest


def group_sums(values: Values, groups: Values | None) -> Values:
    """Sum the rows of each group. The result has one row for each group that is present."""
    if groups is None:
        return values
    _, codes = np.unique(groups, return_inverse=True)
    sums = np.zeros((codes.max(initial=-1) + 1, *values.shape[1:]))
    np.add.at(sums, codes, values)
    return sums


def mean(values: Values, groups: Values | None = None, weights: Values | None = None) -> Estimate:
    """Estimate the mean.

    With G groups, the error is the cluster-robust one called CR1, on G - 1 degrees of freedom (Cameron and Miller
    2015). Without groups, the same formula gives the usual standard error.
    """
    if weights is not None:
        return _weighted_mean(values, groups, weights / weights.sum())
    centre = float(values.mean())
    residuals = group_sums(values - centre, groups)
    count = len(residuals)
    error = math.sqrt(float(residuals @ residuals) * count / (count - 1)) / len(values) if count > 1 else NAN
    return Estimate(centre, error, count - 1)


def _weighted_mean(values: Values, groups: Values | None, shares: Values) -> Estimate:
    """Estimate a mean in which each value has the given share.

    A heavy unit pulls the mean towards itself and so hides its own residual, which is scaled up for that as in HC2
    (MacKinnon and White 1985). The degrees of freedom go by the effective number of units (Kish 1965).
    """
    centre = float(shares @ values)
    unit_shares = group_sums(shares, groups)
    if np.count_nonzero(unit_shares) < 2:
        return Estimate(centre, NAN, 0)
    residuals = group_sums(shares * (values - centre), groups)
    variance = float((residuals**2 / (1 - unit_shares)).sum())
    return Estimate(centre, math.sqrt(variance), max(1.0, 1 / float(unit_shares @ unit_shares) - 1))


def mean_gap(values: Values, inside: Values, groups: Values | None = None, weights: Values | None = None) -> Estimate:
    """Estimate the mean of the values that the mask `inside` selects, less the mean of the others.

    The error and its degrees of freedom are those of Welch (1947). With groups, which may straddle the two sides, the
    error is cluster-robust.
    """
    inner, outer = (mean(values[side], _part(groups, side), _part(weights, side)) for side in (inside, ~inside))
    gap = inner.value - outer.value
    if min(inner.freedom, outer.freedom) < 1:
        return Estimate(gap, NAN, 0)
    observed_variance = inner.error**2 + outer.error**2
    inner, outer = (
        _with_credible_spread(inner, values[inside], outer),
        _with_credible_spread(outer, values[~inside], inner),
    )
    variance = inner.error**2 + outer.error**2
    if variance:
        freedom = variance**2 / (inner.error**4 / inner.freedom + outer.error**4 / outer.freedom)
    else:
        freedom = inner.freedom + outer.freedom
    if groups is not None:
        counts_for = np.ones(len(values)) if weights is None else weights
        by_value = _influence(values, inside * counts_for, inner) - _influence(values, ~inside * counts_for, outer)
        influence = group_sums(by_value, groups)
        # The spread that a side was lent above is added to the cluster-robust variance too.
        clustered_variance = float(influence @ influence)
        if weights is not None:  # Only the sides' own errors allow for a heavy group that hides its residual.
            clustered_variance = max(clustered_variance, observed_variance)
        variance = clustered_variance + variance - observed_variance
        freedom = min(freedom, len(influence) - 1)
    return Estimate(gap, math.sqrt(variance), freedom)


def _part(array: Values | None, mask: Values) -> Values | None:
    return None if array is None else array[mask]


def _with_credible_spread(side: Estimate, values: Values, other_side: Estimate) -> Estimate:
    """Give the smaller side at least the other's standard deviation, if few of its values vary.

    Such a side may show no spread by chance, which Welch's test would take for certainty. This guard is our own.
    """
    if side.freedom >= other_side.freedom:
        return side
    varied_values = len(values) - np.unique(values, return_counts=True)[1].max()
    if varied_values >= MIN_VARIED_VALUES:
        return side
    lent_error = other_side.error * math.sqrt((other_side.freedom + 1) / (side.freedom + 1))
    return side._replace(error=max(side.error, lent_error))


def _influence(values: Values, weights: Values, side_mean: Estimate) -> Values:
    """Return how far each value moves one side's mean, with CR1's correction. The other side has no weight."""
    influence: Values = weights * (values - side_mean.value) / weights.sum() * math.sqrt(1 + 1 / side_mean.freedom)
    return influence


def wilson(share: float, n: float, alpha: float) -> tuple[float, float]:
    """Return the score interval for a share of n trials (Wilson 1927)."""
    z = -float(special.ndtri(alpha / 2))
    share = min(max(share, 0.0), 1.0)  # A weighted share may be a rounding error outside.
    centre = share + z * z / (2 * n)
    half_width = z * math.sqrt(share * (1 - share) / n + z * z / (4 * n * n))
    scale = 1 + z * z / n
    return max(0.0, (centre - half_width) / scale), min(1.0, (centre + half_width) / scale)


def mean_interval(
    values: Values, groups: Values | None, alpha: float, *, weights: Values | None = None, bounds: Bounds = UNBOUNDED
) -> tuple[float, float]:
    """Return an interval for the mean that lies within the `bounds` of the values.

    It is Wilson's for scores of 0 and 1, and otherwise Student's. Where Student's passes a bound, the values are
    skewed, and it falls short on the other side too. Wilson's interval on that scale then takes its place.
    """
    estimate = mean(values, groups, weights)
    if is_binary(values) and groups is None and weights is None:
        return wilson(estimate.value, len(values), alpha)
    most_trials = len(values) if weights is None else float(weights.sum() ** 2 / (weights @ weights))
    if is_binary(values) and (weights is None or bounds == (0, 1)):
        return wilson(estimate.value, min(most_trials, _effective_trials(estimate)), alpha)
    low, high = estimate.interval(alpha)
    lowest, highest = bounds
    width = highest - lowest
    if math.isinf(width) or not (low <= lowest or high >= highest):
        return within((low, high), bounds)
    share = estimate._replace(value=(estimate.value - lowest) / width, error=estimate.error / width)
    # The trials are cut for the few degrees of freedom that their number rests on (Korn and Graubard 1998).
    normal_over_student = float(special.ndtri(alpha / 2) / special.stdtrit(estimate.freedom, alpha / 2))
    low, high = wilson(share.value, _effective_trials(share) * normal_over_student**2, alpha)
    return lowest + width * low, lowest + width * high


def _effective_trials(share: Estimate) -> float:
    """Return how many independent scores of 0 and 1 would have the same mean and variance (Kish 1965)."""
    if share.error > _ROUNDING_ERROR:
        return share.value * (1 - share.value) / share.error**2
    return share.freedom + 1  # Without any spread to go by, each unit counts once.


def newcombe(a: Values, b: Values, alpha: float) -> tuple[float, float]:
    """Return the interval for the difference between two independent shares (Newcombe 1998, method 10)."""
    share_a, share_b = float(a.mean()), float(b.mean())
    low_a, high_a = wilson(share_a, len(a), alpha)
    low_b, high_b = wilson(share_b, len(b), alpha)
    gap = share_a - share_b
    return gap - math.hypot(share_a - low_a, high_b - share_b), gap + math.hypot(high_a - share_a, share_b - low_b)


def fisher_p(a: Values, b: Values) -> float:
    """Return the two-sided p of Fisher's exact test, for two independent samples of 0 and 1."""
    right_and_wrong = [[int(sample.sum()), int(len(sample) - sample.sum())] for sample in (a, b)]
    return float(stats.fisher_exact(right_and_wrong).pvalue)


def detectable(error: float, alpha: float) -> float:
    """Return the smallest true difference that a two-sided test with this standard error finds with `POWER`.

    This is the minimum detectable effect of Bloom (1995), by the normal approximation.
    """
    return float(special.ndtri(POWER) - special.ndtri(alpha / 2)) * error if error > 0 else NAN


def correlations(rows: Values) -> Values:
    """Return Pearson's correlation of each row with each other. It is NaN where either is constant."""
    varies = np.ptp(rows, axis=1) > 0
    matrix = np.full((len(rows), len(rows)), NAN)
    if varies.any():
        matrix[np.ix_(varies, varies)] = np.corrcoef(rows[varies])
    return matrix
