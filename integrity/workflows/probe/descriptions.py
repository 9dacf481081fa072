"""The usual scores of a single text: loss, Min-K% (arXiv 2310.16789) and Min-K%++ (arXiv 2404.02936)."""

import statistics
from collections.abc import Sequence

from integrity.audit.probed import ItemScores
from integrity.benchmark.item import Item
from integrity.models.language.interface import TokenScores
from integrity.models.language.saved_calls import SavedModel
from integrity.workflows.probe.formats import formats_for

_LEAST_LIKELY_SHARE = 0.2  # the K of both papers


def texts_to_describe(items: Sequence[Item]) -> list[str]:
    way = formats_for(items)[0]
    return [way.whole(item) for item in items]


def describe(items: Sequence[Item], model: SavedModel) -> tuple[ItemScores, ...]:
    """Score each item, as it is written in the commonest format."""
    scores = model.describe(texts_to_describe(items), f"Describing items, {model.name}")
    return tuple(scores_of(item.id, tokens) for item, tokens in zip(items, scores, strict=True))


def scores_of(item_id: str, tokens: TokenScores) -> ItemScores:
    log_probabilities = tokens.log_probabilities or [0.0]  # A text of one token has no score.
    return ItemScores(
        id=item_id,
        loss=-statistics.fmean(log_probabilities),
        min_k=_mean_of_lowest(log_probabilities),
        min_k_plus_plus=_mean_of_lowest(tokens.standardised) if tokens.standardised else None,
    )


def _mean_of_lowest(scores: Sequence[float]) -> float:
    return statistics.fmean(sorted(scores)[: max(1, int(len(scores) * _LEAST_LIKELY_SHARE))])
