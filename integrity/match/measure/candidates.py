"""The kernel that turns candidates into measurements."""

from typing import NamedTuple

import numpy as np

from integrity.match import policy
from integrity.match.measure.align import RENUMBERED, SAME, AlignmentTable
from integrity.match.measure.answer import find_answer
from integrity.match.measure.changes import describe_changes, is_blank_filled, sentence_goes_on
from integrity.match.measure.choices import MOST_LABELLED_CHOICES, find_choices
from integrity.match.measure.cues import Cues, load_cues
from integrity.match.measure.nearby import Segment, claim
from integrity.match.measure.passage import find_passage, new_pair_sets
from integrity.match.measure.question import align_question, is_worth_recording
from integrity.match.measure.templates import NO_SIBLING, Templates, asks_more, count_slot_edits, runs_on
from integrity.match.measure.turns import closes_line, opens_line, opens_turn
from integrity.match.prepare.forms import Role
from integrity.match.prepare.items import FIRST_CHOICE, PreparedItems, span_of
from integrity.match.workspace import Workspace
from integrity.native.jit import Array, Record, kernel, step
from integrity.text import characters
from integrity.text.fold import fold
from integrity.text.tokens import ASKS, SENTENCE, USED, split_tokens

_IS_CLOSING_PUNCTUATION = np.isin(np.arange(256), list(b".?!\"'$`:"))
_PASSAGE_ROLE = int(Role.PASSAGE)
_SPACE, _FIRST_NON_ASCII = 32, 128
_CONTINUATION_MASK, _CONTINUATION = 0xC0, 0x80  # of a UTF-8 byte that opens no character


class MeasuringTools(NamedTuple):
    character_table: Array
    cues: Cues
    pair_sets: Array
    choice_starts: Array


def new_measuring_tools() -> MeasuringTools:
    return MeasuringTools(characters.table(), load_cues(), new_pair_sets(), np.empty(MOST_LABELLED_CHOICES, np.int64))


@kernel
def measure(
    items: PreparedItems,
    templates: Templates,
    candidates: Array,
    source: Array,
    segment_bounds: Array,
    tools: MeasuringTools,
    workspace: Workspace,
    table: AlignmentTable,
    measurements: Array,
) -> int:
    """Measure candidates that come in their segments' order. Returns how many are worth recording."""
    count = folded_size = 0
    current = -1
    segment = Segment(workspace.folded, workspace.tokens[:0])
    for candidate in candidates:
        first_byte, end_byte = segment_bounds[candidate.segment], segment_bounds[candidate.segment + 1]
        if candidate.segment != current:
            current = candidate.segment
            folded_size = fold(source, first_byte, end_byte, tools.character_table, workspace.folded, workspace.origin)
            token_count = split_tokens(workspace.folded, 0, folded_size, workspace.tokens, 0)
            segment = Segment(workspace.folded, workspace.tokens[:token_count])
            _count_characters(source[first_byte:end_byte], workspace.characters_before)
        measurement = measurements[count]
        if _measure_one(items, templates, candidate, segment, tools, table, measurement):
            start, end = _folded_span(segment, folded_size, measurement)
            measurement.start = workspace.characters_before[workspace.origin[start] - first_byte]
            measurement.end = max(
                workspace.characters_before[workspace.origin[end] - first_byte], measurement.start + 1
            )
            count += 1
    return count


@step
def _count_characters(text: Array, characters_before: Array) -> None:
    characters_before[0] = 0
    for byte in range(len(text)):
        characters_before[byte + 1] = characters_before[byte] + (text[byte] & _CONTINUATION_MASK != _CONTINUATION)


@step
def _folded_span(segment: Segment, folded_size: int, measurement: Record) -> tuple[int, int]:
    """The bytes of the matched tokens, with the punctuation that closes them."""
    folded, tokens = segment
    last = tokens[measurement.end - 1]
    end = next_byte = last.start + last.size
    # Folding puts a space after an ideograph.
    if folded[end] == _SPACE and folded[end - 1] >= _FIRST_NON_ASCII and _IS_CLOSING_PUNCTUATION[folded[end + 1]]:
        next_byte += 1
    while next_byte < folded_size and _IS_CLOSING_PUNCTUATION[folded[next_byte]]:
        next_byte += 1
        end = next_byte
    return tokens[measurement.start].start, end


@step
def _is_another_instance(items: PreparedItems, templates: Templates, item: int, slot_edits: float) -> bool:
    """Whether the judge is sure to find the text `as_close_to_a_sibling`, whatever stands beside the question.

    Where a text has many instances of a template, most candidates end here.
    """
    is_plain_instance = templates.is_in_family[item] and templates.passage_distances[item] == NO_SIBLING
    has_choices = items.first_parts[item + 1] > items.first_parts[item] + FIRST_CHOICE
    if (
        not is_plain_instance
        or items.traits[item].role == _PASSAGE_ROLE
        or (has_choices and templates.has_own_choices[item])
    ):
        return False
    is_as_close = policy.RECORDED_CLOSENESS_FACTOR * slot_edits >= templates.distances[item]
    return bool(is_as_close and slot_edits != policy.JUMP_EDITS)


@step
def _measure_one(
    items: PreparedItems,
    templates: Templates,
    candidate: Record,
    segment: Segment,
    tools: MeasuringTools,
    table: AlignmentTable,
    measurement: Record,
) -> bool:
    """Measure the question and then the other parts, each among the tokens that are left."""
    item, tokens = candidate.item, segment.tokens
    is_likely = True  # since it has passed the filters
    window_start, window_end = align_question(items, candidate, segment.folded, tokens, is_likely, table, measurement)
    if not is_worth_recording(measurement):
        return False

    question = items.first_parts[item]
    slots = templates.slots[span_of(items, question)]
    vocabulary = templates.vocabularies[item]
    aligned = table.aligned[: len(slots)]
    measurement.slot_edits = 0.0
    window = tokens[window_start:window_end]
    if min(templates.distances[item], templates.passage_distances[item]) < NO_SIBLING:
        measurement.slot_edits = count_slot_edits(aligned, window, slots, vocabulary)
        if _is_another_instance(items, templates, item, measurement.slot_edits):
            return False
    describe_changes(items, aligned, segment.folded, window, tools.cues, measurement)
    measurement.is_blank_filled = is_blank_filled(aligned, items.traits[item])
    for entry in aligned:
        if entry.fate == RENUMBERED:  # a changed number belongs to the match, though none of its weight was found
            entry.fate = SAME
    measurement.start, measurement.end = len(tokens), 0
    claim(aligned, tokens, window_start, measurement)
    measurement.question_end = measurement.end
    measurement.starts_in_prose = aligned[0].fate == SAME and not tokens[measurement.start].flags & SENTENCE
    measurement.ends_in_question_mark = tokens[measurement.end - 1].flags & ASKS != 0
    measurement.opens_line = opens_line(segment, measurement.start, tools.cues)
    measurement.opens_turn = opens_turn(segment, measurement.start, tools.cues)
    measurement.closes_line = closes_line(segment, measurement.end, tools.cues)
    may_run_on = templates.is_in_family[item] and not measurement.is_in_a_call
    measurement.template_runs_on = may_run_on and (
        runs_on(tokens, slots, vocabulary, measurement)
        or asks_more(items.tokens[span_of(items, question)], tokens, measurement)
    )

    measurement.choices_weight = measurement.answer_weight = 0.0
    find_passage(items, tokens, tools.pair_sets, measurement)
    find_choices(items, segment, tools.choice_starts, table, measurement)
    find_answer(items, segment, tools.cues, table, measurement)

    measurement.has_changed_word |= sentence_goes_on(tokens, measurement.question_end, tools.cues)

    reach = policy.WIDEST_WINDOW_TOKENS // 2
    for token in tokens[max(0, measurement.start - reach) : measurement.end + reach]:
        token.flags &= ~USED
    return True
