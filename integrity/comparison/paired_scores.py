"""Several systems' results on the same items: the table of which every question is asked."""

import functools
import math
from dataclasses import dataclass, field

import numpy as np

from integrity.comparison.results import Settings, Slice
from integrity.comparison.scales import possible_scores
from integrity.comparison.slice_table import SliceTable
from integrity.stats.averages import Subjects
from integrity.stats.estimate import NAN, Bounds, Values, is_binary, mean_interval
from integrity.stats.metrics import RATIO_METRICS, bits_per_byte, bleu, chrf, perplexity, ratio
from integrity.stats.resampling import Metric, Resampler, plain_mean


@dataclass(frozen=True)
class PairedScores:
    """Several systems' results on the same items. The methods take a system by its position in `names`."""

    names: list[str]
    statistics: Values
    """An array of items x systems x statistics, such as a score and 1, or the n-gram counts of BLEU."""
    function: Metric
    """Turns statistics, summed over any set of items, into a score."""
    slices: dict[Slice, Values]
    """A mask over the items for each slice. A slice without items is absent."""
    settings: Settings
    groups: Values | None = None
    """Each item's group, where items are not independent."""
    by_prompt: list[dict[str, Values]] = field(default_factory=list)
    """For each system, every item's score under each of its prompts."""
    lower_is_better: bool = False
    macro_subjects: Subjects | None = None
    """The items' subjects, where a slice's score is the mean of its subjects' scores."""
    subjects: Values | None = None
    """Each item's subject as a number, where that is known, whatever the average."""
    finer_slices: dict[Slice, Values] = field(default_factory=dict)
    """Masks for the parts of the contaminated slice. They are not in `slices`, since they are tested apart."""
    _tables: dict[Slice, SliceTable] = field(default_factory=dict, init=False)

    @property
    def direction(self) -> int:
        """The factor, 1 or -1, that makes the better of two scores the higher one."""
        return -1 if self.lower_is_better else 1

    @property
    def is_mean(self) -> bool:
        """Whether a score is a mean of the items' scores, unlike a corpus-level metric such as BLEU."""
        return self.function is plain_mean

    @property
    def has_both_slices(self) -> bool:
        """Whether there are clean items and contaminated ones to hold against each other."""
        return Slice.CLEAN in self.slices and Slice.CONTAMINATED in self.slices

    @functools.cached_property
    def bounds(self) -> Bounds:
        """The lowest and the highest possible score, going by every system's scores on every item."""
        if self.function in (perplexity, bits_per_byte):
            return float(self.function(np.array([0.0, 1.0]))), math.inf
        if self.function in (bleu, chrf):
            return 0.0, 100.0
        return possible_scores(self.table(Slice.ALL).values)

    @functools.cached_property
    def is_right_or_wrong(self) -> list[bool]:
        """For each system, whether the score is a mean and every item's is 0 or 1."""
        return [self.is_mean and is_binary(self.values(system, Slice.ALL)) for system in range(len(self.names))]

    def table(self, slice_: Slice) -> SliceTable:
        """Return the slice's part of the table, which is kept so that all pairs of systems share its work."""
        if slice_ not in self._tables:
            mask = self.slices[slice_]
            self._tables[slice_] = SliceTable(
                statistics=self.statistics[mask],
                function=self.function,
                groups=self.groups_of(mask),
                subjects=None if self.macro_subjects is None else self.macro_subjects.among(mask),
                settings=self.settings,
            )
        return self._tables[slice_]

    def values(self, system: int, slice_: Slice) -> Values:
        """Return the system's score on each item of the slice. The array is shared, and cannot be changed."""
        values: Values = self.table(slice_).values[system]
        return values

    def weights(self, slice_: Slice) -> Values:
        """Return each item's share of a mean over the slice. The shares are equal, except in a macro average."""
        weights = self.table(slice_).weights
        return np.full(self.size(slice_), 1 / self.size(slice_)) if weights is None else weights

    def score(self, system: int, slice_: Slice) -> float:
        """Return the system's score on the slice as a whole."""
        return float(self.table(slice_).scores[system])

    def score_interval(self, system: int, slice_: Slice, alpha: float) -> tuple[float, float]:
        """Return the interval of the system's score on the slice, which holds only possible scores."""
        table = self.table(slice_)
        if self.is_mean:
            return mean_interval(table.values[system], table.groups, alpha, weights=table.weights, bounds=self.bounds)
        if self.function in RATIO_METRICS and not table.has_several_subjects:
            return self._ratio_interval(table, system, alpha)
        return table.resampler.interval(table.resampler.bootstrapped[:, system], alpha)

    def _ratio_interval(self, table: SliceTable, system: int, alpha: float) -> tuple[float, float]:
        """Take a ratio of sums as the mean of the items' ratios, weighted by their denominators.

        The bootstrap would give a system that is right on every part of a few items the interval 100 to 100.
        """
        statistics = table.statistics[:, system]
        if not statistics[:, 1].any():
            return NAN, NAN
        bounds = self._bounds_of_ratios
        ends = mean_interval(ratio(statistics), table.groups, alpha, weights=statistics[:, 1], bounds=bounds)
        low, high = sorted(self.function(np.column_stack([ends, np.ones(2)])).tolist())
        return low, high

    @functools.cached_property
    def _bounds_of_ratios(self) -> Bounds:
        return possible_scores(ratio(self.statistics)) if self.function is ratio else (0.0, math.inf)

    def size(self, slice_: Slice) -> int:
        """Count the items of the slice."""
        return len(self.table(slice_).statistics)

    def units(self, slice_: Slice) -> int:
        """Count the independent units of the slice: its groups if there are any, and otherwise its items."""
        return self.table(slice_).unit_count

    def groups_of(self, mask: Values) -> Values | None:
        """Return the groups of the items in the mask, or None where items are independent."""
        return None if self.groups is None else self.groups[mask]

    def resampler(self, slice_: Slice) -> Resampler:
        """Return the slice's resampler, whose draws all pairs of systems share."""
        return self.table(slice_).resampler

    def prompt_differences(self, a: int, b: int, slice_: Slice) -> Values | None:
        """Return a's scores less b's as items x prompts, or None unless both had the same several prompts."""
        if not self.by_prompt:
            return None
        of_a, of_b = self.by_prompt[a], self.by_prompt[b]
        if not of_a or of_a.keys() != of_b.keys():
            return None
        differences: Values = np.column_stack([of_a[prompt] - of_b[prompt] for prompt in of_a])[self.slices[slice_]]
        return differences
