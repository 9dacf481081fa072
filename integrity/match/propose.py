"""The kernel that streams text past the seeds and proposes places worth aligning."""

from typing import NamedTuple

import numpy as np

from integrity.match.fold import fold, room_for
from integrity.match.index import ANSWER, CHOICES, CONTEXT, FINAL
from integrity.match.jit import U64, Array, Record, hot, kernel, step
from integrity.match.machine import count_ones
from integrity.match.seeds import ANCHOR_BITS, CANARY, Lane, anchor_key, bloom_bits, bloom_word, shingle
from integrity.match.tokens import TOKEN, gram_hash, pair_hash, split_tokens, split_words

CANDIDATE = np.dtype(
    [
        ("segment", np.int64),
        ("item", np.int64),
        ("byte", np.int64),  # of the seed, in the segment's folded text
        ("share", np.float64),  # how far into the question the seed stands; above 1, it is in what follows
    ]
)
INTERRUPTION = 300  # tokens of other text that may stand inside a question
_CONFIRMABLE = 0.45  # the least share of a question that the rest of its item can make up for
_NEAR = 6
_SEEN_BITS = 16
_CONTEXT_REACH = 8000


class Scratch(NamedTuple):
    folded: Array
    origin: Array
    edges: Array
    hashes: Array
    hits: Array
    tokens: Array
    seen: Array  # which words and pairs the current window holds: those marked with clock[0]
    tried: Array  # for each item, where it was last looked at, in words since the scan began (clock[1])
    clock: Array


def new_scratch(longest: int, items: int) -> Scratch:
    """Working memory for segments of up to `longest` bytes. Only the pages that are written cost memory."""
    room, most = room_for(longest), 2 * longest + 64
    return Scratch(
        np.empty(room, np.uint8),
        np.empty(room, np.int64),
        np.empty(2 * most, np.int32),
        np.empty(most, np.uint64),
        np.empty(2 * most, np.int32),
        np.empty(most, TOKEN),
        np.zeros(1 << _SEEN_BITS, np.uint8),
        np.zeros(items, np.int64),
        np.array([0, 1 << 20], np.int64),
    )


@hot
def reach_of(size: int) -> int:
    """How far from a seed the rest of a question may stand. A few words, interrupted, are not recognisable."""
    return 2 * size + (INTERRUPTION if size >= 10 else 4)


@step
def _probe(lane: Lane, words: Array, hits: Array) -> int:
    """List the positions that pass the filters: 2p for a 3-gram at p, 2p + 1 for a single word."""
    count = 0
    bloom = lane.bloom
    for at in range(len(words) - 2):
        key = gram_hash(words[U64(at)], words[U64(at + 1)], words[U64(at + 2)])
        bits = bloom_bits(key)
        hits[U64(count)] = 2 * at
        count += bloom[bloom_word(key, len(bloom))] & bits == bits
    if len(lane.anchors):
        for at in range(len(words)):
            if lane.anchors[anchor_key(words[U64(at)]) >> U64(64 - ANCHOR_BITS)]:
                hits[count] = 2 * at + 1
                count += 1
    return count


@hot
def _neighbours_agree(lane: Lane, seed: Record, words: Array, at: int) -> bool:
    """Whether over half of the seed's neighbours in the item stand near it in the document too."""
    found = total = 0.0
    low, high = max(lane.parts[seed.part, 0], seed.at - _NEAR), min(lane.parts[seed.part, 1], seed.at + 3 + _NEAR)
    for ours in range(low, high):
        word, middle, last = lane.hashes[U64(ours)], at + ours - seed.at, len(words) - 1
        there = False
        for shift in range(-2, 3):
            there |= words[U64(min(max(middle + shift, 0), last))] == word
        found += there
        total += 1
    return found > 0.5 * total


@step
def _note_window(words: Array, low: int, high: int, scratch: Scratch) -> None:
    scratch.clock[0] = scratch.clock[0] % 255 + 1
    if scratch.clock[0] == 1:
        for slot in range(len(scratch.seen)):
            scratch.seen[slot] = 0
    stamp, previous = scratch.clock[0], U64(0)
    for at in range(max(low, 0), min(high, len(words))):
        word = words[U64(at)]
        scratch.seen[word >> U64(64 - _SEEN_BITS)] = stamp
        scratch.seen[pair_hash(previous, word) >> U64(64 - _SEEN_BITS)] = stamp
        previous = word


@step
def _coverage(lane: Lane, part: int, scratch: Scratch) -> float:
    """The share of the part's weight in the noted window. A word counts little unless a neighbour is beside it."""
    first, last = lane.parts[part, 0], lane.parts[part, 1]
    stamp = scratch.clock[0]
    found = total = 0.0
    paired = last - first == 1
    for at in range(first, last):
        word = lane.hashes[at]
        ahead = at + 1 < last and scratch.seen[pair_hash(word, lane.hashes[at + 1]) >> U64(64 - _SEEN_BITS)] == stamp
        if scratch.seen[word >> U64(64 - _SEEN_BITS)] == stamp:
            found += lane.weights[at] * (1.0 if paired or ahead else 0.3)
        total += lane.weights[at]
        paired = ahead
    return found / total if total else 1.0


@step
def _is_promising(lane: Lane, seed: Record, words: Array, at: int, scratch: Scratch) -> bool:
    question, end = lane.item_parts[seed.item], lane.item_parts[seed.item + 1]
    size = lane.parts[question, 1] - lane.parts[question, 0]
    rest = 0
    for part in range(question + ANSWER, end):
        rest += lane.parts[part, 1] - lane.parts[part, 0]
    reach = reach_of(size) + (0 if seed.part == question else 2 * rest + 20)
    _note_window(words, at - reach, at + reach, scratch)
    covered = _coverage(lane, question, scratch)
    if covered >= lane.needed[seed.item] or covered < _CONFIRMABLE:
        return covered >= _CONFIRMABLE
    passage = lane.parts[question + CONTEXT, 1] - lane.parts[question + CONTEXT, 0]
    reach = 2 * (size + rest) + 20
    _note_window(words, at - reach, at + reach, scratch)
    choices = 0.0
    for part in range(question + CHOICES, end):
        choices += _coverage(lane, part, scratch) / (end - question - CHOICES)
    if choices >= 0.6 or covered < 0.7:
        return choices >= 0.6
    reach += 150 + min(passage, _CONTEXT_REACH)
    _note_window(words, at - reach, at + reach, scratch)
    if passage and _coverage(lane, question + CONTEXT, scratch) >= 0.6:
        return True
    has_final = end == question + CHOICES and lane.parts[question + FINAL, 1] > lane.parts[question + FINAL, 0]
    return has_final or _coverage(lane, question + ANSWER, scratch) >= 0.6


@step
def _split_symbols(size: int, scratch: Scratch) -> int:
    count = split_tokens(scratch.folded, 0, size, scratch.tokens, 0)
    for at in range(count):
        scratch.hashes[at], scratch.edges[2 * at] = scratch.tokens[at].hash, scratch.tokens[at].start
    shingle(scratch.hashes, count)
    return max(count - 2, 0)


@kernel
def propose(
    lane: Lane,
    symbols: bool,
    source: Array,
    starts: Array,
    ends: Array,
    table: Array,
    first_only: bool,
    scratch: Scratch,
    found: Array,
) -> int:
    """Write candidates to `found`, in the segments' order. Returns how many there are, even if they did not fit."""
    total = 0
    shift = U64(64 - count_ones(U64(len(lane.directory) - 2)))
    for segment in range(len(starts)):
        size = fold(source, starts[segment], ends[segment], table, scratch.folded, scratch.origin[:0])
        count = (
            _split_symbols(size, scratch)
            if symbols
            else split_words(scratch.folded, size, scratch.edges, scratch.hashes)
        )
        words = scratch.hashes[:count]
        before = total
        for hit in scratch.hits[: _probe(lane, words, scratch.hits)]:
            at = hit >> 1
            key = anchor_key(words[at]) if hit & 1 else gram_hash(words[at], words[at + 1], words[at + 2])
            for seed in lane.seeds[lane.directory[key >> shift] : lane.directory[(key >> shift) + U64(1)]]:
                if seed.key != key:
                    continue
                share = 2.0
                if seed.item != CANARY:
                    if not _neighbours_agree(lane, seed, words, at):
                        continue
                    question = lane.item_parts[seed.item]
                    first, last = lane.parts[question, 0], lane.parts[question, 1]
                    place = scratch.clock[1] + at
                    if seed.part == question:
                        place, share = place - (seed.at - first), (seed.at - first) / (last - first)
                    if 2 * abs(place - scratch.tried[seed.item]) < last - first:
                        continue
                    scratch.tried[seed.item] = place
                    if not _is_promising(lane, seed, words, at, scratch):
                        continue
                if total < len(found):
                    entry = found[total]
                    entry.segment, entry.item, entry.byte, entry.share = (
                        segment,
                        seed.item,
                        scratch.edges[2 * at],
                        share,
                    )
                total += 1
                if first_only:
                    break
            if first_only and total > before:
                break
        scratch.clock[1] += count + (1 << 20)
    return total
