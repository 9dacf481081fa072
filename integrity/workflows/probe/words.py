"""Texts as words and numbers, for the guards that need no model."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")
"""A character of Thai, Japanese or Chinese, which are written without spaces. Each counts as a word."""
# `\w` lacks the marks that belong to a word: accents, the vowels of Hebrew and Arabic, and those of India's scripts.
_MARK_IN_WORD = r"[\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0971-\u0df3]"
WORD = re.compile(rf"{UNSPACED.pattern}|(?:(?!{UNSPACED.pattern})[^\W_]{_MARK_IN_WORD}*)+")

# A doubled or unusual space is a mark too, since a model's loss tells it from a plain one.
_WORD_OR_MARK = re.compile(rf"{WORD.pattern}|\S|\s{{2,}}|[^\S \n]")
_NUMBER = re.compile(
    r"(?P<sign>(?<!\w)[-−–])?(?P<digits>\d+(?:,\d{3})*(?:\.\d+)?|\.\d+)(?:\s*/\s*(?P<divisor>[1-9]\d*))?"
)


def words_of(text: str) -> list[str]:
    return WORD.findall(text.casefold())


def first_number(text: str) -> float | None:
    """Read the first number of a text, which may be negative or a fraction."""
    number = _NUMBER.search(text)
    if number is None:
        return None
    size = float(number["digits"].replace(",", "")) / float(number["divisor"] or 1)
    return -size if number["sign"] else size


def bags_of_words(texts: Sequence[str]) -> Any:
    """Give each text a sparse row of length one, in which a word or a mark weighs more the fewer texts have it."""
    bags = [dict.fromkeys(_WORD_OR_MARK.findall(text)) for text in texts]
    texts_with = Counter(word for bag in bags for word in bag)
    column_of = {word: column for column, word in enumerate(texts_with)}
    rows = np.repeat(np.arange(len(bags)), [len(bag) for bag in bags])
    columns = np.array([column_of[word] for bag in bags for word in bag], np.int64)
    weights = np.log((1 + len(bags)) / np.array(list(texts_with.values())))[columns]
    lengths = np.sqrt(np.bincount(rows, weights**2, minlength=len(bags)))
    return sparse.csr_array((weights / lengths[rows], (rows, columns)), shape=(len(bags), max(1, len(column_of))))


def standardised_presence(bags: Any) -> Any:
    """Mark which texts have which words, in units of each word's standard deviation. A word of all texts gets zeros."""
    presence = (bags > 0).astype(np.float64)
    shares = presence.mean(axis=0)
    deviations = np.sqrt(np.clip(shares * (1 - shares), 0, None))
    is_varying = presence.sum(axis=0) < presence.shape[0]
    return presence @ sparse.diags_array(
        np.divide(1, deviations, out=np.zeros_like(shares), where=is_varying & (shares > 0))
    )
