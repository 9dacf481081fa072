"""Notes the stretches of items that screening comes across, which may be pieces of a text that was cut into records.

Such a stretch is mostly too short to be a candidate. The scan uses the traces to choose the few records whose texts it
joins to their neighbours'. So the numbers here decide where the matcher looks, and not what it concludes there.
"""

import numpy as np

from integrity.match import policy
from integrity.match.prepare.items import PASSAGE, length_of
from integrity.match.prepare.sequences import Sequences
from integrity.match.propose.seen import seen_share
from integrity.match.workspace import TRACE_COUNT, Workspace
from integrity.native.jit import Array, Record, step
from integrity.text.byte_values import DOUBLE_QUOTE, NEWLINE
from integrity.text.fold import fold_loosely
from integrity.text.tokens import split_words

TRACE = np.dtype(
    [
        ("segment", np.int64),
        ("item", np.int32),  # the form
        ("part", np.int32),
        ("first", np.int32),  # the words of the item that stand there in a row, as places in the sequences
        ("end", np.int32),
        ("weight", np.float32),  # of those words
        ("words_before", np.int32),  # how many more words of the item may stand before them, and after them
        ("words_after", np.int32),
        ("is_whole_question", np.bool_),
        ("is_cut_before", np.bool_),  # the record's text begins with them, and the part's does not
        ("is_cut_after", np.bool_),  # the record's text ends with them, and the item's may not
        ("is_continued", np.bool_),  # the part's next words, past such a cut, seem to be in the neighbouring record
    ],
    align=True,
)

_QUOTES_BETWEEN_FIELDS = 2  # in raw JSON, one string closes and the next key opens
_OTHER_FIELDS_WORDS = 100  # outside JSON a line break parts the fields, but it parts paragraphs too
_LEAST_WEIGHT = 150  # a lighter stretch is hardly more than common words
# The words past a cut that are sought, and how much of them must be there.
_CONTINUING_WORDS, _CONTINUING_SHARE = 5, 0.5
# They are sought in the next record. It may be a blank line, so a few more are added until there is the first number of
# bytes. No more than the second number is looked at.
_NEIGHBOUR_RECORDS = 4
_LEAST_NEIGHBOUR_BYTES, _MOST_NEIGHBOUR_BYTES = 1 << 9, 1 << 12


@step
def note_trace(
    sequences: Sequences,
    seed: Record,
    words: Array,
    place: int,
    is_agreed: bool,
    segment: int,
    workspace: Workspace,
    traces: Array,
) -> None:
    """Add the trace that a seed hit is part of, if its neighbours agree or the record cuts it off.

    The traces are counted in the workspace, even if they do not fit.
    """
    part_start, part_end = sequences.part_spans[seed.part, 0], sequences.part_spans[seed.part, 1]
    shift = place - seed.place  # from a place in the item to that in the text
    first, end = seed.place + 0, seed.place + seed.size
    while first > part_start and first + shift > 0 and words[first + shift - 1] == sequences.hashes[first - 1]:
        first -= 1
    while end < part_end and end + shift < len(words) and words[end + shift] == sequences.hashes[end]:
        end += 1
    weight = 0.0
    for item_place in range(first, end):
        weight += sequences.weights[item_place]
    if weight < _LEAST_WEIGHT:
        return
    is_whole_question = first == part_start and end == part_end and seed.part == sequences.first_parts[seed.item]
    if is_whole_question and weight >= policy.IDENTIFYING_REUSABLE_WEIGHT:
        return  # This record needs no other.
    is_cut_before = first > part_start and _is_at_edge(first + shift, -1, len(words), workspace)
    is_cut_after = (end < part_end or is_whole_question) and _is_at_edge(end + shift, 1, len(words), workspace)
    if not (is_cut_before or is_cut_after or is_agreed):
        return
    is_far_from_edges = min(first + shift, len(words) - end - shift) > _OTHER_FIELDS_WORDS
    if is_whole_question and is_far_from_edges and not is_cut_after:
        return  # Whatever belongs to it stands in this record too.

    count = workspace.counters[TRACE_COUNT]
    if 0 < count <= len(traces):
        previous = traces[count - 1]
        if previous.segment == segment and previous.first == first and previous.end == end:
            return  # Another seed of the same stretch.
    workspace.counters[TRACE_COUNT] = count + 1
    if count < len(traces):
        trace = traces[count]
        trace.segment, trace.item, trace.part = segment, seed.item, seed.part
        trace.first, trace.end, trace.weight = first, end, weight
        trace.is_whole_question = is_whole_question
        trace.is_cut_before, trace.is_cut_after = is_cut_before, is_cut_after
        _set_reach(sequences, seed, trace)


@step
def mark_continued(
    sequences: Sequences,
    source: Array,
    starts: Array,
    ends: Array,
    character_table: Array,
    workspace: Workspace,
    traces: Array,
) -> None:
    """Say of each trace whether it goes on past its cut. Where the neighbour is not among the segments, it may."""
    for trace in traces:
        trace.is_continued = False
        is_question = trace.part == sequences.first_parts[trace.item]
        is_most_of_question = is_question and 2 * (trace.end - trace.first) >= length_of(sequences, trace.part)
        for direction in (-1, 1):
            first, end = _words_past(sequences, trace, direction)
            if first > end or trace.is_continued:
                continue
            weight = 0.0
            for place in range(first, end):
                weight += sequences.weights[place]
            if weight < _LEAST_WEIGHT and not is_most_of_question:
                continue  # So little is in any record, and only a short question depends on it.
            start_byte, end_byte = _neighbour_bytes(starts, ends, trace.segment, direction)
            if first == end or start_byte < 0:
                trace.is_continued = True
                continue
            size = fold_loosely(source, start_byte, end_byte, character_table, workspace.folded, workspace.origin[:0])
            word_count = split_words(workspace.folded, size, workspace.word_edges, workspace.word_hashes)
            window = workspace.word_hashes[:word_count]
            share = seen_share(sequences.hashes[first:end], sequences.weights[first:end], window, workspace)
            trace.is_continued = share >= _CONTINUING_SHARE


@step
def _words_past(sequences: Sequences, trace: Record, direction: int) -> tuple[int, int]:
    """The span of the part's words past a cut, but for the nearest, which may be cut in two.

    It ends before it starts if there is no such cut.
    """
    if direction < 0 and trace.is_cut_before:
        return max(trace.first - 1 - _CONTINUING_WORDS, sequences.part_spans[trace.part, 0]), trace.first - 1
    if direction > 0 and trace.is_cut_after:
        return trace.end + 1, min(trace.end + 1 + _CONTINUING_WORDS, sequences.part_spans[trace.part, 1])
    return 1, 0


@step
def _neighbour_bytes(starts: Array, ends: Array, segment: int, direction: int) -> tuple[int, int]:
    """The span of the source that stands beside a segment, or (-1, -1) if the segments end too soon."""
    start = end = -1
    for distance in range(1, _NEIGHBOUR_RECORDS + 1):
        farthest = segment + direction * distance
        if not 0 <= farthest < len(starts):
            return -1, -1
        start, end = starts[min(segment + direction, farthest)], ends[max(segment + direction, farthest)]
        if end - start >= _LEAST_NEIGHBOUR_BYTES:
            break
    if direction < 0:
        return max(start, end - _MOST_NEIGHBOUR_BYTES), end
    return start, min(end, start + _MOST_NEIGHBOUR_BYTES)


@step
def _set_reach(sequences: Sequences, seed: Record, trace: Record) -> None:
    """A question may have its passage before it, and any other part after it. Choices may come in any order."""
    question = sequences.first_parts[seed.item]
    item_words = 0
    for part in range(question, sequences.first_parts[seed.item + 1]):
        item_words += length_of(sequences, part)
    if seed.part == question:
        question_start = sequences.part_spans[question, 0]
        trace.words_before = trace.first - question_start + length_of(sequences, question + PASSAGE)
        trace.words_after = item_words - (trace.end - question_start)
    else:
        trace.words_before = trace.words_after = item_words


@step
def _is_at_edge(gap: int, direction: int, word_count: int, workspace: Workspace) -> bool:
    """Whether the record or one of its fields ends in the gap before word `gap`, or in the next gap in `direction`.

    The word between those two gaps is then what a cut has left of one.
    """
    words_beyond = gap if direction < 0 else word_count - gap
    if words_beyond <= 1:
        return True
    for word in (gap, gap + direction):
        quotes = 0
        for byte in workspace.folded[workspace.word_edges[2 * word - 1] : workspace.word_edges[2 * word]]:
            quotes += byte == DOUBLE_QUOTE
            if quotes == _QUOTES_BETWEEN_FIELDS or (byte == NEWLINE and words_beyond <= _OTHER_FIELDS_WORDS):
                return True
    return False
