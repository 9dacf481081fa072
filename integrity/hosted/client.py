"""The two questions that are put to a hosted index: where a phrase occurs, and what stands around one occurrence."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

import msgspec

from integrity.hosted.connection import Connection, CutCharacterError, LookUpError
from integrity.hosted.phrases import is_unspaced
from integrity.hosted.services import HostedIndex, Service
from integrity.run.journal import Journal, key_of

Saved = TypeVar("Saved")

ASSURED_CONTEXT_BYTES = 5000
"""A fetched text reaches at least this far on either side of its phrase, unless the document ends there."""
_MAX_DISPLAYED_TOKENS = 10_000  # infini-gram's limit. Half of them come before the phrase.
# infini-gram mini gives up to 10,000 bytes on either side, and fails if either cut falls within a character. Most
# characters take at most three bytes, so one of three neighbouring lengths suits the first cut. The server places the
# second by the query's length in characters, so leaving one or two off the query moves that cut alone.
_CONTEXT_BYTES_AND_CHARACTERS_LEFT_OFF = (
    *((length, left_off) for left_off in (0, 1, 2) for length in (9999, 9998, 9997)),
    *((length, 0) for length in (9000, 8002, 7001, 6000, 5100)),
)


class NotSavedError(Exception):
    """A client without a connection was asked for a reply that no earlier run has saved."""


class Occurrence(NamedTuple):
    """One place of a phrase, as the services number it."""

    shard: int
    rank: int


class Occurrences(msgspec.Struct, frozen=True):
    """The reply to `find`."""

    count: int = msgspec.field(name="cnt")
    segment_by_shard: list[tuple[int, int]]  # a half-open range of ranks for each of the index's shards

    def __post_init__(self) -> None:
        if self.count != sum(max(0, end - start) for start, end in self.segment_by_shard):
            raise ValueError("its count and its ranks disagree")

    def spread(self, most: int) -> Iterator[Occurrence]:
        """Yield up to `most` occurrences, evenly spaced, since those of neighbouring ranks go on in the same way."""
        taken = min(most, self.count)
        for number in range(taken):
            position = number * self.count // taken
            for shard, (start, end) in enumerate(self.segment_by_shard):
                if position < end - start:
                    yield Occurrence(shard, start + position)
                    break
                position -= max(0, end - start)


class Document(msgspec.Struct, frozen=True):
    """A document of the corpus, or the stretch of a long one that surrounds a phrase."""

    file: str  # The corpus's file that holds it, or "" if the index does not say.
    row: int  # Its line in that file from 0, or else its number in the index.
    text: str
    is_whole: bool = False
    is_blocked: bool = False  # The service withholds its text.
    fields: str = "null"  # The rest of its record, as JSON.


class _DocumentReply(msgspec.Struct):
    """The reply to `get_doc_by_rank`. infini-gram gives `spans`, and infini-gram mini gives `text`."""

    doc_ix: int | None = None
    doc_len: int | None = None
    disp_len: int | None = None
    metadata: Any = None
    text: str | None = None
    spans: list[tuple[str, Any]] | None = None
    blocked: bool | None = None


class _Origin(msgspec.Struct):
    """What both services' indexing scripts put into a document's `metadata`."""

    path: str
    linenum: int
    metadata: Any = None  # The record without its text.


class Client:
    """Answers from the journal where it can. It saves every new reply there, and no failure."""

    def __init__(self, index: HostedIndex, journal: Journal, connection: Connection | None) -> None:
        self.index = index
        self._journal = journal
        self._connection = connection

    def find(self, phrase: str) -> Occurrences:
        def request(connection: Connection) -> Occurrences:
            query = {"query_type": "find", "query": phrase}
            try:
                return connection.ask(query, lambda body: msgspec.json.decode(body, type=Occurrences))
            except CutCharacterError as error:
                raise LookUpError(str(error)) from None

        return self._saved_or_requested((phrase,), Occurrences, request)

    def fetch(self, phrase: str, occurrence: Occurrence) -> Document:
        def request(connection: Connection) -> Document:
            query = {"query_type": "get_doc_by_rank", "s": occurrence.shard, "rank": occurrence.rank}
            for stretch in self._stretches_to_try(phrase):
                with contextlib.suppress(CutCharacterError):
                    return connection.ask(query | stretch, lambda body: _parse_document(body, phrase))
            raise LookUpError("the server could not decode a document at any length")

        return self._saved_or_requested((phrase, *occurrence), Document, request)

    def _stretches_to_try(self, phrase: str) -> list[dict[str, Any]]:
        if self.index.service is Service.MINI:
            return [
                {"query": phrase[: len(phrase) - left_off], "max_ctx_len": length}
                for length, left_off in _CONTEXT_BYTES_AND_CHARACTERS_LEFT_OFF
            ]
        return [{"query": phrase, "max_disp_len": _MAX_DISPLAYED_TOKENS}]

    def _saved_or_requested(
        self, question: tuple[object, ...], kind: type[Saved], request: Callable[[Connection], Saved]
    ) -> Saved:
        key = key_of(self.index.address, self.index.name, question)
        if key in self._journal:
            return msgspec.json.decode(self._journal[key], type=kind)
        if self._connection is None:
            raise NotSavedError
        reply = request(self._connection)
        self._journal.add(key, msgspec.json.encode(reply))
        return reply


def _parse_document(body: bytes, phrase: str) -> Document:
    """Raise `ValueError` for a text that lacks the phrase, since judging that would clear the item unseen."""
    reply = msgspec.json.decode(body, type=_DocumentReply)
    if reply.blocked:
        return Document(file="", row=reply.doc_ix or 0, text="", is_blocked=True)
    if reply.doc_ix is None:
        raise ValueError("it names no document")
    texts = [_joined(reply.spans or []), reply.text or ""]
    text = next((text for text in texts if _without_spaces(phrase) in _without_spaces(text)), None)
    if text is None:
        raise ValueError("its text lacks the phrase that was asked for")
    try:
        origin = msgspec.json.decode(reply.metadata, type=_Origin)
    except (ValueError, TypeError):
        origin = _Origin(path="", linenum=reply.doc_ix)
    is_whole = reply.doc_len is not None and reply.disp_len == reply.doc_len
    fields = msgspec.json.encode(origin.metadata).decode()
    return Document(file=origin.path, row=origin.linenum, text=text, is_whole=is_whole, fields=fields)


def _without_spaces(text: str) -> str:
    return "".join(text.split())


def _joined(spans: list[tuple[str, Any]]) -> str:
    """Join the spans of a document, which are cut at either end of the phrase.

    infini-gram decodes each span by itself, and Llama's tokenizer then drops the space at its start. That is put back
    before the phrase, and before a word that follows it.
    """
    pieces = [(text, clause is not None) for text, clause in spans if text]
    joined = [text for text, _ in pieces[:1]]
    for (before, _), (text, is_phrase) in itertools.pairwise(pieces):
        has_space = before[-1].isspace() or text[0].isspace()
        needs_none = is_unspaced(before[-1]) or is_unspaced(text[0])
        if not has_space and not needs_none and (is_phrase or text[0].isalnum() or text[0] in "$(["):
            joined.append(" ")
        joined.append(text)
    return "".join(joined)
