"""The model's part of the search: the cosines of passages with their items' views, and with the rivals'."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from integrity.models.embedding import Embedder

# Models differ in the cosine of texts that have nothing in common. It is measured on these.
_UNRELATED_TEXTS = (
    "A baker shares 48 rolls equally among 6 baskets. How many rolls go into each basket?",
    "Which treaty ended the war between the two river kingdoms?",
    "Write a function that reverses a linked list in place.",
    "The patient reported a dry cough and mild fever for three days.",
    "Why do some birds fly south before the winter comes?",
    "She folded the letter, left it on the piano and walked to the station.",
)
_UNRELATED_COSINE_OF_DEFAULT_MODEL = 0.468
_HIGHEST_UNRELATED_COSINE = 0.9  # A model that lacks their words takes them all for the same text.


class Pair(NamedTuple):
    """A passage, and the texts that it is compared with: its item's view, and then the rivals'."""

    passage: str
    views: tuple[str, ...]


class Cosines:
    """Measures pairs. Each view is embedded once, and a passage's vector is dropped after use."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._view_vectors: dict[str, Any] = {}
        unrelated = [first @ second for first, second in itertools.combinations(embedder.embed(_UNRELATED_TEXTS), 2)]
        unrelated_cosine = min(_HIGHEST_UNRELATED_COSINE, float(sum(unrelated)) / len(unrelated))
        self._scale = (1 - _UNRELATED_COSINE_OF_DEFAULT_MODEL) / (1 - unrelated_cosine)

    def of(self, pairs: Sequence[Pair]) -> list[list[float]]:
        """Return the cosine of each pair's passage with each of its views, on the default model's scale."""
        views = [view for pair in pairs for view in pair.views if view not in self._view_vectors]
        texts = list(dict.fromkeys([*views, *(pair.passage for pair in pairs)]))
        vectors = dict(zip(texts, self._embedder.embed(texts), strict=True))
        self._view_vectors.update((view, vectors[view].copy()) for view in views)
        return [
            [self._scaled(float(vectors[pair.passage] @ self._view_vectors[view])) for view in pair.views]
            for pair in pairs
        ]

    def _scaled(self, cosine: float) -> float:
        return round(min(1, 1 - (1 - cosine) * self._scale), 4)
