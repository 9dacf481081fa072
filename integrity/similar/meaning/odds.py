"""Weighs the evidence of a pair: the logarithm of the odds that the passage is the item's own problem.

The weights are those of a logistic regression, which docs/figures.md describes. They hold for the cosines of the
default model, to which another model's are scaled.
"""

import math
from collections.abc import Sequence

from integrity.similar.meaning.evidence import ModelEvidence, TextEvidence, model_evidence

_TEXT_WEIGHTS = TextEvidence(
    overlap=6.2,
    is_translated=1.9,
    lost_numbers=-12.2,
    new_numbers=-8.0,
    changed_numbers=-5.0,
    translated_numbers=1.6,
    is_stem_alone=-1.5,
    shortfall=-3.3,
    only_tells=-1.6,
    intact_numbers=0,  # They count against the size of the corpus instead.
)
_MODEL_WEIGHTS = ModelEvidence(closeness=5.45, lead=31.0, lag=-52.0)
_INTERCEPT = -11.75  # flags about 1% of the absent items in a small corpus on their subject

_TEMPLATE_COSINE = 0.92  # Where the numbers differ, a higher cosine shows only that both texts fill in one template.

# A corpus twice as large has twice as many passages that are alike by chance, so the odds must be twice as high.
_SMALL_CORPUS_BYTES = 1.5e6
# Beyond the sizes that were measured the bar rises half as fast, which is about the slope that the regression found.
_LARGEST_MEASURED_BYTES = 1e8
_CHANCE_OF_A_NUMBER = 1 / 8  # that another problem on the subject has it too, roughly

# No rewording that the weights were fitted to, and found, has a cosine above this line over its overlap.
_BEST_COSINE_AT_NO_OVERLAP = 0.78
_BEST_COSINE_PER_OVERLAP = 0.45


def log_odds(text: TextEvidence, cosine: float, rival_cosines: Sequence[float], corpus_bytes: int) -> float:
    """Weigh a pair. From 0 on, the passage is taken for a rewording."""
    model = model_evidence(cosine, rival_cosines)
    if cosine > _TEMPLATE_COSINE and (text.lost_numbers or text.changed_numbers):
        model = model._replace(closeness=model_evidence(_TEMPLATE_COSINE, rival_cosines).closeness)
    weighed = zip((*_TEXT_WEIGHTS, *_MODEL_WEIGHTS), (*text, *model), strict=True)
    return _INTERCEPT + sum(weight * value for weight, value in weighed) - _cost_of_size(corpus_bytes, text)


def is_worth_embedding(text: TextEvidence, corpus_bytes: int) -> bool:
    """Tell whether a pair could be taken for a rewording, if the model thought as well of it as can be expected."""
    best_cosine = min(1, _BEST_COSINE_AT_NO_OVERLAP + _BEST_COSINE_PER_OVERLAP * text.overlap)
    return log_odds(text, best_cosine, [0, 0, 0], corpus_bytes) >= 0


def _cost_of_size(corpus_bytes: int, text: TextEvidence) -> float:
    # Few of the passages that are alike by chance have all of the item's numbers too. One, such as a year, says little.
    rivalling_bytes = max(_SMALL_CORPUS_BYTES, corpus_bytes * _CHANCE_OF_A_NUMBER ** max(0, text.intact_numbers - 1))
    beyond_measured = max(0, math.log(rivalling_bytes / _LARGEST_MEASURED_BYTES))
    return math.log(rivalling_bytes / _SMALL_CORPUS_BYTES) - beyond_measured / 2
