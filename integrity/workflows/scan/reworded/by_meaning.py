"""The default search of `--reworded`: a shortlist that needs no shared words, and a calibrated verdict."""

import contextlib
import gc
import itertools
import logging
from collections.abc import Container, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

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
from integrity.similar.meaning.alignments import Alignments
from integrity.similar.meaning.changes import describe_change
from integrity.similar.meaning.cosines import Cosines, Pair
from integrity.similar.meaning.evidence import TextEvidence, can_be_reworded, is_copied, text_evidence
from integrity.similar.meaning.lexicon import Lexicon, scripts_of
from integrity.similar.meaning.odds import COMPARED_RIVALS, log_odds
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
_USUAL_TEXTS_PER_ITEM = 0.75  # Most pairs are dropped unembedded. This was measured on 83 MB, and twice it on 8 MB.
_PAIRS_PER_STEP = 128  # These are embedded together, and then saved.


class _Examined(NamedTuple):
    """A shortlisted passage, and what can be told of it without the model."""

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
        gc.collect()
        return Shortlister(self._views, Terms(self._views, tokenizer, scripts), Lexicon(table, scripts))

    def log_forecast(self, pieces: Sequence[Piece], workers: int) -> None:
        speed = _SHORTLISTED_BYTES_PER_SECOND / (1 + len(self._views) / _VIEWS_THAT_HALVE_THE_SPEED)
        seconds_per_text = forecast.seconds_per_text(self._embedder, [view.text for view in self._views])
        forecast.log_forecast(
            pieces,
            forecast.seconds_to_read(pieces, workers, speed),
            f"{self._model} {self._embedder.place}",
            usual_seconds=seconds_per_text * _USUAL_TEXTS_PER_ITEM * len(self._items),
            most_seconds=seconds_per_text * (len(self._views) + REWORDINGS_PER_ITEM * len(self._items)),
        )

    def find(self, shortlist: Mapping[int, list[Passage]], flagged: Container[int], text_bytes: int) -> list[Rewording]:
        passages = itertools.chain.from_iterable(shortlist[item] for item in sorted(shortlist))
        # Each step costs more for a pair than the one before, and looks only at the pairs that could still pass.
        left = [each for each in self._examine(passages) if log_odds(each.evidence, text_bytes) >= 0]
        with contextlib.closing(Journal(self._journal_path)) as journal:
            used_keys: list[str] = []
            cosines = self._measure(Cosines, "Comparing meanings", left, journal, used_keys)
            left = [each for each in left if log_odds(each.evidence, text_bytes, cosines[each.pair]) >= 0]
            alignments = self._measure(Alignments, "Comparing word by word", left, journal, used_keys)
            journal.keep_only(used_keys)
        return [
            Rewording(passage, cosines[pair][0], describe_change(pair.views[0], pair.passage))
            for passage, evidence, pair in left
            if log_odds(evidence, text_bytes, cosines[pair], alignments[pair]) >= 0
        ]

    def _examine(self, passages: Iterator[Passage]) -> Iterator[_Examined]:
        for passage in passages:
            item, standing = self._items[passage.item], passage.standing
            view = self._views[standing.view]
            if can_be_reworded(view) and not is_copied(item, view, passage.text):
                rivals = [self._views[rival].text for rival in standing.rivals[:COMPARED_RIVALS]]
                evidence = text_evidence(item, view, passage.text, standing.overlap)
                yield _Examined(passage, evidence, Pair(passage.text, (view.text, *rivals)))

    def _measure(
        self,
        kind: type[Cosines | Alignments],
        action: str,
        examined: Sequence[_Examined],
        journal: Journal,
        used_keys: list[str],
    ) -> dict[Pair, Any]:
        """Measure the pairs that an earlier run has not, save them as they are done, and add their keys to the list."""
        code = (VERSION, source_digest(), self.identity, kind.__name__)
        keys = {each.pair: key_of(code, each.pair) for each in examined}
        used_keys += keys.values()
        if left := [pair for pair, key in keys.items() if key not in journal]:
            measurer = kind(self._embedder)
            with tracked(action, len(left), "pair") as advance:
                for first in range(0, len(left), _PAIRS_PER_STEP):
                    step = left[first : first + _PAIRS_PER_STEP]
                    for pair, measured in zip(step, measurer.of(step), strict=True):
                        journal.add(keys[pair], compact_json(measured))
                    advance(len(step))
        return {pair: msgspec.json.decode(journal[key]) for pair, key in keys.items()}
