"""Approximate randomisation and the paired bootstrap, on statistics that can be summed over items.

Every system is resampled once, with the same draws, so that a further pair of systems costs only a subtraction.
"""

import functools
import math
from collections.abc import Callable

import numpy as np

from integrity.stats.estimate import NAN, Values

Metric = Callable[[Values], Values]
"""A function that turns summed statistics, which lie along the last axis, into scores."""

# These three decide which random numbers go where, so changing one changes the result for a given seed.
_RANDOMISATION_STREAM = 0
_BOOTSTRAP_STREAM = 1
_WEIGHTS_PER_BATCH = 1 << 20  # This many floats take 8 MB.

_DRAWS_COUNTED_AT_ONCE = 1 << 14  # So many draws and their counts fit in the processor's cache.
_MAX_EXACT_UNITS = 29  # Beyond this, all the ways to swap the units would not fit in memory.
_TIE_TOLERANCE = 1e-10  # Gaps that differ by less than this share of the scores are equal but for rounding error.


def plain_mean(sums: Values) -> Values:
    """Return the mean score. This is the metric of items whose two statistics are their score and 1."""
    quotient: Values = sums[..., 0] / sums[..., 1]
    return quotient


class Resampler:
    """Resamples several systems' results on the same units. A unit is an item, or all the items of a group.

    `units` has the shape (units, systems, statistics). The methods take two systems, `a` and `b`, by their positions.
    """

    def __init__(self, units: Values, metric: Metric, resamples: int, seed: int) -> None:
        self._unit_count = len(units)
        self._shape_of_unit = units.shape[1:]
        self._flat_units = units.reshape(len(units), -1).astype(np.float64)
        self._metric = metric
        self._resamples = resamples
        self._seed = seed
        self._totals = self._flat_units.sum(axis=0).reshape(self._shape_of_unit)
        self.scores = metric(self._totals)
        self._are_means_of_like_counts = metric is plain_mean and bool((units[..., 1] == units[:, :1, 1]).all())
        # With few enough units, the randomisation test tries every way to swap them.
        self.is_exact = len(units) <= _MAX_EXACT_UNITS and 2 ** len(units) <= resamples

    def randomisation(self, a: int, b: int) -> float:
        """Return the two-sided p of swapping the systems' results at random (Noreen 1989).

        Ties count against the result, so that identical systems get 1.
        """
        gaps = np.abs(self._swapped_gaps(a, b))
        observed_gap = abs(self.scores[a] - self.scores[b])
        is_as_large = gaps >= observed_gap - self._tolerance(a, b)
        return int(is_as_large.sum()) / len(gaps) if self.is_exact else _monte_carlo_p(is_as_large)

    def _swapped_gaps(self, a: int, b: int) -> Values:
        """Return a's score less b's after each draw's swaps."""
        gaps: Values
        if self._are_means_of_like_counts:
            gaps = self._half_gaps[a] - self._half_gaps[b]
        else:
            moved = self._swapped_sums[b] - self._swapped_sums[a]
            gaps = self._metric(self._totals[a] + moved) - self._metric(self._totals[b] - moved)
        return gaps

    @functools.cached_property
    def _half_gaps(self) -> Values:
        """Each system's own term of the swapped gap between two means: its kept scores less its swapped ones."""
        terms: Values = (self._totals[:, :1] - 2 * self._swapped_sums[..., 0]) / self._totals[:, 1:]
        return terms

    def gains(self, a: int, b: int) -> Values:
        """Return a's score less b's, in each bootstrap resample."""
        gains: Values = self.bootstrapped[:, a] - self.bootstrapped[:, b]
        return gains

    def berg_kirkpatrick(self, a: int, b: int) -> tuple[float, float]:
        """Return two one-sided p values of the paired bootstrap, for the system that is observed to be better.

        The first is the share of resamples in which it gains at least twice as much as observed (Berg-Kirkpatrick,
        Burkett and Klein 2012). The second is the share in which it gains nothing (Koehn 2004). Equal scores get 1.
        """
        observed_gain = float(self.scores[a] - self.scores[b])
        tolerance = self._tolerance(a, b)
        if abs(observed_gain) <= tolerance or self._unit_count < 2:
            return 1.0, 1.0
        gains = self.gains(a, b) * np.sign(observed_gain)
        return _monte_carlo_p(gains >= 2 * abs(observed_gain) - tolerance), _monte_carlo_p(gains <= tolerance)

    def interval(self, resampled: Values, alpha: float) -> tuple[float, float]:
        """Return the percentile interval of bootstrapped values (Efron and Tibshirani 1993)."""
        if self._unit_count < 2:
            return NAN, NAN
        # These are numpy's default quantiles. One sort takes a fraction of the time of `np.quantile`.
        ascending = np.sort(resampled)
        positions = np.array([alpha / 2, 1 - alpha / 2]) * (len(ascending) - 1)
        below = positions.astype(np.int64)
        above = np.minimum(below + 1, len(ascending) - 1)
        low, high = ascending[below] + (positions - below) * (ascending[above] - ascending[below])
        return float(low), float(high)

    def interval_of_randomisation(self, a: int, b: int, p: float, alpha: float) -> tuple[float, float]:
        """Return an interval for a's score less b's that leaves out zero just if randomisation's `p` is below alpha.

        It is the bootstrap's, which is too narrow where a few units decide. If that contradicts the test, its end
        nearer to zero becomes the observed gap less the largest gap that the test puts down to chance.
        """
        low, high = self.interval(self.gains(a, b), alpha)
        is_significant = p < alpha
        if math.isnan(low) or (low > 0 or high < 0) == is_significant:
            return low, high
        observed_gap = float(self.scores[a] - self.scores[b])
        margin = abs(observed_gap) - self._largest_chance_gap(a, b, alpha)
        if not is_significant and margin > -self._tolerance(a, b):  # The observed gap ties with that one.
            margin = 0.0
        if observed_gap > 0:
            return margin, max(high, observed_gap)
        return min(low, observed_gap), 0.0 - margin

    def _largest_chance_gap(self, a: int, b: int, alpha: float) -> float:
        """Return the largest gap whose p would still be alpha or more. With too few draws, every gap's is."""
        descending = np.sort(np.abs(self._swapped_gaps(a, b)))[::-1]
        observed_draws = 0 if self.is_exact else 1
        p_values = (np.arange(len(descending) + 1) + observed_draws) / (len(descending) + observed_draws)
        draws_needed = int(np.searchsorted(p_values, alpha))
        return float(descending[draws_needed - 1] if draws_needed else max(descending[0], np.ptp(self.scores[[a, b]])))

    @functools.cached_property
    def bootstrapped(self) -> Values:
        """Each system's score in each bootstrap resample, with the shape (resamples, systems)."""
        rng = np.random.default_rng([self._seed, _BOOTSTRAP_STREAM])
        units = self._unit_count

        def times_drawn(resamples: int) -> Values:
            counts = np.empty((resamples, units))
            step = max(1, _DRAWS_COUNTED_AT_ONCE // units)
            for start in range(0, resamples, step):
                rows = counts[start : start + step]
                # Each resample's draws are shifted into a range of their own, so that one bincount counts them all.
                draws = rng.integers(0, units, rows.shape)
                draws[1:] += np.arange(1, len(rows))[:, None] * units
                rows[:] = np.bincount(draws.ravel(), minlength=rows.size).reshape(rows.shape)
            return counts

        return self._metric(self._weighted_sums(times_drawn)).T

    @functools.cached_property
    def _swapped_sums(self) -> Values:
        """Each system's statistics, summed over the units that each draw swaps, as systems x draws x statistics."""
        units = self._unit_count
        if self.is_exact:
            # The bits of the numbers below 2**units are all the subsets of the units.
            every_subset = (np.arange(2**units)[:, None] >> np.arange(units)) & 1
            sums: Values = every_subset @ self._flat_units
            return self._by_system(sums)
        rng = np.random.default_rng([self._seed, _RANDOMISATION_STREAM])

        def coin_flips(resamples: int) -> Values:
            random_bytes = rng.integers(0, 256, (resamples, units // 8 + 1), np.uint8)
            return np.unpackbits(random_bytes, axis=1)[:, :units]

        return self._weighted_sums(coin_flips)

    def _weighted_sums(self, draw_weights: Callable[[int], Values]) -> Values:
        """Sum the units once for each resample. `draw_weights(n)` gives every unit's weight in n further resamples."""
        batch_size = max(1, _WEIGHTS_PER_BATCH // self._unit_count)
        # Systems share their counts of items or words, and each distinct column is summed only once.
        first_like: dict[bytes, int] = {}
        originals = [first_like.setdefault(column.tobytes(), n) for n, column in enumerate(self._flat_units.T)]
        distinct, positions = np.unique(originals, return_inverse=True)
        columns = np.ascontiguousarray(self._flat_units[:, distinct])
        batches = [
            draw_weights(min(batch_size, self._resamples - done)).astype(np.float64, copy=False) @ columns
            for done in range(0, self._resamples, batch_size)
        ]
        return self._by_system(np.concatenate(batches)[:, positions])

    def _by_system(self, flat_sums: Values) -> Values:
        """Lay sums out as systems x draws x statistics, so that each system's lie together in memory."""
        return np.ascontiguousarray(flat_sums.reshape(-1, *self._shape_of_unit).swapaxes(0, 1))

    def _tolerance(self, a: int, b: int) -> float:
        return _TIE_TOLERANCE * float(np.abs(self.scores[[a, b]]).max())


def _monte_carlo_p(is_as_extreme: Values) -> float:
    """Return the share of extreme draws, counting the observed data as one more (Phipson and Smyth 2010)."""
    return (1 + int(np.count_nonzero(is_as_extreme))) / (len(is_as_extreme) + 1)
