"""A worker's working memory, set aside once because kernels cannot allocate."""

from typing import NamedTuple

import numpy as np

from integrity.native.jit import Array
from integrity.native.machine import LANES
from integrity.text.fold import room_for
from integrity.text.tokens import TOKEN

SEEN_BITS = 16
HITS_PER_ROUND = 256  # seed hits that are listed before they are followed up
SEGMENT_GAP_WORDS = 1 << 20  # keeps places in different segments far apart in `last_tried`
STAMP, WORDS_PASSED, TRACE_COUNT = range(3)  # the places in `Workspace.counters`


class Workspace(NamedTuple):
    """Arrays for one segment of text at a time. A segment is a document, or a window of a long one."""

    folded: Array
    origin: Array  # for each folded byte, the byte of the source that it came from
    word_edges: Array  # word k spans folded[word_edges[2 * k]:word_edges[2 * k + 1]]
    word_hashes: Array
    filter_hits: Array  # the places that passed the Bloom filter
    seed_hits: Array  # those that equal a seed, each packed with that seed's number
    tokens: Array
    characters_before: Array  # for each byte of the source
    seen: Array  # a hash table of the words, pairs and 3-grams near a seed: the slots that hold counters[STAMP]
    window_marks: Array  # see `propose.seen`
    runs: Array
    last_tried: Array  # for each item, where it was last aligned, counted in words as counters[WORDS_PASSED] is
    counters: Array


def new_workspace(longest_bytes: int, items: int, seeds: int, longest_part: int) -> Workspace:
    """Set memory aside for the worst case. Only the pages that are then written cost anything."""
    folded_bytes = room_for(longest_bytes)
    most_tokens = 2 * longest_bytes + 64
    return Workspace(
        folded=np.empty(folded_bytes, np.uint8),
        origin=np.empty(folded_bytes, np.int64),
        word_edges=np.empty(2 * most_tokens, np.int32),
        word_hashes=np.empty(most_tokens, np.uint64),
        filter_hits=np.empty(2 * most_tokens, np.int32),
        # A round's last place may equal every seed.
        seed_hits=np.empty(HITS_PER_ROUND + seeds + 1, np.int64),
        tokens=np.empty(most_tokens, TOKEN),
        characters_before=np.empty(longest_bytes + 1, np.int32),
        seen=np.zeros(1 << SEEN_BITS, np.uint8),
        window_marks=np.empty(most_tokens + LANES, np.uint16),
        runs=np.empty(longest_part, np.uint8),
        last_tried=np.zeros(items, np.int64),
        counters=np.array([0, SEGMENT_GAP_WORDS, 0], np.int64),
    )
