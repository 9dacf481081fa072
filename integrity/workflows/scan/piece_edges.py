"""Finds the items that span two pieces of a shard, from the records that each piece kept of its ends."""

from collections.abc import Iterable, Iterator

import msgspec

from corpora_adapters.shards import Piece
from integrity.match.matcher import Matcher, PreparedSearch
from integrity.workflows.scan import cache_entries
from integrity.workflows.scan.collector import Collector
from integrity.workflows.scan.findings import Findings, RecordText, in_order_of_rows
from integrity.workflows.scan.spans.joining import runs_of
from integrity.workflows.scan.spans.matching import match_across
from integrity.workflows.scan.spans.neighbours import within_reach


def with_matches_across_pieces(
    findings_by_piece: Iterable[tuple[Piece, Findings]], prepared: PreparedSearch
) -> Iterator[tuple[Piece, Findings]]:
    """Add to each piece's findings the matches that begin in the piece before, in rows that count as negative."""
    matcher = None
    tail: list[RecordText] = []
    for piece, findings in findings_by_piece:
        if piece.is_first:
            tail = []
        if tail and findings.head:
            matcher = matcher or Matcher(prepared)
            yield piece, _with_matches_from(tail, findings, matcher)
            cache_entries.release_pages()  # or this process would come to hold all of the prepared arrays
        else:
            yield piece, findings
        tail = _tail_after(tail, findings)


def _tail_after(earlier_tail: list[RecordText], findings: Findings) -> list[RecordText]:
    """Return the last records so far, with their rows counted from the start of the next piece."""
    # A piece may have few records or none, as when one row group of a Parquet file covers it.
    is_all_in_tail = not findings.tail or findings.tail[0].row == findings.head[0].row
    records = earlier_tail + findings.tail if is_all_in_tail else findings.tail
    rows = findings.read_account.rows
    return [msgspec.structs.replace(record, row=record.row - rows) for record in within_reach(records[::-1])[::-1]]


def _with_matches_from(tail: list[RecordText], findings: Findings, matcher: Matcher) -> Findings:
    collector = Collector(matcher)
    document_by_row = {record.row: record.document for record in (*tail, *findings.head)}
    for spanning in match_across(matcher, list(runs_of([*tail, *findings.head]))):
        if spanning.fragments[0].row < 0 <= spanning.fragments[-1].row:
            collector.add_spanning("", spanning, [document_by_row[fragment.row] for fragment in spanning.fragments])
    across = collector.findings(findings.read_account)
    if not across.packed:
        return findings
    excerpts = [
        msgspec.structs.replace(excerpt, match=excerpt.match + len(findings.matches)) for excerpt in across.excerpts
    ]
    matches = across.matches.copy()
    matches["document"] += len(findings.documents)
    combined = msgspec.structs.replace(
        findings,
        members=across.members,  # The shard itself, which is all that a piece of several can have.
        packed=findings.packed + matches.tobytes(),
        documents=findings.documents + across.documents,
        excerpts=findings.excerpts + excerpts,
        parts=findings.parts + across.parts,
    )
    return in_order_of_rows(combined)
