"""Corpus-level metrics from summed statistics, for many resamples at once. BLEU and chrF equal sacrebleu's defaults."""

import numpy as np

from integrity.stats.estimate import Values


def _divide(top: Values, bottom: Values) -> Values:
    quotient: Values = np.divide(top, bottom, out=np.zeros(np.shape(top)), where=bottom > 0)
    return quotient


def bleu(sums: Values) -> Values:
    """Statistics: the two lengths, then the matching and the total n-grams of orders 1 to 4."""
    length, wanted, correct, total = sums[..., 0], sums[..., 1], sums[..., 2:6], sums[..., 6:10]
    smoothed = np.where(correct > 0, correct, 0.5 ** np.cumsum(correct == 0, axis=-1))
    brevity = np.exp(np.minimum(0, 1 - _divide(wanted, length)))
    score: Values = 100 * brevity * _divide(smoothed, total).prod(axis=-1) ** 0.25 * correct.any(axis=-1)
    return score


def chrf(sums: Values) -> Values:
    """Statistics: for each order, the output's n-grams, the reference's, and the matching ones."""
    ours, theirs, matched = sums[..., 0::3], sums[..., 1::3], sums[..., 2::3]
    used = (ours > 0) & (theirs > 0)
    precision, recall = (
        _divide((_divide(matched, side) * used).sum(axis=-1), used.sum(axis=-1)) for side in (ours, theirs)
    )
    return 100 * _divide(5 * precision * recall, 4 * precision + recall)


def macro_f1(sums: Values) -> Values:
    """Statistics: for each class, twice the true positives, and the predictions plus the labels."""
    hits, mentions = sums[..., 0::2], sums[..., 1::2]
    return _divide(_divide(hits, mentions).sum(axis=-1), (mentions > 0).sum(axis=-1))
