"""Finds each item's few best passages in a corpus, in any language, without running the model.

A view and a passage are each a weighted set of terms: tokens and numbers. A passage's token stands for the views'
tokens that the lexicon links it to. Their overlap is a cosine of the two sets. A passage is ranked by how far its
overlap with an item stands out from that with the next items, its rivals. That puts a translation, which overlaps
little with anything, before another problem on the same subject, which overlaps with many.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from integrity.similar.candidate import Candidate, Standing
from integrity.similar.meaning.lexicon import Lexicon
from integrity.similar.meaning.overlaps import ViewWeights, best_views, rows_of
from integrity.similar.meaning.passages import runs_of, sentences_of
from integrity.similar.meaning.terms import Terms
from integrity.similar.meaning.views import View, is_code

# These were chosen for the share of translations and rewordings that come before other problems on their subject.
_RIVALS = 6
_ITEMS_PER_PASSAGE = 3
_RIVALS_SMOOTHING = 0.15  # added to the rivals' overlap, which divides the score
_FOREIGN_BONUS = 0.3  # for a passage that has no token of any view, since links are weaker than the tokens themselves
_LOWEST_SCORE = 0.12

_NUMBERS_WEIGHT = 0.35  # of the numbers' cosine, beside the tokens' 1
_NUMBERS_WEIGHT_IN_CODE = 0.14  # A rewritten function often has other examples.
_SMOOTHING_TOKENS = 1.5  # added to every text, so that two shared words are no perfect overlap
_SMOOTHING_NUMBERS = 0.7
_UNLINKED_WEIGHT = 0.1  # how much a passage's token counts against it when it stands for none of the views'

_COMMON_ONE_IN = 10  # A term is common if more than one view in so many has it.
_CHARACTERS_PER_GROUP = 200_000  # bounds the memory


class Shortlister:
    """Scores the passages of documents against fixed views. It is small enough to be sent to every worker."""

    def __init__(self, views: Sequence[View], terms: Terms, lexicon: Lexicon) -> None:
        self._items_of_views = [view.items for view in views]
        self._problems = np.array([view.problem for view in views])
        self._terms = terms
        view_terms, tokens = terms.of_views, terms.token_count
        self._view_sizes = view_terms.getnnz(axis=1)
        wanted = np.unique(view_terms[:, :tokens].indices)
        self._squared_links = lexicon.links_to(wanted).power(2)
        self._wanted_masses = terms.masses[wanted]
        self._is_unseen = (view_terms.getnnz(axis=0) == 0).astype(np.float32)

        view_tokens, view_numbers = view_terms[:, wanted], view_terms[:, tokens:]
        token_scales = 1 / np.sqrt(view_tokens @ self._wanted_masses + _SMOOTHING_TOKENS)
        number_weights = np.where([is_code(view.text) for view in views], _NUMBERS_WEIGHT_IN_CODE, _NUMBERS_WEIGHT)
        number_scales = number_weights / np.sqrt(view_numbers @ terms.masses[tokens:] + _SMOOTHING_NUMBERS)
        token_vectors = sparse.diags(token_scales) @ view_tokens @ sparse.diags(terms.masses[wanted])
        number_vectors = sparse.diags(number_scales) @ view_numbers @ sparse.diags(terms.masses[tokens:])
        weights = sparse.hstack([token_vectors, number_vectors]).T.tocsr().astype(np.float32)
        is_common = weights.getnnz(axis=1) > len(views) / _COMMON_ONE_IN
        self._weights = ViewWeights(
            dense_rows=np.where(is_common, np.cumsum(is_common) - 1, -1),
            dense=weights[is_common].toarray().ravel(),
            rare=rows_of(weights),
            problems=self._problems,
        )

    def __call__(self, texts: Sequence[str]) -> Iterator[Candidate]:
        """Yield the best passage of each document for each item that it may hold."""
        group: list[int] = []
        characters = 0
        for document, text in enumerate(texts):
            group.append(document)
            characters += len(text)
            if characters >= _CHARACTERS_PER_GROUP or document == len(texts) - 1:
                yield from self._search(texts, group)
                group, characters = [], 0

    def _search(self, texts: Sequence[str], documents: list[int]) -> Iterator[Candidate]:
        sentence_texts: list[str] = []
        rows = []
        for document in documents:
            text, before = texts[document], len(sentence_texts)
            sentences = sentences_of(text)
            sentence_texts += [text[start:end] for start, end in sentences]
            rows += [
                (document, sentences[first][0], sentences[end - 1][1], before + first, before + end)
                for first, end in runs_of(text, sentences)
            ]
        if not rows:
            return
        passages = np.array(rows)
        sentence_terms = self._terms.of(sentence_texts)
        passage_terms = _sum_of_rows(sentence_terms, passages[:, 3:])
        views, overlaps = best_views(self._vectors(passage_terms), self._weights, 1 + _RIVALS)
        yield from self._candidates(passages[:, :3], views, overlaps, passage_terms)

    def _vectors(self, passage_terms: Any) -> Any:
        """Return for each passage how well it stands for each of the views' tokens and numbers, over its length."""
        count = self._terms.token_count
        tokens, numbers = passage_terms[:, :count], passage_terms[:, count:]
        # The root of a sum of squares is near the strongest link, and unlike that it is a product of matrices.
        linked = tokens @ self._squared_links
        linked.data = np.minimum(linked.data, 1)
        masses = (1 - _UNLINKED_WEIGHT) * (linked @ self._wanted_masses)
        masses += _UNLINKED_WEIGHT * (tokens @ self._terms.masses[:count])
        linked.data = np.sqrt(linked.data / np.repeat(masses + _SMOOTHING_TOKENS, np.diff(linked.indptr)))
        number_norms = np.sqrt(numbers @ self._terms.masses[count:] + _SMOOTHING_NUMBERS)
        numbers.data /= np.repeat(number_norms, np.diff(numbers.indptr))
        return sparse.hstack([linked, numbers], "csr")

    def _candidates(self, passages: Any, views: Any, overlaps: Any, passage_terms: Any) -> Iterator[Candidate]:
        sizes = passage_terms.getnnz(axis=1)
        unseen_shares = (passage_terms @ self._is_unseen) / np.maximum(1, sizes)
        rows, ranks = np.nonzero(overlaps[:, :_ITEMS_PER_PASSAGE] > 0)
        if not len(rows):
            return
        own = overlaps[rows, ranks]
        rivals = (overlaps[rows].sum(axis=1) - own) / _RIVALS
        # A scrap of text overlaps well with some view by chance, but it cannot hold a long one.
        own *= np.sqrt(np.minimum(1, sizes[rows] / np.maximum(1, self._view_sizes[views[rows, ranks]])))
        scores = (own - rivals) / (rivals + _RIVALS_SMOOTHING) + _FOREIGN_BONUS * unseen_shares[rows] ** 2
        pairs = self._problems[views[rows, ranks]] * (passages[:, 0].max() + 1) + passages[rows, 0]
        order = np.lexsort((-own, pairs))
        best = order[np.unique(pairs[order], return_index=True)[1]]
        best = best[scores[best] >= _LOWEST_SCORE]
        for row, rank, score in zip(rows[best].tolist(), ranks[best].tolist(), scores[best].tolist(), strict=True):
            document, start, end = passages[row].tolist()
            ranked = views[row][overlaps[row] > 0].tolist()
            view = ranked.pop(rank)
            standing = Standing(view, round(float(overlaps[row, rank]), 4), tuple(ranked))
            for item in self._items_of_views[view]:
                yield Candidate(item, round(score, 4), document, start, end, standing)


def _sum_of_rows(terms: Any, runs: Any) -> Any:
    """Return the terms of runs of sentences. A run is the first sentence's row and the row after the last one's."""
    sizes = runs[:, 1] - runs[:, 0]
    ends = np.concatenate([[0], np.cumsum(sizes)])
    sentences = np.arange(ends[-1]) + np.repeat(runs[:, 0] - ends[:-1], sizes)
    chosen = sparse.csr_matrix((np.ones(len(sentences), np.float32), sentences, ends), (len(runs), terms.shape[0]))
    summed = chosen @ terms
    summed.data[:] = 1
    return summed
