"""Finds an answer such as "18" or "B". Any page has those by chance, so one counts only where answers stand."""

from integrity.match import policy
from integrity.match.measure.answer_places import (
    closes_solution,
    is_answers_place,
    is_boxed,
    is_closed_class,
    is_listed_option,
    is_offered,
    is_other_label_alone,
    is_rival_answer,
    strong_cue_end,
)
from integrity.match.measure.cues import Cues, is_among
from integrity.match.measure.nearby import Segment
from integrity.match.measure.turns import is_turn_label
from integrity.native.jit import U64, Array, Record, step
from integrity.text.byte_values import COLON, COMMA, FULL_STOP, SPACE, ZERO
from integrity.text.tokens import ASKS, NUMBER, USED

_BRACES = tuple(b"{}")
_LATEX_SEPARATORS = (tuple(b"{,}"), tuple(b", !"))  # as they are folded
_JOINING_SIGNS = tuple(b"/^")
_LEADING_SIGNS = tuple(b"/^-")
_REPLY_IS_OVER = -1  # in place of an end: the document gives another label as the answer, or goes on to ask anew
_LONG_AGO = -policy.BOXED_ANSWER_REACH_TOKENS


@step
def find_brief_answer(
    text: Array, answer_tokens: Array, uncued_reach: int, segment: Segment, cues: Cues, measurement: Record
) -> bool:
    """Whether the answer stands where answers do. Its tokens point into `text`."""
    may_close_document = measurement.start <= policy.DOCUMENT_HEAD_TOKENS
    limit = min(len(segment.tokens), measurement.reply_start + policy.BOXED_ANSWER_REACH_TOKENS)
    if not may_close_document:  # Then it does not matter where the reply ends, which is slow to find out.
        limit = _past_last_copy(text, answer_tokens, segment, measurement.question_end, limit)
    start, end = _first_place(text, answer_tokens, uncued_reach, limit, segment, cues, measurement)
    if end == _REPLY_IS_OVER:  # what follows that is the answer to another question
        return False
    if not end and may_close_document:
        start, end = _closing_place(text, answer_tokens, segment, cues, measurement.reply_start)
    if not end:
        return False
    measurement.part_start, measurement.part_end = start, end
    if start - measurement.end < policy.ANSWER_IN_SPAN_TOKENS:
        measurement.end = max(measurement.end, end)
    return True


@step
def _past_last_copy(text: Array, answer_tokens: Array, segment: Segment, start: int, end: int) -> int:
    """The token past the last one in start:end at which the answer starts, or else `start`."""
    first = answer_tokens[0]
    for place in range(end - 1, start - 1, -1):
        token = segment.tokens[U64(place)]
        may_start_here = token.hash == first.hash or token.kind == first.kind == NUMBER
        if may_start_here and _end_of_answer(text, answer_tokens, segment, place):
            return place + 1
    return start


@step
def _first_place(
    text: Array, answer_tokens: Array, uncued_reach: int, limit: int, segment: Segment, cues: Cues, measurement: Record
) -> tuple[int, int]:
    """The answer's span within `uncued_reach` tokens of the item, after a cue or on its own line, or (0, 0).

    It starts before the token `limit`.
    """
    tokens, reply_start = segment.tokens, measurement.reply_start
    is_label = len(answer_tokens) == 1 and is_closed_class(text, answer_tokens[0], cues)
    strong_cue = weak_cue = _LONG_AGO
    has_other_label = False
    for place in range(measurement.question_end, limit):
        end = _end_of_answer(text, answer_tokens, segment, place)
        if end and is_boxed(segment, place, strong_cue):
            return place, end
        if place < reply_start or tokens[place].flags & USED:
            pass  # Numbers that a solution happens to use may have been taken for the choices. Only a box counts here.
        elif end and not (is_label and is_listed_option(segment, place, strong_cue, cues)):
            distance = place - reply_start
            is_placed = is_answers_place(segment, place, end, distance, uncued_reach, strong_cue, weak_cue)
            if is_placed and not is_offered(segment, place, end, cues):
                return place, end
        elif is_label and is_rival_answer(segment, place, strong_cue, answer_tokens[0], cues):
            return 0, _REPLY_IS_OVER
        elif is_turn_label(segment, place, cues):
            if _has_reply_label(segment, reply_start, place, cues):
                return 0, _REPLY_IS_OVER
        elif has_other_label and tokens[place].flags & ASKS:
            return 0, _REPLY_IS_OVER
        elif is_label and place in (reply_start, weak_cue + 1):
            has_other_label |= is_other_label_alone(segment, place, answer_tokens[0], cues)
        cue_end = strong_cue_end(segment, place, cues)
        if cue_end:
            strong_cue = cue_end - 1
        elif is_among(cues.weak_answer_cues, tokens[place].hash):
            weak_cue = place
    return 0, 0


@step
def _has_reply_label(segment: Segment, start: int, end: int, cues: Cues) -> bool:
    """Whether a label such as "A:" or "Answer:" stands among tokens[start:end]."""
    for token in segment.tokens[start:end]:
        is_cue = is_among(cues.strong_answer_cues, token.hash) or is_among(cues.weak_answer_cues, token.hash)
        if is_cue and segment.folded[token.start + token.size] == COLON:
            return True
    return False


@step
def _closing_place(
    text: Array, answer_tokens: Array, segment: Segment, cues: Cues, reply_start: int
) -> tuple[int, int]:
    """The answer's span as the conclusion of a document that is one long solution, or else (0, 0)."""
    token_count = len(segment.tokens)
    if token_count - reply_start > policy.LONGEST_SOLUTION_TOKENS:
        return 0, 0
    is_label = len(answer_tokens) == 1 and is_closed_class(text, answer_tokens[0], cues)
    for place in range(max(reply_start, token_count - policy.CONCLUSION_TOKENS - len(answer_tokens)), token_count):
        end = _end_of_answer(text, answer_tokens, segment, place)
        if (
            end
            and not segment.tokens[place].flags & USED
            and closes_solution(segment, place, end, reply_start, is_label, cues)
            and not is_offered(segment, place, end, cues)
        ):
            return place, end
    return 0, 0


@step
def _end_of_answer(text: Array, answer_tokens: Array, segment: Segment, start: int) -> int:
    """The token past the answer, if it stands whole at `start`, or else 0. LaTeX's braces are passed over."""
    folded, tokens = segment
    first = answer_tokens[0]
    is_number = len(answer_tokens) == 1 and first.kind == NUMBER
    can_start_here = tokens[start].kind == NUMBER if is_number else tokens[start].hash == first.hash
    if not can_start_here:
        return 0
    if is_number:
        end = _end_of_number(text[first.start : first.start + first.size], segment, start)
    else:
        end = start
        for token in answer_tokens:
            if text[token.start] in _BRACES and end > start:
                continue
            while start < end < len(tokens) and folded[tokens[end].start] in _BRACES:
                end += 1
            if end == len(tokens) or tokens[end].hash != token.hash:
                return 0
            end += 1
    return 0 if not end or _is_inside_a_number(segment, start, end) else end


@step
def _end_of_number(digits: Array, segment: Segment, start: int) -> int:
    """The token past the number, or 0. The digits 1200 also stand in "1,200", "01200" and "1200.00"."""
    folded, tokens = segment
    byte = tokens[start].start
    while folded[byte] == ZERO and tokens[start].start + tokens[start].size - byte > len(digits):
        byte += 1
    for digit in digits:
        if byte > tokens[start].start:
            byte += _length_of_separator(folded, byte)
        if folded[byte] != digit:
            return 0
        byte += 1
    if folded[byte] == FULL_STOP and folded[byte + 1] == ZERO:
        byte += 1
        while folded[byte] == ZERO:
            byte += 1
    end = start + 1
    while end < len(tokens) and tokens[end].start < byte:
        end += 1
    return end if tokens[end - 1].start + tokens[end - 1].size == byte else 0


@step
def _length_of_separator(folded: Array, byte: int) -> int:
    r"""The bytes of a thousands separator that starts here: a comma, or LaTeX's {,} or ,\!."""
    for separator in _LATEX_SEPARATORS:
        if (folded[byte], folded[byte + 1], folded[byte + 2]) == separator:
            return len(separator)
    return 1 if folded[byte] == COMMA else 0


@step
def _is_inside_a_number(segment: Segment, start: int, end: int) -> bool:
    """Whether tokens[start:end] is only a piece of 3.5, 1,000, 1/2, 2^8 or -4."""
    folded, tokens = segment
    first, last = tokens[start], tokens[end - 1]
    if first.kind == NUMBER and start:
        before = tokens[start - 1]
        gap = first.start - before.start - before.size
        if before.kind == NUMBER and gap == 1 and folded[first.start - 1] > SPACE:
            return True
        if not gap and folded[before.start] in _LEADING_SIGNS and not before.flags & USED:
            return True
    if last.kind == NUMBER and end < len(tokens):
        after = tokens[end]
        gap = after.start - last.start - last.size
        if after.kind == NUMBER and gap == 1 and folded[after.start - 1] > SPACE:
            return True
        is_number_next = end + 1 < len(tokens) and tokens[end + 1].kind == NUMBER
        return bool(not gap and folded[after.start] in _JOINING_SIGNS and is_number_next)
    return False
