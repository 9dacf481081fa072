"""The terms of a text, which are its tokens and its numbers, and how much each says about an item."""

import functools
import itertools
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from integrity.files import printable
from integrity.models.tokenizer import build_runtime
from integrity.similar.meaning.lexicon import rarities_of
from integrity.similar.meaning.numbers import numbers_in_digits, numbers_in_words
from integrity.similar.meaning.views import View

_SMOOTHING_ITEMS = 50  # added to the number of items, so that the terms of a tiny benchmark weigh something
_CACHED_WORDS = 1 << 17
_LONGEST_CACHED_WORD = 40  # Text without spaces would fill the memory with words that never come again.
_DIGITS = re.compile(r"\d+")


class Terms:
    """Numbers the terms of texts. Tokens come first, then the views' numbers, and last one for all other numbers."""

    def __init__(self, views: Sequence[View], tokenizer: str, scripts: Any) -> None:
        """`tokenizer` is the text of tokenizer.json, and `scripts` has a number for the script of each token."""
        self._tokenizer = tokenizer
        self.token_count = len(scripts)
        numbers = set().union(*(numbers_in_digits(view.text) | numbers_in_words(view.text) for view in views))
        self._numbers = {number: self.token_count + position for position, number in enumerate(sorted(numbers))}
        self._count = self.token_count + len(numbers) + 1

        self.of_views = self.of([view.text for view in views])
        problems = [view.problem for view in views]
        views_of_problems = sparse.csr_matrix((np.ones(len(views)), (problems, range(len(views)))))
        holders = (views_of_problems @ self.of_views).getnnz(axis=0)
        smoothed_count = len(set(problems)) + _SMOOTHING_ITEMS
        # A term's mass, from 0 to 1, is high if it is rare both among the items and in its language.
        self.masses = (np.log(smoothed_count / np.maximum(holders, 1)) / np.log(smoothed_count)).astype(np.float32)
        self.masses[: self.token_count] *= rarities_of(scripts)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_terms_of_word"}

    def of(self, texts: Sequence[str]) -> Any:
        """Return a sparse matrix with a row for each text, which has a 1 for each of its terms."""
        terms_of_word, other_number = self._terms_of_word, self._count - 1
        terms: list[int] = []
        ends = [0]
        for text in texts:
            terms += itertools.chain.from_iterable(map(terms_of_word, text.split()))
            terms += [self._numbers.get(number, other_number) for number in numbers_in_digits(text)]
            ends.append(len(terms))
        matrix = sparse.csr_matrix((np.ones(len(terms), np.float32), terms, ends), shape=(len(texts), self._count))
        matrix.sum_duplicates()
        return matrix.sign()

    @functools.cached_property
    def _terms_of_word(self) -> Callable[[str], list[int]]:
        """Most words of a corpus have come before, so tokenising word by word is several times faster."""
        runtime = build_runtime(self._tokenizer)

        def terms_of_word(word: str) -> list[int]:
            letters = _DIGITS.sub(" ", printable(word)).strip()
            tokens = runtime.encode(f" {letters}", add_special_tokens=False).ids if letters else []
            return [*tokens, *(self._numbers[number] for number in numbers_in_words(word) if number in self._numbers)]

        cached = functools.lru_cache(_CACHED_WORDS)(terms_of_word)
        return lambda word: cached(word) if len(word) <= _LONGEST_CACHED_WORD else terms_of_word(word)
