"""The systems' results on the items of one slice, and what is computed from them once for all pairs of systems."""

import functools
from dataclasses import dataclass

import numpy as np

from integrity.comparison.results import Settings
from integrity.stats.averages import Subjects, by_subject, macro_average
from integrity.stats.estimate import Values, correlations, group_sums
from integrity.stats.metrics import RATIO_METRICS
from integrity.stats.resampling import Metric, Resampler, plain_mean


@dataclass(frozen=True, kw_only=True)
class SliceTable:
    """One slice's rows of a `PairedScores`, whose fields of the same names these are."""

    statistics: Values
    function: Metric
    groups: Values | None
    subjects: Subjects | None
    """The subjects of a macro average, which are those that have an item in this slice."""
    settings: Settings

    @functools.cached_property
    def values(self) -> Values:
        """Each system's score on each item, as systems x items."""
        with np.errstate(over="ignore"):  # The perplexity of one short item may be too large for a float.
            values = np.ascontiguousarray(self.function(self.statistics).T)
        values.flags.writeable = False
        return values

    @functools.cached_property
    def has_several_subjects(self) -> bool:
        return self.subjects is not None and len(self.subjects.weights) > 1

    @functools.cached_property
    def weights(self) -> Values | None:
        """Each item's share of a mean, or None where all count alike."""
        if self.subjects is None:
            return None
        weights = self.subjects.item_shares()
        return None if np.allclose(weights, weights[0], atol=0) else weights

    @functools.cached_property
    def scores(self) -> Values:
        """Each system's score on the slice as a whole."""
        metric, statistics = self._summable
        return metric(statistics.sum(axis=0))

    @functools.cached_property
    def unit_count(self) -> int:
        return len(self.statistics) if self.groups is None else len(np.unique(self.groups))

    @functools.cached_property
    def resampler(self) -> Resampler:
        metric, statistics = self._summable
        return Resampler(group_sums(statistics, self.groups), metric, self.settings.resamples, self.settings.seed)

    @functools.cached_property
    def correlations(self) -> Values:
        """The systems' correlations over the items, or for a corpus-level metric over the bootstrap's resamples."""
        return correlations(self.values if self.function is plain_mean else self.resampler.bootstrapped.T)

    def unit_differences(self, a: int, b: int) -> Values | None:
        """Return what each unit adds to the gap between two systems, or None unless the gap goes by their sum alone.

        It does for a mean, and for a ratio of sums whose denominators both systems share.
        """
        metric, _ = self._summable
        if metric is not plain_mean and metric not in RATIO_METRICS:
            return None
        numerators, denominators = self._parts_by_unit
        if not np.array_equal(denominators[a], denominators[b]):
            return None
        differences: Values = numerators[a] - numerators[b]
        return differences

    @functools.cached_property
    def _parts_by_unit(self) -> Values:
        """The statistics as statistics x systems x units."""
        return np.ascontiguousarray(group_sums(self._summable[1], self.groups).T)

    @functools.cached_property
    def _summable(self) -> tuple[Metric, Values]:
        """A metric and statistics whose sum over any items it turns into their score, averaged as this slice's is."""
        if self.function is plain_mean and self.weights is not None:
            return plain_mean, self.statistics * self.weights[:, None, None]
        if self.function is not plain_mean and self.subjects is not None and self.has_several_subjects:
            return macro_average(self.function, self.subjects), by_subject(self.statistics, self.subjects)
        return self.function, self.statistics
