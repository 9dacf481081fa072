"""Lists the 3-grams of the questions, among which an item's siblings are looked up."""

import numpy as np

from integrity.match.prepare.items import PreparedItems, span_of
from integrity.native.jit import U64, Array, Hash, hot, kernel
from integrity.text.tokens import gram_hash

ITEM_BITS = 26  # the low bits of a posting, which hold its item; the others are a 3-gram's
ITEM_MASK = (1 << ITEM_BITS) - 1


def postings_of(items: PreparedItems) -> Array:
    """The distinct 3-grams of each question, sorted, each with its item in the low bits."""
    postings = np.empty(len(items.tokens), np.uint64)
    postings = postings[: _list_postings(items, postings)]
    postings.sort()
    is_new = np.ones(len(postings), np.bool_)
    is_new[1:] = postings[1:] != postings[:-1]
    return postings[is_new]


@hot
def gram_at(tokens: Array, place: int, group: int) -> Hash:
    """A posting without its item. The group enters it, since siblings are of one group."""
    gram = gram_hash(tokens[place].hash + U64(group), tokens[place + 1].hash, tokens[place + 2].hash)
    return gram & ~U64(ITEM_MASK)


@kernel
def _list_postings(items: PreparedItems, postings: Array) -> int:
    count = 0
    for item in range(len(items.traits)):
        tokens = items.tokens[span_of(items, items.first_parts[item])]
        for place in range(len(tokens) - 2):
            postings[count] = gram_at(tokens, place, items.traits[item].group) | U64(item)
            count += 1
    return count
