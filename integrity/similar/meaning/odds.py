"""Weighs the evidence of a pair: the logarithm of the odds that the passage is the item's own problem.

The weights are those of a logistic regression, which docs/figures.md describes. They hold for the cosines of the
default model, to which another model's are scaled.
"""

import math
from collections.abc import Sequence

from integrity.similar.meaning.evidence import TextEvidence

COMPARED_RIVALS = 3

_INTERCEPT = -10.7  # flags about 1% of the absent items in a small corpus on their subject
_TEXT_WEIGHTS = TextEvidence(
    overlap=3.7,
    is_translated=0.5,
    lost_numbers=-8.0,
    new_numbers=-5.8,
    changed_numbers=-4.0,
    translated_numbers=1.1,
    intact_numbers=0,  # They count against the size of the corpus instead.
    shortfall=-1.1,
    only_tells=-2.3,
    states_a_fact=-3.7,  # not fitted, but set to keep out the facts that were flagged in a real mix
)
_ALIGNMENT_WEIGHT = 10.3

_CLOSENESS_WEIGHT = 3.46  # of a logarithm that grows ever faster as the cosine nears the ceiling
_COSINE_CEILING = 1.05
_TEMPLATE_COSINE = 0.92  # Where the numbers differ, a higher cosine shows only that both texts fill in one template.
_REMOTENESS_WEIGHT = -18.0  # of how far the cosine is below a low one
_LOW_COSINE = 0.8

_LEAD_WEIGHT = 24.6  # over the mean of the rivals
_AMPLE_LEAD = 0.1  # A greater one says no more.
_ABSENT_RIVAL_COSINE = 0.7  # about that of a usual rival; it stands in for those that a small benchmark lacks
_LAG_WEIGHT = -40.8  # behind the best rival, whose problem the passage would then be

# A corpus twice as large has twice as many passages that are alike by chance, so the odds must be twice as high.
_SMALL_CORPUS_BYTES = 1e6
# Beyond the sizes that were measured the bar rises half as fast, since ever less of a corpus is on the subject.
_LARGEST_MEASURED_BYTES = 1e8
_CHANCE_OF_A_NUMBER = 1 / 8  # that another problem on the subject has it too, roughly

# The most that is expected of the model at an overlap, as the value at none and the slope. These spare it most pairs,
# and lose under 0.2% of the finds that the weights were fitted to.
_BEST_COSINE = (0.8, 0.45)
_BEST_ALIGNMENT = (0.25, 0.6)


def log_odds(
    text: TextEvidence, corpus_bytes: int, cosines: Sequence[float] = (), alignment: float | None = None
) -> float:
    """Weigh a pair. From 0 on, the passage is taken for a rewording.

    `cosines` are those with the view and then with its rivals. What has not been measured yet is taken to be as good
    as can be expected, so a pair that is below 0 without it need not be measured.
    """
    if not cosines:
        cosines = [_best_expected(_BEST_COSINE, text), *[0] * COMPARED_RIVALS]
    if alignment is None:
        alignment = _best_expected(_BEST_ALIGNMENT, text)
    return (
        _INTERCEPT
        + sum(weight * value for weight, value in zip(_TEXT_WEIGHTS, text, strict=True))
        + _weigh_cosine(cosines[0], text)
        + _weigh_rivals(cosines[0], cosines[1:])
        + _ALIGNMENT_WEIGHT * alignment
        - _cost_of_size(corpus_bytes, text)
    )


def _best_expected(line: tuple[float, float], text: TextEvidence) -> float:
    at_no_overlap, slope = line
    return min(1, at_no_overlap + slope * text.overlap)


def _weigh_cosine(cosine: float, text: TextEvidence) -> float:
    if text.lost_numbers or text.new_numbers or text.changed_numbers:
        cosine = min(cosine, _TEMPLATE_COSINE)
    closeness, remoteness = -math.log(_COSINE_CEILING - cosine), max(0, _LOW_COSINE - cosine)
    return _CLOSENESS_WEIGHT * closeness + _REMOTENESS_WEIGHT * remoteness


def _weigh_rivals(cosine: float, rivals: Sequence[float]) -> float:
    mean = (sum(rivals) + _ABSENT_RIVAL_COSINE * (COMPARED_RIVALS - len(rivals))) / COMPARED_RIVALS
    lead, lag = min(_AMPLE_LEAD, cosine - mean), max([cosine, *rivals]) - cosine
    return _LEAD_WEIGHT * lead + _LAG_WEIGHT * lag


def _cost_of_size(corpus_bytes: int, text: TextEvidence) -> float:
    # Few of the passages that are alike by chance have all of the item's numbers too. One, such as a year, says little.
    rivalling_bytes = max(_SMALL_CORPUS_BYTES, corpus_bytes * _CHANCE_OF_A_NUMBER ** max(0, text.intact_numbers - 1))
    beyond_measured = max(0, math.log(rivalling_bytes / _LARGEST_MEASURED_BYTES))
    return math.log(rivalling_bytes / _SMALL_CORPUS_BYTES) - beyond_measured / 2
