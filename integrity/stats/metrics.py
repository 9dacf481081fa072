"""Corpus-level metrics, computed from the items' summed statistics.

The statistics lie along the last axis, so that one call scores many resamples. BLEU and chrF equal sacrebleu's with
its default settings, and take their statistics in sacrebleu's order.
"""

import numpy as np

from integrity.stats.estimate import Values

_BLEU_ORDERS = 4  # BLEU counts runs of one to four words.
_CHRF_BETA = 2  # chrF weighs recall twice as much as precision, as Popović (2016) recommends.


def bleu(sums: Values) -> Values:
    """Return BLEU (Papineni, Roukos, Ward and Zhu 2002), from 0 to 100.

    The statistics are the lengths of the output and the reference, then the matching n-grams of each order, and then
    all the output's n-grams of each order.
    """
    output_length, reference_length = sums[..., 0], sums[..., 1]
    matching, total = sums[..., 2 : 2 + _BLEU_ORDERS], sums[..., 2 + _BLEU_ORDERS :]
    # The k-th order without a match counts as 1 / 2**k matches (Chen and Cherry 2014, smoothing 3).
    smoothed = np.where(matching > 0, matching, 0.5 ** np.cumsum(matching == 0, axis=-1))
    mean_precision = _divide_or_zero(smoothed, total).prod(axis=-1) ** (1 / _BLEU_ORDERS)
    brevity_penalty = np.exp(np.minimum(0, 1 - _divide_or_zero(reference_length, output_length)))
    return np.where(matching.any(axis=-1), 100 * brevity_penalty * mean_precision, 0.0)


def chrf(sums: Values) -> Values:
    """Return chrF (Popović 2015), from 0 to 100.

    The statistics are three counts of character n-grams for each order: the output's, the reference's, and the
    matching ones. An order of which either text has no n-gram is left out of the means.
    """
    in_output, in_reference, matching = sums[..., 0::3], sums[..., 1::3], sums[..., 2::3]
    is_counted = (in_output > 0) & (in_reference > 0)
    matching = np.where(is_counted, matching, 0)
    orders = is_counted.sum(axis=-1)
    precision = _divide_or_zero(_divide_or_zero(matching, in_output).sum(axis=-1), orders)
    recall = _divide_or_zero(_divide_or_zero(matching, in_reference).sum(axis=-1), orders)
    return 100 * _divide_or_zero((1 + _CHRF_BETA**2) * precision * recall, _CHRF_BETA**2 * precision + recall)


def macro_f1(sums: Values) -> Values:
    """Return the mean of the classes' F1, over the classes that are predicted or true at least once.

    The statistics are the numerator and the denominator of each class's F1 = 2 TP / (2 TP + FP + FN): twice its true
    positives, and its predictions plus its true labels.
    """
    numerators, denominators = sums[..., 0::2], sums[..., 1::2]
    return _divide_or_zero(_divide_or_zero(numerators, denominators).sum(axis=-1), (denominators > 0).sum(axis=-1))


def ratio(sums: Values) -> Values:
    """Return one sum over another, such as the instructions that were followed over all instructions."""
    return _divide_or_zero(sums[..., 0], sums[..., 1])


def perplexity(sums: Values) -> Values:
    """Return the perplexity. The statistics are the negative log-likelihood in nats, and the words or bytes."""
    exponential: Values = np.exp(ratio(sums))
    return exponential


def bits_per_byte(sums: Values) -> Values:
    """Return the bits for each byte. The statistics are the negative log-likelihood in nats, and the bytes."""
    bits: Values = ratio(sums) / np.log(2)
    return bits


RATIO_METRICS = (ratio, perplexity, bits_per_byte)
"""The metrics that rise with one sum over another, and depend on nothing else."""


def _divide_or_zero(numerator: Values, denominator: Values) -> Values:
    quotient: Values = np.divide(numerator, denominator, out=np.zeros(np.shape(numerator)), where=denominator > 0)
    return quotient
