"""Merges the findings of the pieces, in the corpus's order, into the audit's matches, evidence and canaries."""

from collections.abc import Callable, Container, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
import numpy as np

from integrity.audit import review, tables
from integrity.audit.parts import Part
from integrity.audit.rewordings import doubt_of_rewording
from integrity.audit.tally import Tally
from integrity.match.judge.doubts import Doubt, describe_doubt, describe_doubt_across
from integrity.workflows.reading import member_name
from integrity.workflows.scan.documents import Document, KeptFieldCheck, document_columns, key_of_text
from integrity.workflows.scan.excerpts import BestExcerpts, rank_of
from integrity.workflows.scan.findings import NO_DOCUMENT, PLACED_MATCH, Excerpt, Findings
from integrity.workflows.scan.parts import BestParts, PartFind, part_matched
from integrity.workflows.scan.plan import Plan
from integrity.workflows.scan.reworded.interface import Passage, RewordingSearch, keep_best
from integrity.workflows.scan.shard_accounts import Offset
from integrity.workflows.scan.unreviewed import UnreviewedExcerpts

_MATCHES_PER_WRITE = 1 << 16  # bounds the memory, since a corpus can hold any number of matches
_MEASURED_COLUMNS = ("item", "row", "start", "end", "score", "answer_found", "solution_found", "passage_found")


class CanaryFind(NamedTuple):
    """A document that holds a canary."""

    canary: int  # its position in the plan
    shard: str
    row: int


class _Evidence(NamedTuple):
    """What a row of excerpts.parquet is made of. Rows are made at the end, since most give way to better ones."""

    match: tuple[Any, ...]  # the values of a PLACED_MATCH
    shard: str
    document: Document
    excerpt: Excerpt


class Merger:
    """Passes every match on to matches.parquet and to the tally, and keeps the evidence and canaries for the end."""

    def __init__(self, plan: Plan, tally: Tally, write_matches: Callable[[tables.Columns], None]) -> None:
        self._items = plan.items
        self._benchmark_names = plan.benchmark_names
        self._tally = tally
        self._write_matches = write_matches
        self._waiting_matches: list[Any] = []  # arrays of PLACED_MATCH
        self._waiting_shards: list[str] = []  # the shard of each of their matches
        self._waiting_documents: list[Document] = []  # and the document
        self.kept_fields = KeptFieldCheck(plan.request.keep_fields)
        self._excerpts: BestExcerpts[_Evidence | dict[str, Any]] = BestExcerpts()  # a rewording is a finished row
        decisions = review.awaiting_scan(plan.request.output, plan.request.decisions)
        self._unreviewed = UnreviewedExcerpts(plan.items, decisions)
        self._parts = BestParts()
        self._canary_finds: dict[CanaryFind, None] = {}  # a set that keeps its order
        self._shortlist: dict[int, list[Passage]] = {}

    @property
    def excerpt_rows(self) -> list[dict[str, Any]]:
        """The rows of excerpts.parquet."""
        kept = list(self._excerpts)
        finished = self._excerpt_rows([each for each in kept if isinstance(each, _Evidence)])
        return list(self._unreviewed.among(next(finished) if isinstance(each, _Evidence) else each for each in kept))

    @property
    def part_rows(self) -> list[dict[str, Any]]:
        """The rows of parts.parquet."""
        return [
            msgspec.structs.asdict(find)
            | {
                "benchmark": self._benchmark_names[find.item],
                "id": self._items[find.item].id,
                "field": self._field_name(find.item, find.field),
            }
            for find in self._parts
        ]

    @property
    def canary_finds(self) -> list[CanaryFind]:
        return list(self._canary_finds)

    def add(self, findings: Findings, shard: str, offset: Offset) -> None:
        """Take the findings of the next piece, which starts at `offset` in the shard of that name."""
        members = [member_name(shard, member) for member in findings.members]
        matches = findings.matches.copy()
        matches["row"] += offset.rows
        matches["start"] += offset.characters
        matches["end"] += offset.characters

        self.kept_fields.add(findings.documents)
        self._offer_excerpts(findings.excerpts, matches, members, findings.documents)
        for find in findings.parts:
            self._parts.offer(_placed_part(find, shard, offset))
        for member, row, canary in findings.canaries:
            self._canary_finds[CanaryFind(canary, members[member], row + offset.rows)] = None
        keep_best(self._shortlist, (_placed_passage(passage, shard, offset) for passage in _unmatched(findings)))

        for first in range(0, len(matches), _MATCHES_PER_WRITE):
            portion = matches[first : first + _MATCHES_PER_WRITE]
            self._waiting_matches.append(portion)
            self._waiting_shards += [members[member] for member in portion["member"].tolist()]
            self._waiting_documents += _documents_of(portion, findings.documents)
            if len(self._waiting_shards) >= _MATCHES_PER_WRITE:
                self.flush()

    def flush(self) -> None:
        """Write the matches that are waiting. Call it after the last piece."""
        if self._waiting_matches:
            matches = np.concatenate(self._waiting_matches)
            self._record(self._columns(matches, self._waiting_shards, self._waiting_documents))
            self._waiting_documents = []
            self._waiting_matches = []
            self._waiting_shards = []

    def add_rewordings(self, search: RewordingSearch, unchecked: Container[int], text_bytes: int) -> None:
        """Compare the items with their shortlisted passages, and add a doubtful match for each rewording."""
        shortlist = {item: passages for item, passages in self._shortlist.items() if item not in unchecked}
        rows = []
        for passage, similarity, change in search.find(shortlist, self._excerpts, text_bytes):
            row = {
                "benchmark": self._benchmark_names[passage.item],
                "id": self._items[passage.item].id,
                "item": passage.item,
                "shard": passage.shard,
                "row": passage.row,
                "start": passage.start,
                "end": passage.start + len(passage.text),
                "score": similarity,
                "answer_found": False,
                "doubt": doubt_of_rewording(change, similarity),
                "solution_found": False,
                "passage_found": False,
                "part": Part.QUESTION,
                "field": None,
                "first_row": None,
                "last_row": None,
                **next(tables.rows_of(document_columns([passage.document]))),
                "match_key": key_of_text(passage.text),
            }
            rows.append(row)
            rank = rank_of(doubt=True, score=similarity, answer_found=False, solution_found=False)
            self._excerpts.add(passage.item, rank, row | {"before": "", "text": passage.text, "after": ""})
        self._record(tables.columns_of(rows, "matches"))

    def _record(self, matches: tables.Columns) -> None:
        self._tally.add(matches)
        self._unreviewed.offer_places(matches)
        self._write_matches(matches)

    def _columns(self, matches: Any, shards: list[str], documents: list[Document]) -> dict[str, list[Any]]:
        """Turn an array of `PLACED_MATCH`, and the shard and document of each, into columns of matches.parquet."""
        columns = {name: matches[name].tolist() for name in _MEASURED_COLUMNS}
        doubts = matches[["item", "doubt", "field"]].tolist()
        first_rows = (matches["row"] - matches["rows_before"]).tolist()
        last_rows = (matches["row"] + matches["rows_after"]).tolist()
        spanned_rows = list(zip(first_rows, last_rows, strict=True))
        return columns | {
            **document_columns(documents),
            "match_key": [key.decode() or None for key in matches["key"].tolist()],
            "first_row": [first if first < last else None for first, last in spanned_rows],
            "last_row": [last if first < last else None for first, last in spanned_rows],
            "benchmark": [self._benchmark_names[item] for item in columns["item"]],
            "id": [self._items[item].id for item in columns["item"]],
            "shard": shards,
            "doubt": [
                self._describe(item, doubt, field, rows) if doubt else None
                for (item, doubt, field), rows in zip(doubts, spanned_rows, strict=True)
            ],
            "part": [part_matched(doubt) for _, doubt, _ in doubts],
            "field": [
                self._field_name(item, field) if doubt == Doubt.UNUSED_FIELD else None for item, doubt, field in doubts
            ],
        }

    def _describe(self, item: int, doubt: int, field: int, rows: tuple[int, int]) -> str | None:
        """Word the doubt of a match that stands in the rows from the first to the last."""
        first_row, last_row = rows
        if first_row < last_row:
            return describe_doubt_across(doubt, self._items[item], field, first_row, last_row)
        return describe_doubt(doubt, self._items[item], field)

    def _field_name(self, item: int, position: int) -> str | None:
        """Name the unused field at a position among the item's, where -1 stands for none."""
        return self._items[item].unused[position][0] if position >= 0 else None

    def _offer_excerpts(
        self, excerpts: Sequence[Excerpt], matches: Any, members: Sequence[str], documents: Sequence[Document]
    ) -> None:
        shown = matches[[excerpt.match for excerpt in excerpts]]
        ranks = map(rank_of, *(shown[name].tolist() for name in ("doubt", "score", "answer_found", "solution_found")))
        places = zip(shown["member"].tolist(), _documents_of(shown, documents), strict=True)
        of_reviewed_items = []
        for excerpt, match, item, rank, (member, document) in zip(
            excerpts, shown.tolist(), shown["item"].tolist(), ranks, places, strict=True
        ):
            if self._excerpts.would_keep(item, rank):
                self._excerpts.add(item, rank, _Evidence(match, members[member], document, excerpt))
            if self._unreviewed.is_reviewed(item):
                of_reviewed_items.append(_Evidence(match, members[member], document, excerpt))
        for row in self._excerpt_rows(of_reviewed_items):
            self._unreviewed.offer(row)

    def _excerpt_rows(self, evidence: Sequence[_Evidence]) -> Iterator[dict[str, Any]]:
        if not evidence:
            return iter(())
        matches, shards, documents, excerpts = map(list, zip(*evidence, strict=True))
        columns = self._columns(np.array(matches, PLACED_MATCH), shards, documents)
        texts = {name: [getattr(excerpt, name) for excerpt in excerpts] for name in ("before", "text", "after")}
        return tables.rows_of(columns | texts)


def _documents_of(matches: Any, documents: Sequence[Document]) -> list[Document]:
    return [Document() if position == NO_DOCUMENT else documents[position] for position in matches["document"].tolist()]


def _placed_part(find: PartFind, shard: str, offset: Offset) -> PartFind:
    """Give a part its place in the shard. A worker knows only its member, and its place in the piece."""
    return msgspec.structs.replace(
        find,
        shard=member_name(shard, find.shard),
        row=find.row + offset.rows,
        start=find.start + offset.characters,
        end=find.end + offset.characters,
    )


def _unmatched(findings: Findings) -> list[Passage]:
    """Return the shortlisted passages of a piece, without those whose document has a match of their item already."""
    if not findings.shortlist:
        return []
    places = findings.matches[["item", "member", "row"]].tolist()
    matched = {(item, findings.members[member], row) for item, member, row in places}
    return [passage for passage in findings.shortlist if (passage.item, passage.shard, passage.row) not in matched]


def _placed_passage(passage: Passage, shard: str, offset: Offset) -> Passage:
    """Give a passage its place in the shard. A worker knows only its member, and its place in the piece."""
    return passage._replace(
        shard=member_name(shard, passage.shard), row=passage.row + offset.rows, start=passage.start + offset.characters
    )
