"""What a reader yields, and the account that it keeps."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
from numpy.typing import NDArray

BLOCK = 1 << 20  # bytes that are read and handed on at a time
# Bytes of lines that are searched at a time. That measures a tenth faster than 2 MB, probably since reading and
# searching each evict the other's tables from the processor's caches.
TURN = 8 * BLOCK
NAMED = 20  # damaged rows and faults that one piece names; it counts all of them
Positions = NDArray[np.int64]


@dataclass(frozen=True)
class Batch:
    """Documents, as bytes that can be searched at once and as text that costs something to make.

    data[starts[k]:ends[k]] is UTF-8 that holds all of text(k), perhaps escaped and among other things.
    """

    data: bytes | memoryview
    starts: Positions
    ends: Positions
    rows: Positions  # counted from the start of the piece, or of the archive's member
    text: Callable[[int], str]
    member: str = ""
    # A long text comes in overlapping stretches. Each says where it starts in the document, in characters, and
    # which of its own characters no other stretch answers for.
    base: int = 0
    own: tuple[int, int] = (0, sys.maxsize)


class Note(msgspec.Struct, array_like=True):
    member: str
    row: int | None
    reason: str


class Coverage(msgspec.Struct):
    """What became of one piece of a shard."""

    format: str = ""
    documents: int = 0
    bytes: int = 0  # searched, after decompression
    rows: int = 0  # how far the next piece's rows start after this one's ...
    characters: int = 0  # ... or its characters, in a single long text
    damaged: int = 0  # records that were searched as raw text
    damage: list[Note] = []
    unread: int = 0  # parts that were not searched
    faults: list[Note] = []
    textless: str = ""  # why it holds no text, if it does not
    without_field: int = 0  # records that lack the text field asked for, and were searched whole

    def add_damage(self, member: str, row: int | None, reason: str) -> None:
        self.damaged += 1
        if len(self.damage) < NAMED:
            self.damage.append(Note(member, row, reason))

    def add_fault(self, member: str, row: int | None, reason: str) -> None:
        self.unread += 1
        if len(self.faults) < NAMED:
            self.faults.append(Note(member, row, reason))


def from_texts(texts: Sequence[str], rows: Sequence[int], member: str = "") -> Batch:
    encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
    sizes = np.fromiter(map(len, encoded), np.int64, len(texts))
    ends = np.cumsum(sizes)
    return Batch(b"".join(encoded), ends - sizes, ends, np.array(rows, np.int64), texts.__getitem__, member)


def batched(documents: Iterable[tuple[int, str]], coverage: Coverage, member: str = "") -> Iterator[Batch]:
    """Count (row, text) pairs and gather them into batches. What came before a failure is still yielded.

    Records count as documents only if one of them has text: a side-car of numbers is no part of the corpus.
    """
    texts: list[str] = []
    rows: list[int] = []
    size = uncounted = 0
    has_text = False
    failure: Exception | None = None
    try:
        for row, text in documents:
            has_text = has_text or has_words(text)
            uncounted += 1
            if has_text:
                coverage.documents, uncounted = coverage.documents + uncounted, 0
            texts.append(text)
            rows.append(row)
            size += len(text) + 64
            if size >= BLOCK:
                yield from_texts(texts, rows, member)
                texts, rows, size = [], [], 0
    except Exception as error:
        failure = error
    if texts:
        yield from_texts(texts, rows, member)
    if failure:
        raise failure
    if not has_text:
        coverage.textless = "its records hold no text" if uncounted else "it holds no records"


def has_words(text: str) -> bool:
    return bool(text.strip(" \t\r\n0123456789.-"))
