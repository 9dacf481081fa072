"""Quick estimates of how much of an item stands around a seed, by whole words and in any order.

The limits that these estimates are held to come from `bounds`.
"""

from integrity.match import bounds, policy
from integrity.match.prepare.items import ANSWER, FIRST_CHOICE, PASSAGE, SHORT_ANSWER, length_of, span_of
from integrity.match.prepare.seed_table import NEIGHBOUR_WORDS
from integrity.match.prepare.sequences import Sequences
from integrity.match.propose.seen import forget_seen, mark_of, seen_share
from integrity.match.workspace import Workspace
from integrity.native.jit import U64, Array, Record, hot, step
from integrity.native.machine import among_five, sum_of_chosen
from integrity.native.masks import first_lanes
from integrity.text.token_weights import FULL_WORD
from integrity.text.tokens import pair_hash

NOTHING_ELSE, ANSWER_OR_PASSAGE, CHOICES = range(3)  # what else of an item seems to stand near its question

_NEIGHBOURS_SHARE = 0.5
_DRIFT_WORDS = 2  # how far a neighbour may stand from where the seed puts it
_DRIFT_WIDTH = 2 * _DRIFT_WORDS + 1
_VECTOR_WORDS = 16  # which hold a seed and all its neighbours


@hot
def neighbours_agree(sequences: Sequences, seed: Record, words: Array, place: int) -> bool:
    """Whether most of the weight of the seed and its neighbours stands in the same place in the text."""
    first_neighbour, count = seed.place - seed.words_before, seed.words_before + seed.words_after
    start = place - seed.words_before - _DRIFT_WORDS
    fits_in_text = 0 <= start <= len(words) - _VECTOR_WORDS - 2 * _DRIFT_WORDS
    if fits_in_text and first_neighbour + _VECTOR_WORDS <= len(sequences.hashes):
        are_there = among_five(sequences.hashes, first_neighbour, words, start) & first_lanes(count)
        found = sum_of_chosen(sequences.weights, first_neighbour, are_there)
        return found > _NEIGHBOURS_SHARE * sum_of_chosen(sequences.weights, first_neighbour, first_lanes(count))

    found = total = 0.0
    for neighbour in range(count):
        word = sequences.hashes[U64(first_neighbour + neighbour)]
        first = min(max(start + neighbour, 0), len(words) - _DRIFT_WIDTH)
        is_there = False
        for drift in range(_DRIFT_WIDTH):
            is_there |= words[U64(max(first + drift, 0))] == word
        weight = sequences.weights[U64(first_neighbour + neighbour)]
        found += is_there * weight  # a branch here would be mispredicted half the time
        total += weight
    return found > _NEIGHBOURS_SHARE * total


@step
def _overlap(sequences: Sequences, part: int, window: Array, workspace: Workspace) -> float:
    span = span_of(sequences, part)
    return seen_share(sequences.hashes[span], sequences.weights[span], window, workspace)


@step
def _word_counts(sequences: Sequences, item: int) -> tuple[int, int]:
    """The length of the question, and that of the answer and the choices together."""
    question = sequences.first_parts[item]
    later_words = 0
    for part in range(question + ANSWER, sequences.first_parts[item + 1]):
        later_words += length_of(sequences, part)
    return length_of(sequences, question), later_words


@step
def question_window(sequences: Sequences, seed: Record, place: int) -> tuple[int, int]:
    """The words of the text among which the question may stand."""
    question_words, later_words = _word_counts(sequences, seed.item)
    is_interruptible = question_words >= policy.INTERRUPTIBLE_WORDS
    reach = 2 * question_words + (policy.INTERRUPTION_WORDS if is_interruptible else policy.SHORT_INTERRUPTION_WORDS)
    if seed.part != sequences.first_parts[seed.item]:
        reach += 2 * later_words + policy.CHOICES_HEADING_TOKENS
    return place - reach, place + reach


@step
def question_overlap(
    sequences: Sequences, item: int, words: Array, start: int, end: int, workspace: Workspace
) -> float:
    window = words[max(start, 0) : end]
    return _overlap(sequences, sequences.first_parts[item], window, workspace)


@step
def narrowed_window(
    sequences: Sequences, seed: Record, words: Array, place: int, workspace: Workspace
) -> tuple[int, int]:
    """The question's window without the ends that hold no pair of its words, since aligning costs by the width."""
    start, end = question_window(sequences, seed, place)
    start, end = max(start, 0), min(end, len(words))
    question = sequences.first_parts[seed.item]
    question_start, question_end = sequences.part_spans[question, 0], sequences.part_spans[question, 1]
    if question_end - question_start < policy.INTERRUPTIBLE_WORDS or seed.part != question:
        return start, end
    stamp = forget_seen(workspace)
    for item_place in range(question_start, question_end - 1):
        if sequences.weights[item_place] + sequences.weights[item_place + 1] > FULL_WORD:
            workspace.seen[mark_of(pair_hash(sequences.hashes[item_place], sequences.hashes[item_place + 1]))] = stamp
    first = place - 2 * (seed.place - question_start)
    last = place + 2 * (question_end - seed.place)
    for text_place in range(start, end - 1):
        if workspace.seen[mark_of(pair_hash(words[U64(text_place)], words[U64(text_place + 1)]))] == stamp:
            first, last = min(first, text_place), max(last, text_place)
    return max(start, first - 2 * NEIGHBOUR_WORDS), min(end, last + 2 * NEIGHBOUR_WORDS)


@step
def other_parts_nearby(
    sequences: Sequences, item: int, words: Array, place: int, overlap_of_question: float, workspace: Workspace
) -> int:
    """What else of the item seems to be there: CHOICES, ANSWER_OR_PASSAGE or NOTHING_ELSE."""
    question = sequences.first_parts[item]
    choice_count = sequences.first_parts[item + 1] - question - FIRST_CHOICE
    question_words, later_words = _word_counts(sequences, item)
    reach = 2 * (question_words + later_words) + policy.CHOICES_HEADING_TOKENS
    window = words[max(place - reach, 0) : place + reach]
    choices_overlap = 0.0
    for choice in range(choice_count):
        choices_overlap += _overlap(sequences, question + FIRST_CHOICE + choice, window, workspace) / choice_count
    if choices_overlap >= bounds.OTHER_PART_OVERLAP:
        return CHOICES
    if overlap_of_question < bounds.OVERLAP_FOR_ANSWER:
        return NOTHING_ELSE

    passage_words = length_of(sequences, question + PASSAGE)
    reach += policy.CUED_ANSWER_REACH_TOKENS + min(passage_words, policy.LONGEST_PASSAGE_TOKENS)
    window = words[max(place - reach, 0) : place + reach]
    if passage_words and _overlap(sequences, question + PASSAGE, window, workspace) >= bounds.OTHER_PART_OVERLAP:
        return ANSWER_OR_PASSAGE
    # A solution's last figure may be written in several ways, so it is left to `measure`.
    has_last_figure = not choice_count and length_of(sequences, question + SHORT_ANSWER) > 0
    if has_last_figure or _overlap(sequences, question + ANSWER, window, workspace) >= bounds.OTHER_PART_OVERLAP:
        return ANSWER_OR_PASSAGE
    for part in range(sequences.first_other_answers[item], sequences.first_other_answers[item + 1]):
        if _overlap(sequences, part, window, workspace) >= bounds.OTHER_PART_OVERLAP:
            return ANSWER_OR_PASSAGE
    return NOTHING_ELSE
