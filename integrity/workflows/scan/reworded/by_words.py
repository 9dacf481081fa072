"""The search of `--similarity` and of models in ONNX form: passages that share rare words, and a fixed threshold."""

from collections.abc import Container, Mapping, Sequence

from corpora_adapters.shards import Piece
from integrity.benchmark.item import Item
from integrity.models.embedding import Embedder
from integrity.similar.rewordings import PASSAGES_PER_QUESTION, compared_text, similarities
from integrity.similar.shortlist import Shortlister
from integrity.workflows.scan.reworded import forecast
from integrity.workflows.scan.reworded.interface import Passage, Rewording

_SHORTLISTED_BYTES_PER_SECOND = 1.5e6  # of text on one core, roughly


class SearchByWords:
    """A `RewordingSearch` that finds at most one rewording for each item that would otherwise be clean."""

    identity = "words"

    def __init__(self, model: str, least_similarity: float, items: Sequence[Item]) -> None:
        self._model = model
        self._least_similarity = least_similarity
        self._questions = [compared_text(item) for item in items]
        self._seconds_per_text = forecast.seconds_per_text(Embedder(model), self._questions)

    def log_forecast(self, pieces: Sequence[Piece], workers: int) -> None:
        reading_seconds = forecast.seconds_to_read(pieces, workers, _SHORTLISTED_BYTES_PER_SECOND)
        model_seconds = len(self._questions) * (1 + PASSAGES_PER_QUESTION) * self._seconds_per_text
        forecast.log_forecast(pieces, reading_seconds, self._model, model_seconds, model_seconds)

    def shortlister(self) -> Shortlister:
        return Shortlister(self._questions, PASSAGES_PER_QUESTION)

    def find(self, shortlist: Mapping[int, list[Passage]], flagged: Container[int], text_bytes: int) -> list[Rewording]:
        distinct = [_best_distinct(shortlist[item]) for item in sorted(shortlist) if item not in flagged]
        texts = [(self._questions[passages[0].item], [passage.text for passage in passages]) for passages in distinct]
        rewordings = []
        for passages, scores in zip(distinct, similarities(self._model, texts), strict=True):
            highest = max(scores)
            if highest >= self._least_similarity:
                rewordings.append(Rewording(passages[scores.index(highest)], round(highest, 4), "reworded"))
        return rewordings


def _best_distinct(passages: Sequence[Passage]) -> list[Passage]:
    firsts: dict[str, Passage] = {}
    for passage in passages:
        firsts.setdefault(passage.text, passage)
    return list(firsts.values())[:PASSAGES_PER_QUESTION]
