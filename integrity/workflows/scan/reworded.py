"""The steps that `scan --reworded` adds to a scan: gathering each item's best passages, and picking its rewording.

How passages are shortlisted and scored is in `integrity.similar`.
"""

import logging
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from integrity.benchmark.item import Item
from integrity.similar.rewordings import PASSAGES_PER_QUESTION, compared_text, seconds_per_text, similarities
from integrity.workflows.scan.documents import Document

if TYPE_CHECKING:
    from integrity.similar.shortlist import Shortlister

logger = logging.getLogger(__name__)

_SHORTLISTED_BYTES_PER_SECOND = 1.5e6  # of corpus on one core, roughly


class Passage(NamedTuple):
    """A shortlisted passage, and where it stands in the corpus."""

    item: int
    score: float  # the shortlist's, from shared words
    shard: str  # in a worker, which knows its shard already, this is the name of the archive's member
    row: int
    start: int
    text: str
    document: Document = Document()


def prepare_shortlister(model: str, items: Sequence[Item], corpus_bytes: int) -> "Shortlister":
    """Build the shortlister for the items, and log how long the search will take.

    The model is loaded now, so that a wrong name is refused before the corpus is read.
    """
    from integrity.similar.shortlist import Shortlister  # imports scipy, which other scans need not wait for

    questions = [compared_text(item) for item in items]
    _log_forecast(model, questions, corpus_bytes)
    return Shortlister(questions, PASSAGES_PER_QUESTION)


def _log_forecast(model: str, questions: Sequence[str], corpus_bytes: int) -> None:
    most_texts = len(questions) * (1 + PASSAGES_PER_QUESTION)
    seconds = seconds_per_text(model, questions) * most_texts + corpus_bytes / _SHORTLISTED_BYTES_PER_SECOND
    logger.info(
        f"Rewordings: comparing up to {most_texts:,} texts with {model} should take at most about "
        f"{seconds / 60 + 0.5:.0f} min."
    )


def keep_best(best_by_item: dict[int, list[Passage]], passages: Iterable[Passage]) -> None:
    """Add passages to `best_by_item`, which holds each item's highest-scoring distinct passages, best first."""
    for passage in passages:
        best = best_by_item.setdefault(passage.item, [])
        if all(kept.text != passage.text for kept in best):
            best.append(passage)
            best.sort(key=lambda kept: -kept.score)
            del best[PASSAGES_PER_QUESTION:]


def find_rewordings(
    best_by_item: dict[int, list[Passage]], items: Sequence[Item], model: str, least_similarity: float
) -> list[tuple[Passage, float]]:
    """Each item's closest passage and their similarity, where that is high enough, in the order of the items."""
    shortlists = [
        (compared_text(items[item]), [passage.text for passage in passages]) for item, passages in best_by_item.items()
    ]
    rewordings = []
    for passages, scores in zip(best_by_item.values(), similarities(model, shortlists), strict=True):
        highest = max(scores)
        if highest >= least_similarity:
            rewordings.append((passages[scores.index(highest)], round(highest, 4)))
    return sorted(rewordings, key=lambda rewording: rewording[0].item)
