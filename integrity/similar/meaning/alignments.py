"""Measures whether every part of a view has its counterpart in a passage.

Two questions that differ in one telling word, such as a name, have embeddings as close as a rewording's. The model's
states for single tokens show the word that is missing.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from integrity.models.embedding import Embedder
from integrity.models.embedding.recipe import unit_length
from integrity.similar.meaning.cosines import Pair
from integrity.similar.meaning.lexicon import rarities_of, scripts_of

_WORST_SHARE = 0.2


class Alignments:
    """Measures pairs."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._rarities = rarities_of(scripts_of(embedder.vocabulary()))

    def of(self, pairs: Sequence[Pair]) -> list[float]:
        """Return the `alignment` of each pair's view with its passage."""
        texts = list(dict.fromkeys(text for pair in pairs for text in (pair.views[0], pair.passage)))
        encoded = dict(zip(texts, self._embedder.token_states(texts), strict=True))
        measured = []
        for pair in pairs:
            (tokens, view_states), (_, passage_states) = encoded[pair.views[0]], encoded[pair.passage]
            measured.append(round(alignment(view_states, self._rarities[tokens], passage_states), 4))
        return measured


def alignment(view_states: Any, weights: Any, passage_states: Any) -> float:
    """Give each token of a view the cosine with its nearest in the passage, and return the mean of the worst fifth."""
    if not len(view_states) or not len(passage_states):
        return 0
    # All states of a text have much in common, which says nothing of the single token.
    view, passage = (unit_length(states - states.mean(axis=0)) for states in (view_states, passage_states))
    nearest = (view @ passage.T).max(axis=1)
    order = np.argsort(nearest)
    weights_in_share = np.diff(np.minimum(np.cumsum(weights[order]), _WORST_SHARE * weights.sum()), prepend=0)
    return float(np.average(nearest[order], weights=weights_in_share))
