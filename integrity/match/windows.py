"""Cuts long documents into overlapping windows, so that memory does not grow with a document's length."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from integrity.native.jit import Array

# In characters of a string, and in bytes of a raw record. Neighbours overlap by more than any item's extent.
WINDOW_STEP = 1 << 19
_MARGIN = 1 << 16
WINDOW_LENGTH = WINDOW_STEP + 2 * _MARGIN
_BATCH_WINDOWS, _BATCH_CHARACTERS = 512, 4 * WINDOW_STEP


class WindowBatch(NamedTuple):
    """Windows that are matched together. Each field has one value a window."""

    texts: list[str]
    documents: Array
    offsets: Array  # in the document's characters
    are_last: Array


def record_windows(starts: Array, ends: Array) -> tuple[Array, Array, Array]:
    """For the windows of records that span these bytes: each one's record, start and end."""
    counts = np.maximum(1, (ends - starts + WINDOW_STEP - 1) // WINDOW_STEP)
    records = np.repeat(np.arange(len(starts)), counts)
    first_windows = np.cumsum(counts) - counts
    window_starts = starts[records] + (np.arange(len(records)) - first_windows[records]) * WINDOW_STEP
    return records, window_starts, np.minimum(ends[records], window_starts + WINDOW_LENGTH)


def window_batches(texts: Sequence[str]) -> Iterator[WindowBatch]:
    places: list[tuple[int, int]] = []
    characters = 0
    for document, text in enumerate(texts):
        for offset in range(0, max(1, len(text) - 2 * _MARGIN), WINDOW_STEP):
            places.append((document, offset))
            characters += min(len(text), WINDOW_STEP)
            if len(places) == _BATCH_WINDOWS or characters >= _BATCH_CHARACTERS:
                yield _batch(texts, places)
                places, characters = [], 0
    if places:
        yield _batch(texts, places)


def _batch(texts: Sequence[str], places: list[tuple[int, int]]) -> WindowBatch:
    documents, offsets = np.array(places).T
    return WindowBatch(
        texts=[texts[document][offset : offset + WINDOW_LENGTH] for document, offset in places],
        documents=documents,
        offsets=offsets,
        are_last=np.array([offset + WINDOW_LENGTH >= len(texts[document]) for document, offset in places]),
    )


def placed_in_documents(matches: Array, batch: WindowBatch) -> Array:
    """Move matches from their windows into their documents.

    One at a window's inner edge is dropped. It may be cut short, and it stands whole in the neighbouring window.
    """
    windows = matches["document"]
    clear_of_start = (batch.offsets[windows] == 0) | (matches["end"] > _MARGIN // 2)
    clear_of_end = batch.are_last[windows] | (matches["start"] < WINDOW_STEP + _MARGIN)
    placed = matches[clear_of_start & clear_of_end]
    offsets = batch.offsets[placed["document"]]
    placed["document"] = batch.documents[placed["document"]]
    placed["start"] += offsets
    placed["end"] += offsets
    return placed
