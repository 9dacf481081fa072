"""Measures the documents of one piece that passed the matcher's screen, and keeps what is found in them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from corpora_adapters.account import ReadAccount
from corpora_adapters.batch import Batch
from corpora_adapters.labels import Labeller, Labels
from integrity.match.judge.doubts import Doubt
from integrity.match.matcher import Matcher
from integrity.workflows.scan.documents import Document, key_of_document, key_of_text, without_matched_source
from integrity.workflows.scan.excerpts import BestExcerpts, rank_of
from integrity.workflows.scan.findings import (
    MEASURED_FIELDS,
    PLACED_MATCH,
    Excerpt,
    Findings,
    in_order_of_rows,
    rank_of_record,
)
from integrity.workflows.scan.parts import BestParts, part_find, parts_shown
from integrity.workflows.scan.spans.matching import SpanningMatch

_MEASURED_AT_ONCE_CHARACTERS = 1 << 20  # each call of the matcher has a fixed cost, so texts wait until this many
_SURROUNDING_CHARACTERS = 160  # on either side of an excerpt
_MAX_EXCERPT_CHARACTERS = 6000


class _Place(NamedTuple):
    """Where a text came from. A long document comes as several texts, which are overlapping stretches of it."""

    member: int
    row: int
    offset: int  # of the stretch in its document, in characters
    # A match counts only if it starts between these characters. The neighbouring stretches report the others.
    core_start: int
    core_end: int


class Collector:
    """Takes documents one by one, measures them many at a time, and returns the piece's findings."""

    def __init__(self, matcher: Matcher, labeller: Labeller | None = None) -> None:
        self._matcher = matcher
        self._labeller = labeller or Labeller()
        self._waiting_labels: list[Labels] = []
        self._waiting_texts: list[str] = []
        self._waiting_places: list[_Place] = []
        self._waiting_characters = 0
        self._member_numbers: dict[str, int] = {}
        self._packed_matches = bytearray()
        self._documents: list[Document] = []
        self._excerpts: BestExcerpts[Excerpt] = BestExcerpts()
        self._parts = BestParts()
        self._canaries: dict[tuple[int, int, int], None] = {}  # a set that keeps its order
        self._has_spanning_matches = False

    def add(self, batch: Batch, document: int) -> None:
        """Take the document at a position in the batch."""
        text = batch.text(document)
        self._waiting_texts.append(text)
        # The labels are read now, since keeping the batch until its documents are measured would fill the memory.
        self._waiting_labels.append(self._labeller.labels_of(batch.record(document)))
        self._waiting_places.append(self._place_of(batch, document))
        self._waiting_characters += len(text)
        if self._waiting_characters > _MEASURED_AT_ONCE_CHARACTERS:
            self._measure_waiting()

    def measure_now(self, batch: Batch, documents: Sequence[int]) -> tuple[list[str], Any]:
        """Take several documents of a batch, and return their texts and every MATCH in those."""
        self._measure_waiting()
        texts = [batch.text(document) for document in documents]
        places = [self._place_of(batch, document) for document in documents]
        matches = self._measure(texts, places, lambda number: self._labeller.labels_of(batch.record(documents[number])))
        return texts, matches

    def add_spanning(self, member_name: str, spanning: SpanningMatch, documents: Sequence[Document]) -> None:
        """Take a match across consecutive documents. Each of them gets a match, and the first has the evidence."""
        match, fragments = spanning.match, spanning.fragments
        first = fragments[0]
        placed = np.empty(len(fragments), PLACED_MATCH)
        for name in MEASURED_FIELDS:
            placed[name] = match[name]
        placed["member"] = self._member_numbers.setdefault(member_name, len(self._member_numbers))
        placed["row"], placed["start"], placed["end"] = zip(*fragments, strict=True)
        placed["rows_before"] = placed["row"] - first.row
        placed["rows_after"] = fragments[-1].row - placed["row"]
        placed["doubt"] = match["doubt"] or Doubt.ACROSS_RECORDS
        matched_text = spanning.text[match["start"] : match["end"]]
        placed["key"] = key_of_text(matched_text)
        placed["document"] = len(self._documents) + np.arange(len(fragments))
        self._documents += [without_matched_source(document, [matched_text]) for document in documents]

        excerpt = _excerpt(spanning.text, int(match["start"]), int(match["end"]))
        position = len(self._packed_matches) // PLACED_MATCH.itemsize
        self._excerpts.add(int(match["item"]), rank_of_record(placed[0]), Excerpt(position, *excerpt))
        for part, is_shown in parts_shown(placed[0]):
            if is_shown:
                find = part_find(part, placed[0], member_name, first.row)
                find.before, find.text, find.after = excerpt
                self._parts.offer(find)
        self._packed_matches += placed.tobytes()
        self._has_spanning_matches = True

    def findings(self, read_account: ReadAccount) -> Findings:
        """Measure whatever still waits, and return all that was found."""
        self._measure_waiting()
        findings = Findings(
            read_account=read_account,
            members=list(self._member_numbers),
            packed=bytes(self._packed_matches),
            documents=self._documents,
            excerpts=list(self._excerpts),
            parts=list(self._parts),
            canaries=list(self._canaries),
        )
        return in_order_of_rows(findings) if self._has_spanning_matches else findings

    def _place_of(self, batch: Batch, document: int) -> _Place:
        member = self._member_numbers.setdefault(batch.member, len(self._member_numbers))
        return _Place(member, int(batch.rows[document]), batch.offset, *batch.core)

    def _measure_waiting(self) -> None:
        if self._waiting_texts:
            self._measure(self._waiting_texts, self._waiting_places, self._waiting_labels.__getitem__)
        self._waiting_labels = []
        self._waiting_texts = []
        self._waiting_places = []
        self._waiting_characters = 0

    def _measure(self, texts: Sequence[str], places: Sequence[_Place], labels_of: Callable[[int], Labels]) -> Any:
        """Keep what the texts hold, and return their matches as the matcher gives them."""
        matches, canaries = self._matcher.match(texts)
        for document, canary in canaries:
            self._canaries[places[document].member, places[document].row, canary] = None

        member, row, offset, core_start, core_end = np.array(places, np.int64)[matches["document"]].T
        is_in_core = (matches["start"] >= core_start) & (matches["start"] < core_end)
        self._keep_parts(matches[is_in_core], texts, places)
        is_kept = is_in_core & (matches["doubt"] != Doubt.PASSAGE_ONLY)  # a passage alone is no match of its item
        self._keep_excerpts(matches[is_kept], texts)

        placed = np.zeros(len(matches), PLACED_MATCH)
        for name in MEASURED_FIELDS:
            placed[name] = matches[name]
        placed["member"] = member
        placed["row"] = row
        placed["start"] += offset
        placed["end"] += offset
        placed = placed[is_kept]
        placed["document"], placed["key"] = self._keep_documents(matches[is_kept], texts, places, labels_of)
        self._packed_matches += placed.tobytes()
        return matches

    def _keep_documents(
        self, matches: Any, texts: Sequence[str], places: Sequence[_Place], labels_of: Callable[[int], Labels]
    ) -> tuple[list[int], list[str]]:
        """Keep the documents of some matches. Return the position of each match's document, and each match's key."""
        matched_texts = defaultdict(list)
        keys = []
        for document, start, end in matches[["document", "start", "end"]].tolist():
            matched_texts[document].append(texts[document][start:end])
            keys.append(key_of_text(matched_texts[document][-1]))
        positions = {document: position for position, document in enumerate(matched_texts, len(self._documents))}
        for document, its_texts in matched_texts.items():
            core = places[document].core_start, places[document].core_end
            described = Document(key_of_document(texts[document], core), labels_of(document))
            self._documents.append(without_matched_source(described, its_texts))
        return [positions[document] for document in matches["document"].tolist()], keys

    def _keep_excerpts(self, matches: Any, texts: Sequence[str]) -> None:
        """Cut out the text of the best of some matches, which are about to be appended to the packed ones."""
        first_position = len(self._packed_matches) // PLACED_MATCH.itemsize
        rows = matches[["document", "item", "start", "end", "doubt", "score", "answer_found", "solution_found"]]
        for position, (document, item, start, end, *merits) in enumerate(rows.tolist(), first_position):
            rank = rank_of(*merits)
            if self._excerpts.would_keep(item, rank):
                self._excerpts.add(item, rank, Excerpt(position, *_excerpt(texts[document], start, end)))

    def _keep_parts(self, matches: Any, texts: Sequence[str], places: Sequence[_Place]) -> None:
        """Keep the best place of each solution, passage and unused field that some matches show."""
        members = list(self._member_numbers)
        for part, is_shown in parts_shown(matches):
            for match in matches[is_shown]:
                place = places[match["document"]]
                find = part_find(part, match, members[place.member], place.row)
                if self._parts.offer(find):
                    find.before, find.text, find.after = _excerpt(texts[match["document"]], find.start, find.end)
                    find.start += place.offset
                    find.end += place.offset


def _excerpt(text: str, start: int, end: int) -> tuple[str, str, str]:
    """Return some text before a span, the span or the beginning of a very long one, and some text after that."""
    end = min(end, start + _MAX_EXCERPT_CHARACTERS)
    before = text[max(0, start - _SURROUNDING_CHARACTERS) : start]
    return before, text[start:end], text[end : end + _SURROUNDING_CHARACTERS]
