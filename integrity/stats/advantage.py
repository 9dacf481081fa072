"""Measures how much better a target system does on flagged items than reference systems lead one to expect.

Mantel-Haenszel gives that as an odds ratio, and the panel as a score. The test that decides is in `surplus`.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import optimize, special, stats

from integrity.stats.estimate import NAN, Estimate, Values, group_sums

MIN_PANEL_REFERENCES = 5
"""The fewest references that a line is fitted to. This is our own choice, and leaves three degrees of freedom."""

_ASSUMED_TOPIC_SD = 0.3
"""How much systems are taken to differ, in logits, in how well the flagged items suit them. This is our own choice."""

_ASSUMED_SLOPE_SD = 0.3
"""How much a lead of one logit over the references is taken to change on the flagged items. This is our own choice.

It changes if those items tell systems apart better than the clean ones. With guessing, it changes as much again for
each logit by which they are easier. A larger lead counts by its square, since the references then say ever less about
the target.
"""

_LARGEST_EXPONENT = 700  # A float overflows a little above exp(709).
_LOG_RATIO_SEARCHED = 50  # The exact bound is looked for between exp(-50) and exp(50).
_NEGLIGIBLE_LOGITS = 1e-9  # A spread below this is rounding error.


class OddsRatio(NamedTuple):
    """An odds ratio, the ends of its interval, and the p of its test against 1."""

    value: float
    low: float
    high: float
    p: float


class Prediction(NamedTuple):
    """How the target's score on the flagged items stands to the line through the references' scores."""

    t: float
    p: float
    logit: Estimate
    """The logit of the score on the flagged items that the references lead one to expect."""
    outside: bool
    """Whether the target's clean score is beyond every reference's, so that the line had to be extended."""


class _Strata:
    """Items of equal difficulty, and the 2 x 2 table of each such stratum.

    The columns of `counts` are the textbooks' a, b, c and d: flagged and right, flagged and wrong, clean and right,
    and clean and wrong.
    """

    def __init__(self, target: Values, references: Values, flagged: Values) -> None:
        # The target counts towards the difficulty, since leaving it out would bias the test. Holland and Thayer (1988)
        # show the same for the item under study, in tests of differential item functioning.
        self.stratum_of_item = (references.sum(axis=1) + target).astype(np.int64)
        self.cell_of_item = (np.where(flagged, 0, 2) + (target == 0)).astype(np.int64)
        self.counts = np.zeros((self.stratum_of_item.max() + 1, 4))
        np.add.at(self.counts, (self.stratum_of_item, self.cell_of_item), 1)
        self.sizes = np.maximum(self.counts.sum(axis=1), 1)
        a, b, c, d = self.counts.T
        # The pooled odds ratio is the sum of the first of these over the sum of the second.
        self.numerators = a * d / self.sizes
        self.denominators = b * c / self.sizes


def mantel_haenszel(
    target: Values, references: Values, flagged: Values, groups: Values | None, alpha: float
) -> OddsRatio:
    """Compare the odds of a right answer on flagged items with the odds on clean items that are as hard.

    Scores are 0 or 1, and an item's difficulty is the number of systems that got it right. The pooled ratio and its
    test are those of Mantel and Haenszel (1959), without the continuity correction.
    """
    strata = _Strata(target, references, flagged)
    a, b, c, d = strata.counts.T
    n = strata.sizes
    variance = float(((a + b) * (c + d) * (a + c) * (b + d) / (n * n * np.maximum(n - 1, 1))).sum())
    if not variance:
        return OddsRatio(value=NAN, low=NAN, high=NAN, p=1.0)
    freedom = math.inf
    if groups is not None:
        freedom = min(len(np.unique(groups[side])) for side in (flagged, ~flagged)) - 1
        variance = _clustered_variance_of_excess(strata, target, flagged, groups, freedom)
    excess_right_answers = float((a - (a + b) * (a + c) / n).sum())
    p = Estimate(excess_right_answers, math.sqrt(variance), freedom).p

    if not strata.denominators.sum():
        return OddsRatio(value=math.inf, low=_exact_lower_bound(strata.counts, alpha), high=math.inf, p=p)
    if not strata.numerators.sum():
        right_and_wrong_swapped = strata.counts[:, [1, 0, 3, 2]]
        return OddsRatio(value=0.0, low=0.0, high=1 / _exact_lower_bound(right_and_wrong_swapped, alpha), p=p)

    ratio = float(strata.numerators.sum() / strata.denominators.sum())
    if groups is None:
        log_variance = _variance_of_log_ratio(strata)
    else:
        log_variance = _clustered_variance_of_log_ratio(strata, ratio, groups, freedom)
    log_interval = Estimate(math.log(ratio), math.sqrt(log_variance), freedom).interval(alpha)
    low, high = np.exp(np.minimum(log_interval, _LARGEST_EXPONENT))
    return OddsRatio(value=ratio, low=float(low), high=float(high), p=p)


def _clustered_variance_of_excess(
    strata: _Strata, target: Values, flagged: Values, groups: Values, freedom: float
) -> float:
    """Estimate the variance of the test's statistic from how much each group adds to it, as `estimate.mean` does."""
    if not freedom:
        return NAN
    a, b, c, _ = strata.counts.T
    share_flagged = ((a + b) / strata.sizes)[strata.stratum_of_item]
    share_right = ((a + c) / strata.sizes)[strata.stratum_of_item]
    excess_by_group = group_sums((flagged - share_flagged) * (target - share_right), groups)
    return float(((excess_by_group - excess_by_group.mean()) ** 2).sum()) * (1 + 1 / freedom)


def _variance_of_log_ratio(strata: _Strata) -> float:
    """Return the variance of Robins, Breslow and Greenland (1986), written with their letters."""
    a, b, c, d = strata.counts.T
    p, q = (a + d) / strata.sizes, (b + c) / strata.sizes
    r, s = strata.numerators, strata.denominators
    return float((p @ r / r.sum() ** 2 + (p @ s + q @ r) / (r.sum() * s.sum()) + q @ s / s.sum() ** 2) / 2)


def _clustered_variance_of_log_ratio(strata: _Strata, ratio: float, groups: Values, freedom: float) -> float:
    """Return a sandwich variance (Liang and Zeger 1986), from each group's influence on the ratio.

    The ratio solves the equation sum(numerators - ratio * denominators) = 0. An item's influence is the derivative
    of that sum by the count of the item's cell.
    """
    a, b, c, d = strata.counts.T
    residuals = strata.numerators - ratio * strata.denominators
    influence_by_cell = (np.column_stack([d, -ratio * c, -ratio * b, a]) - residuals[:, None]) / strata.sizes[:, None]
    influence_by_group = group_sums(influence_by_cell[strata.stratum_of_item, strata.cell_of_item], groups)
    return float((influence_by_group**2).sum() / strata.numerators.sum() ** 2 * (1 + 1 / max(freedom, 1)))


def _exact_lower_bound(counts: Values, alpha: float) -> float:
    """Return the exact conditional lower limit (Gart 1970) of an odds ratio that is estimated as infinite.

    Every stratum is then as extreme as its margins allow. The limit is the ratio under which that has the
    probability alpha / 2.
    """
    # For each stratum: how much smaller its cell a could be, and the log probability of each case at a ratio of 1.
    cases = []
    for a, b, c, d in counts.astype(np.int64):
        shortfalls = np.arange(min(a, d) + 1)
        log_chances = stats.hypergeom.logpmf(a - shortfalls, a + b + c + d, a + c, a + b) if a and d else np.zeros(1)
        cases.append((shortfalls, log_chances))

    def log_chance_above_limit(log_ratio: float) -> float:
        log_chance = sum(
            log_chances[0] - special.logsumexp(log_chances - shortfalls * log_ratio)
            for shortfalls, log_chances in cases
        )
        return float(log_chance) - math.log(alpha / 2)

    return math.exp(optimize.brentq(log_chance_above_limit, -_LOG_RATIO_SEARCHED, _LOG_RATIO_SEARCHED))


def panel(target: Values, references: Values, flagged: Values, weights: Values | None = None) -> Prediction | None:
    """Regress the references' flagged scores on their clean ones, in logits, and test the target as a new point.

    The error is the textbook one of a least-squares line's prediction interval. The result is None if the references
    are too few or too alike to give one. `weights` are those of the items in a slice's score.
    """
    count = references.shape[1]
    clean_logits, flagged_logits = _logits_of_slices(np.column_stack([references, target]), flagged, weights)
    x, target_x = clean_logits[:-1], clean_logits[-1]
    y, target_y = flagged_logits[:-1], flagged_logits[-1]
    if count < MIN_PANEL_REFERENCES or np.ptp(x) < _NEGLIGIBLE_LOGITS:
        return None

    centred_x = x - x.mean()
    slope = centred_x @ y / (centred_x @ centred_x)
    residual_variance = ((y - (y.mean() + slope * centred_x)) ** 2).sum() / (count - 2)
    error = math.sqrt(residual_variance * (1 + 1 / count + (target_x - x.mean()) ** 2 / (centred_x @ centred_x)))
    if error < _NEGLIGIBLE_LOGITS:
        return None

    predicted_y = y.mean() + slope * (target_x - x.mean())
    surplus = Estimate(float(target_y - predicted_y), error, count - 2)
    return Prediction(
        t=surplus.value / error,
        p=surplus.p,
        logit=Estimate(float(predicted_y), error, count - 2),
        outside=not x.min() <= target_x <= x.max(),
    )


def shifted_logit(
    target: Values, references: Values, flagged: Values, weights: Values, groups: Values | None
) -> Estimate:
    """Predict the logit of the target's flagged score without a panel: it gains on those items what the references do.

    The error takes each group of items as one, which errs on the wide side.
    """
    clean_logits, flagged_logits = _logits_of_slices(np.column_stack([references, target]), flagged, weights)
    flagged_logits[-1] = clean_logits[-1] + (flagged_logits - clean_logits)[:-1].mean()
    variances = np.zeros(len(clean_logits))
    for side, logits in ((~flagged, clean_logits), (flagged, flagged_logits)):
        units = _effective_size(group_sums(weights[side], None if groups is None else groups[side]))
        variances += 1 / ((units + 1) * special.expit(logits) * special.expit(-logits))
    variance = variances[-1] + variances[:-1].mean() / references.shape[1]
    return Estimate(float(flagged_logits[-1]), math.sqrt(variance + unseen_variance(clean_logits, flagged_logits)))


def unseen_variance(clean_logits: Values, flagged_logits: Values) -> float:
    """Return the variance of an honest target's log odds ratio that is assumed where no panel can show it.

    The arrays have the references' logits and then the target's.
    """
    references = len(clean_logits) - 1
    lead = abs(clean_logits[-1] - clean_logits[:-1].mean())
    ease = (flagged_logits - clean_logits)[:-1].mean()
    change_of_lead = _ASSUMED_SLOPE_SD * max(lead, lead**2)
    return float(_ASSUMED_TOPIC_SD**2 * (1 + 1 / references) + change_of_lead**2 * (1 + ease**2))


def _logits_of_slices(scores: Values, flagged: Values, weights: Values | None) -> tuple[Values, Values]:
    clean_logits, flagged_logits = (
        empirical_logits(scores[side], None if weights is None else weights[side]) for side in (~flagged, flagged)
    )
    return clean_logits, flagged_logits


def empirical_logits(scores: Values, weights: Values | None = None) -> Values:
    """Return each system's log odds of being right. Adding a half to both counts keeps them finite (Cox 1970)."""
    if weights is None:
        weights = np.ones(len(scores))
    size = _effective_size(weights)
    right = size * (weights @ scores) / weights.sum()
    logits: Values = np.log((right + 0.5) / (size - right + 0.5))
    return logits


def _effective_size(weights: Values) -> float:
    """Return the number of equally weighted items whose mean would be as precise (Kish 1965)."""
    return float(weights.sum() ** 2 / (weights @ weights))
