"""Aligns a candidate's question with its document, and scores it."""

from integrity.match import policy
from integrity.match.measure.align import (
    FOUND_PERCENT,
    MISSING,
    MISTYPED,
    RENUMBERED,
    SAME,
    AlignmentTable,
    align_as_copy,
    align_by_table,
)
from integrity.match.measure.ceiling import LEAST_TOKENS, CeilingTable, may_find
from integrity.match.measure.likeness import Columns, lay_out_columns, may_follow
from integrity.match.measure.records import AFTER_QUESTION
from integrity.match.prepare.items import ANSWER, PreparedItems, length_of, span_of
from integrity.native.jit import Array, Record, hot, step
from integrity.text.byte_values import COLON, OPENING_PARENTHESIS
from integrity.text.tokens import LINE, NUMBER, SYMBOL, USED, WORD


@step
def align_question(
    items: PreparedItems,
    candidate: Record,
    folded: Array,
    tokens: Array,
    is_likely: bool,
    table: AlignmentTable,
    measurement: Record,
) -> tuple[int, int]:
    """Fill in the question's measures and `table.aligned`. Returns the window of tokens that the latter refers to.

    Unless it `is_likely` to be there, its ceiling is asked first. If that rules it out, it gets only a score of 0.
    """
    question = items.first_parts[candidate.item]
    question_tokens = items.tokens[span_of(items, question)]
    seed_token = _token_at(tokens, candidate.seed_byte)
    start = max(_token_at(tokens, candidate.start_byte), seed_token - policy.WIDEST_WINDOW_TOKENS // 2)
    end = min(_token_at(tokens, candidate.end_byte), seed_token + policy.WIDEST_WINDOW_TOKENS // 2)
    if candidate.seed_position == AFTER_QUESTION:  # somewhere among the answer and the choices, so take their middle
        later_tokens = 0
        for part in range(question + ANSWER, items.first_parts[candidate.item + 1]):
            later_tokens += length_of(items, part)
        before_seed = len(question_tokens) + later_tokens // 2
    else:
        before_seed = int(candidate.seed_position * len(question_tokens))
    window, expected_start = tokens[start:end], seed_token - start - before_seed
    if not align_as_copy(question_tokens, window, expected_start, table):
        lay_out_columns(folded, window, table.columns)
        if not (is_likely or _may_be_worth_recording(items, question, folded, window, table.columns, table.ceiling)):
            measurement.score = 0.0
            return start, end
        align_by_table(items.folded, question_tokens, folded, window, expected_start, table)
    measurement.segment = candidate.segment
    measurement.item = candidate.item
    _drop_reused(table.aligned[: len(question_tokens)], window)
    measurement.is_in_a_call = _forgive_line_labels(question_tokens, table.aligned, folded, window)
    _score(items, table.aligned, measurement)
    return start, end


@step
def is_worth_recording(measurement: Record) -> bool:
    return bool(measurement.score >= _lowest_score(measurement.longest_run_weight))


@hot
def _lowest_score(longest_run_weight: float) -> float:
    has_long_run = longest_run_weight >= policy.LONG_RUN_WEIGHT
    return policy.LOWEST_SCORE_WITH_LONG_RUN if has_long_run else policy.LOWEST_RECORDED_SCORE


@step
def _may_be_worth_recording(
    items: PreparedItems, question: int, folded: Array, window: Array, columns: Columns, table: CeilingTable
) -> bool:
    """Whether the best that `_score` could make of any alignment is worth recording."""
    question_tokens = items.tokens[span_of(items, question)]
    score_shares = items.score_shares[span_of(items, question)]
    if len(question_tokens) < LEAST_TOKENS:
        return True
    total = 0.0
    run = longest_run = 0
    for place in range(len(question_tokens)):
        token, previous = question_tokens[place], max(place - 1, 0)
        worth = token.weight * score_shares[place]
        total += worth
        table.worths[place] = int(worth) + (int(worth) < worth)
        # A line may have a label before it, and in an instruction a gap counts for less.
        table.is_gap_free[place] = token.flags & LINE != 0 or min(score_shares[place], score_shares[previous]) < 1
        if not (token.flags & LINE or may_follow(question_tokens[previous], token, len(window), columns)):
            run = 0
        run += table.worths[place]
        longest_run = max(longest_run, run)
    renumbered_percent = policy.RENUMBERED_PERCENT if _is_prose(question_tokens) else 0
    least_worth = _lowest_score(longest_run) * total
    return may_find(items.folded, question_tokens, folded, window, columns, renumbered_percent, least_worth, table)


@step
def _token_at(tokens: Array, byte: int) -> int:
    """The first token that starts at the byte or after it."""
    low, high = 0, len(tokens)
    while low < high:
        middle = (low + high) // 2
        if tokens[middle].start < byte:
            low = middle + 1
        else:
            high = middle
    return low


@step
def _drop_reused(aligned: Array, window: Array) -> None:
    """Count each token of the document once, though a jump may lead back to it.

    Otherwise a question that repeats a sentence of its own source would be found in that source alone.
    """
    for place in range(len(aligned)):
        entry, previous = aligned[place], aligned[max(place - 1, 0)]
        is_second_half = place > 0 and previous.fate == entry.fate == MISTYPED and previous.start == entry.start
        if entry.fate != MISSING and not is_second_half:
            if window[entry.start].flags & USED:
                entry.fate = MISSING
            window[entry.start].flags |= USED
    for token in window:
        token.flags &= ~USED


@step
def _forgive_line_labels(question_tokens: Array, aligned: Array, folded: Array, window: Array) -> bool:
    """A prompt's format often puts a label before each of the item's fields. That is no difference.

    Returns whether a label opened a bracket, as "assert f(" does.
    """
    opens_bracket = False
    for place in range(1, len(question_tokens)):
        entry, label_start = aligned[place], aligned[place - 1].end
        if not question_tokens[place].flags & LINE or not 0 < entry.start - label_start <= policy.LABEL_TOKENS:
            continue
        first, last = window[label_start], window[entry.start - 1]
        ends_as_label = folded[last.start] == OPENING_PARENTHESIS or folded[last.start + last.size] == COLON
        if first.flags & LINE and first.kind == WORD and ends_as_label:
            entry.gap_cost = entry.skipped = 0
            opens_bracket |= folded[last.start] == OPENING_PARENTHESIS
    return opens_bracket


@step
def _is_prose(question_tokens: Array) -> bool:
    words = 0
    for token in question_tokens:
        words += token.kind != NUMBER and token.kind != SYMBOL and token.size > 1
    return words >= policy.PROSE_SHARE * len(question_tokens)


@step
def _score(items: PreparedItems, aligned: Array, measurement: Record) -> None:
    traits, question = items.traits[measurement.item], items.first_parts[measurement.item]
    question_tokens = items.tokens[span_of(items, question)]
    score_shares = items.score_shares[span_of(items, question)]
    renumbered_share = policy.RENUMBERED_PERCENT / 100 if _is_prose(question_tokens) else 0.0
    total = lost = found = asking_total = asking_lost = run = 0.0
    measurement.is_exact = True
    measurement.longest_run_weight = 0.0
    for place in range(len(question_tokens)):
        entry, weight, share = aligned[place], question_tokens[place].weight, score_shares[place]
        found_share = FOUND_PERCENT[entry.fate] / 100
        # A changed number costs the score little, but it is no evidence for the item either.
        loss = weight * (1 - (renumbered_share if entry.fate == RENUMBERED else found_share))
        total += weight * share
        lost += loss * share + entry.gap_cost * min(share, score_shares[max(place - 1, 0)])
        found += weight * found_share
        if entry.fate != SAME or entry.gap_cost:
            measurement.is_exact = False
            run = 0.0
        if entry.fate == SAME:
            run += weight * share
        measurement.longest_run_weight = max(measurement.longest_run_weight, run)
        if traits.asking_start <= place < traits.asking_end:
            asking_total += weight
            asking_lost = asking_lost + loss + (entry.gap_cost if place > traits.asking_start else 0)
    measurement.score = 1 - lost / total
    measurement.net_weight = found - policy.DIFFERENCE_PENALTY * lost
    measurement.asking_share = 1 - asking_lost / asking_total
