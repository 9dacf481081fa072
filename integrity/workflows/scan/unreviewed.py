"""Makes sure that the evidence of a reviewed item shows a match which its reviewer has not seen, if it has one.

Its best excerpts may all be of documents that were cleared. Shown those alone, a reviewer would clear the item again,
and with it the document that reopened it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from integrity.audit import tables
from integrity.audit.decision_keys import item_key
from integrity.audit.decisions.decision import WITHDRAWN, Decision
from integrity.benchmark.item import Item
from integrity.workflows.scan.excerpts import EXCERPTS_PER_ITEM, Rank, rank_of

_NO_TEXT = {"before": "", "text": "", "after": ""}
_PLACE = ("shard", "row", "start", "end")


class UnreviewedExcerpts:
    """For each reviewed item, its best match in a document that no decision about the item names."""

    def __init__(self, items: Sequence[Item], decisions: Iterable[Decision]) -> None:
        self._reviewed_documents = _reviewed_documents(items, decisions)
        self._best: dict[int, tuple[tuple[Rank, bool], dict[str, Any]]] = {}

    def is_reviewed(self, item: int) -> bool:
        return item in self._reviewed_documents

    def offer(self, excerpt: dict[str, Any]) -> None:
        """Consider a row of excerpts.parquet. Of two that rank alike, one with its text is kept."""
        item = excerpt["item"]
        if not self._is_unreviewed(item, excerpt["document_key"]):
            return
        rank = rank_of(bool(excerpt["doubt"]), excerpt["score"], excerpt["answer_found"], excerpt["solution_found"])
        precedence = rank, bool(excerpt["text"])
        if item not in self._best or precedence > self._best[item][0]:
            self._best[item] = precedence, excerpt

    def offer_places(self, matches: tables.Columns) -> None:
        """Consider matches without their text, since a piece's own excerpts may all be of reviewed documents too."""
        if not self._reviewed_documents:
            return
        for position, (item, key) in enumerate(zip(matches["item"], matches["document_key"], strict=True)):
            if self._is_unreviewed(item, key):
                self.offer({name: values[position] for name, values in matches.items()} | _NO_TEXT)

    def among(self, excerpts: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        """Yield the best excerpts, in which an item's last gives way to its unreviewed match if that is missing."""
        for item, group in groupby(excerpts, key=lambda excerpt: excerpt["item"]):
            kept = list(group)
            if item in self._best:
                _, unreviewed = self._best[item]
                if _place_of(unreviewed) not in map(_place_of, kept):
                    kept = [*kept[: EXCERPTS_PER_ITEM - 1], unreviewed]
            yield from kept

    def _is_unreviewed(self, item: int, document_key: str | None) -> bool:
        return self.is_reviewed(item) and document_key not in self._reviewed_documents[item]


def _place_of(excerpt: Mapping[str, Any]) -> list[Any]:
    return [excerpt[name] for name in _PLACE]


def _reviewed_documents(items: Sequence[Item], decisions: Iterable[Decision]) -> dict[int, set[str]]:
    """Return the keys of the documents that each item was reviewed in, for the items that have any."""
    by_item_key: defaultdict[str, set[str]] = defaultdict(set)
    for decision in decisions:
        if decision.item_key and decision.verdict != WITHDRAWN:
            by_item_key[decision.item_key].update(filter(None, [decision.document_key, *(decision.seen or ())]))
    if not by_item_key:
        return {}
    keys = (
        item_key({"question": item.question, "context": item.context, "answer": item.answer, "choices": item.choices})
        for item in items
    )
    return {row: by_item_key[key] for row, key in enumerate(keys) if key in by_item_key}
