"""Flat arrays of token ids, in `.npy` and `.bin` files: one document from each separator to the next."""

import sys
from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from operator import itemgetter

import numpy as np

from corpora_adapters.account import NoText
from corpora_adapters.batch import Batch, Positions, batched
from corpora_adapters.errors import UnreadableError
from corpora_adapters.formats import plaintext
from corpora_adapters.source import Source
from corpora_adapters.stream import Stream
from corpora_adapters.token_ids import layouts
from corpora_adapters.token_ids.decode import NEEDS_TOKENIZER, Decoding, Ids, Tokenizer
from corpora_adapters.token_ids.layouts import Layout

SPLITS = True
BLOCK_IDS = 1 << 18  # What is read and decoded at a time. A longer document is searched in stretches.
_CONTEXT_IDS = 8  # A token's text depends on those before it: they hold the start of a character, or bring a space.
_BYTE_ORDER_ADVICE = "if the file is big-endian, save it with `numpy.save`, which records that"


def read(source: Source) -> Iterator[Batch]:
    head = source.stream.head()
    if head.startswith(layouts.MEGATRON_SIGNATURE):
        source.account.explain_no_text(NoText.SIDE_CAR)
        return
    layout = layouts.layout_of(head, source.path)
    tokenizer = source.reading.tokenizer
    if not tokenizer:
        raise UnreadableError(NEEDS_TOKENIZER)
    decoding = Decoding(tokenizer, _BYTE_ORDER_ADVICE if layout.is_guessed else "")
    documents = _Documents(source, layout, tokenizer)
    try:
        for is_long, alike in groupby(documents, key=itemgetter(0)):
            if not is_long:
                texts = ((row, decoding.text(next(blocks)), None) for _, row, blocks in alike)
                yield from batched(texts, source.account, source.member)
                continue
            for _, row, blocks in alike:
                yield from _stretches(blocks, row, decoding, source)
    finally:
        if not source.member:
            source.account.rows += documents.count


class _Documents:
    """The documents that start in a source's span. Each comes as whether it is long, its row, and its blocks of ids."""

    def __init__(self, source: Source, layout: Layout, tokenizer: Tokenizer) -> None:
        self._source = source
        self._layout = layout
        self._separators = list(tokenizer.separator_ids)
        start, end = source.span or (0, sys.maxsize)
        self._first_position = self._position_at(start)
        self._end_position = self._position_at(end)
        self.count = 0

    def __iter__(self) -> Iterator[tuple[bool, int, Iterator[Ids]]]:
        for row, fragments in groupby(self._fragments(), key=itemgetter(0)):
            blocks = (ids for _, ids in fragments)
            held = []
            for ids in blocks:
                held.append(ids)
                if sum(map(len, held)) > BLOCK_IDS:
                    yield True, row, chain([np.concatenate(held)], blocks)
                    break
            else:
                yield False, row, iter([np.concatenate(held)])

    def _position_at(self, offset: int) -> int:
        """Return the position of the first id that starts at or after an offset in the file."""
        width = self._layout.dtype.itemsize
        return max(0, (offset - self._layout.header_bytes + width - 1) // width)

    def _fragments(self) -> Iterator[tuple[int, Ids]]:
        """Yield the ids of the span's documents with their rows, cut wherever a document or a block ends."""
        position = max(0, self._first_position - 1)  # The id before the span may be a separator.
        is_after_separator = position == 0
        for ids in self._blocks(position):
            is_separator = np.isin(ids, self._separators)
            starts = self._starts(position, is_separator, is_after_separator=is_after_separator)
            starts = starts[starts + position >= self._first_position].tolist()
            if self.count:
                yield self.count - 1, ids[: starts[0] if starts else None]
            for start, end in pairwise([*starts, len(ids)]):
                if position + start >= self._end_position:
                    return
                self.count += 1
                yield self.count - 1, ids[start:end]
            position += len(ids)
            is_after_separator = is_separator[-1]
            if not self.count and position >= self._end_position:
                return

    def _starts(self, position: int, is_separator: np.ndarray, *, is_after_separator: bool) -> Positions:
        """Return where documents start in the block that stands at `position`."""
        layout = self._layout
        if layout.row_length:
            return np.arange(-position % layout.row_length, len(is_separator), layout.row_length)
        if layout.document_starts is not None:
            width = layout.dtype.itemsize
            first, last = layout.document_starts.searchsorted(
                [position * width, (position + len(is_separator)) * width]
            )
            starts = np.asarray(layout.document_starts[first:last]) // width - position
            # A damaged index must not hide the ids before its first document.
            return starts if position or 0 in starts[:1] else np.append(0, starts)
        return np.flatnonzero(np.append(is_after_separator, is_separator[:-1]) & ~is_separator)

    def _blocks(self, position: int) -> Iterator[Ids]:
        """Yield the ids from a position to the end of the file, and check that it ends where it should."""
        source, layout = self._source, self._layout
        width = layout.dtype.itemsize
        if position and source.file:
            source.file.seek(layout.header_bytes + position * width)
            stream = Stream.of(source.file)
        else:
            stream = source.stream
            stream.read(layout.header_bytes)
        stray_bytes = 0
        while data := stream.read(BLOCK_IDS * width):
            count, stray_bytes = divmod(len(data), width)
            position += count
            if count:
                yield np.frombuffer(data, layout.dtype, count).astype(np.int64)
        if stream.fault:
            if stream is not source.stream:  # The caller looks for a fault only in the source's own stream.
                source.add_fault(None, stream.fault)
        elif layout.count is not None and position != layout.count:
            source.add_fault(
                None, f"holds {position:,} token ids where it should hold {layout.count:,}; fetch it again"
            )
        elif stray_bytes:
            source.add_fault(None, "ends in the middle of a token id; fetch the file again")


def _stretches(blocks: Iterator[Ids], row: int, decoding: Decoding, source: Source) -> Iterator[Batch]:
    """Yield a document that is too long to hold as the stretches of one text."""

    def texts() -> Iterator[bytes]:
        context = np.empty(0, np.int64)
        for ids in blocks:
            # A character that the block's start cut in two decodes to a replacement character, and comes whole now.
            known = decoding.unchecked_text(context).rstrip("\ufffd")
            ids = np.append(context, ids)
            yield decoding.text(ids).removeprefix(known).rstrip("\ufffd").encode()
            context = ids[-_CONTEXT_IDS:]

    stream = Stream(texts())
    if stream.head(1):
        source.account.documents += 1
    yield from plaintext.stretches(stream, row, source)
    if stream.fault:
        raise UnreadableError(stream.fault)
