"""Which tokens of a model's vocabulary mean about the same, across languages, from its table of input embeddings.

A multilingual model gives "dog", "Hund" and "狗" like vectors before its first layer. So the table serves as a
dictionary, and no text has to pass through the model.
"""

import unicodedata
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

_SMOOTHING_TOKENS = 20  # A script with few tokens is centred nearly as the whole vocabulary is.
_WHITENING_FLOOR = 0.1  # of the mean variance; keeps the weakest directions from being blown up
_LINK_WEIGHTS = (1.0, 0.8, 0.64)  # of a token's links, from the nearest on
_TOKENS_PER_PRODUCT = 2048  # bounds the memory

# Chosen with the default model. Unrelated tokens rarely reach the first cosine, and translations often the second.
_UNRELATED_COSINE = 0.1
_SYNONYM_COSINE = 0.3


class Lexicon:
    """A unit vector for each token, in which its script plays no part."""

    def __init__(self, table: NDArray[np.float32], scripts: NDArray[Any]) -> None:
        """`table` has a row for each token. It is large, so it is changed in place."""
        self.vectors = table[: len(scripts)]
        overall_mean = self.vectors.mean(axis=0)
        for script in np.unique(scripts):
            members = np.flatnonzero(scripts == script)
            total = sum(table[members[part]].sum(axis=0) for part in _parts(len(members)))
            mean = (total + _SMOOTHING_TOKENS * overall_mean) / (len(members) + _SMOOTHING_TOKENS)
            for part in _parts(len(members)):
                table[members[part]] -= mean
        self._whiten()

    def _whiten(self) -> None:
        sample = self.vectors[:: max(1, len(self.vectors) // 30_000)]
        variances, directions = np.linalg.eigh(sample.T @ sample / len(sample))
        scales = np.sqrt(np.maximum(variances, 0) + _WHITENING_FLOOR * variances.mean() + 1e-20)
        whitening = (directions / scales).astype(np.float32)
        for part in _parts(len(self.vectors)):
            vectors = self.vectors[part] @ whitening
            self.vectors[part] = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)

    def links_to(self, wanted: NDArray[Any]) -> Any:
        """Return a sparse matrix that says how well, from 0 to 1, each token stands for its nearest `wanted` ones."""
        if not len(wanted):
            return sparse.csr_matrix((len(self.vectors), 0), dtype=np.float32)
        wanted_vectors = self.vectors[wanted].T.copy()
        nearest = np.zeros((len(self.vectors), len(_LINK_WEIGHTS)), np.int32)
        strengths = np.zeros(nearest.shape, np.float32)
        for part in _parts(len(self.vectors)):
            cosines = self.vectors[part] @ wanted_vectors
            rows = np.arange(len(cosines))
            for rank, weight in enumerate(_LINK_WEIGHTS):
                nearest[part, rank] = columns = cosines.argmax(axis=1)
                strengths[part, rank] = weight * _strengths(cosines[rows, columns])
                cosines[rows, columns] = -1
        tokens, ranks = np.nonzero(strengths)
        shape = (len(self.vectors), len(wanted))
        return sparse.csr_matrix((strengths[tokens, ranks], (tokens, nearest[tokens, ranks])), shape=shape)


def script_of(text: str) -> str:
    """Name the script of a text's first letter as Unicode does, such as LATIN or CJK. Without a letter it is empty."""
    for character in text:
        if character.isalpha():
            return unicodedata.name(character, "").partition(" ")[0]
    return ""


def scripts_of(vocabulary: Mapping[str, int]) -> NDArray[Any]:
    """Give each token, by its id, a number that it shares with the other tokens of its script."""
    names = [""] * (1 + max(vocabulary.values()))
    for token, token_id in vocabulary.items():
        names[token_id] = script_of(token)
    return np.unique(names, return_inverse=True)[1]


def rarities_of(scripts: NDArray[Any]) -> NDArray[Any]:
    """Estimate how much each token says, from 0 to 1, by Zipf's law. A vocabulary lists its frequent tokens first."""
    rarities = np.zeros(len(scripts), np.float32)
    for script in np.unique(scripts):
        members = np.flatnonzero(scripts == script)
        ranks = np.arange(1, len(members) + 1)
        rarities[members] = np.minimum(np.log1p(8 * ranks / np.sqrt(len(members))) / 4, 1)
    return rarities


def _strengths(cosines: Any) -> Any:
    return np.clip((cosines - _UNRELATED_COSINE) / (_SYNONYM_COSINE - _UNRELATED_COSINE), 0, 1)


def _parts(count: int) -> list[slice]:
    return [slice(first, first + _TOKENS_PER_PRODUCT) for first in range(0, count, _TOKENS_PER_PRODUCT)]
