"""Makes one text of consecutive records. How they were cut is not known, so each likely way is undone in turn."""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from integrity.workflows.scan.findings import RecordText

REACH_CHARACTERS = 8000
"""How far from a seam an item is followed into a record."""

_MOST_FIELDS = 8  # Of those that stand beside the text, or that are each tried as the text.
_LEAST_OVERLAP_CHARACTERS = 4  # With fewer, one chunk often ends by chance as the next begins.
_NUMBER_OR_HASH = re.compile(r"\b[a-f]*\d[\da-f-]*|\d+")


class Fragment(NamedTuple):
    """A span of one record's text, in characters."""

    row: int
    start: int
    end: int


class Joined(NamedTuple):
    """Spans of consecutive records as one text. Where chunks overlap, their spans share that part of it."""

    text: str
    fragments: list[Fragment]
    starts: list[int]  # of each fragment in `text`

    def fragments_of(self, start: int, end: int) -> list[Fragment]:
        """Say where a span of the text stands in the records. The list is empty if one record holds all of it."""
        first = bisect.bisect_right(range(len(self.starts)), start, key=self._end_of)
        touched = slice(first, bisect.bisect_left(self.starts, end))
        covered = []
        for fragment, fragment_start in zip(self.fragments[touched], self.starts[touched], strict=True):
            shift = fragment.start - fragment_start
            part = Fragment(fragment.row, max(fragment.start, start + shift), min(fragment.end, end + shift))
            if part.end - part.start == end - start:
                return []
            if part.start < part.end:
                covered.append(part)
        return covered if len(covered) > 1 else []

    def _end_of(self, number: int) -> int:
        """Say where a fragment ends in the text."""
        return self.starts[number] + self.fragments[number].end - self.fragments[number].start


class _Body(NamedTuple):
    """The part of a record that is taken for a piece of the text."""

    record: RecordText
    start: int  # in the record's `text`
    end: int


def head_of(record: RecordText) -> RecordText:
    return RecordText(record.row, record.text[:REACH_CHARACTERS], record.offset, record.document)


def tail_of(record: RecordText) -> RecordText:
    skipped = max(0, len(record.text) - REACH_CHARACTERS)
    return RecordText(record.row, record.text[skipped:], record.offset + skipped, record.document)


def runs_of(records: Sequence[RecordText]) -> Iterator[list[RecordText]]:
    """Part consecutive records at each one that is too long for an item to pass through, and keep only its two ends."""
    run = [tail_of(records[0])]
    for record in records[1:]:
        if len(record.text) > REACH_CHARACTERS:
            yield [*run, head_of(record)]
            run = []
        run.append(tail_of(record))
    if len(run) > 1:
        yield run


def ways_to_join(run: Sequence[RecordText]) -> list[Joined]:
    """Join the records without their labels, and field by field, each with a line break at the seams and without."""
    lines = [record.text.split("\n") for record in run]
    choices = [_without_labels(run, lines), *_single_fields(run, lines)]
    ways = (_join(bodies, glue) for bodies in choices for glue in ("\n", ""))
    return list({joined.text: joined for joined in ways}.values())


def _without_labels(run: Sequence[RecordText], lines: Sequence[list[str]]) -> list[_Body]:
    """Leave out the fields, such as a title or a chunk's number, that come between two records' texts."""
    starts = [0] * len(run)
    ends = [len(record.text) for record in run]
    for left, (left_lines, right_lines) in enumerate(itertools.pairwise(lines)):
        most = min(len(left_lines) - 1, len(right_lines) - 1, _MOST_FIELDS)
        leading = _count_alike(left_lines[:most], right_lines[:most])
        trailing = _count_alike(left_lines[::-1][: most - leading], right_lines[::-1])
        starts[left + 1] = _length_with_breaks(right_lines[:leading])
        ends[left] -= _length_with_breaks(left_lines[len(left_lines) - trailing :])
    return [_Body(record, start, max(start, end)) for record, start, end in zip(run, starts, ends, strict=True)]


def _count_alike(lines: Sequence[str], other_lines: Sequence[str]) -> int:
    """Count the first lines that are the same in both but for their numbers."""
    count = 0
    for line, other in zip(lines, other_lines, strict=False):
        if line != other and (line[:1] != other[:1] and line[:1].isalpha() and other[:1].isalpha()):
            break  # This spares most lines of text the regular expression.
        if _NUMBER_OR_HASH.sub("", line) != _NUMBER_OR_HASH.sub("", other):
            break
        count += 1
    return count


def _single_fields(run: Sequence[RecordText], lines: Sequence[list[str]]) -> Iterator[list[_Body]]:
    """Where most records have the same number of lines, take each line for a field, such as a translation."""
    counts = [len(record_lines) for record_lines in lines]
    field_count = sorted(counts)[len(counts) // 2]
    if not 1 < field_count <= _MOST_FIELDS or 2 * counts.count(field_count) <= len(counts):
        return
    for field in range(field_count):
        bodies = []
        for record, record_lines in zip(run, lines, strict=True):
            if len(record_lines) == field_count:
                start = _length_with_breaks(record_lines[:field])
                bodies.append(_Body(record, start, start + len(record_lines[field])))
            else:
                bodies.append(_Body(record, 0, len(record.text)))
        yield bodies


def _length_with_breaks(lines: Sequence[str]) -> int:
    return sum(map(len, lines)) + len(lines)


def _join(bodies: Sequence[_Body], glue: str) -> Joined:
    """Put `glue` at each seam. Without any, the records are taken for chunks, and what they repeat is written once."""
    pieces = []
    fragments = []
    starts = []
    length = 0
    previous = ""
    for record, start, end in bodies:
        text = record.text[start:end]
        overlap = 0 if glue else _overlap(previous, text)
        fragments.append(Fragment(record.row, record.offset + start, record.offset + end))
        starts.append(length - overlap)
        pieces.append(text[overlap:])
        length += len(text) - overlap + len(glue)
        previous = text
    return Joined(glue.join(pieces), fragments, starts)


def _overlap(left: str, right: str) -> int:
    """Return the length of the longest end of `left` that `right` begins with, or 0 if it could be chance."""
    if len(right) < _LEAST_OVERLAP_CHARACTERS:
        return 0
    opening = right[:_LEAST_OVERLAP_CHARACTERS]
    start = left.find(opening, max(0, len(left) - len(right)))
    while start >= 0:
        if right.startswith(left[start:]):
            return len(left) - start
        start = left.find(opening, start + 1)
    return 0
