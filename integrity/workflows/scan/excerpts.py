"""Keeps each item's best few matches. A worker does so for its piece, and the merge again for the whole corpus."""

from collections.abc import Iterator
from typing import Generic, TypeVar

EXCERPTS_PER_ITEM = 3

Rank = tuple[bool, float, bool, bool]
ExcerptT = TypeVar("ExcerptT")


def rank_of(doubt: int, score: float, answer_found: bool, solution_found: bool) -> Rank:
    """Rank a match as evidence: by having no doubt, then by its score, and then by having the answer and the solution.

    So at every threshold, a match that contaminates ranks above all others, even above a whole solution alone.
    """
    return not doubt, float(score), bool(answer_found), bool(solution_found)


class BestExcerpts(Generic[ExcerptT]):
    """The excerpts of the highest rank for each item. Of two that rank alike, the earlier is kept."""

    def __init__(self) -> None:
        self._by_item: dict[int, list[tuple[Rank, ExcerptT]]] = {}

    def __contains__(self, item: object) -> bool:
        return item in self._by_item

    def __iter__(self) -> Iterator[ExcerptT]:
        """Yield the excerpts in the order of their items, each item's best first."""
        for item in sorted(self._by_item):
            for _, excerpt in self._by_item[item]:
                yield excerpt

    def would_keep(self, item: int, rank: Rank) -> bool:
        """Tell whether an excerpt is worth making. An item can have millions of matches, and few of them are."""
        kept = self._by_item.get(item, [])
        return len(kept) < EXCERPTS_PER_ITEM or rank > kept[-1][0]

    def add(self, item: int, rank: Rank, excerpt: ExcerptT) -> None:
        kept = self._by_item.setdefault(item, [])
        kept.append((rank, excerpt))
        kept.sort(key=lambda ranked: ranked[0], reverse=True)
        del kept[EXCERPTS_PER_ITEM:]
