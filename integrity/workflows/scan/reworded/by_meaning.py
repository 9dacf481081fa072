"""The default search of `--reworded`: a shortlist that needs no shared words, and a calibrated verdict."""

import contextlib
import itertools
import logging
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from corpora_adapters.shards import Piece
from integrity.audit.layout import REWORDINGS_JOURNAL
from integrity.audit.manifest import REWORDINGS_PER_ITEM
from integrity.benchmark.item import Item
from integrity.files import compact_json
from integrity.models.embedding import Embedder
from integrity.native.cache import source_digest
from integrity.progress import tracked
from integrity.run.journal import Journal, key_of
from integrity.similar.meaning.changes import describe_change
from integrity.similar.meaning.cosines import Cosines, Pair
from integrity.similar.meaning.evidence import COMPARED_RIVALS, TextEvidence, is_copied, text_evidence
from integrity.similar.meaning.lexicon import Lexicon, scripts_of
from integrity.similar.meaning.odds import is_worth_embedding, log_odds
from integrity.similar.meaning.shortlist import Shortlister
from integrity.similar.meaning.terms import Terms
from integrity.similar.meaning.views import views_of
from integrity.version import VERSION
from integrity.workflows.scan.request import DEFAULT_EMBEDDING_MODEL
from integrity.workflows.scan.reworded import forecast
from integrity.workflows.scan.reworded.interface import Passage, Rewording

logger = logging.getLogger(__name__)

_SHORTLISTED_BYTES_PER_SECOND = 0.9e6  # of text on one core, roughly, for a few thousand views
_VIEWS_THAT_HALVE_THE_SPEED = 15_000
_PAIRS_PER_STEP = 128  # These are embedded together, and then saved.


class _Examined(NamedTuple):
    """A shortlisted passage that the model is to look at."""

    passage: Passage
    evidence: TextEvidence
    pair: Pair


class SearchByMeaning:
    """A `RewordingSearch` that finds each item's best few rewordings, translations and rewrites."""

    def __init__(self, model: str, items: Sequence[Item], output: Path) -> None:
        self._model = model
        self._items = items
        self._views = views_of(items)
        self._journal_path = output / REWORDINGS_JOURNAL
        self._loaded: Embedder | None = None
        self.identity = self._embedder.identity
        if model != DEFAULT_EMBEDDING_MODEL:
            logger.warning(
                f"The threshold for rewordings was calibrated with {DEFAULT_EMBEDDING_MODEL}. "
                f"With {model}, the share of false flags may differ."
            )

    @property
    def _embedder(self) -> Embedder:
        self._loaded = self._loaded or Embedder(self._model, prefers_onnx=False)
        return self._loaded

    def shortlister(self) -> Shortlister:
        table, tokenizer = self._embedder.input_table(), self._embedder.tokenizer_definition
        scripts = scripts_of(self._embedder.vocabulary())
        self._loaded = None  # Every forked worker would carry the model along.
        return Shortlister(self._views, Terms(self._views, tokenizer, scripts), Lexicon(table, scripts))

    def log_forecast(self, pieces: Sequence[Piece], workers: int) -> None:
        speed = _SHORTLISTED_BYTES_PER_SECOND / (1 + len(self._views) / _VIEWS_THAT_HALVE_THE_SPEED)
        texts = len(self._views) + REWORDINGS_PER_ITEM * len(self._items)
        model_seconds = texts * forecast.seconds_per_text(self._embedder, [view.text for view in self._views])
        model = f"{self._model} {self._embedder.place}"
        forecast.log_forecast(pieces, forecast.seconds_to_read(pieces, workers, speed), texts, model, model_seconds)

    def find(self, shortlist: Mapping[int, list[Passage]], flagged: Container[int], text_bytes: int) -> list[Rewording]:
        passages = itertools.chain.from_iterable(shortlist[item] for item in sorted(shortlist))
        examined = list(self._worth_embedding(passages, text_bytes))
        cosines = self._cosines(list(dict.fromkeys(each.pair for each in examined)))
        rewordings = []
        for passage, evidence, pair in examined:
            cosine, *rival_cosines = cosines[pair]
            if log_odds(evidence, cosine, rival_cosines, text_bytes) >= 0:
                rewordings.append(Rewording(passage, cosine, describe_change(pair.views[0], pair.passage)))
        return rewordings

    def _worth_embedding(self, passages: Iterator[Passage], text_bytes: int) -> Iterator[_Examined]:
        for passage in passages:
            item, standing = self._items[passage.item], passage.standing
            view = self._views[standing.view]
            if is_copied(item, view, passage.text):
                continue
            evidence = text_evidence(item, view, passage.text, standing.overlap)
            if is_worth_embedding(evidence, text_bytes):
                rivals = [self._views[rival].text for rival in standing.rivals[:COMPARED_RIVALS]]
                yield _Examined(passage, evidence, Pair(passage.text, (view.text, *rivals)))

    def _cosines(self, pairs: Sequence[Pair]) -> dict[Pair, list[float]]:
        """Measure the pairs that an earlier run has not, and save them as they are done."""
        code = (VERSION, source_digest(), self.identity)
        keys = {pair: key_of(code, pair) for pair in pairs}
        with contextlib.closing(Journal(self._journal_path)) as journal:
            if left := [pair for pair in pairs if keys[pair] not in journal]:
                cosines = Cosines(self._embedder)
                with tracked("Comparing meanings", len(left), "pair") as advance:
                    for first in range(0, len(left), _PAIRS_PER_STEP):
                        step = left[first : first + _PAIRS_PER_STEP]
                        for pair, measured in zip(step, cosines.of(step), strict=True):
                            journal.add(keys[pair], compact_json(measured))
                        advance(len(step))
            saved = {pair: msgspec.json.decode(journal[key], type=list[float]) for pair, key in keys.items()}
            journal.keep_only(keys.values())
        return saved
