"""Picks the few 3-grams of each item that the corpus is searched for.

The numbers here trade speed against the chance that an edit breaks every seed of an item. They decide where the
matcher looks, and not what it concludes there.
"""

from collections.abc import Sequence

import numpy as np

from integrity.match.bounds import NEVER_ENOUGH
from integrity.match.prepare.forms import Role
from integrity.match.prepare.items import ANSWER, FIRST_CHOICE, PASSAGE, length_of
from integrity.match.prepare.sequences import Sequences
from integrity.native.jit import U64, Array, Hash, Record, hot, kernel, step
from integrity.native.machine import count_ones
from integrity.text.tokens import gram_hash

SEED = np.dtype(
    [
        ("key", np.uint64),
        ("flanks", np.uint64),  # see `flanks_of`; 0 where the part is too short to insist on any
        ("item", np.int32),
        ("part", np.int32),
        ("place", np.int32),  # of its first word in the sequences
        ("size", np.int16),  # 3 words, or 1
        ("words_before", np.int8),  # how far its neighbours reach from `place`, within its part
        ("words_after", np.int8),
        ("needs_no_neighbours", np.bool_),
        ("leaves_traces", np.bool_),  # see `propose.traces`; a canary and a passage leave none
    ]
)
CANARY = -1  # in place of a seed's item
SHORT_QUESTION_WORDS = 6  # such a question is also sought by its choices or answer

_QUESTION_SEEDS, _OTHER_PART_SEEDS = 12, 2  # at most
_WHOLE_TEXT_SEEDS = 6  # of a solution or a passage, most of which must be there
_ENOUGH_QUESTION_SEEDS, _ENOUGH_OTHER_SEEDS = 3, 2
# A 3-gram is a last resort if this many questions share it, or if it weighs no more than three common words.
_CROWDED_ITEMS, _COMMON_WORD_WEIGHT = 32, 30
_RARITY_LOST_PER_HOLDER = 2.0
_COUNTER_BITS = 22
# In a part with more 3-grams than the first number, one flank must agree too. With more than the second, it must be
# one that is no common word, if there are two such.
_FLANKED_GRAMS, _STRICTLY_FLANKED_GRAMS = 3, 8
_FLANK_BITS = 16
_CANARY_GRAM_WORDS = 5  # a canary of this length has three inner words


@hot
def flanks_of(hashes: Array, place: int, start: int, end: int) -> Hash:
    """Pack 16 bits each of the two words before the 3-gram at `place` and the two after it."""
    flanks = U64(0)
    for neighbour in (place - 2, place - 1, place + 3, place + 4):
        bits = hashes[U64(neighbour)] >> U64(64 - _FLANK_BITS) if start <= neighbour < end else U64(0)
        flanks = flanks << U64(_FLANK_BITS) | bits
    return flanks


@hot
def share_a_flank(seed_flanks: Hash, text_flanks: Hash) -> Hash:
    """Rule out most chance hits without a look at the item, which is seldom in the processor's cache."""
    different = seed_flanks ^ text_flanks
    # Subtracting 1 from each 16-bit field borrows into its top bit just where the field is zero.
    has_zero_field = (different - U64(0x0001000100010001)) & ~different & U64(0x8000800080008000) != 0
    return (seed_flanks == 0) | has_zero_field


@hot
def _gram_at(hashes: Array, place: int) -> Hash:
    return gram_hash(hashes[place], hashes[place + 1], hashes[place + 2])


@hot
def _counter_slot(hashes: Array, place: int) -> Hash:
    return _gram_at(hashes, place) >> U64(64 - _COUNTER_BITS)


@step
def _rarest_gram(sequences: Sequences, holders: Array, start: int, end: int, good_only: bool) -> int:
    """The place of the rarest 3-gram that starts in start:end, or -1."""
    weights, rarity = sequences.weights, sequences.rarity
    best_place, best_rank = -1, -1e9
    for place in range(start, end):
        holder_count = holders[_counter_slot(sequences.hashes, place)]
        weight = weights[place] + weights[place + 1] + weights[place + 2]
        is_good = holder_count < _CROWDED_ITEMS and weight > 3 * _COMMON_WORD_WEIGHT
        rank = rarity[place] + rarity[place + 1] + rarity[place + 2] - _RARITY_LOST_PER_HOLDER * holder_count
        if rank > best_rank and (is_good or not good_only):
            best_place, best_rank = place, rank
    return best_place


@step
def _required_flanks(sequences: Sequences, part: int, place: int) -> Hash:
    start, end = sequences.part_spans[part, 0], sequences.part_spans[part, 1]
    gram_count = end - start - 2
    if gram_count <= _FLANKED_GRAMS:
        return U64(0)
    flanks = flanks_of(sequences.hashes, place, start, end)
    telling = U64(0)
    for neighbour in (place - 2, place - 1, place + 3, place + 4):
        telling <<= U64(_FLANK_BITS)
        if start <= neighbour < end and sequences.weights[neighbour] > _COMMON_WORD_WEIGHT:
            telling |= U64(0xFFFF)
    if gram_count > _STRICTLY_FLANKED_GRAMS and count_ones(telling) >= 2 * _FLANK_BITS:
        return flanks & telling
    return flanks


@step
def _add_seeds(
    sequences: Sequences, holders: Array, item: int, part: int, most: int, good_only: bool, seeds: Array
) -> int:
    """Cut the part into `most` stretches, and write the rarest 3-gram of each to `seeds`. Returns how many."""
    start = sequences.part_spans[part, 0]
    gram_count = sequences.part_spans[part, 1] - start - 2
    stretch_count = min(gram_count, most)
    count = 0
    for stretch in range(stretch_count):
        stretch_start = start + stretch * gram_count // stretch_count
        stretch_end = start + (stretch + 1) * gram_count // stretch_count
        place = _rarest_gram(sequences, holders, stretch_start, stretch_end, good_only)
        if place >= 0:
            seed = seeds[count]
            seed.key = _gram_at(sequences.hashes, place)
            seed.flanks = _required_flanks(sequences, part, place)
            seed.item, seed.part, seed.place, seed.size = item, part, place, 3
            count += 1
    return count


@step
def _seed_by_one_word(sequences: Sequences, item: int, seed: Record) -> None:
    """Seed a question of one or two words by the rarer one."""
    question = sequences.first_parts[item]
    first, last = sequences.part_spans[question, 0], sequences.part_spans[question, 1] - 1
    place = first if sequences.rarity[first] >= sequences.rarity[last] else last
    seed.key = sequences.hashes[place]
    seed.flanks = 0
    seed.item, seed.part, seed.place, seed.size = item, question, place, 1


@step
def _seed_replies(sequences: Sequences, holders: Array, item: int, seeds: Array) -> tuple[int, bool]:
    """Seed the choices, or else the answer. Returns how many seeds, and whether any right reply then has one."""
    question, spans = sequences.first_parts[item], sequences.part_spans
    first_part, end_part = question + FIRST_CHOICE, sequences.first_parts[item + 1]
    if first_part == end_part:
        first_part, end_part = question + ANSWER, question + ANSWER + 1
    count = 0
    is_answer_seeded = length_of(sequences, question + ANSWER) == 0
    for part in range(first_part, end_part):
        added = _add_seeds(sequences, holders, item, part, _OTHER_PART_SEEDS, True, seeds[count:])
        is_answer_seeded |= added > 0 and spans[part, 0] == spans[question + ANSWER, 0]
        count += added
    has_other_answers = sequences.first_other_answers[item + 1] > sequences.first_other_answers[item]
    return count, is_answer_seeded and not has_other_answers


@step
def _seed_item(sequences: Sequences, holders: Array, item: int, most: int, seeds: Array) -> int:
    """Take the question's good 3-grams, then those of its choices or answer, and last whatever the question has."""
    question = sequences.first_parts[item]
    question_words = length_of(sequences, question)
    count = _add_seeds(sequences, holders, item, question, most, True, seeds)
    has_few_seeds = count < _ENOUGH_QUESTION_SEEDS
    if not has_few_seeds and question_words > SHORT_QUESTION_WORDS:
        return count
    if has_few_seeds and question_words - 2 > _STRICTLY_FLANKED_GRAMS:
        # The rest of the question is a template. A word put in beside its one or two own 3-grams must not hide them.
        for seed in seeds[:count]:
            seed.flanks, seed.needs_no_neighbours = 0, True
    reply_seeds, covers_replies = _seed_replies(sequences, holders, item, seeds[count:])
    count += reply_seeds
    # The seeds of choices or an answer are no help where the question counts without them.
    counts_without = sequences.overlap_needed[item] < NEVER_ENOUGH or length_of(sequences, question + PASSAGE) > 0
    if has_few_seeds and (reply_seeds < _ENOUGH_OTHER_SEEDS or counts_without or not covers_replies):
        last_resorts = 1 if count else _ENOUGH_QUESTION_SEEDS
        count += _add_seeds(sequences, holders, item, question, last_resorts, False, seeds[count:])
        if 0 < question_words < 3:
            _seed_by_one_word(sequences, item, seeds[count])
            count += 1
    return count


@kernel
def _seed_group(sequences: Sequences, items: Array, most: int, holders: Array, seeds: Array) -> int:
    for item in items:
        question = sequences.first_parts[item]
        for place in range(sequences.part_spans[question, 0], sequences.part_spans[question, 1] - 2):
            slot = _counter_slot(sequences.hashes, place)
            holders[slot] = min(holders[slot] + 1, 255)
    count = 0
    for item in items:
        count += _seed_item(sequences, holders, item, most, seeds[count:])
    return count


def item_seeds(sequences: Sequences, items: Array, traits: Array) -> list[Array]:
    """The seeds of the given items, which have these traits, as one array a group."""
    chosen = []
    for group in np.flatnonzero(np.bincount(traits["group"])):
        is_member = traits["group"] == group
        members = items[is_member]
        role = traits["role"][is_member.argmax()]
        most = _WHOLE_TEXT_SEEDS if role in (Role.SOLUTION, Role.PASSAGE) else _QUESTION_SEEDS
        part_count = int((sequences.first_parts[members + 1] - sequences.first_parts[members]).sum())
        seeds = np.zeros(len(members) * (most + _ENOUGH_QUESTION_SEEDS + 1) + part_count * _OTHER_PART_SEEDS, SEED)
        count = _seed_group(sequences, members, most, np.zeros(1 << _COUNTER_BITS, np.uint8), seeds)
        seeds["leaves_traces"][:count] = role != Role.PASSAGE
        chosen.append(seeds[:count].copy())  # so that the room that was not needed is freed
    return chosen


@kernel
def _seed_canary(words: Array, seeds: Array) -> None:
    """Seed by inner words only, since a canary may be run together with its neighbours."""
    seed, middle = seeds[0], len(words) // 2
    seed.item = CANARY
    if len(words) >= _CANARY_GRAM_WORDS:
        seed.key, seed.size = _gram_at(words, middle - 1), 3
    else:
        seed.key, seed.size = words[middle], 1


def canary_seeds(canaries: Sequence[Array]) -> Array:
    """One seed for each canary, which comes as its words' hashes."""
    seeds = np.zeros(len(canaries), SEED)
    for number, words in enumerate(canaries):
        _seed_canary(words, seeds[number:])
    return seeds
