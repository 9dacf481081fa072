"""The kernel that takes each segment of text through the filters, and lists the candidates that pass them all."""

from typing import NamedTuple

import numpy as np

from integrity.match import bounds, policy
from integrity.match.measure.align import AlignmentTable
from integrity.match.measure.question import align_question, is_worth_recording
from integrity.match.measure.records import AFTER_QUESTION, CANDIDATE, MEASUREMENT
from integrity.match.prepare.items import FIRST_CHOICE, PreparedItems
from integrity.match.prepare.search import SearchPass
from integrity.match.prepare.seeds import CANARY
from integrity.match.prepare.sequences import Sequences, shingle
from integrity.match.propose.overlap import (
    ANSWER_OR_PASSAGE,
    CHOICES,
    NOTHING_ELSE,
    narrowed_window,
    neighbours_agree,
    other_parts_nearby,
    question_overlap,
    question_window,
)
from integrity.match.propose.seed_hits import list_filter_hits, list_seed_hits, unpack_seed_hit
from integrity.match.propose.traces import mark_continued, note_trace
from integrity.match.workspace import SEGMENT_GAP_WORDS, TRACE_COUNT, WORDS_PASSED, Workspace
from integrity.native.jit import Array, Record, hot, kernel, step
from integrity.text.fold import fold, fold_and_notice
from integrity.text.tokens import split_tokens, split_words

_FILTER_HITS_PER_ROUND = 128
_LIKELY_OVERLAP = 0.75  # From here on the ceiling seldom rules a question out, and so only costs time.


class Trial(NamedTuple):
    """Room for the one candidate that is being tried, and for its measurement."""

    candidate: Array
    measurement: Array


def new_trial() -> Trial:
    return Trial(np.zeros(1, CANDIDATE), np.zeros(1, MEASUREMENT))


@kernel
def propose(
    items: PreparedItems,
    search_pass: SearchPass,
    source: Array,
    starts: Array,
    ends: Array,
    screening: bool,
    character_table: Array,
    workspace: Workspace,
    table: AlignmentTable,
    trial: Trial,
    candidates: Array,
    traces: Array,
) -> int:
    """List the candidates of the segments source[starts[k]:ends[k]]. Returns their number, even if they did not fit.

    When `screening`, only a segment's first candidate is listed, and its byte offsets mean nothing. A segment
    with the mark of another spelling is then listed in any case, since only its other readings can show an item.

    When screening, the pass by words also lists the segments' traces, and counts them in the workspace.
    """
    sequences, seed_table = search_pass.sequences, search_pass.seed_table
    candidate = trial.candidate[0]
    is_tracing = screening and not search_pass.by_symbols
    workspace.counters[TRACE_COUNT] = 0
    count = 0
    for segment in range(len(starts)):
        start, end = starts[segment], ends[segment]
        folded_size, is_marked = _fold_segment(source, start, end, screening, character_table, workspace)
        if is_marked:
            if count < len(candidates):
                candidates[count].segment = segment
            count += 1
            continue
        has_passed_screen = False
        word_count = _split_segment(folded_size, search_pass.by_symbols, workspace)
        words = workspace.word_hashes[:word_count]
        filter_hit_count = list_filter_hits(seed_table, workspace.word_hashes, word_count, workspace.filter_hits)
        waiting = workspace.filter_hits[:filter_hit_count]
        while len(waiting):
            done, hit_count = list_seed_hits(
                seed_table, sequences, words, waiting[:_FILTER_HITS_PER_ROUND], workspace.seed_hits
            )
            waiting = waiting[done:]
            for seed_hit in workspace.seed_hits[:hit_count]:
                place, seed_number = unpack_seed_hit(seed_hit)
                seed = seed_table.seeds[seed_number]
                is_agreed = seed.item != CANARY and neighbours_agree(sequences, seed, words, place)
                if is_tracing and seed.leaves_traces:
                    note_trace(sequences, seed, words, place, is_agreed, segment, workspace, traces)
                if has_passed_screen:
                    continue
                if seed.item != CANARY and not (
                    is_agreed
                    and _is_new_place(sequences, seed, place, workspace)
                    and _is_promising(items, sequences, seed, words, place, folded_size, workspace, table, trial)
                ):
                    continue
                candidate.segment, candidate.item = segment, seed.item
                if count < len(candidates):
                    candidates[count] = candidate
                count += 1
                has_passed_screen = screening
        workspace.counters[WORDS_PASSED] += len(words) + SEGMENT_GAP_WORDS
    mark_continued(
        sequences, source, starts, ends, character_table, workspace, traces[: workspace.counters[TRACE_COUNT]]
    )
    return count


@hot
def _fold_segment(
    source: Array, start: int, end: int, screening: bool, character_table: Array, workspace: Workspace
) -> tuple[int, bool]:
    no_origin = workspace.origin[:0]
    if screening:
        return fold_and_notice(source, start, end, character_table, workspace.folded, no_origin)
    return fold(source, start, end, character_table, workspace.folded, no_origin), False


@hot
def _split_segment(folded_size: int, by_symbols: bool, workspace: Workspace) -> int:
    """Hash the folded text's words, or its runs of three tokens, and return how many there are."""
    hashes = workspace.word_hashes
    if not by_symbols:
        return split_words(workspace.folded, folded_size, workspace.word_edges, hashes)
    token_count = split_tokens(workspace.folded, 0, folded_size, workspace.tokens, 0)
    for place in range(token_count):
        hashes[place] = workspace.tokens[place].hash
        workspace.word_edges[2 * place] = workspace.tokens[place].start
    shingle(hashes, token_count)
    return max(token_count - 2, 0)


@step
def _is_new_place(sequences: Sequences, seed: Record, place: int, workspace: Workspace) -> bool:
    """Whether no other seed of the item has already led to within half a question of here."""
    question = sequences.first_parts[seed.item]
    question_start, question_end = sequences.part_spans[question, 0], sequences.part_spans[question, 1]
    place_in_corpus = workspace.counters[WORDS_PASSED] + place
    if seed.part == question:
        place_in_corpus -= seed.place - question_start
    if 2 * abs(place_in_corpus - workspace.last_tried[seed.item]) < question_end - question_start:
        return False
    workspace.last_tried[seed.item] = place_in_corpus
    return True


@step
def _locate(
    sequences: Sequences,
    seed: Record,
    words: Array,
    place: int,
    folded_size: int,
    workspace: Workspace,
    candidate: Record,
) -> None:
    """Fill in where the candidate's seed stands, and where its question may."""
    start, end = narrowed_window(sequences, seed, words, place, workspace)
    candidate.item = seed.item
    candidate.seed_byte = workspace.word_edges[2 * place]
    candidate.start_byte = workspace.word_edges[2 * start] if start else 0
    candidate.end_byte = workspace.word_edges[2 * end] if end < len(words) else folded_size
    candidate.seed_position = AFTER_QUESTION
    if seed.part == sequences.first_parts[seed.item]:
        question_start, question_end = sequences.part_spans[seed.part, 0], sequences.part_spans[seed.part, 1]
        candidate.seed_position = (seed.place - question_start) / (question_end - question_start)


@step
def _is_promising(
    items: PreparedItems,
    sequences: Sequences,
    seed: Record,
    words: Array,
    place: int,
    folded_size: int,
    workspace: Workspace,
    table: AlignmentTable,
    trial: Trial,
) -> bool:
    """Whether the judge might accept the item here, going first by its words and then by its question's alignment."""
    item = seed.item
    start, end = question_window(sequences, seed, place)
    overlap = question_overlap(sequences, item, words, start, end, workspace)
    is_enough_alone = overlap >= sequences.overlap_needed[item]
    if not is_enough_alone and (
        overlap < bounds.OVERLAP_FOR_CHOICES
        or other_parts_nearby(sequences, item, words, place, overlap, workspace) == NOTHING_ELSE
    ):
        return False

    candidate, measurement = trial.candidate[0], trial.measurement[0]
    _locate(sequences, seed, words, place, folded_size, workspace, candidate)
    is_likely = overlap >= _LIKELY_OVERLAP
    if is_likely and is_enough_alone and items.traits[item].question_weight >= policy.LONG_RUN_WEIGHT:
        return True  # Nearly all of these would pass, and `measure` aligns them again.
    token_count = split_tokens(workspace.folded, candidate.start_byte, candidate.end_byte, workspace.tokens, 0)
    align_question(items, candidate, workspace.folded, workspace.tokens[:token_count], is_likely, table, measurement)
    if not is_worth_recording(measurement):
        return False
    is_heavy = measurement.net_weight >= bounds.BARE_QUESTION_WEIGHT
    has_long_run = measurement.longest_run_weight >= policy.LONG_RUN_WEIGHT
    if is_enough_alone and (measurement.is_exact or is_heavy or has_long_run):
        return True

    stands_alone = sequences.overlap_needed[item] < bounds.NEVER_ENOUGH
    best_total = measurement.net_weight + items.traits[item].other_parts_weight
    if not (measurement.is_exact or stands_alone or best_total >= bounds.CHANGED_QUESTION_TOTAL_WEIGHT):
        return False
    if is_heavy:
        return True
    has_choices = sequences.first_parts[item + 1] - sequences.first_parts[item] > FIRST_CHOICE
    if not (measurement.is_exact or has_long_run):  # Only the item's other parts can make this a match.
        least_total = bounds.CHANGED_QUESTION_TOTAL_WEIGHT if has_choices else bounds.ANSWERED_QUESTION_TOTAL_WEIGHT
        if not items.traits[item].other_parts_weight or best_total < least_total:
            return False
    nearby = other_parts_nearby(sequences, item, words, place, overlap, workspace)
    answer_can_confirm = measurement.score >= policy.CONFIRMABLE_SCORE or not has_choices
    return bool(nearby == CHOICES or (nearby == ANSWER_OR_PASSAGE and answer_can_confirm))
