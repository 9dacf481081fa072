"""Macro averages, in which each subject of a benchmark counts alike however many items it has."""

from typing import NamedTuple

import numpy as np

from integrity.stats.estimate import Values
from integrity.stats.resampling import Metric


class Subjects(NamedTuple):
    """The subjects of a macro average."""

    of_item: Values
    """The number of each item's subject."""
    weights: Values
    """Each subject's weight, by its number. They are equal unless subjects are averaged within groups first."""

    def among(self, mask: Values) -> "Subjects":
        """Keep the items in the mask, and number anew the subjects that still have one."""
        present, of_item = np.unique(self.of_item[mask], return_inverse=True)
        return Subjects(of_item, self.weights[present])

    def item_shares(self) -> Values:
        """Return each item's share of the macro average of a mean. The shares sum to 1."""
        shares: Values = (self.weights / self.weights.sum() / np.bincount(self.of_item))[self.of_item]
        return shares


def by_subject(statistics: Values, subjects: Subjects) -> Values:
    """Give each subject columns of its own in items x systems x statistics, so that sums keep the subjects apart."""
    items, systems, width = statistics.shape
    spread_out = np.zeros((items, systems, len(subjects.weights), width))
    spread_out[np.arange(items), :, subjects.of_item] = statistics
    return spread_out.reshape(items, systems, -1)


def macro_average(metric: Metric, subjects: Subjects) -> Metric:
    """Return the mean over subjects of a corpus-level metric, for statistics that `by_subject` has laid out."""

    def average(sums: Values) -> Values:
        of_subjects = sums.reshape(*sums.shape[:-1], len(subjects.weights), -1)
        # A resample may hold no item of a small subject, which then has no score.
        is_present = of_subjects.any(axis=-1)
        scores = np.zeros(is_present.shape)
        scores[is_present] = metric(of_subjects[is_present])
        total_weight = is_present @ subjects.weights
        averages: Values = scores @ subjects.weights / np.where(total_weight > 0, total_weight, 1)
        return averages

    return average
