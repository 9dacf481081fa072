"""Looks a scan's items up in a hosted index, and judges the fetched documents as those of any other corpus."""

import contextlib
import functools
import logging
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence

import msgspec

from corpora_adapters.account import ReadAccount
from corpora_adapters.batch import from_texts
from corpora_adapters.labels import Labeller
from corpora_adapters.shards import Piece, Shard
from integrity.audit.shards import HOSTED_FORMAT
from integrity.benchmark.item import Item
from integrity.formatting import count
from integrity.hosted.client import Client, Document, NotSavedError
from integrity.hosted.connection import Connection
from integrity.hosted.lookup import Outcome, Shown, look_up
from integrity.match.judge.doubts import Doubt
from integrity.match.matcher import Matcher, PreparedSearch
from integrity.match.policy import CONTAMINATED_SCORE
from integrity.progress import tracked
from integrity.reporting.wording import hosted as wording
from integrity.run.journal import Journal
from integrity.run.ledger import CHECKPOINTS
from integrity.workflows.scan.collector import Collector
from integrity.workflows.scan.findings import Findings, rank_of_record
from integrity.workflows.scan.hosted_plan import HostedCorpus
from integrity.workflows.scan.plan import Plan

logger = logging.getLogger(__name__)

_JOURNAL_OF_REPLIES = "hosted.jsonl"


@contextlib.contextmanager
def open_searches(plan: Plan, prepared: PreparedSearch) -> Iterator[list["HostedSearch"]]:
    """Make ready the search of each hosted index. The caller must hold the output folder's lock."""
    matcher = Matcher(prepared)
    labeller = Labeller(plan.request.keep_fields)
    with contextlib.closing(Journal(plan.request.output / CHECKPOINTS / _JOURNAL_OF_REPLIES)) as journal:
        searches = [HostedSearch(corpus, plan.items, matcher, labeller, journal) for corpus in plan.hosted]
        for search in searches:
            search.begin(skipped_items=prepared.unchecked)
        yield searches


class HostedSearch:
    """The search of one hosted index."""

    def __init__(
        self, corpus: HostedCorpus, items: Sequence[Item], matcher: Matcher, labeller: Labeller, journal: Journal
    ) -> None:
        self._corpus = corpus
        self._items = items
        self._matcher = matcher
        self._labeller = labeller
        self._journal = journal
        self._connection = Connection(corpus.index)
        self._outcomes: dict[int, Outcome] = {}
        self._items_left: list[int] = []

    def begin(self, skipped_items: Container[int]) -> None:
        """Take what saved replies settle. For the rest, say how long it will take and check that the index exists.

        `skipped_items` are those that no copy could identify, of which nothing is sent.
        """
        index = self._corpus.index
        saved_replies = Client(index, self._journal, connection=None)
        for item in range(len(self._items)):
            if item in skipped_items:
                continue
            try:
                self._look_up(item, saved_replies)
            except NotSavedError:
                self._items_left.append(item)
        if resumed := sum(bool(self._corpus.phrases[item].needed) for item in self._outcomes):
            logger.info(f"{index.name}: the replies for {count(resumed, 'item')} are saved from an earlier run.")
        if self._items_left:
            logger.info(wording.disclosure(index.address))
            logger.info(f"{self._corpus.forecast(self._items_left)} If it is stopped, the same command resumes it.")
            self._connection.greet()

    def run(self) -> None:
        """Look up the items that are left. Once the server has been given up, they fail without a request."""
        client = Client(self._corpus.index, self._journal, self._connection)
        with tracked("Looking up", len(self._items_left), counted="item") as advance:
            for item in self._items_left:
                self._look_up(item, client)
                advance(1)
        if self._connection.why_given_up:
            logger.warning(f"{self._corpus.index.name}: stopped early, since {self._connection.why_given_up}.")

    @property
    def unchecked(self) -> dict[int, str]:
        """The items that the index can neither show nor clear, and why."""
        return {item: outcome.gap.value for item, outcome in self._outcomes.items() if outcome.gap}

    def findings(self) -> tuple[Piece, Findings]:
        """Judge the fetched documents against all items. The index stands as one shard, and its files as members."""
        fetched = {document for outcome in self._outcomes.values() for document in outcome.documents}
        documents = sorted(fetched, key=lambda document: (document.file, document.row, document.text, document.fields))
        collector = Collector(self._matcher, self._labeller)
        for document in documents:
            record = msgspec.json.decode(document.fields)
            collector.add(from_texts([document.text], [document.row], document.file, [record]), 0)
        name = self._corpus.index.name
        shard = Shard(name=name, location=name, size=None, identity="", corpus=self._corpus.number, relative=name)
        return Piece(shard), _without_repeats(collector.findings(self._read_account(documents)))

    def _look_up(self, item: int, client: Client) -> None:
        self._outcomes[item] = look_up(self._corpus.phrases[item], client, functools.partial(self._judge, item))

    def _judge(self, item: int, text: str) -> Shown:
        matches, _ = self._matcher.match([text])
        is_leak = (matches["doubt"] == Doubt.NONE) & (matches["score"] >= CONTAMINATED_SCORE)
        leaks = matches[is_leak & (matches["item"] == item)]
        if not len(leaks):
            return Shown.NO_LEAK
        lacks_answer = self._items[item].answer and not leaks["answer_found"].any()
        return Shown.LEAK_WITHOUT_ANSWER if lacks_answer else Shown.WHOLE_LEAK

    def _read_account(self, documents: Iterable[Document]) -> ReadAccount:
        sizes = {(document.file, document.row): len(document.text.encode()) for document in documents}
        account = ReadAccount(format=HOSTED_FORMAT, documents=len(sizes), bytes=sum(sizes.values()))
        failures = Counter(outcome.failure for outcome in self._outcomes.values() if outcome.failure)
        if failures:
            reason = self._connection.why_given_up or failures.most_common(1)[0][0]
            account.add_fault("", None, f"the look-up of {count(failures.total(), 'item')} failed: {reason}")
        return account


def _without_repeats(findings: Findings) -> Findings:
    """Keep an item's best match in each document, since the stretches fetched from a long one may overlap."""
    matches = findings.matches
    excerpts = {excerpt.match: excerpt for excerpt in findings.excerpts}
    weakest_first = sorted(range(len(matches)), key=lambda match: (rank_of_record(matches[match]), match in excerpts))
    best = {matches[["member", "row", "item"]][match].item(): match for match in weakest_first}
    kept = [best[place] for place in sorted(best)]
    kept_excerpts = [
        msgspec.structs.replace(excerpts[match], match=position)
        for position, match in enumerate(kept)
        if match in excerpts
    ]
    return msgspec.structs.replace(findings, packed=matches[kept].tobytes(), excerpts=kept_excerpts)
