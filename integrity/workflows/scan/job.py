"""The body of a scan's tasks: it reads one piece of the corpus and returns its findings, wherever it runs."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from corpora_adapters.account import ReadAccount
from corpora_adapters.batch import Batch
from corpora_adapters.labels import Labeller
from corpora_adapters.shards import Piece
from corpora_adapters.token_ids.decode import Tokenizer
from integrity.files import compact_json, printable
from integrity.match.matcher import Matcher, PreparedSearch
from integrity.overlap_rules.counter import OverlapCounter, Targets
from integrity.progress import Advance
from integrity.run.threads import for_each_batch
from integrity.workflows.reading import reader_of
from integrity.workflows.scan.collector import Collector
from integrity.workflows.scan.documents import document_at, without_matched_source
from integrity.workflows.scan.findings import Findings
from integrity.workflows.scan.reworded.interface import Passage, Shortlister, keep_best
from integrity.workflows.scan.spans.neighbours import Neighbours
from integrity.workflows.scan.spans.settled import without_settled


class Task(NamedTuple):
    """A piece to search."""

    piece: Piece
    rows: dict[str, list[int]] | None = None
    """If a saved index has ruled out all other documents, the rows to read back from each member, in order."""


@dataclass(kw_only=True)
class Job:
    """What every task of a scan searches for. Each worker gets a copy, and builds its matcher at its first task."""

    prepared: PreparedSearch
    text_fields: tuple[str, ...]
    labeller: Labeller
    rule_targets: Targets | None  # with --rules
    shortlister: Shortlister | None = None  # with --reworded
    tokenizer: Tokenizer | None = None  # with --tokenizer
    documents: Any  # the corpus, if it is in memory

    def __getstate__(self) -> dict[str, Any]:
        """Leave out what cannot be sent to a worker: the cached matcher and counter, and a corpus in memory."""
        return {field.name: getattr(self, field.name) for field in fields(self)} | {"documents": None}

    @functools.cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.prepared)

    @functools.cached_property
    def _overlap_counter(self) -> OverlapCounter | None:
        return OverlapCounter(self.rule_targets) if self.rule_targets else None

    def __call__(self, task: Task, advance: Advance) -> bytes:
        """Return the piece's `Findings` as JSON, which goes into the journal as it is."""
        reader = reader_of(task.piece, self.text_fields, advance, self.documents, self.tokenizer, self.labeller)
        if task.rows is None:
            return compact_json(self._search(reader, reader.account, task.piece))
        return compact_json(self._read_back(reader, reader.account, task.rows))

    def _search(self, batches: Iterable[Batch], read_account: ReadAccount, piece: Piece) -> Findings:
        """Search every document of a piece."""
        collector = Collector(self._matcher, self.labeller)
        neighbours = Neighbours(
            self._matcher, self.labeller, collector.add_spanning, keeps_edges=piece.span is not None
        )
        shortlist: dict[int, list[Passage]] = {}

        def record(batch: Batch, screened: tuple[list[int], Any]) -> None:
            documents, traces = screened
            neighbours.add(batch, _collect(collector, batch, documents, traces))
            if not (self._overlap_counter or self.shortlister):
                return
            # These two need the text of every document, which costs far more than the screen does.
            texts = [batch.text(document) for document in range(len(batch.rows))]
            if self._overlap_counter:
                self._overlap_counter.add(texts)
            if self.shortlister:
                keep_best(shortlist, _shortlisted_passages(self.shortlister, batch, texts, self.labeller))

        for_each_batch(
            batches,
            size_of=lambda batch: len(batch.data),
            examine=functools.partial(_screen, self._matcher),
            new_examiner=lambda: functools.partial(_screen, Matcher(self.prepared)),
            record=record,
        )
        head, tail = neighbours.close()
        findings = collector.findings(read_account)
        findings.head, findings.tail = head, tail
        if self._overlap_counter:
            findings.rules = self._overlap_counter.take()
        findings.shortlist = [passage for passages in shortlist.values() for passage in passages]
        return findings

    def _read_back(self, batches: Iterable[Batch], read_account: ReadAccount, rows: dict[str, list[int]]) -> Findings:
        """Search only the rows that an index pointed to. The read account covers only as much as had to be read."""
        collector = Collector(self._matcher, self.labeller)
        wanted = {member: np.array(member_rows) for member, member_rows in rows.items()}
        not_seen = {member: set(member_rows) for member, member_rows in rows.items()}
        for batch in batches:
            member = printable(batch.member)  # as the index stores its name
            if member not in wanted or not len(batch.rows):
                continue
            documents = _positions_among(batch.rows, wanted[member])
            if len(documents):
                not_seen[member].difference_update(batch.rows[documents].tolist())
                for passed in self._matcher.screen(batch.data, batch.starts[documents], batch.ends[documents]):
                    collector.add(batch, documents[passed])
            is_plain_file = not batch.member and len(wanted) == 1
            if is_plain_file and batch.rows[-1] > wanted[member][-1]:
                break

        for member, missing_rows in not_seen.items():
            if missing_rows and not read_account.unread:
                reason = "is in the index, but was not found again; scan the file itself"
                read_account.add_fault(member, min(missing_rows), reason)
        return collector.findings(read_account)


def _screen(matcher: Matcher, batch: Batch) -> tuple[list[int], Any]:
    return matcher.screen_and_trace(batch.data, batch.starts, batch.ends)


def _collect(collector: Collector, batch: Batch, documents: list[int], traces: Any) -> Any:
    """Hand on the documents that passed the screen, and return the traces that their matches do not explain."""
    if np.isin(traces["segment"], documents).any():
        return without_settled(traces, documents, *collector.measure_now(batch, documents))
    for document in documents:
        collector.add(batch, document)
    return traces


def _positions_among(rows: Any, sorted_wanted: Any) -> Any:
    """Return the positions of those `rows` that are wanted. Unlike `np.isin`, this does not sort for every batch."""
    nearest = np.minimum(sorted_wanted.searchsorted(rows), len(sorted_wanted) - 1)
    return np.flatnonzero(sorted_wanted[nearest] == rows)


def _shortlisted_passages(
    shortlister: Shortlister, batch: Batch, texts: Sequence[str], labeller: Labeller
) -> Iterator[Passage]:
    """Yield the passages of a batch that may reword an item."""
    core_start, core_end = batch.core
    described = functools.cache(lambda document: document_at(batch, document, texts[document], labeller))
    for item, score, document, start, end, standing in shortlister(texts):
        if core_start <= start < core_end:
            yield Passage(
                item=item,
                score=score,
                shard=batch.member,
                row=int(batch.rows[document]),
                start=batch.offset + start,
                text=texts[document][start:end],
                document=without_matched_source(described(document), [texts[document][start:end]]),
                standing=standing,
            )
