"""What a format's reader is given: the file to read, and the state that it shares with the rest of its piece."""

import contextlib
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, Any

from corpora_adapters import binary, encoding, record_text
from corpora_adapters.account import ReadAccount
from corpora_adapters.batch import Batch, Positions, batched
from corpora_adapters.expansion import Allowance
from corpora_adapters.labels import Labeller
from corpora_adapters.stream import Stream
from corpora_adapters.token_ids.decode import Tokenizer
from corpora_adapters.token_ids.records import RecordTexts, gathered

_MAX_KEYS_COLLECTED = 100

SoundLines = Callable[[bytes], Positions | None]
"""A faster way to find where the lines of a block end.

It gives None unless each is one JSON value in valid UTF-8, and none may hold token ids.
"""


@dataclass
class Reading:
    """The state of reading one piece, which every file nested in it shares."""

    account: ReadAccount
    fields: tuple[str, ...] = ()  # The dotted paths that `--text-field` asked for.
    allowance: Allowance = field(default_factory=Allowance)  # How much the piece may still expand to.
    sound_lines: SoundLines = lambda block: None
    keys: set[str] = field(default_factory=set)  # Of the records that lack the fields, to show beside a misspelt one.
    tokenizer: Tokenizer | None = None
    labeller: Labeller | None = None  # If the labels of some documents will be asked for.
    _record_texts: RecordTexts | None = None  # Of the file that is being read.

    def spend(self, size: int) -> None:
        """Count bytes that were unpacked, and refuse to go on once the allowance is used up."""
        self.allowance.spend(size)

    def text_of(self, record: Any) -> str:
        """Return a record's text, and count the record if it lacks the fields asked for."""
        self.check_fields(record)
        return record_text.text_of(record, self.fields)

    def record_texts(self, member: str) -> RecordTexts:
        """Return what gives the text of a file's records where they may hold token ids."""
        if not self._record_texts or self._record_texts.member != member:
            self._record_texts = RecordTexts(self.account, self.fields, self.tokenizer, member)
        return self._record_texts

    def check_fields(self, record: Any) -> None:
        """Count the record if it lacks the fields asked for."""
        if self.fields and not record_text.values_at(record, self.fields):
            self.account.without_field += 1
            if isinstance(record, dict) and len(self.keys) < _MAX_KEYS_COLLECTED:
                self.keys.update(map(str, record))

    def batches(self, records: Iterable[tuple[int, Any]], member: str = "") -> Iterator[Batch]:
        """Turn (row, record) pairs into batches of their texts, and count the documents."""

        def texts() -> Iterator[tuple[int, str, Any]]:
            record_texts = self.record_texts(member)
            for row, record in gathered(records):
                self.check_fields(record)
                if not row:
                    record_texts.check_layout(record, row)
                text = record_texts.text_of(record, row)
                if text is not None:
                    # The record is copied, since a caller's generator may fill the same one again.
                    yield row, text, dict(record) if self.labeller and isinstance(record, Mapping) else None

        return batched(texts(), self.account, member)


@dataclass(frozen=True, kw_only=True)
class Source:
    """One file, or one member of an archive, with its codecs and its encoding undone."""

    stream: Stream
    name: str  # In lower case, without its folders and its codecs' suffixes.
    reading: Reading
    member: str = ""  # Its name within an archive, or "" for the shard itself.
    file: IO[bytes] | None = None  # The same bytes as `stream`, if they can be read in any order.
    path: str = ""  # Where `file` is, if it is a local one.
    span: tuple[int, int] | None = None  # The bytes of `file` that this piece answers for, if not all.
    bom_bytes: int = 0  # The size of a byte order mark that `file` starts with, and `stream` is already past.
    # Takes the fraction of the piece that is done, from a reader whose position in `file` does not show it.
    report_progress: Callable[[float], None] = lambda fraction: None
    # Reads one member of this archive, given its bytes and its name.
    read_member: Callable[[IO[bytes], str], Iterator[Batch]] = lambda file, name: iter(())

    @property
    def account(self) -> ReadAccount:
        return self.reading.account

    def add_damage(self, row: int | None, reason: str) -> None:
        """Count a record of this file that could be searched only as raw text."""
        self.account.add_damage(self.member, row, reason)

    def add_fault(self, row: int | None, reason: str) -> None:
        """Count something in this file that was not searched."""
        self.account.add_fault(self.member, row, reason)

    def add_undecodable(self, row: int | None) -> None:
        """Count a stretch of this file that is in no known encoding. A file is faulted for that only once."""
        notes = self.account.faults
        if not any(note.member == self.member and note.reason == encoding.UNKNOWN_ENCODING for note in notes):
            self.add_fault(row, encoding.UNKNOWN_ENCODING)

    def decode(self, data: bytes, row: int | None = None) -> str:
        """Return some of this file's bytes as text, and count a fault if a stretch of them cannot be decoded."""
        text, is_understood = encoding.decode_checked(data)
        if not is_understood:
            self.add_undecodable(row)
        return text

    def checked_stream(self) -> Stream:
        """Return the stream for a reader that decodes it by a library, which would not notice what is undecodable."""

        def blocks() -> Iterator[bytes]:
            zeros = 0
            for block in self.stream.blocks():
                zeros += block.count(0) if 0 in block else 0
                if zeros > binary.MAX_STRAY_ZEROS or encoding.is_undecodable(block):
                    self.add_undecodable(None)
                yield block

        return Stream(blocks(), inner=self.stream)

    @contextlib.contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """Give the content as a file that can be read in any order, which may take a temporary copy."""
        if self.file:
            self.file.seek(0)
            yield self.file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(self.stream, copy)
            copy.seek(0)
            yield copy
