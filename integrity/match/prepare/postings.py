"""Lists the 3-grams of the questions, among which an item's siblings are looked up."""

import numpy as np

from integrity.match.prepare.items import PreparedItems, span_of
from integrity.native.jit import U64, Array, kernel
from integrity.text.tokens import gram_hash

ITEM_MASK = U64((1 << 26) - 1)  # the bits of a posting that hold its item; the others are a 3-gram's


def postings_of(items: PreparedItems, first_item: int, end_item: int, room: int) -> Array:
    """The distinct 3-grams of these items' questions, sorted, each with its item in the low bits."""
    postings = np.empty(room, np.uint64)
    postings = postings[: _list_postings(items, first_item, end_item, postings)]
    postings.sort()
    is_new = np.ones(len(postings), np.bool_)
    is_new[1:] = postings[1:] != postings[:-1]
    return postings[is_new]


@kernel
def _list_postings(items: PreparedItems, first_item: int, end_item: int, postings: Array) -> int:
    count = 0
    for item in range(first_item, end_item):
        tokens = items.tokens[span_of(items, items.first_parts[item])]
        group = U64(items.traits[item].group)  # enters the key, since siblings are of one group
        for place in range(len(tokens) - 2):
            gram = gram_hash(tokens[place].hash + group, tokens[place + 1].hash, tokens[place + 2].hash)
            postings[count] = gram & ~ITEM_MASK | U64(item)
            count += 1
    return count
