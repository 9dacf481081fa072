"""Seeks a further part of an item near its question, among the tokens that no other part has taken."""

from typing import NamedTuple

from integrity.match import policy
from integrity.match.measure.align import FOUND_PERCENT, AlignmentTable, align
from integrity.match.prepare.items import PreparedItems, length_of, span_of
from integrity.native.jit import Array, Record, step
from integrity.text.tokens import USED


class Segment(NamedTuple):
    """A document, or a window of a long one."""

    folded: Array
    tokens: Array


@step
def claim(aligned: Array, tokens: Array, window_start: int, measurement: Record) -> None:
    """Mark the aligned tokens as used, so that no other part finds them again, and widen the match to them."""
    measurement.part_start, measurement.part_end = len(tokens), 0
    for entry in aligned:
        if FOUND_PERCENT[entry.fate]:
            start, end = window_start + entry.start, window_start + entry.end
            for token in tokens[start:end]:
                token.flags |= USED
            measurement.part_start = min(measurement.part_start, start)
            measurement.part_end = max(measurement.part_end, end)
    measurement.start = min(measurement.start, measurement.part_start)
    measurement.end = max(measurement.end, measurement.part_end)


@step
def weight_in(
    items: PreparedItems,
    part: int,
    segment: Segment,
    span: tuple[int, int],
    least_weight: float,
    table: AlignmentTable,
    measurement: Record,
) -> float:
    """Align the part with that span of tokens, and return the weight found. Under `least_weight`, that may be 0."""
    part_tokens = items.tokens[span_of(items, part)]
    start = max(span[0], 0)
    window = segment.tokens[start : min(span[1], start + policy.WIDEST_WINDOW_TOKENS)]
    expected_start = measurement.question_end - start
    return align(items.folded, part_tokens, segment.folded, window, expected_start, least_weight, table)


@step
def claim_aligned(
    length: int, segment: Segment, span: tuple[int, int], table: AlignmentTable, measurement: Record
) -> None:
    """Claim the part of that length which `weight_in` has just aligned with the span."""
    claim(table.aligned[:length], segment.tokens, max(span[0], 0), measurement)


@step
def seek(
    items: PreparedItems,
    part: int,
    segment: Segment,
    span: tuple[int, int],
    least_share: float,
    table: AlignmentTable,
    measurement: Record,
) -> float:
    """Claim the part if enough of it stands in that span of tokens. Returns the weight found, or else 0."""
    least_weight = least_share * items.part_weights[part]
    weight = weight_in(items, part, segment, span, least_weight, table, measurement)
    if weight < least_weight:
        return 0.0
    claim_aligned(length_of(items, part), segment, span, table, measurement)
    return weight
