"""How a task reads its piece of a corpus, whether that is in a file or in memory."""

from collections.abc import Iterator
from typing import Any

from corpora_adapters.account import MEMBER_SEPARATOR, ReadAccount
from corpora_adapters.batch import Batch
from corpora_adapters.errors import UnreadableError
from corpora_adapters.labels import Labeller
from corpora_adapters.reader import PieceReader
from corpora_adapters.shards import Piece
from corpora_adapters.source import Reading
from corpora_adapters.token_ids.decode import Tokenizer
from integrity.progress import Advance

MEMORY = "<memory>"
"""The name and the location of a corpus that a Python caller gave as data."""


class MemoryReader:
    """Reads documents that are in memory as `PieceReader` reads a file: it yields batches and keeps an account."""

    def __init__(
        self, documents: Any, text_fields: tuple[str, ...], tokenizer: Tokenizer | None, labeller: Labeller | None
    ) -> None:
        self._documents = documents
        self.account = ReadAccount()
        self._reading = Reading(self.account, text_fields, tokenizer=tokenizer, labeller=labeller)

    def __iter__(self) -> Iterator[Batch]:
        from corpora_adapters import memory

        try:
            for batch in memory.read(self._documents, self._reading):
                self.account.bytes += len(batch.data)
                yield batch
        except UnreadableError as error:
            self.account.add_fault("", None, str(error))


def reader_of(
    piece: Piece,
    text_fields: tuple[str, ...],
    advance: Advance,
    documents: Any,
    tokenizer: Tokenizer | None = None,
    labeller: Labeller | None = None,
) -> PieceReader | MemoryReader:
    """Return the reader for a piece. `documents` is used only for the piece whose location is `MEMORY`."""
    from integrity.text.json_lines import sound_lines  # a kernel, which listing a corpus need not load

    if piece.shard.location == MEMORY:
        return MemoryReader(documents, text_fields, tokenizer, labeller)
    return PieceReader(piece, text_fields, advance, sound_lines, tokenizer, labeller)


def member_name(shard: str, member: str) -> str:
    """Return the name of a member of an archive, or the shard's name if `member` is "", which stands for the shard."""
    return shard + MEMBER_SEPARATOR + member if member else shard


def failed_read(reason: str) -> ReadAccount:
    """Return the account of a piece of which nothing was read."""
    account = ReadAccount()
    account.add_fault("", None, reason)
    return account
