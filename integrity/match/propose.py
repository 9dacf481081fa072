"""The kernel that streams text past the seeds and proposes places worth measuring.

Each test costs more than the one before and passes far less: the filter, the seed's flanks, its neighbours, the words
of the window, and last the alignment.
"""

from typing import NamedTuple

import numpy as np

from integrity.match.align import Board
from integrity.match.coverage import (
    BY_CHOICES,
    confirmation,
    narrowed,
    neighbours_agree,
    question_coverage,
    question_window,
)
from integrity.match.fold import fold, fold_loosely
from integrity.match.index import CHOICES, Index
from integrity.match.jit import U64, Array, Hash, Record, hot, kernel, step
from integrity.match.machine import count_ones, equal_eight, prefetch, probe_eight, trailing_zeros
from integrity.match.question import (
    BESIDE_ANSWER,
    CANDIDATE,
    IDENTIFIES,
    MEASURE,
    STRETCH,
    SUSPECT,
    align_question,
    is_worth_recording,
)
from integrity.match.scratch import Scratch
from integrity.match.seeds import (
    ANCHOR_BITS,
    CANARY,
    Lane,
    bloom_bits,
    bloom_word,
    flanks_of,
    share_a_flank,
    shingle,
)
from integrity.match.tokens import gram_hash, split_tokens, split_words

_CONFIRMABLE = 0.4  # the least share of a question's words that the rest of its item can make up for
_FEW = 6  # seeds of a single word, which are quicker to compare with than to look up
_APART = 1 << 20


class Trial(NamedTuple):
    """One candidate and one measurement to work in."""

    candidate: Array
    result: Array


def new_trial() -> Trial:
    return Trial(np.zeros(1, CANDIDATE), np.zeros(1, MEASURE))


@step
def _probe(lane: Lane, words: Array, hits: Array) -> int:
    """List the positions that pass the filters: 2p for a 3-gram at p, 2p + 1 for a single word."""
    count = 0
    bloom, anchors = lane.bloom, lane.anchors
    together = max(len(words) - 2, 0) // 8 * 8
    for block in range(0, together, 64):
        passed = U64(0)
        for offset in range(0, min(64, together - block), 8):
            passed |= probe_eight(words, block + offset, bloom, 0) << U64(offset)
        end = count + count_ones(passed)
        while True:
            for offset in range(4):
                hits[U64(count + offset)] = 2 * (block + trailing_zeros(passed))
                passed &= passed - U64(1)
            count += 4
            if not passed:
                break
        count = end
    for at in range(together, len(words) - 2):
        key = gram_hash(words[U64(at)], words[U64(at + 1)], words[U64(at + 2)])
        bits = bloom_bits(key)
        hits[U64(count)] = 2 * at
        count += bloom[bloom_word(key, len(bloom))] & bits == bits
    for at in range(0, len(words) if len(lane.singles) else 0, 8):
        if len(lane.singles) <= _FEW and at + 8 <= len(words):
            there = U64(0)
            for single in lane.singles:
                there |= equal_eight(words, at, single)
            if not there:
                continue
        for place in range(at, min(at + 8, len(words))):
            hits[U64(count)] = 2 * place + 1
            count += anchors[words[U64(place)] >> U64(64 - ANCHOR_BITS)]
    return count


@hot
def _key(words: Array, hit: int) -> Hash:
    at = U64(hit >> 1)
    return words[at] if hit & 1 else gram_hash(words[at], words[at + U64(1)], words[at + U64(2)])


@hot
def _bucket(lane: Lane, key: Hash) -> Hash:
    return key >> U64(64 - trailing_zeros(U64(len(lane.directory) - 1)))


@step
def _sift(lane: Lane, words: Array, hits: Array) -> int:
    """Keep the hits that agree with a seed and its flanks. Three loops, so that their cache misses overlap."""
    for hit in hits:
        prefetch(lane.directory, _bucket(lane, _key(words, hit)))
    for hit in hits:
        first = lane.directory[_bucket(lane, _key(words, hit))]
        prefetch(lane.seeds, first)
        prefetch(lane.seeds, first + 2)
    count = 0
    for hit in hits:
        key, flanks = _key(words, hit), flanks_of(words, hit >> 1, 0, len(words))
        agreeing = -1
        for at in range(lane.directory[_bucket(lane, key)], lane.directory[_bucket(lane, key) + U64(1)]):
            seed = lane.seeds[U64(at)]
            agreeing = seed.at if (seed.key == key) & share_a_flank(seed.flanks, flanks) else agreeing
        prefetch(lane.hashes, agreeing - 4)
        prefetch(lane.hashes, agreeing + 4)
        prefetch(lane.weights, agreeing)
        hits[U64(count)] = hit
        count += agreeing >= 0
    return count


@step
def _split_symbols(size: int, scratch: Scratch) -> int:
    count = split_tokens(scratch.folded, 0, size, scratch.tokens, 0)
    for at in range(count):
        scratch.hashes[at], scratch.edges[2 * at] = scratch.tokens[at].hash, scratch.tokens[at].start
    shingle(scratch.hashes, count)
    return max(count - 2, 0)


@step
def _is_new(lane: Lane, seed: Record, at: int, scratch: Scratch, candidate: Record) -> bool:
    """Whether no other seed of the item has led to this place."""
    question = lane.item_parts[seed.item]
    first, last = lane.parts[question, 0], lane.parts[question, 1]
    place, candidate.share = scratch.clock[1] + at, 2.0
    if seed.part == question:
        place, candidate.share = place - (seed.at - first), (seed.at - first) / (last - first)
    if 2 * abs(place - scratch.tried[seed.item]) < last - first:
        return False
    scratch.tried[seed.item] = place
    return True


@step
def _is_promising(
    index: Index,
    lane: Lane,
    seed: Record,
    words: Array,
    at: int,
    size: int,
    scratch: Scratch,
    board: Board,
    trial: Trial,
) -> bool:
    """`size` is that of the folded text."""
    low, high = question_window(lane, seed, at)
    covered = question_coverage(lane, seed.item, words, low, high, scratch)
    alone = covered >= lane.needed[seed.item]
    if not (alone or (covered >= _CONFIRMABLE and confirmation(lane, seed.item, words, at, covered, scratch))):
        return False
    candidate, result = trial.candidate[0], trial.result[0]
    low, high = narrowed(lane, seed, words, at, scratch)
    candidate.low = scratch.edges[2 * low] if low else 0
    candidate.high = scratch.edges[2 * high] if high < len(words) else size
    tokens = scratch.tokens[: split_tokens(scratch.folded, candidate.low, candidate.high, scratch.tokens, 0)]
    align_question(index, candidate, scratch.folded, tokens, board, result)
    if not is_worth_recording(result):
        return False
    if alone and (result.exact or result.told >= SUSPECT or result.stretch >= STRETCH):
        return True
    # What follows only spares `measure` the cases that `judge` would drop.
    can_stand_alone = lane.needed[seed.item] <= 1
    if not (result.exact or can_stand_alone or result.told + index.traits[seed.item].beside >= IDENTIFIES):
        return False
    by = confirmation(lane, seed.item, words, at, covered, scratch)
    has_choices = lane.item_parts[seed.item + 1] - lane.item_parts[seed.item] > CHOICES
    return by == BY_CHOICES or (by > 0 and (result.score >= BESIDE_ANSWER or not has_choices)) or result.told >= SUSPECT


@kernel
def propose(
    index: Index,
    lane: Lane,
    symbols: bool,
    source: Array,
    starts: Array,
    ends: Array,
    table: Array,
    first_only: bool,
    scratch: Scratch,
    board: Board,
    trial: Trial,
    found: Array,
) -> int:
    """Write candidates to `found`, in the segments' order. Returns how many there are, even if they did not fit."""
    total = 0
    candidate = trial.candidate[0]
    for segment in range(len(starts)):
        if first_only:  # its candidates' places are not used
            size = fold_loosely(source, starts[segment], ends[segment], table, scratch.folded, scratch.origin)
        else:
            size = fold(source, starts[segment], ends[segment], table, scratch.folded, scratch.origin[:0])
        count = (
            _split_symbols(size, scratch)
            if symbols
            else split_words(scratch.folded, size, scratch.edges, scratch.hashes)
        )
        words = scratch.hashes[:count]
        before = total
        for hit in scratch.hits[: _sift(lane, words, scratch.hits[: _probe(lane, words, scratch.hits)])]:
            at, key = hit >> 1, _key(words, hit)
            flanks = flanks_of(words, at, 0, count)
            for seed in lane.seeds[lane.directory[_bucket(lane, key)] : lane.directory[_bucket(lane, key) + U64(1)]]:
                if seed.key != key or not share_a_flank(seed.flanks, flanks):
                    continue
                candidate.segment, candidate.item, candidate.byte = segment, seed.item, scratch.edges[2 * at]
                if seed.item == CANARY or (
                    neighbours_agree(lane, seed, words, at)
                    and _is_new(lane, seed, at, scratch, candidate)
                    and _is_promising(index, lane, seed, words, at, size, scratch, board, trial)
                ):
                    if total < len(found):
                        found[total] = candidate
                    total += 1
                    if first_only:
                        break
            if first_only and total > before:
                break
        scratch.clock[1] += count + _APART
    return total
