"""What a scan needs of a search for rewordings, and the passages that pass between them."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from corpora_adapters.shards import Piece
from integrity.audit.manifest import PLACES_PER_REWORDING, REWORDINGS_PER_ITEM
from integrity.similar.candidate import Candidate, Standing
from integrity.workflows.scan.documents import Document


class Passage(NamedTuple):
    """A shortlisted passage, and where it stands in the corpus."""

    item: int
    score: float  # the shortlist's
    shard: str  # in a worker, which knows its shard already, this is the name of the archive's member
    row: int
    start: int
    text: str
    document: Document = Document()
    standing: Standing = Standing()


class Rewording(NamedTuple):
    """A passage that is taken to restate its item."""

    passage: Passage
    similarity: float
    change: str  # such as "reworded" or "translated into German"


class Shortlister(Protocol):
    """Proposes passages for items. It is sent to every worker."""

    def __call__(self, texts: Sequence[str]) -> Iterator[Candidate]: ...


class RewordingSearch(Protocol):
    """One way to find rewordings."""

    identity: str  # all that its shortlist depends on, besides the items, the corpus and the code

    def log_forecast(self, pieces: Sequence[Piece], workers: int) -> None:
        """Say how long the search will take, with these pieces left to read."""

    def shortlister(self) -> Shortlister: ...

    def find(self, shortlist: Mapping[int, list[Passage]], flagged: Container[int], text_bytes: int) -> list[Rewording]:
        """Pick the rewordings, in the order of the items. `flagged` has the items that have a match already."""


def keep_best(best_by_item: dict[int, list[Passage]], passages: Iterable[Passage]) -> None:
    """Add passages to `best_by_item`, which holds each item's highest-scoring texts, best first.

    A text that stands in several places is kept with the first few of them, and does not crowd out other texts.
    """
    for passage in passages:
        best = best_by_item.setdefault(passage.item, [])
        if sum(kept.text == passage.text for kept in best) < PLACES_PER_REWORDING:
            best.append(passage)
            best.sort(key=lambda kept: -kept.score)
            texts = list(dict.fromkeys(kept.text for kept in best))
            if len(texts) > REWORDINGS_PER_ITEM:
                best[:] = [kept for kept in best if kept.text != texts[-1]]
