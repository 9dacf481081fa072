"""The test that decides whether a target has an advantage: its surplus of right answers on flagged items.

Items are of like difficulty if as many systems got them right. Under the Rasch model that number says all there is to
know of an item, so within such a stratum no system is right more often on flagged items than on clean ones, however
strong it is. Real systems depart from that model. The references show by how much, and the target must stand out
from them too.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from integrity.stats.advantage import MIN_PANEL_REFERENCES, empirical_logits, unseen_variance
from integrity.stats.estimate import NAN, Values, group_sums

_ODDS_OF_MEMORISING = 0.5
"""The advantage that the test is keenest on: a third of the flagged items memorised. It has no bearing on validity."""

_MOST_TIMES_ONE_STEP = 2
"""How far a log odds ratio is believed beyond Peto's one-step estimate, which is always finite. This is our choice."""

_NEGLIGIBLE = 1e-9  # A variance below this is rounding error.


class Surplus(NamedTuple):
    """The outcome of the test."""

    p: float
    """One-sided. It is NaN if no stratum tells the target from the references."""
    is_checked: bool
    """Whether the references were enough to show how much systems differ anyway. If not, that was assumed."""


class _Tables:
    """The 2 x 2 table of flagged and right for every stratum and system. Arrays are strata x systems."""

    def __init__(self, right: Values, flagged: Values, subjects: Values | None) -> None:
        difficulty = right.sum(axis=1).astype(np.int64)
        labels = difficulty if subjects is None else subjects * (right.shape[1] + 1) + difficulty
        _, first_items, self.stratum_of_item = np.unique(labels, return_index=True, return_inverse=True)
        self.n = np.bincount(self.stratum_of_item)[:, None].astype(np.float64)
        self.flagged = np.bincount(self.stratum_of_item, flagged)[:, None]
        self.right = _sums(right, self.stratum_of_item, len(self.n))
        self.flagged_and_right = _sums(right[flagged], self.stratum_of_item[flagged], len(self.n))

        # Memorising shows most on items that the system would have got wrong. If it would be right with the chance p,
        # memorising multiplies its odds by 1 + (odds of memorising) / p, and the best weight is the log of that.
        # The weights depend on the tables' margins alone, so the null distribution is still the hypergeometric one.
        right_by_difficulty = _sums(right, difficulty, difficulty.max() + 1)
        chances = (right_by_difficulty + 0.5) / (np.bincount(difficulty)[:, None] + 1)
        self.weights = np.log1p(_ODDS_OF_MEMORISING / chances[difficulty[first_items]])

        margins = self.flagged * (self.n - self.flagged) * self.right * (self.n - self.right)
        variances = margins / (self.n**2 * np.maximum(self.n - 1, 1))
        self.surplus = (self.weights * (self.flagged_and_right - self.flagged * self.right / self.n)).sum(axis=0)
        self.variance = (self.weights**2 * variances).sum(axis=0)
        self.information = (self.weights * variances).sum(axis=0)
        """How fast the surplus grows with the log odds ratio, so that their quotient estimates the latter."""

    def log_odds_ratio_of_target(self) -> float:
        """Pool the strata as Mantel and Haenszel do, but with the weights. Half an item keeps the ratio finite."""
        n, flagged, right, a = self.n[:, 0], self.flagged[:, 0], self.right[:, -1], self.flagged_and_right[:, -1]
        b, c = flagged - a, right - a
        weights = self.weights[:, -1] / n
        padding = 0.5 * self.information[-1] / max(float((flagged * (n - flagged) / n).sum()), 1)
        return math.log((weights @ (a * (n - a - b - c)) + padding) / (weights @ (b * c) + padding))


def _sums(rows: Values, labels: Values, label_count: int) -> Values:
    """Sum the rows that have each label. Unlike in `group_sums`, a label without rows keeps its place."""
    columns = rows.shape[1]
    cells = labels[:, None] * columns + np.arange(columns)
    return np.bincount(cells.ravel(), rows.ravel(), label_count * columns).reshape(label_count, columns)


def surplus_test(right: Values, flagged: Values, groups: Values | None, subjects: Values | None) -> Surplus:
    """Test the last of the systems in `right`, which is items x systems and holds 0 and 1.

    With `subjects`, a whole number for each item, only items of one subject are held against each other.
    """
    tables = _Tables(right, flagged, subjects)
    if tables.variance[-1] < _NEGLIGIBLE:
        return Surplus(NAN, is_checked=False)
    z, freedom = _against_chance(tables, right[:, -1], flagged, groups)
    if math.isnan(z):
        return Surplus(NAN, is_checked=False)

    abilities = empirical_logits(right[~flagged])
    p_among_references = _p_among_references(tables, abilities)
    if p_among_references is not None:
        return Surplus(max(float(special.stdtr(freedom, -z)), p_among_references), is_checked=True)

    # A strong target may miss no flagged item by luck. Its ratio is then nearly infinite, and would dwarf any doubt.
    one_step_ratio = float(tables.surplus[-1] / tables.information[-1])
    log_ratio = min(tables.log_odds_ratio_of_target(), _MOST_TIMES_ONE_STEP * one_step_ratio)
    if z > 0 and log_ratio > 0:
        unseen = unseen_variance(abilities, empirical_logits(right[flagged]))
        z = log_ratio / math.sqrt((log_ratio / z) ** 2 + unseen)
    return Surplus(float(special.stdtr(freedom, -z)), is_checked=False)


def _against_chance(tables: _Tables, target: Values, flagged: Values, groups: Values | None) -> tuple[float, float]:
    """Return the target's surplus in standard errors, and the degrees of freedom of that."""
    variance, freedom = float(tables.variance[-1]), math.inf
    if groups is not None:
        freedom = min(len(np.unique(groups[side])) for side in (flagged, ~flagged)) - 1
        if not freedom:
            return NAN, freedom
        stratum = tables.stratum_of_item
        share_flagged, share_right = (tables.flagged / tables.n)[stratum, 0], (tables.right / tables.n)[stratum, -1]
        by_group = group_sums(tables.weights[stratum, -1] * (flagged - share_flagged) * (target - share_right), groups)
        # A few groups may agree by chance, so grouping never makes the test surer.
        variance = max(variance, float(((by_group - by_group.mean()) ** 2).sum()) * (1 + 1 / freedom))
    # The continuity correction is half of what a typical item adds. Without it, a few lucky items would raise an alarm.
    half_an_item = 0.5 * tables.variance[-1] / tables.information[-1]
    return float(tables.surplus[-1] - half_an_item) / math.sqrt(variance), freedom


def _p_among_references(tables: _Tables, abilities: Values) -> float | None:
    """Test the target's log odds ratio as a new point beside the references' own, or return None if they are too few.

    This is a random-effects regression on ability, since guessing makes the ratio grow with that. The variance between
    systems is estimated by moments (DerSimonian and Laird 1986), and the t-test is that of Knapp and Hartung (2003).
    """
    has_information = tables.variance > _NEGLIGIBLE
    information = tables.information[has_information]
    log_ratios = tables.surplus[has_information] / information
    variances = tables.variance[has_information] / information**2
    abilities = abilities[has_information]
    references = len(log_ratios) - 1
    if references < MIN_PANEL_REFERENCES or np.var(abilities[:-1]) < _NEGLIGIBLE:
        return None
    freedom = references - 2

    fit = _fit_line(abilities, log_ratios, variances)
    expected_growth = ((1 - fit.line_variances / variances) / variances)[:-1].sum()
    variances = variances + max(0.0, (fit.misfit - freedom) / expected_growth)
    fit = _fit_line(abilities, log_ratios, variances)
    if fit.misfit < _NEGLIGIBLE:
        return None
    error = math.sqrt((variances[-1] + fit.line_variances[-1]) * fit.misfit / freedom)
    return float(special.stdtr(freedom, -fit.residuals[-1] / error))


class _Fit(NamedTuple):
    """A line through the references, and how every system stands to it."""

    residuals: Values
    line_variances: Values
    """The variance of the line's height at each system."""
    misfit: float
    """The sum of the references' squared residuals, each over its variance."""


def _fit_line(x: Values, y: Values, variances: Values) -> _Fit:
    """Fit a line by weighted least squares to all points but the last."""
    weights = np.append(1 / variances[:-1], 0)
    x, y = x - np.average(x, weights=weights), y - np.average(y, weights=weights)
    spread = weights @ x**2
    residuals = y - x * (weights @ (x * y)) / spread
    return _Fit(residuals, 1 / weights.sum() + x**2 / spread, float(weights @ residuals**2))
