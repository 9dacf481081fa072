"""Finds out how closely other items, and an item's own passage, already resemble its question.

A template's next instance is no leak. So the judge asks a match to be much closer than the closest sibling, counting
only the tokens in which siblings differ.
"""

import functools

import numpy as np

from integrity.match import policy
from integrity.match.measure.align import SAME, AlignmentTable, align
from integrity.match.measure.similar_items import SimilarItems
from integrity.match.measure.templates import (
    FIXED,
    MAY_VARY,
    NO_SIBLING,
    NOT_PROFILED,
    VARIES,
    Templates,
    count_slot_edits,
    learn_tokens,
    new_templates,
)
from integrity.match.prepare.items import FIRST_CHOICE, PASSAGE, PreparedItems, span_of
from integrity.match.prepare.search import PreparedSearch
from integrity.native.jit import Array, bound, kernel, step
from integrity.text.tokens import SENTENCE

_REMEMBERED_ITEMS = 1024  # whose choices are kept, since the members of a family are each other's siblings


class Siblings:
    """Fills in `templates` for an item when it first has a candidate, which most items never do."""

    def __init__(self, search: PreparedSearch, table: AlignmentTable) -> None:
        items = search.items
        self.templates = new_templates(len(items.traits), len(items.tokens))
        self._items = items
        self._table = table
        self._bound_items = bound(items)
        self._bound_templates = bound(self.templates)
        self._similar = SimilarItems(search)
        self._choices = functools.lru_cache(_REMEMBERED_ITEMS)(self._list_choices)
        self._all_vary = np.full(policy.LONGEST_ALIGNED_TOKENS, VARIES, np.uint8)

    def profile(self, wanted: Array) -> None:
        first_parts = self._items.first_parts
        for item in set(wanted[self.templates.distances[wanted] == NOT_PROFILED].tolist()):
            similar = self._similar.of(item)
            parts = np.append(first_parts[similar], first_parts[item] + PASSAGE)
            are_alike = np.zeros(len(parts), np.bool_)
            _compare(self._bound_items, item, parts, are_alike, self._bound_templates, self._all_vary, self._table)
            siblings = similar[are_alike[:-1]]
            if len(siblings) and (choices := self._choices(item)):
                most_shared = max(len(choices & self._choices(sibling)) for sibling in siblings)
                self.templates.has_own_choices[item] = most_shared < policy.SHARED_CHOICES_SHARE * len(choices)

    def _list_choices(self, item: int) -> set[bytes]:
        items = self._items
        spans = items.part_spans[items.first_parts[item] + FIRST_CHOICE : items.first_parts[item + 1]]
        return {items.tokens["hash"][start:end].tobytes() for start, end in spans.tolist()}


@step
def _widen_slots_to_sentences(question_tokens: Array, slots: Array) -> None:
    start = 0
    for end in range(1, len(slots) + 1):
        if end < len(slots) and not question_tokens[end].flags & SENTENCE:
            continue
        has_slot = False
        for place in range(start, end):
            has_slot |= slots[place] != FIXED
        for place in range(start, end):
            if has_slot and slots[place] == FIXED:
                slots[place] = MAY_VARY
        start = end


@kernel
def _compare(
    items: PreparedItems,
    item: int,
    parts: Array,
    are_alike: Array,
    templates: Templates,
    all_vary: Array,
    table: AlignmentTable,
) -> None:
    """Compare the item's question with each part, and fill in its template and `are_alike`."""
    question = items.first_parts[item]
    question_tokens = items.tokens[span_of(items, question)]
    slots = templates.slots[span_of(items, question)]
    vocabulary = templates.vocabularies[item]
    learn_tokens(vocabulary, question_tokens)
    closest, sibling_count = NO_SIBLING, 0
    for number in range(len(parts)):
        part = parts[number]
        is_passage = part == question + PASSAGE
        window = items.tokens[span_of(items, part)][-policy.WIDEST_WINDOW_TOKENS :]
        least_share = policy.LIFTED_FROM_PASSAGE_SHARE if is_passage else policy.SIBLING_SHARE
        least_weight = least_share * items.traits[item].question_weight
        if align(items.folded, question_tokens, items.folded, window, 0, least_weight, table) < least_weight:
            continue
        if not is_passage:
            learn_tokens(vocabulary, window)
        distance = count_slot_edits(table.aligned, window, all_vary[: len(slots)], vocabulary)
        if distance < 1 and not is_passage:  # the same question, entered twice
            continue
        are_alike[number] = True
        if is_passage:
            templates.passage_distances[item] = distance
        else:
            closest = min(closest, distance)
            sibling_count += 1
        for place in range(len(slots)):
            if table.aligned[place].fate != SAME or table.aligned[place].skipped:
                slots[place] = VARIES
    templates.distances[item] = closest
    if sibling_count >= policy.FAMILY_ITEMS:
        templates.is_in_family[item] = True
        _widen_slots_to_sentences(question_tokens, slots)
