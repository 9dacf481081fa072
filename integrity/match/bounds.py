"""What the filters of `propose` ask of a place, derived from what the judge will ask.

The filters compare whole words in any order, and so they cannot see through a typo as the alignment does. Each bound
is therefore a number of the policy less a margin. `tests/match/test_filters.py` holds them to their purpose: on edited
copies, they drop nothing that the judge would accept.
"""

import numpy as np

from integrity.match import policy
from integrity.native.jit import Array

# How far the overlap of words may lie below the aligned score.
_TYPO_MARGIN = 0.2
# The same at the lowest recorded score. It is narrower, since only weak suspects are at stake there, and most chance
# hits fall in this range.
_WEAK_MATCH_MARGIN = 0.15
# A run that stands word for word needs no margin for typos. The rest of its question adds some overlap by chance.
_CHANCE_OVERLAP, _CHANCE_OVERLAP_FACTOR = 0.05, 1.2
_EXACT_COPY_OVERLAP = 0.95

NEVER_ENOUGH = 2.0
"""In place of the overlap needed, for a question that says nothing without the rest of its item."""

OVERLAP_FOR_CHOICES = round(policy.LOWEST_RECORDED_SCORE - _WEAK_MATCH_MARGIN, 6)
"""The least overlap of a question that its choices can make up for."""

OVERLAP_FOR_ANSWER = round(policy.CONFIRMABLE_SCORE - _TYPO_MARGIN, 6)
"""The least overlap of a question that its answer or passage can make up for."""

OVERLAP_OF_WHOLE_TEXT = round(policy.CONTAMINATED_SCORE - _TYPO_MARGIN, 6)
"""The least overlap of a solution or a passage, which count only if they are there whole."""

OTHER_PART_OVERLAP = min(
    policy.CHOICE_FOUND_SHARE,
    policy.CHOICES_FOUND_SHARE,
    policy.ANSWER_FOUND_SHARE,
    policy.LONG_ANSWER_FOUND_SHARE,
    policy.PASSAGE_FOUND_SHARE,
)
"""The overlap from which the choices, the answer or the passage may turn out to be there."""

CHANGED_QUESTION_TOTAL_WEIGHT = min(policy.IDENTIFYING_WEIGHT, policy.LONE_CHOICE_WEIGHT)
"""The least weight that a changed question and the rest of its item need together."""

ANSWERED_QUESTION_TOTAL_WEIGHT = min(CHANGED_QUESTION_TOTAL_WEIGHT, policy.SUSPECT_EXACT_WEIGHT)
"""The same for a question without choices that says something by itself, which its answer can make suspect."""

BARE_QUESTION_WEIGHT = min(
    policy.SUSPECT_WEIGHT, policy.IDENTIFYING_WEIGHT, policy.IDENTIFYING_STEM_WEIGHT, policy.IDENTIFYING_REUSABLE_WEIGHT
)
"""The least net weight at which a changed question is recorded with nothing beside it."""


def overlap_needed_alone(question_weights: Array, stands_alone: Array) -> Array:
    """For each item, the overlap at which its bare question is worth aligning."""
    weights = np.maximum(question_weights, 1)
    # A question of weight W that overlaps by s has the net weight sW - penalty (1 - s) W. This solves that for s.
    penalty = policy.DIFFERENCE_PENALTY
    by_net_weight = (BARE_QUESTION_WEIGHT / weights + penalty) / (1 + penalty) - _TYPO_MARGIN
    by_long_run = np.maximum(
        policy.LOWEST_SCORE_WITH_LONG_RUN + _CHANCE_OVERLAP, _CHANCE_OVERLAP_FACTOR * policy.LONG_RUN_WEIGHT / weights
    )
    needed = np.minimum(np.minimum(by_net_weight, by_long_run), _EXACT_COPY_OVERLAP)
    return np.where(stands_alone, needed, NEVER_ENOUGH).astype(np.float32)
