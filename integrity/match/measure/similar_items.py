"""Picks the few items that an item is compared with to find its siblings. The numbers here only limit the work."""

import math
from typing import NamedTuple

import numpy as np

from integrity.match import policy
from integrity.match.prepare.items import PreparedItems, span_of
from integrity.match.prepare.postings import ITEM_BITS, ITEM_MASK, gram_at
from integrity.match.prepare.search import PreparedSearch
from integrity.native.jit import U64, Array, bound, kernel
from integrity.native.sorted_arrays import first_not_below

_COMPARED_ITEMS = 24
_ITEMS_PER_GRAM = 200
_SHARED_GRAMS_ONE_IN = 7


class _Index(NamedTuple):
    postings: Array
    own_postings: Array  # room for the places of one question's
    shared_grams: Array  # for each item; 0 between calls
    ranks: Array  # room for the result


class SimilarItems:
    def __init__(self, search: PreparedSearch) -> None:
        item_count = len(search.items.traits)
        self._items = bound(search.items)
        self._ranks = np.empty(item_count, np.int64)
        own_postings = np.empty(policy.LONGEST_ALIGNED_TOKENS, np.int64)
        self._index = bound(_Index(search.postings, own_postings, np.zeros(item_count, np.int32), self._ranks))

    def of(self, item: int) -> Array:
        """Some items of its group that share many of its 3-grams."""
        ranked = np.sort(self._ranks[: _rank_similar(self._items, item, self._index)]) & ITEM_MASK
        # The closest set the distance, but they agree with the item in most slots. The others show what can vary.
        half = _COMPARED_ITEMS // 2
        closest, further = ranked[:half], ranked[half:]
        return np.concatenate([closest, further[:: max(1, math.ceil(len(further) / half))]])


@kernel
def _rank_similar(items: PreparedItems, item: int, index: _Index) -> int:
    """Write a rank for each similar item, and return how many there are.

    A rank has its item in the low bits, and is the lower the more 3-grams that shares.
    """
    postings, own_postings, shared_grams, ranks = index
    tokens, group = items.tokens[span_of(items, items.first_parts[item])], items.traits[item].group
    gram_count = holder_count = 0
    for place in range(len(tokens) - 2):
        gram = gram_at(tokens, place, group)
        own = first_not_below(postings, gram | U64(item), 0, len(postings))
        is_repeated = False
        for earlier in range(gram_count):
            is_repeated |= own_postings[U64(earlier)] == own
        if is_repeated:
            continue
        own_postings[gram_count] = own
        gram_count += 1
        start = first_not_below(postings, gram, max(own - _ITEMS_PER_GRAM, 0), own)
        end = first_not_below(postings, gram | U64(ITEM_MASK), own, min(own + _ITEMS_PER_GRAM, len(postings)))
        # Of a crowded 3-gram's items, take the neighbours in the file. Every 3-gram then picks the same ones.
        start = max(start, min(own - _ITEMS_PER_GRAM // 2, end - _ITEMS_PER_GRAM))
        for posting in postings[start : min(end, start + _ITEMS_PER_GRAM)]:
            holder = posting & U64(ITEM_MASK)
            if not shared_grams[holder]:
                ranks[holder_count] = holder
                holder_count += 1
            shared_grams[holder] += 1

    count = 0
    for other in ranks[:holder_count]:
        if other != item and shared_grams[other] * _SHARED_GRAMS_ONE_IN >= gram_count:
            ranks[count] = (gram_count - shared_grams[other]) << ITEM_BITS | other
            count += 1
        shared_grams[other] = 0
    return count
