"""Finds, for each question, the few passages of a corpus that share most of its rarer words.

Embedding a whole corpus would take far too long, so only these passages are embedded. A text is a vector with a weight
for each distinct stem, by its inverse frequency among the questions, and a passage's score is a cosine of such vectors.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from integrity.native.jit import U64, Array
from integrity.similar.candidate import Candidate
from integrity.text.byte_values import FIRST_NON_ASCII
from integrity.text.texts import tokenise
from integrity.text.tokens import SYMBOL

_LOWEST_SCORE = 0.12
_PASSAGES_PER_PRODUCT = 2000  # bounds the memory that the scores take

_SHORTEST_PASSAGE_CHARACTERS = 25
_LONGEST_PASSAGE_CHARACTERS = 800
_SENTENCES_PER_PASSAGE = 4  # of a longer line
_SENTENCES_BETWEEN_PASSAGES = 2
_LINE = re.compile(r"[^\n]+")
_SENTENCE = re.compile(r".{1,400}?(?:[.?!。？！]+\s*|$)|.{400}")  # text without stops is cut every 400 characters

_STEM_BYTES = 5
_STEM_BITS = 8 * _STEM_BYTES

_SMOOTHING_QUESTIONS = 20  # added to the number of questions, so that the stems of a tiny benchmark weigh something
# A stem is common if more than one question in ten has it, and more than twenty do.
_COMMON_ONE_IN = 10
_COMMON_QUESTIONS = 20


def passages(text: str) -> Iterator[tuple[int, int]]:
    """The spans to score: each line, a long line as overlapping runs of sentences, and a short text as a whole."""
    lines = [line for line in _LINE.finditer(text) if line.end() - line.start() >= _SHORTEST_PASSAGE_CHARACTERS]
    if len(lines) != 1 and _SHORTEST_PASSAGE_CHARACTERS <= len(text) <= _LONGEST_PASSAGE_CHARACTERS:
        yield 0, len(text)
    for line in lines:
        if len(line[0]) <= _LONGEST_PASSAGE_CHARACTERS:
            yield line.span()
            continue
        sentences = list(_SENTENCE.finditer(text, *line.span()))
        for first in range(0, len(sentences), _SENTENCES_BETWEEN_PASSAGES):
            run = sentences[first : first + _SENTENCES_PER_PASSAGE]
            yield run[0].start(), run[-1].end()


def _distinct_stems(texts: Sequence[str]) -> tuple[Array, Array]:
    """Each text's distinct stems, as an array of the texts' numbers and an array of the stems.

    The stem of a word is its first five bytes. A word that starts outside ASCII is not cut, but hashed to that size.
    """
    folded, tokens, firsts = tokenise(texts)
    is_word = tokens["kind"] != SYMBOL
    owners = np.repeat(np.arange(len(texts), dtype=np.uint64), np.diff(firsts))[is_word]
    words = tokens[is_word]
    prefixes = np.zeros(len(words), np.uint64)
    for offset in range(_STEM_BYTES):
        byte = np.where(offset < words["size"], folded[words["start"] + offset], 0)
        prefixes |= byte.astype(np.uint64) << U64(8 * offset)
    stems = np.where(folded[words["start"]] < FIRST_NON_ASCII, prefixes, words["hash"] >> U64(64 - _STEM_BITS))
    distinct = np.unique(owners << U64(_STEM_BITS) | stems)
    return (distinct >> U64(_STEM_BITS)).astype(np.int64), distinct & U64(2**_STEM_BITS - 1)


class Shortlister:
    """Scores the passages of documents against a fixed list of questions."""

    def __init__(self, questions: Sequence[str], passages_per_question: int) -> None:
        self._passages_per_question = passages_per_question
        _, stems = _distinct_stems(questions)
        self._stems, question_counts = np.unique(stems, return_counts=True)
        smoothed_count = len(questions) + _SMOOTHING_QUESTIONS
        self._weights = np.log(smoothed_count / question_counts)
        # A stem that no question has counts half as much as the rarest, since a rewording brings new words.
        self._unknown_weight = np.log(smoothed_count) / 2
        # Common stems are left out of the product, which they would make dense while adding little.
        self._is_rare = question_counts <= max(_COMMON_QUESTIONS, len(questions) // _COMMON_ONE_IN)
        self._question_vectors = self._vectors(questions).T.tocsr()

    def __call__(self, texts: Sequence[str]) -> Iterator[Candidate]:
        """Each question's best passages in the texts. Among many passages, it gets that many for each product."""
        if not len(self._stems):
            return
        spans = [(document, start, end) for document, text in enumerate(texts) for start, end in passages(text)]
        for first in range(0, len(spans), _PASSAGES_PER_PRODUCT):
            group = spans[first : first + _PASSAGES_PER_PRODUCT]
            passage_texts = [texts[document][start:end] for document, start, end in group]
            for passage, question, score in self._best_pairs(passage_texts):
                yield Candidate(question, score, *group[passage])

    def _best_pairs(self, passage_texts: Sequence[str]) -> Iterator[tuple[int, int, float]]:
        """The passage, the question and the score of each question's best passages."""
        product = (self._vectors(passage_texts) @ self._question_vectors).tocoo()
        is_high = product.data >= _LOWEST_SCORE
        rows, questions, scores = product.row[is_high], product.col[is_high], product.data[is_high]
        order = np.lexsort((rows, -scores, questions))  # by question, and then the best first
        rank_in_question = np.arange(len(order)) - np.searchsorted(questions[order], questions[order])
        best = order[rank_in_question < self._passages_per_question]
        return zip(rows[best].tolist(), questions[best].tolist(), scores[best].tolist(), strict=True)

    def _vectors(self, texts: Sequence[str]) -> Any:
        """A sparse matrix with a row for each text. Every stem adds to the norm, but only rare ones are kept."""
        owners, stems = _distinct_stems(texts)
        columns = np.minimum(np.searchsorted(self._stems, stems), len(self._stems) - 1)
        is_known = self._stems[columns] == stems
        weights = np.where(is_known, self._weights[columns], self._unknown_weight)
        norms = np.sqrt(np.bincount(owners, weights**2, len(texts)))
        is_kept = is_known & self._is_rare[columns]
        values = (weights / norms[owners])[is_kept]
        return sparse.csr_matrix((values, (owners[is_kept], columns[is_kept])), shape=(len(texts), len(self._stems)))
