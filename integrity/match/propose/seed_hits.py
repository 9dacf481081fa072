"""Finds the places in a text that equal a seed. Every word of a corpus passes through here."""

from integrity.match.prepare.seed_table import SeedTable
from integrity.match.prepare.seeds import flanks_of, share_a_flank
from integrity.match.prepare.sequences import Sequences
from integrity.match.workspace import HITS_PER_ROUND
from integrity.native.jit import U64, Array, Hash, hot, step
from integrity.native.machine import LANES, prefetch, probe_grams, probe_words, trailing_zeros
from integrity.native.masks import append_lanes, first_lanes
from integrity.text.tokens import gram_hash

# A filter hit is twice its place, plus this if it is of a single word and not of a 3-gram.
_SINGLE_WORD = 1
# A seed hit is its place shifted by this, plus its seed's number.
_PLACE_SHIFT = 32
_SEED_MASK = (1 << _PLACE_SHIFT) - 1
_VECTOR_WORDS = 8


@hot
def unpack_seed_hit(seed_hit: int) -> tuple[int, Hash]:
    """Its place among the text's words, and its seed's number."""
    return seed_hit >> _PLACE_SHIFT, U64(seed_hit & _SEED_MASK)


@step
def list_filter_hits(table: SeedTable, words: Array, word_count: int, hits: Array) -> int:
    """Write the places that pass the filters to `hits`, and return how many there are.

    The text is words[:word_count]. The vectors read on for a few words, whatever those hold.
    """
    count = 0
    for block in range(0, word_count - 2, LANES):
        passed, grams = U64(0), word_count - 2 - block
        for offset in range(0, min(LANES, grams), _VECTOR_WORDS):
            passed |= probe_grams(words, block + offset, table.bloom, 0) << U64(offset)
        count = append_lanes(passed & first_lanes(grams), 2 * block, 2, hits, count)
    if len(table.single_word_bloom):
        for block in range(0, word_count, LANES):
            passed = U64(0)
            for offset in range(0, min(LANES, word_count - block), _VECTOR_WORDS):
                passed |= probe_words(words, block + offset, table.single_word_bloom, 0) << U64(offset)
            count = append_lanes(passed & first_lanes(word_count - block), 2 * block + _SINGLE_WORD, 2, hits, count)
    return count


@hot
def _key_of(words: Array, hit: int) -> Hash:
    place = U64(hit >> 1)
    if hit & _SINGLE_WORD:
        return words[place]
    return gram_hash(words[place], words[place + U64(1)], words[place + U64(2)])


@hot
def _bucket_of(table: SeedTable, key: Hash) -> Hash:
    return key >> U64(64 - trailing_zeros(U64(len(table.buckets) - 1)))


@step
def list_seed_hits(
    table: SeedTable, sequences: Sequences, words: Array, filter_hits: Array, seed_hits: Array
) -> tuple[int, int]:
    """Write the filter hits that equal a seed, and share a flank with it, to `seed_hits`.

    Returns how many filter hits it got through, and how many seed hits they gave. The loops that only prefetch make
    the cache misses of many hits overlap.
    """
    for hit in filter_hits:
        prefetch(table.buckets, _bucket_of(table, _key_of(words, hit)))
    for hit in filter_hits:
        first_seed = table.buckets[_bucket_of(table, _key_of(words, hit))]
        prefetch(table.seeds, first_seed)
        prefetch(table.seeds, first_seed + 2)
    done = count = 0
    while done < len(filter_hits) and count < HITS_PER_ROUND:
        hit = filter_hits[U64(done)]
        done += 1
        key, flanks = _key_of(words, hit), flanks_of(words, hit >> 1, 0, len(words))
        bucket = _bucket_of(table, key)
        for number in range(table.buckets[bucket], table.buckets[bucket + U64(1)]):
            seed = table.seeds[U64(number)]
            seed_hits[U64(count)] = (hit >> 1) << _PLACE_SHIFT | number
            count += (seed.key == key) & share_a_flank(seed.flanks, flanks)
    for seed_hit in seed_hits[:count]:
        seed = table.seeds[U64(seed_hit & _SEED_MASK)]
        first, last = seed.place - seed.words_before, seed.place + seed.words_after - 1
        for place in (first, seed.place + 1, last):
            prefetch(sequences.hashes, place)
        prefetch(sequences.weights, first)
        prefetch(sequences.weights, last)
        prefetch(sequences.part_spans, 2 * seed.part)
    return done, count
