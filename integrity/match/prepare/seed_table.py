"""Files the seeds so that every word of a corpus can be looked up among them."""

from typing import NamedTuple

import numpy as np

from integrity.match.prepare.sequences import Sequences
from integrity.native.bloom import narrow_bits, narrow_word
from integrity.native.jit import U64, Array, kernel

NEIGHBOUR_WORDS = 6  # on either side of a seed, which are compared before its item is looked at
_LEAST_BUCKETS = 1024
_BUCKETS_PER_BLOOM_WORD_BITS = 2  # which leaves each seed 8 to 16 bits of the filter
_WORDS_PER_SINGLE_WORD_BITS = 2  # This filter has far more room, since one common word that passed it would cost much.


class SeedTable(NamedTuple):
    seeds: Array  # ordered by the high bits of their keys
    buckets: Array  # where the seeds start whose keys begin with the same bits
    bloom: Array  # a narrow filter of the seeds that are 3-grams
    single_word_bloom: Array  # and of those that are one word; it is empty if there are none


def file_seeds(sequences: Sequences, seeds: Array) -> SeedTable:
    seeds = seeds.take(_order_by_high_bits(seeds["key"]))
    bucket_bits = max(len(seeds), _LEAST_BUCKETS).bit_length()
    bucket_sizes = np.bincount((seeds["key"] >> U64(64 - bucket_bits)).astype(np.int64), minlength=1 << bucket_bits)
    single_words = int(np.count_nonzero(seeds["size"] == 1))
    single_word_room = 1 << (single_words.bit_length() + _WORDS_PER_SINGLE_WORD_BITS) if single_words else 0
    table = SeedTable(
        seeds=seeds,
        buckets=np.append(0, np.cumsum(bucket_sizes)).astype(np.int32),
        bloom=np.zeros(1 << (bucket_bits - _BUCKETS_PER_BLOOM_WORD_BITS), np.uint32),
        single_word_bloom=np.zeros(single_word_room, np.uint32),
    )
    _fill_filters(table, sequences.part_spans)
    return table


@kernel
def _fill_filters(table: SeedTable, part_spans: Array) -> None:
    for seed in table.seeds:
        reach = 0 if seed.needs_no_neighbours else NEIGHBOUR_WORDS
        seed.words_before = min(seed.place - part_spans[seed.part, 0], reach)
        seed.words_after = min(part_spans[seed.part, 1] - seed.place, 3 + reach)
        bloom = table.single_word_bloom if seed.size == 1 else table.bloom
        bloom[narrow_word(seed.key, len(bloom))] |= narrow_bits(seed.key)


def _order_by_high_bits(keys: Array) -> Array:
    """Sort each key's place in with its high bits. The buckets need no more, and it is faster than `argsort`."""
    place_mask = U64((1 << len(keys).bit_length()) - 1)
    with_places = keys & ~place_mask | np.arange(len(keys), dtype=np.uint64)
    return (np.sort(with_places) & place_mask).astype(np.int64)
