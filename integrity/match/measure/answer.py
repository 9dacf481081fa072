"""Looks after a found question for its answer: any accepted one, its letter, or its worked solution."""

from integrity.match import policy
from integrity.match.measure.align import AlignmentTable
from integrity.match.measure.answer_places import states_an_answer, strong_cue_end
from integrity.match.measure.brief_answer import find_brief_answer
from integrity.match.measure.cues import Cues, is_among
from integrity.match.measure.nearby import Segment, claim_aligned, weight_in
from integrity.match.measure.records import ABSENT
from integrity.match.measure.turns import closes_line
from integrity.match.prepare.items import ANSWER, FIRST_CHOICE, SHORT_ANSWER, PreparedItems, length_of, span_of
from integrity.native.jit import Array, Record, step
from integrity.text.token_weights import FULL_WORD
from integrity.text.tokens import NUMBER, SENTENCE

_NEEDS_CUE = 0  # in place of the reach of an answer without a cue


@step
def find_answer(items: PreparedItems, segment: Segment, cues: Cues, table: AlignmentTable, measurement: Record) -> None:
    item = measurement.item
    question, traits = items.first_parts[item], items.traits[item]
    has_choices = items.first_parts[item + 1] > question + FIRST_CHOICE
    measurement.reply_start = max(measurement.reply_start, measurement.end)
    measurement.answer_start = measurement.answer_end = ABSENT
    measurement.wrong_choice_fits_better = False

    is_found = _find_text(items, question + ANSWER, has_choices, segment, cues, table, measurement)
    measurement.answer_is_listed = (
        is_found and measurement.other_choices_follow and not _follows_cue(segment, measurement.answer_start, cues)
    )
    measurement.solution_found = is_found and traits.answer_is_solution
    if has_choices and (measurement.answer_is_listed or not is_found):
        is_found = _find_label(items, segment, cues, measurement)
        measurement.answer_is_listed &= not is_found
    elif not is_found:
        is_found = _find_text(items, question + SHORT_ANSWER, False, segment, cues, table, measurement)
    for part in range(items.first_other_answers[item], items.first_other_answers[item + 1]):
        if traits.has_separate_solution and part == items.first_other_answers[item]:
            measurement.solution_found = _find_text(items, part, False, segment, cues, table, measurement)
            is_found |= measurement.solution_found
        elif not is_found:
            is_found = _find_text(items, part, has_choices, segment, cues, table, measurement)

    has_answer = length_of(items, question + ANSWER) > 0
    states_another = has_answer and not is_found and states_an_answer(segment, measurement.reply_start, cues)
    measurement.other_answer_stated = states_another or measurement.wrong_choice_fits_better
    _describe_place(segment, cues, measurement)


@step
def _follows_cue(segment: Segment, start: int, cues: Cues) -> bool:
    for place in range(max(0, start - 2), start):
        if strong_cue_end(segment, place, cues):
            return True
    return False


@step
def _describe_place(segment: Segment, cues: Cues, measurement: Record) -> None:
    start = measurement.answer_start
    measurement.answer_gap = ABSENT if start < measurement.question_end else start - measurement.question_end
    measurement.answer_closes_line = start != ABSENT and closes_line(segment, measurement.answer_end, cues)
    measurement.answer_opens_sentence = start != ABSENT and segment.tokens[start].flags & SENTENCE != 0


@step
def _find_text(
    items: PreparedItems,
    part: int,
    is_choice: bool,
    segment: Segment,
    cues: Cues,
    table: AlignmentTable,
    measurement: Record,
) -> bool:
    """Seek one spelling of the answer. The first that is found gives the answer's weight and place."""
    answer_tokens, weight = items.tokens[span_of(items, part)], float(items.part_weights[part])
    if not len(answer_tokens):
        return False
    uncued_reach = _NEEDS_CUE  # beyond the alignment's reach, a longer answer may still stand after a cue
    if weight < policy.BRIEF_ANSWER_WEIGHT:
        uncued_reach = _uncued_reach(answer_tokens, is_choice, cues)
    else:
        aligned_weight = _align_answer(items, part, is_choice, segment, table, measurement)
        if aligned_weight:
            _note_answer(aligned_weight, measurement)
            return True
    if find_brief_answer(items.folded, answer_tokens, uncued_reach, segment, cues, measurement):
        _note_answer(weight, measurement)
        return True
    return False


@step
def _find_label(items: PreparedItems, segment: Segment, cues: Cues, measurement: Record) -> bool:
    """Seek the label that the document gives the right choice, or else the letter of that choice's rank.

    The first choice's label follows the question too, so a label always needs its cue.
    """
    label, rank = measurement.right_label, measurement.right_rank
    if rank == ABSENT:
        rank = items.traits[measurement.item].right_choice
    is_found = label != ABSENT and find_brief_answer(
        segment.folded, segment.tokens[label : label + 1], _NEEDS_CUE, segment, cues, measurement
    )
    if not is_found and 0 <= rank < len(cues.letters):
        is_found = find_brief_answer(
            cues.letters_text, cues.letters[rank : rank + 1], _NEEDS_CUE, segment, cues, measurement
        )
    if is_found:
        _note_answer(float(policy.CHOICE_LABEL_WEIGHT), measurement)
    return bool(is_found)


@step
def _note_answer(weight: float, measurement: Record) -> None:
    if not measurement.answer_weight:
        measurement.answer_weight = weight
        measurement.answer_start, measurement.answer_end = measurement.part_start, measurement.part_end


@step
def _align_answer(
    items: PreparedItems, part: int, is_choice: bool, segment: Segment, table: AlignmentTable, measurement: Record
) -> float:
    """Claim the answer if enough of it stands near. Returns the weight found, or else 0."""
    length, whole_weight = length_of(items, part), items.part_weights[part]
    is_lone_choice = is_choice and measurement.choices_share < policy.CHOICES_FOUND_SHARE
    reach = policy.LONE_CHOICE_REACH_TOKENS if is_lone_choice else policy.NEARBY_TOKENS
    start = measurement.start - length - policy.ANSWER_BEFORE_TOKENS
    if measurement.passage_weight:  # a passage often holds the answer
        start = measurement.reply_start
    span = start, measurement.reply_start + 2 * length + reach
    least_share = (
        policy.LONG_ANSWER_FOUND_SHARE if whole_weight >= policy.LONG_ANSWER_WEIGHT else policy.ANSWER_FOUND_SHARE
    )
    weight = weight_in(items, part, segment, span, least_share * whole_weight, table, measurement)
    if weight < least_share * whole_weight:
        return 0.0
    if is_choice:
        for choice in range(
            items.first_parts[measurement.item] + FIRST_CHOICE, items.first_parts[measurement.item + 1]
        ):
            rival_weight = weight_in(items, choice, segment, span, weight, table, measurement)
            rival_loss = items.part_weights[choice] - rival_weight
            if rival_weight > weight and rival_loss <= whole_weight - weight and length_of(items, choice):
                measurement.wrong_choice_fits_better |= items.part_spans[choice, 0] != items.part_spans[part, 0]
        weight_in(items, part, segment, span, 0.0, table, measurement)
    claim_aligned(length, segment, span, table, measurement)
    return weight


@step
def _uncued_reach(answer_tokens: Array, is_choice: bool, cues: Cues) -> int:
    """How far past the item a brief answer counts without a cue. A full word is less likely there by chance."""
    for token in answer_tokens:
        if token.kind != NUMBER and token.weight >= FULL_WORD:
            is_common = is_choice or is_among(cues.label_words, token.hash)
            return policy.ADJACENT_ANSWER_TOKENS + 1 if is_common else policy.WORD_ANSWER_REACH_TOKENS
    return policy.ADJACENT_ANSWER_TOKENS
