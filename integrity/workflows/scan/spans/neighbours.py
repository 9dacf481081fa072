"""Picks, from the stream of a piece's batches, the consecutive records that may hold an item between them.

A record's *position* is its number among those of its file in this piece. Rows would not do, since they skip blank
lines. The numbers here decide where the matcher looks, and not what it concludes there.
"""

import itertools
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from corpora_adapters.batch import Batch
from corpora_adapters.labels import Labeller
from integrity.files import printable
from integrity.match.matcher import Matcher
from integrity.match.propose.traces import TRACE
from integrity.workflows.scan.documents import Document, document_at
from integrity.workflows.scan.findings import RecordText
from integrity.workflows.scan.spans.joining import REACH_CHARACTERS, head_of, runs_of, tail_of
from integrity.workflows.scan.spans.matching import SpanningMatch, match_across

_REACH_RECORDS = 64  # How far an item is followed from one of its traces.
_PAIR_RECORDS = 6  # How far apart two traces may be that back each other up.
# In hundredths of a word. A question that weighs less, or two stretches that do together, turn up by chance.
_LONE_QUESTION_WEIGHT = 300
_PAIR_WEIGHT = 700
_CHARACTERS_PER_WORD = 12  # Twice the usual, which leaves room for overlaps, other fields and the labels of choices.
_KEPT_BYTES = 1 << 20  # Of earlier records. This is far more than the reach, since raw records hold more than text.
_MATCHED_AT_ONCE_CHARACTERS = 1 << 17
_WHOLE_DOCUMENT = (0, sys.maxsize)  # The core of a batch that is no stretch of a long text.

_Report = Callable[[str, SpanningMatch, list[Document]], None]


class Neighbours:
    """Takes each batch with its traces, and reports each match across records with its member's name and its records.

    With `keeps_edges`, it also keeps the records at the two ends of the piece.
    """

    def __init__(self, matcher: Matcher, labeller: Labeller, report: _Report, *, keeps_edges: bool) -> None:
        self._matcher = matcher
        self._labeller = labeller
        self._report = report
        self._keeps_edges = keeps_edges
        self._file: _File | None = None

    def add(self, batch: Batch, traces: Any) -> None:
        is_stretch = batch.core != _WHOLE_DOCUMENT
        if self._file and (is_stretch or batch.member != self._file.member):
            self._file.match_wanted(is_last=True)
            self._file = None
        if is_stretch or not len(batch.rows):
            return
        if not self._file:
            keeps_edges = self._keeps_edges and not batch.member  # An archive is never read in pieces.
            self._file = _File(batch.member, self._matcher, self._labeller, self._report, keeps_edges=keeps_edges)
        self._file.add(batch, traces)

    def close(self) -> tuple[list[RecordText], list[RecordText]]:
        """Report what is left, and return the records at the piece's head and at its tail."""
        if not self._file:
            return [], []
        self._file.match_wanted(is_last=True)
        return self._file.edges()


class _File:
    """The latest records of one file, and those that are waiting to be joined."""

    def __init__(
        self,
        member: str,
        matcher: Matcher,
        labeller: Labeller,
        report: _Report,
        *,
        keeps_edges: bool,
    ) -> None:
        self.member = member
        self._matcher = matcher
        self._labeller = labeller
        self._report = report
        self._keeps_edges = keeps_edges
        self._batches: deque[tuple[int, Batch]] = deque()  # Each with the position of its first record.
        self._count = 0  # Of the records so far.
        self._recent_traces = np.empty(0, TRACE)  # With positions as their segments.
        self._wanted: dict[int, RecordText] = {}  # By position. Few are ever reported, so they lack their labels.
        self._described: dict[int, Document] = {}  # Those of them whose batch has been forgotten.
        self._new_characters = 0  # Of those that have not been matched yet.
        self._unfinished: list[tuple[int, int]] = []  # What `_follow` is to try again with the next batch.
        self._reported_rows = 0  # The matches that start before this row have been reported.
        self._head: list[RecordText] = []

    def add(self, batch: Batch, traces: Any) -> None:
        first_position = self._count
        self._batches.append((first_position, batch))
        self._count += len(batch.rows)
        if self._keeps_edges and first_position < _REACH_RECORDS:
            later = (head_of(self._described_record(position)) for position in range(first_position, self._count))
            self._head = within_reach(itertools.chain(self._head, later))

        unfinished, self._unfinished = self._unfinished, []
        for position, characters in unfinished:
            self._follow(position, characters)
        if len(traces):
            traces["segment"] += first_position
            for position, (before, after) in self._leads(traces, first_position).items():
                self._want(position)
                earliest = max(position - _REACH_RECORDS + 1, self._batches[0][0])
                self._want_along(range(position - 1, earliest - 1, -1), before)
                self._follow(position, after)
        if self._new_characters > _MATCHED_AT_ONCE_CHARACTERS:
            self.match_wanted(is_last=False)
        self._forget_old_batches()

    def edges(self) -> tuple[list[RecordText], list[RecordText]]:
        """Return the first records and the last. The journal keeps them, so they must be valid Unicode."""
        if not self._keeps_edges:
            return [], []
        backwards = range(self._count - 1, self._batches[0][0] - 1, -1)
        tail = within_reach(tail_of(self._described_record(position)) for position in backwards)[::-1]
        for record in (*self._head, *tail):
            record.text = printable(record.text)
        return self._head, tail

    def match_wanted(self, *, is_last: bool) -> None:
        """Join and match the wanted records. A match near the latest record waits, since more of it may follow."""
        runs = [run for records in self._wanted_in_a_row() for run in runs_of(records)]
        open_position = self._count - _REACH_RECORDS - _PAIR_RECORDS
        open_rows = (record.row for position, record in self._wanted.items() if position >= open_position)
        settled_rows = sys.maxsize if is_last else min(open_rows, default=None)
        if settled_rows is None:
            settled_rows = max(record.row for record in self._wanted.values()) + 1
        position_by_row = {record.row: position for position, record in self._wanted.items()}
        for spanning in match_across(self._matcher, runs) if runs else ():
            if self._reported_rows <= spanning.fragments[0].row < settled_rows:
                documents = [self._document(position_by_row[fragment.row]) for fragment in spanning.fragments]
                self._report(self.member, spanning, documents)
        self._reported_rows = max(self._reported_rows, settled_rows)
        # Some earlier records stay too, or the rest of a match that was reported would be taken for another one.
        kept_from = open_position - _REACH_RECORDS
        self._wanted = {position: record for position, record in self._wanted.items() if position >= kept_from}
        self._described = {position: each for position, each in self._described.items() if position >= kept_from}
        self._new_characters = 0

    def _wanted_in_a_row(self) -> Iterator[list[RecordText]]:
        positions = enumerate(sorted(self._wanted))
        for _, in_a_row in itertools.groupby(positions, lambda ranked: ranked[1] - ranked[0]):
            yield [self._wanted[position] for _, position in in_a_row]

    def _leads(self, new_traces: Any, first_position: int) -> dict[int, tuple[int, int]]:
        """Return the records to start from, each with the characters that are wanted before it and after it."""
        is_recent = self._recent_traces["segment"] >= first_position - _PAIR_RECORDS
        traces = np.concatenate([self._recent_traces[is_recent], new_traces]) if is_recent.any() else new_traces
        self._recent_traces = traces
        # A short question may need the choices or the answer that follow it.
        is_telling = traces["is_cut_after"] | (traces["weight"] >= _LONE_QUESTION_WEIGHT)
        is_alone_enough = traces["is_continued"] | (traces["is_whole_question"] & is_telling)
        chosen = traces[(is_alone_enough & (traces["segment"] >= first_position)) | _are_paired(traces)]
        words: dict[int, tuple[int, int]] = {}
        columns = ["segment", "words_before", "words_after", "is_cut_before", "is_cut_after"]
        for position, before, after, is_cut_before, is_cut_after in chosen[columns].tolist():
            if position < self._batches[0][0]:
                continue
            if is_cut_before != is_cut_after and len(self._want(position).text) > _characters_of(before + after):
                # The record is longer than the item, which can thus leave it only where it is cut.
                before, after = (before, 0) if is_cut_before else (0, after)
            most_before, most_after = words.get(position, (0, 0))
            words[position] = max(before, most_before), max(after, most_after)
        return {
            position: (_characters_of(before), _characters_of(after)) for position, (before, after) in words.items()
        }

    def _follow(self, position: int, characters: int) -> None:
        """Want that many characters after a record. If the batch ends first, this is tried again with the next."""
        end = position + _REACH_RECORDS
        if not self._want_along(range(position + 1, min(end, self._count)), characters) and end > self._count:
            self._unfinished.append((position, characters))

    def _want_along(self, positions: range, characters: int) -> bool:
        """Want records until they have that many characters, and say whether they do."""
        for position in positions:
            if characters <= 0:
                break
            characters -= len(self._want(position).text)
        return characters <= 0

    def _want(self, position: int) -> RecordText:
        record = self._wanted.get(position)
        if record is None:
            record = self._wanted[position] = self._record(position)
            self._new_characters += len(record.text)
        return record

    def _record(self, position: int) -> RecordText:
        batch, number = self._locate(position)
        return RecordText(int(batch.rows[number]), batch.text(number))

    def _described_record(self, position: int) -> RecordText:
        record = self._record(position)
        record.document = document_at(*self._locate(position), record.text, self._labeller)
        return record

    def _document(self, position: int) -> Document:
        """Describe a wanted record."""
        if position not in self._described:
            text = self._wanted[position].text
            self._described[position] = document_at(*self._locate(position), text, self._labeller)
        return self._described[position]

    def _locate(self, position: int) -> tuple[Batch, int]:
        """Return a record's batch, and its number there."""
        first_position, batch = next(kept for kept in reversed(self._batches) if kept[0] <= position)
        return batch, position - first_position

    def _forget_old_batches(self) -> None:
        """Keep only the batches that a later trace may lead back into."""
        while len(self._batches) > 1:
            later = list(self._batches)[1:]
            has_enough_records = self._count - later[0][0] >= _REACH_RECORDS + _PAIR_RECORDS
            if not has_enough_records and sum(len(batch.data) for _, batch in later) < _KEPT_BYTES:
                break
            for position in self._wanted.keys() & range(self._batches[0][0], later[0][0]):
                self._document(position)
            self._batches.popleft()


def within_reach(records: Iterable[RecordText]) -> list[RecordText]:
    """Take records, from a seam outwards, for as far as an item is followed."""
    taken: list[RecordText] = []
    characters = 0
    for record in records:
        if characters >= REACH_CHARACTERS or len(taken) == _REACH_RECORDS:
            break
        taken.append(record)
        characters += len(record.text)
    return taken


def _characters_of(words: int) -> int:
    return min(words * _CHARACTERS_PER_WORD, REACH_CHARACTERS)


def _are_paired(traces: Any) -> Any:
    """Tell which traces have, in a record close by, another trace of another stretch of the same item."""
    order = np.argsort(traces["item"], kind="stable")
    item, position, first, end, weight = (traces[name][order] for name in ("item", "segment", "first", "end", "weight"))
    distances = position[1:] - position[:-1]
    is_close = (item[1:] == item[:-1]) & (distances > 0) & (distances <= _PAIR_RECORDS)
    is_other_stretch = (first[1:] >= end[:-1]) | (end[1:] <= first[:-1])
    pairs = np.flatnonzero(is_close & is_other_stretch & (weight[1:] + weight[:-1] >= _PAIR_WEIGHT))
    are_paired = np.zeros(len(traces), np.bool_)
    are_paired[order[pairs]] = are_paired[order[pairs + 1]] = True
    return are_paired
