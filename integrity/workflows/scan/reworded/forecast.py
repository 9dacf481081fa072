"""Says beforehand how long a search for rewordings will take."""

import logging
import time
from collections.abc import Sequence

from corpora_adapters import compression
from corpora_adapters.shards import Piece
from integrity.models.embedding import Embedder

logger = logging.getLogger(__name__)

_TIMED_TEXTS = 24
_COMPRESSED_SUFFIXES = (*compression.SUFFIXES, ".parquet", ".zip")
_USUAL_COMPRESSION = 5  # bytes of text in a byte of such a file, roughly
_LONGEST_TIME_IN_MINUTES = 120  # A longer one is given in hours.


def seconds_per_text(embedder: Embedder, texts: Sequence[str]) -> float:
    """Time a model on an even sample of some texts."""
    sample = texts[:: max(1, len(texts) // _TIMED_TEXTS)]
    embedder.embed(sample[:1])  # The first call loads the weights, which would be taken for the model's speed.
    started = time.perf_counter()
    embedder.embed(sample)
    return (time.perf_counter() - started) / max(1, len(sample))


def seconds_to_read(pieces: Sequence[Piece], workers: int, bytes_per_second: float) -> float:
    """Estimate the time that the shortlist takes, from the bytes of text that one worker reads in a second."""
    sizes = [
        piece.size * (_USUAL_COMPRESSION if piece.shard.name.lower().endswith(_COMPRESSED_SUFFIXES) else 1)
        for piece in pieces
    ]
    return max([sum(sizes) / workers, *sizes]) / bytes_per_second


def log_forecast(
    pieces: Sequence[Piece], reading_seconds: float, model: str, usual_seconds: float, most_seconds: float
) -> None:
    """Log the time of both steps. `model` says which model runs where, and the last two are its times."""
    reading = f", after about {_duration(reading_seconds)} of reading the corpus" if pieces else ""
    if any(piece.shard.size is None for piece in pieces):
        reading = ", after reading a corpus whose size is not known"
    usual, most = _duration(usual_seconds), _duration(most_seconds)
    at_worst = "" if most == usual else f" If most items have many look-alikes there, it may take {most}."
    logger.info(f"Rewordings: comparing with {model} should take about {usual}{reading}.{at_worst}")


def _duration(seconds: float) -> str:
    minutes = max(1, round(seconds / 60))
    return f"{minutes} min" if minutes <= _LONGEST_TIME_IN_MINUTES else f"{minutes / 60:,.0f} hours"
