"""Finds what makes an order of options likelier than another to a model that never saw the item.

Authors sort options, list them as the question does, put like ones side by side, and end on one that sums up. So the
published order is compared only with orders that have the same patterns. A sorted order has no such equal, and its item
is left out.
"""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from scipy import stats

from integrity.benchmark.item import Item
from integrity.workflows.probe.formats import question_of
from integrity.workflows.probe.words import first_number, words_of

_FEWEST_OPTIONS_TO_SEEM_SORTED = 4  # Two options are always sorted one way or the other, and three often are.
_LEAST_SHARED_WORDS_OF_LIKE_OPTIONS = 0.5  # as a share of the words that the two have
_NOT_RANDOM_P = 0.001  # A guard that fires by chance costs a verdict, and there are several.
_NUMERALS_ONLY = re.compile(r"(\W|\b(?:[IVX]+|[ivx]+|and|or|only|both|[Ss]tatements?)\b)+")

# English words that have a customary order, as in "more or less". Each scale is a sort key.
_SCALES = (
    "zero one two three four five six seven eight nine ten",
    "first second third fourth fifth",
    "half twice",
    "increase decrease",
    "increases decreases",
    "increased decreased",
    "more less",
    "greater smaller",
    "higher lower",
    "high low",
    "positive negative",
    "true false",
    "yes no",
)
# An option with one of these words sums the others up or denies them all, and so tends to come after them.
_CLOSING_WORDS = frozenset(
    {"all", "any", "both", "cannot", "depends", "either", "neither", "none", "or", "same", "unchanged"}
)


class Patterns:
    """The patterns that the orders of one item's options can have."""

    def __init__(self, item: Item) -> None:
        words = [words_of(choice) for choice in item.choices]
        asked = f" {' '.join(words_of(f'{item.context} {question_of(item)}'))} "
        mentions = [asked.find(f" {' '.join(choice)} ") for choice in words]
        self._sort_keys: list[Sequence[Any]] = [
            [first_number(choice) for choice in item.choices],
            [place if place >= 0 else None for place in mentions],
            *([_step_on(scale.split(), choice) for choice in words] for scale in _SCALES),
        ]
        if len(item.choices) >= _FEWEST_OPTIONS_TO_SEEM_SORTED:
            self._sort_keys += _plain_sort_keys(item).values()
        self._closing = [option for option, choice in enumerate(words) if _CLOSING_WORDS.intersection(choice)]
        self._like_pairs = {
            (one, other)
            for one, other in itertools.permutations(range(len(words)), 2)
            if _are_alike(words[one], words[other])
        }

    def of(self, order: Sequence[int]) -> tuple[int, ...]:
        """Give each key's direction in this order, the number of like neighbours, and the closing options' places."""
        directions = [_direction([keys[option] for option in order]) for keys in self._sort_keys]
        like_neighbours = sum(pair in self._like_pairs for pair in itertools.pairwise(order))
        return *directions, like_neighbours, *sorted(map(order.index, self._closing))


def counts_statements(item: Item) -> bool:
    """Say whether the options are like "I only" and "I and II", which have a customary order."""
    return sum(bool(_NUMERALS_ONLY.fullmatch(choice)) for choice in item.choices) >= 2


def sign_of_design(items: Sequence[Item]) -> str | None:
    """Say what shows, over all of the items, that their options were not put in a random order."""
    for size in sorted({len(item.choices) for item in items}):
        places = Counter(item.label for item in items if item.label and len(item.choices) == size)
        for label, times in places.most_common(1):
            if size * stats.binom.sf(times - 1, places.total(), 1 / size) < _NOT_RANDOM_P:
                return f"the right one is {label} in {times:,} of {places.total():,} items"
    directions: dict[str, Counter[int]] = {}
    for item in items:
        for name, keys in _plain_sort_keys(item).items():
            directions.setdefault(name, Counter())[_direction(keys)] += 1
    for name, counted in directions.items():
        rising, falling = counted[1], counted[-1]
        if rising + falling and stats.binomtest(rising, rising + falling).pvalue < _NOT_RANDOM_P:
            return f"they are sorted {name} in {max(rising, falling):,} of {len(items):,} items"
    return None


def _plain_sort_keys(item: Item) -> dict[str, Sequence[Any]]:
    return {
        "alphabetically": [choice.casefold() for choice in item.choices],
        "by character code": item.choices,
        "by length": [len(choice) for choice in item.choices],
    }


def _step_on(scale: Sequence[str], words: Sequence[str]) -> int | None:
    """Give the place on a scale of the first word that is on it."""
    return next((scale.index(word) for word in words if word in scale), None)


def _direction(keys: Sequence[Any]) -> int:
    """Give 1 if the keys rise, -1 if they fall, and otherwise 0. An option without a key is passed over."""
    present = [key for key in keys if key is not None]
    return int(present == sorted(present)) - int(present == sorted(present, reverse=True))


def _are_alike(one: Sequence[str], other: Sequence[str]) -> bool:
    return 2 * len({*one} & {*other}) >= _LEAST_SHARED_WORDS_OF_LIKE_OPTIONS * (len({*one}) + len({*other}))
