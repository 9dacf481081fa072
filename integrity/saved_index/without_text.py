"""Judges documents by their fingerprints alone, where the text behind an index cannot be read back."""

from typing import NamedTuple

import numpy as np

from integrity.match import policy
from integrity.match.judge.doubts import Doubt
from integrity.match.judge.evidence import ItemFacts
from integrity.match.judge.matches import MATCH, SCORE_DECIMALS, as_matches_of_items
from integrity.match.judge.roles import DOUBTS_OF_BARE_TEXTS
from integrity.match.measure.align import new_alignment_table
from integrity.match.measure.siblings import Siblings
from integrity.match.measure.templates import IN_OWN_PASSAGE, NO_SIBLING
from integrity.match.prepare.forms import Role
from integrity.native.jit import Array, bound
from integrity.saved_index.fingerprints import GRAM_WORDS, GUARANTEED_WORDS, ROWS_PER_BAND, SKETCH_BANDS
from integrity.saved_index.probes import (
    BAND,
    OTHER_PART,
    OUTSIDE_QUESTION,
    POSSIBLE,
    Hits,
    Probes,
    are_sure_in_question,
)

_LEAST_SCORE = 10.0**-SCORE_DECIMALS


class _Spanned(NamedTuple):
    """For each group of n-grams."""

    weight: Array  # of the words that they span
    end: Array  # of the last one


class FingerprintJudge:
    def __init__(self, probes: Probes) -> None:
        self._probes = probes
        self._sequences = probes.search.passes[0].sequences
        self._facts = ItemFacts(probes.search.items)
        self._siblings = Siblings(probes.search, bound(new_alignment_table()))
        self._weight_before = np.append(0, np.cumsum(self._sequences.weights, dtype=np.float64))

        # What a perfect copy of each item would show.
        sure = np.flatnonzero(are_sure_in_question(probes.records))
        sure = sure[np.argsort(probes.records["place"][sure], kind="stable")]
        items, item_count = probes.records["item"][sure], len(probes.is_guaranteed)
        self._spanned_by_copy = self._spanned(probes.records["place"][sure], items, item_count)
        self._unique_fingerprints = np.bincount(items, probes.is_of_one_item[sure], item_count)

    def matches(self, hits: Hits) -> Array:
        """One MATCH for each group of hits that says enough. It has no place in the text."""
        records = self._probes.records[hits.probes]
        items = records["item"][hits.group_starts]
        groups = np.repeat(np.arange(len(items)), np.diff(hits.group_starts, append=len(records)))
        in_question = (records["role"] <= POSSIBLE) & (records["place"] != OUTSIDE_QUESTION)
        spanned = self._spanned(records["place"][in_question], groups[in_question], len(items))
        share = spanned.weight / np.maximum(self._spanned_by_copy.weight[items], 1)
        scores = np.minimum(share, 1)
        doubts = self._doubts(hits, items, scores, spanned.end)

        # Where the fingerprints say little, a sketch may still say that a short record is much like the item.
        goes_by_sketch = (scores < policy.LOWEST_SCORE_WITH_LONG_RUN) | ~self._probes.is_guaranteed[items]
        bands = hits.count_by_group(records["role"] == BAND)
        doubts[goes_by_sketch] = Doubt.ALIKE_RECORD
        scores[goes_by_sketch] = np.minimum(bands[goes_by_sketch] / SKETCH_BANDS, 1) ** (1 / ROWS_PER_BAND)
        is_recorded = ~goes_by_sketch | (bands >= np.where(spanned.weight > 0, 1, policy.ALIKE_BANDS))

        # A run shows in the fingerprints as less than it is, so one that may be long enough to record is recorded.
        is_sure = are_sure_in_question(records)
        greatest_share = self._greatest_share(records["place"][is_sure], groups[is_sure], items)
        is_phrase = ~is_recorded & (greatest_share >= policy.LOWEST_SCORE_WITH_LONG_RUN)
        doubts[is_phrase] = Doubt.PHRASE_ONLY
        scores[is_phrase] = share[is_phrase]
        is_recorded |= is_phrase & (scores >= _LEAST_SCORE)

        # Of a text that is no prompt, only a whole copy counts.
        roles = self._facts.traits["role"][items]
        is_whole = ~goes_by_sketch & (scores >= policy.CONTAMINATED_SCORE)
        is_recorded &= (roles < Role.STRETCH) | (is_whole & ((doubts != Doubt.SIBLING) | (roles == Role.PASSAGE)))
        for role, doubt in DOUBTS_OF_BARE_TEXTS.items():
            doubts[roles == role] = doubt

        matches = np.zeros(is_recorded.sum(), MATCH)
        matches["document"] = hits.documents[hits.group_starts][is_recorded]
        matches["item"] = items[is_recorded]
        matches["score"] = scores[is_recorded].round(SCORE_DECIMALS)
        matches["doubt"] = doubts[is_recorded]
        return as_matches_of_items(matches, self._probes.search)

    def _doubts(self, hits: Hits, items: Array, scores: Array, spanned_ends: Array) -> Array:
        """The doubt about each group, wherever its score could reach a threshold that a review may set."""
        may_contaminate = scores.round(SCORE_DECIMALS) >= policy.LOWEST_RECORDED_SCORE
        self._siblings.profile(items[may_contaminate])
        templates = self._siblings.templates
        distances = np.minimum(templates.distances[items], templates.passage_distances[items])
        is_enough = self._facts.stands_alone[items] & ~self._facts.traits["is_pair"][items]
        doubts = np.where(is_enough, Doubt.NONE, Doubt.UNCONFIRMED)
        doubts[may_contaminate & (distances < NO_SIBLING) & ~self._differ_from_siblings(hits, items)] = Doubt.SIBLING
        doubts[distances == IN_OWN_PASSAGE] = Doubt.IN_OWN_PASSAGE
        doubts[may_contaminate & (spanned_ends < self._spanned_by_copy.end[items])] = Doubt.UNASKED
        return doubts

    def _differ_from_siblings(self, hits: Hits, items: Array) -> Array:
        """Whether each group has every fingerprint that is its item's alone, and enough of them.

        Nothing less will do, since fingerprints see neither symbols nor a question's first and last words, where a
        sibling may differ.
        """
        records, is_unique = self._probes.records[hits.probes], self._probes.is_of_one_item[hits.probes]
        of_question = hits.count_by_group(are_sure_in_question(records) & is_unique)
        of_other_parts = hits.count_by_group((records["role"] == OTHER_PART) & is_unique)
        needed = np.where(self._siblings.templates.is_in_family[items], policy.FAMILY_MEMBER_FINGERPRINTS, 1)
        has_all = of_question == self._unique_fingerprints[items]
        return has_all & (of_question + of_other_parts >= needed) & ~self._facts.has_passage[items]

    def _spanned(self, places: Array, groups: Array, group_count: int) -> _Spanned:
        """What n-grams at these places span. They come in the order of their groups and places."""
        ends = places + GRAM_WORDS
        last_ends = np.zeros(group_count, np.int64)
        last_ends[groups] = ends
        continues = np.flatnonzero(groups[1:] == groups[:-1])
        ends[continues] = np.minimum(ends[continues], places[continues + 1])
        weights = np.bincount(groups, self._weight_before[ends] - self._weight_before[places], group_count)
        return _Spanned(weights.round(3), last_ends)

    def _greatest_share(self, places: Array, groups: Array, items: Array) -> Array:
        """For each group, the greatest share of its question that shared runs with these fingerprints could span."""
        weight_before = self._weight_before
        question_starts, question_ends = self._sequences.part_spans[self._sequences.first_parts[items]].T
        ends = np.minimum(places + GUARANTEED_WORDS, question_ends[groups])
        earliest_starts = question_starts[groups]
        continues = np.flatnonzero(groups[1:] == groups[:-1])
        earliest_starts[continues + 1] = ends[continues]
        starts = np.maximum(places + GRAM_WORDS - GUARANTEED_WORDS, earliest_starts)
        spanned = np.bincount(groups, weight_before[ends] - weight_before[starts], len(items))
        return spanned / np.maximum(weight_before[question_ends] - weight_before[question_starts], 1)
