"""Matches the joined texts of consecutive records, and keeps what no record gives alone."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from integrity.match import policy
from integrity.match.judge.doubts import Doubt
from integrity.match.matcher import Matcher
from integrity.workflows.scan.findings import RecordText, rank_of_record
from integrity.workflows.scan.parts import part_matched
from integrity.workflows.scan.spans.joining import Fragment, ways_to_join


class SpanningMatch(NamedTuple):
    """A match that crosses at least one seam between records."""

    match: Any  # A MATCH in `text`.
    text: str
    fragments: list[Fragment]  # Its span in each record, in order.


def match_across(matcher: Matcher, runs: Sequence[Sequence[RecordText]]) -> Iterator[SpanningMatch]:
    """Yield the matches across the seams of some runs of one file's records, run by run and in the order of rows."""
    ways = [(number, joined) for number, run in enumerate(runs) for joined in ways_to_join(run)]
    matches, _ = matcher.match([joined.text for _, joined in ways])
    crossing: dict[int, list[SpanningMatch]] = defaultdict(list)
    for match in matches[_are_strong(matches)]:
        number, joined = ways[match["document"]]
        if fragments := joined.fragments_of(int(match["start"]), int(match["end"])):
            crossing[number].append(SpanningMatch(match, joined.text, fragments))

    best = {number: _best_at_each_place(spanning) for number, spanning in crossing.items()}
    alone = _matches_alone(matcher, runs, best)
    for number, spanning_matches in best.items():
        for spanning in spanning_matches:
            item = int(spanning.match["item"])
            within = [
                match
                for fragment in spanning.fragments
                for match in alone.get((number, fragment.row, item), ())
                if match["start"] < fragment.end and match["end"] > fragment.start
            ]
            if _adds_to(spanning.match, within):
                yield spanning


def _are_strong(matches: Any) -> Any:
    """Tell which matches are no sum of chance phrases. A sibling's text may be put together from its neighbours'."""
    doubts, scores = matches["doubt"], matches["score"]
    is_sure = (doubts == Doubt.NONE) & (scores >= policy.CONTAMINATED_SCORE)
    is_match = (doubts != Doubt.PASSAGE_ONLY) & (doubts != Doubt.SIBLING)
    return is_sure | (is_match & (scores >= policy.DOUBTED_ACROSS_RECORDS_SCORE))


def _best_at_each_place(crossing: Iterable[SpanningMatch]) -> list[SpanningMatch]:
    """Several ways to join find the same copy. Of an item's matches that cross the same seam, keep the best."""
    crossed: set[tuple[int, int]] = set()  # An item, and the row before a seam.
    best = []
    for spanning in sorted(crossing, key=lambda spanning: rank_of_record(spanning.match), reverse=True):
        seams = {(int(spanning.match["item"]), fragment.row) for fragment in spanning.fragments[:-1]}
        if crossed.isdisjoint(seams):
            crossed |= seams
            best.append(spanning)
    return sorted(best, key=lambda spanning: spanning.fragments[0])


def _matches_alone(
    matcher: Matcher, runs: Sequence[Sequence[RecordText]], spanning_by_run: dict[int, list[SpanningMatch]]
) -> dict[tuple[int, int, int], list[Any]]:
    """Match each spanned record by itself, and return the matches by run, row and item."""
    records = []
    for number, spanning_matches in spanning_by_run.items():
        rows = {fragment.row for spanning in spanning_matches for fragment in spanning.fragments}
        records += [(number, record) for record in runs[number] if record.row in rows]
    alone = defaultdict(list)
    for match in matcher.match([record.text for _, record in records])[0]:
        number, record = records[match["document"]]
        match["start"] += record.offset
        match["end"] += record.offset
        alone[number, record.row, int(match["item"])].append(match)
    return alone


def _adds_to(joined: Any, within: Sequence[Any]) -> bool:
    """Tell whether a match of joined records shows more than those within the records do.

    An answer in the next record is no gain. Records are often unrelated, and a brief answer turns up by chance.
    """
    if joined["solution_found"] and not any(match["solution_found"] for match in within):
        return True
    return not any(
        part_matched(match["doubt"]) is part_matched(joined["doubt"])
        and match["score"] + policy.GAINED_ACROSS_RECORDS_SCORE > joined["score"]
        and (joined["doubt"] or not match["doubt"])
        for match in within
    )
