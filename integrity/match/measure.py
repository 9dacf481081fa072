"""The kernel that turns candidates into measurements. What they mean is decided in `judge`."""

from typing import NamedTuple

import numpy as np

from integrity.match.align import KEPT, MISSING, MISTYPED, RENUMBERED, SAME, WIDEST, Board, align
from integrity.match.confirm import Cues, claim, find_answer, find_choices, find_passage
from integrity.match.fold import fold
from integrity.match.index import ANSWER, Index
from integrity.match.jit import Array, Record, kernel, step
from integrity.match.propose import Scratch, reach_of
from integrity.match.siblings import ALONE, Profiles, edits, knows
from integrity.match.tokens import MARKUP, NUMBER, SENTENCE, SYMBOL, USED, split_tokens

FLOOR = 0.55  # matches that score less are not recorded
DIFFERENCE = 1.75  # how much more a difference tells against a match than an agreement for it
MEASURE = np.dtype(
    [
        ("segment", np.int64),
        ("item", np.int64),
        ("start", np.int64),  # in tokens while measuring, and in the end in the segment's characters
        ("end", np.int64),
        ("question_end", np.int64),
        ("score", np.float64),  # the share of the question that is there
        ("told", np.float64),  # the weight found, less what the differences tell against it
        ("asked", np.float64),  # the share of the asking sentence
        ("choices", np.float64),  # the share of the choices
        ("choices_told", np.float64),
        ("answer_told", np.float64),
        ("passage_told", np.float64),
        ("edits", np.int64),  # where siblings differ
        ("exact", np.bool_),
        ("runs_on", np.bool_),  # the template goes on past the item's edge
    ],
    align=True,
)
_PROSE = 0.6  # the share of words in an item whose numbers may change; in a formula, they are the content
_CLOSERS = np.zeros(256, np.bool_)
_CLOSERS[list(b".?!\"'$`:")] = True


class Tools(NamedTuple):
    table: Array
    cues: Cues
    seen: Array


@step
def _drop_reused(count: int, window: Array, steps: Array) -> None:
    """A jump may lead back to tokens that are taken. A question that repeats its passage is not found that way."""
    for at in range(count):
        entry = steps[at]
        if entry.fate != MISSING and not (
            at and steps[at - 1].fate == entry.fate == MISTYPED and steps[at - 1].at == entry.at
        ):
            if window[entry.at].flags & USED:
                entry.fate = MISSING
            window[entry.at].flags |= USED
    for token in window:
        token.flags &= ~USED


@step
def _score(index: Index, first: int, last: int, steps: Array, result: Record) -> None:
    trait = index.traits[result.item]
    words = 0
    for token in index.tokens[first:last]:
        words += token.kind != NUMBER and token.kind != SYMBOL and token.size > 1
    renumbered = 0.75 if words >= _PROSE * (last - first) else 0.0
    total = lost = found = ask_total = ask_lost = 0.0
    result.exact = True
    for at in range(last - first):
        entry, weight, share = steps[at], index.tokens[first + at].weight, index.shares[first + at]
        kept = KEPT[entry.fate] / 100
        gap = entry.gap * min(share, index.shares[first + max(at - 1, 0)])
        loss = weight * (1 - (renumbered if entry.fate == RENUMBERED else kept))
        total += weight * share
        lost += loss * share + gap
        found += weight * kept
        if entry.fate != SAME or entry.gap:
            result.exact = False
        if trait.ask_first <= at < trait.ask_last:
            ask_total, ask_lost = ask_total + weight, ask_lost + loss + entry.gap * (at > trait.ask_first)
    result.score, result.told, result.asked = 1 - lost / total, found - DIFFERENCE * lost, 1 - ask_lost / ask_total


@step
def _runs_on(tokens: Array, slots: Array, vocabulary: Array, result: Record) -> bool:
    """Whether the same sentence goes on, in the template's own tokens, before or after the item."""
    if slots[0] and result.start and not tokens[result.start].flags & SENTENCE:
        before = tokens[result.start - 1]
        if knows(vocabulary, before.hash) and not before.flags & MARKUP:
            return True
    if slots[len(slots) - 1] and result.end < len(tokens):
        after = tokens[result.end]
        return knows(vocabulary, after.hash) and not after.flags & (MARKUP | SENTENCE)
    return False


@step
def _token_at(tokens: Array, byte: int) -> int:
    low, high = 0, len(tokens)
    while low < high:
        middle = (low + high) // 2
        if tokens[middle].start < byte:
            low = middle + 1
        else:
            high = middle
    return low


@step
def _measure_one(
    index: Index,
    profiles: Profiles,
    candidate: Record,
    folded: Array,
    tokens: Array,
    tools: Tools,
    board: Board,
    result: Record,
) -> bool:
    item = candidate.item
    question = index.item_parts[item]
    first, last = index.parts[question, 0], index.parts[question, 1]
    part = index.tokens[first:last]
    rest = 0
    if candidate.share > 1:
        for other in range(question + ANSWER, index.item_parts[item + 1]):
            rest += index.parts[other, 1] - index.parts[other, 0]
    centre = _token_at(tokens, candidate.byte)
    reach = min(reach_of(len(part)) + 2 * rest + 20, WIDEST // 2)
    low = max(0, centre - reach)
    window = tokens[low : centre + reach]
    align(
        index.folded, part, folded, window, centre - low - int(min(candidate.share, 1) * len(part)) - rest // 2, board
    )

    result.segment, result.item, result.start, result.end = candidate.segment, item, len(tokens), 0
    result.choices = result.choices_told = result.answer_told = result.passage_told = 0.0
    _drop_reused(len(part), window, board.steps)
    _score(index, first, last, board.steps, result)
    if result.score < FLOOR:
        return False
    slots, vocabulary = profiles.slots[first:last], profiles.vocabulary[item]
    result.edits = edits(board.steps, window, slots, vocabulary) if profiles.distance[item] < ALONE else 0
    for at in range(len(part)):  # a changed number is part of the evidence, though nothing of it was kept
        if board.steps[at].fate == RENUMBERED:
            board.steps[at].fate = SAME
    claim(part, window, low, board, result)
    result.question_end = result.end
    result.runs_on = profiles.family[item] and _runs_on(tokens, slots, vocabulary, result)
    find_choices(index, folded, tokens, board, result)
    find_answer(index, folded, tokens, tools.cues, board, result)
    find_passage(index, tokens, tools.seen, result)
    for token in tokens[max(0, result.start - WIDEST) : result.end + WIDEST]:
        token.flags &= ~USED
    return True


@kernel
def measure(
    index: Index,
    profiles: Profiles,
    candidates: Array,
    source: Array,
    bounds: Array,
    tools: Tools,
    scratch: Scratch,
    board: Board,
    results: Array,
) -> int:
    """Measure candidates that come in their segments' order. Returns the number of results."""
    count = size = 0
    segment = -1
    folded, origin, characters = scratch.folded, scratch.origin, scratch.hits
    tokens = scratch.tokens[:0]
    for candidate in candidates:
        if candidate.segment != segment:
            segment = candidate.segment
            size = fold(source, bounds[segment], bounds[segment + 1], tools.table, folded, origin)
            tokens = scratch.tokens[: split_tokens(folded, 0, size, scratch.tokens, 0)]
            characters[0] = 0
            for at in range(bounds[segment + 1] - bounds[segment]):
                characters[at + 1] = characters[at] + (source[bounds[segment] + at] & 0xC0 != 0x80)
        result = results[count]
        if _measure_one(index, profiles, candidate, folded, tokens, tools, board, result):
            start, end = tokens[result.start].start, tokens[result.end - 1].start + tokens[result.end - 1].size
            stop = end + (folded[end] == 32 and _CLOSERS[folded[end + 1]] and folded[end - 1] >= 128)
            while stop < size and _CLOSERS[folded[stop]]:
                end = stop = stop + 1
            result.start = characters[origin[start] - bounds[segment]]
            result.end = max(characters[origin[end] - bounds[segment]], result.start + 1)
            count += 1
    return count
