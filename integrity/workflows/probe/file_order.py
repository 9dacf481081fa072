"""Tests, without a model, whether a file's items stand in a random order."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from integrity.benchmark.item import Item
from integrity.workflows.probe.words import bags_of_words, first_number

_DRAWS = 1999
_COMMON_WORDS = 10
# A model gains most from words that neighbours share, so that guard is the keenest. All of them together withhold the
# verdict on about one random order in sixty.
_SHARED_WORDS_P = 0.01
_OTHER_SIGNS_P = 0.001


class _Sign(NamedTuple):
    """Something that neighbours show more often in an order that was designed."""

    description: str
    strength: Callable[[Any, Any], Any]
    """Takes the positions of the earlier and of the later item of each pair of neighbours."""
    most_p: float = _OTHER_SIGNS_P


def sign_of_design(shards: Sequence[Sequence[Item]], file_of_shard: Sequence[int]) -> str | None:
    """Say how neighbours in the shards are related, if they are more so than when each file is shuffled."""
    items = [item for shard in shards for item in shard]
    sizes = [len(shard) for shard in shards]
    earlier = np.flatnonzero(np.diff(np.repeat(np.arange(len(shards)), sizes)) == 0)
    files = np.repeat(file_of_shard, sizes)
    rng = np.random.default_rng(0)
    orders = np.tile(np.arange(len(items)), (_DRAWS + 1, 1))  # The first stays the published one.
    for file in np.unique(files):
        orders[1:, files == file] = rng.permuted(orders[1:, files == file], axis=1)
    for sign in _signs(items):
        strengths = sign.strength(orders[:, earlier], orders[:, earlier + 1])
        if np.mean(strengths >= strengths[0]) <= sign.most_p:
            return sign.description
    return None


def _signs(items: Sequence[Item]) -> list[_Sign]:
    texts = [" ".join([item.context, item.question, *item.choices, item.solution or item.answer]) for item in items]
    bags = bags_of_words(texts)
    likeness = (bags @ bags.T).toarray()
    common_likeness = _likeness_in_common_words(bags)
    subjects = _ranks([item.subject for item in items])
    keys = _ranks([item.label or item.answer for item in items])
    lengths = _ranks([len(item.question) for item in items])
    alphabet = _ranks([f"{item.context}{item.question}".casefold() for item in items])
    numbers = np.array([first_number(text) for text in texts], np.float64)  # None becomes NaN, which never rises.
    return [
        _Sign("the items are grouped by subject", lambda a, b: (subjects[a] == subjects[b]).sum(axis=1)),
        _Sign("the items carry running numbers, or are sorted by a number", _trend(numbers)),
        _Sign("the items are sorted alphabetically", _trend(alphabet)),
        _Sign("the items are sorted by length", _trend(lengths)),
        _Sign(
            "neighbours share more words than other items do", lambda a, b: likeness[a, b].sum(axis=1), _SHARED_WORDS_P
        ),
        _Sign("common words come in runs, as if by topic", lambda a, b: common_likeness[a, b].sum(axis=1)),
        _Sign("neighbours are alike in length", lambda a, b: -np.abs(lengths[a] - lengths[b]).sum(axis=1)),
        _Sign("neighbours' answers follow a pattern", _pattern(keys)),
    ]


def _likeness_in_common_words(bags: Any) -> Any:
    """Count for each pair the common words that both have or both lack. Rare words drown these in a whole bag."""
    presence = bags > 0
    most_even = np.argsort(np.abs(presence.mean(axis=0) - 0.5), kind="stable")[:_COMMON_WORDS]
    signs = np.where(presence[:, most_even].toarray(), 1.0, -1.0)
    return signs @ signs.T


def _ranks(values: Sequence[Any]) -> Any:
    rank_of = {value: rank for rank, value in enumerate(sorted(set(values)))}
    return np.array([rank_of[value] for value in values])


def _trend(values: Any) -> Callable[[Any, Any], Any]:
    """Measure by how many the rises from one item to the next outnumber the falls, or the falls the rises."""
    return lambda a, b: np.abs((values[a] < values[b]).sum(axis=1) - (values[a] > values[b]).sum(axis=1))


def _pattern(keys: Any) -> Callable[[Any, Any], Any]:
    """Measure how far the number of neighbours with one answer is from the usual, as when answers run or alternate."""

    def strength(earlier: Any, later: Any) -> Any:
        repeats = (keys[earlier] == keys[later]).sum(axis=1)
        return np.abs(repeats - repeats.mean())

    return strength
