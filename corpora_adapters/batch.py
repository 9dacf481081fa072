"""The batch of documents that every reader yields."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpora_adapters.account import NoText, ReadAccount
from corpora_adapters.limits import BLOCK_BYTES

Positions = NDArray[np.int64]
_DOCUMENT_OVERHEAD_BYTES = 64  # About the size of an empty Python string, so that empty documents fill a batch too.
_MAX_KEPT_RECORDS = 256  # In one batch. A record may be far larger than its text, as one with a picture is.


def _no_record(number: int) -> None:
    return None


@dataclass(frozen=True)
class Batch:
    """Documents in two forms: as bytes that can be searched at once, and as text that takes work to make.

    `data[starts[k]:ends[k]]` is UTF-8 that holds all of `text(k)`, perhaps escaped and among other things. For JSON
    Lines it is the unparsed line.

    A very long document comes as several batches, each with one *stretch* of it. Neighbouring stretches overlap, so
    that no item is cut in two, and a match belongs to the stretch in whose `core` it starts.
    """

    data: bytes | memoryview
    starts: Positions
    ends: Positions
    rows: Positions  # Counted from the start of the piece, or of the archive's member.
    text: Callable[[int], str]
    member: str = ""  # The file within an archive, or "" for the shard itself.
    offset: int = 0  # Where a stretch starts in its document, in characters.
    core: tuple[int, int] = (0, sys.maxsize)  # The characters of a stretch that no other stretch answers for.
    record: Callable[[int], Any] = _no_record  # Gives a document's record, or at least the fields with its labels.


def from_texts(texts: Sequence[str], rows: Sequence[int], member: str = "", records: Sequence[Any] = ()) -> Batch:
    """Make a batch of documents whose text is already known."""
    encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
    sizes = np.fromiter(map(len, encoded), np.int64, len(texts))
    ends = np.cumsum(sizes)
    return Batch(
        data=b"".join(encoded),
        starts=ends - sizes,
        ends=ends,
        rows=np.array(rows, np.int64),
        text=texts.__getitem__,
        member=member,
        record=records.__getitem__ if records else _no_record,
    )


def batched(
    documents: Iterable[tuple[int, str, Any] | Batch], account: ReadAccount, member: str = ""
) -> Iterator[Batch]:
    """Gather documents into batches, and count them. What came before a failure is still yielded.

    Each document is a row, a text, and its record or None. A batch among them is counted and passed on.
    Records count as documents only once one of them has text, because a side-car of numbers is no part of the corpus.
    """
    texts: list[str] = []
    rows: list[int] = []
    records: list[Any] = []
    batch_bytes = 0
    uncounted = 0
    has_text = False
    failure: Exception | None = None
    try:
        for document in documents:
            if isinstance(document, Batch):
                has_text = has_text or any(has_words(document.text(number)) for number in range(len(document.rows)))
                uncounted += len(document.rows)
                is_full = True
            else:
                row, text, record = document
                has_text = has_text or has_words(text)
                uncounted += 1
                texts.append(text)
                rows.append(row)
                records.append(record)
                batch_bytes += len(text) + _DOCUMENT_OVERHEAD_BYTES
                is_full = batch_bytes >= BLOCK_BYTES or (record is not None and len(records) >= _MAX_KEPT_RECORDS)
            if has_text:
                account.documents += uncounted
                uncounted = 0
            if is_full and texts:
                yield from_texts(texts, rows, member, records)
                texts, rows, records = [], [], []
                batch_bytes = 0
            if isinstance(document, Batch):
                yield document
    except Exception as error:
        failure = error
    if texts:
        yield from_texts(texts, rows, member, records)
    if failure:
        raise failure
    if not has_text:
        account.explain_no_text(NoText.SIDE_CAR if uncounted else NoText.NO_RECORDS)


def has_words(text: str) -> bool:
    """Whether a text holds anything but numbers and white space."""
    return bool(text.strip(" \t\r\n0123456789.-"))
