"""Reads one piece of a shard, whatever is in it, and accounts for what it could not read."""

import codecs
import functools
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import IO

from corpora_adapters import encoding, formats, limits
from corpora_adapters.account import MEMBER_SEPARATOR, NoText, ReadAccount
from corpora_adapters.batch import Batch
from corpora_adapters.errors import UnreadableError, describe
from corpora_adapters.expansion import Allowance
from corpora_adapters.formats import Format
from corpora_adapters.housekeeping import is_housekeeping
from corpora_adapters.identify import Opened, identify
from corpora_adapters.labels import Labeller
from corpora_adapters.shards import Piece
from corpora_adapters.source import Reading, SoundLines, Source
from corpora_adapters.stream import READ_ERRORS
from corpora_adapters.token_ids.decode import Tokenizer

_FORMATS_WITHOUT_TEXT = {Format.MEDIA: NoText.MEDIA, Format.EMPTY: NoText.EMPTY_FILE}


class PieceReader:
    """Iterating over it gives the batches of a piece. Afterwards, `account` says what was read and what was not.

    Nothing that the data can cause is raised. `fields` are the dotted paths of `--text-field`, and `report` hears each
    further number of the shard's bytes that is done.
    """

    def __init__(
        self,
        piece: Piece,
        fields: tuple[str, ...] = (),
        report: Callable[[int], None] = lambda size: None,
        sound_lines: SoundLines = lambda block: None,
        tokenizer: Tokenizer | None = None,
        labeller: Labeller | None = None,
    ) -> None:
        self._piece = piece
        self._report = report
        self._reported_bytes = 0
        self._total_bytes = piece.size
        self.account = ReadAccount()
        allowance = Allowance(piece.shard.size)
        self.reading = Reading(
            self.account, fields, allowance=allowance, sound_lines=sound_lines, tokenizer=tokenizer, labeller=labeller
        )

    def __iter__(self) -> Iterator[Batch]:
        shard = self._piece.shard
        try:
            with shard.open(expected_end=self._piece.start + self._piece.size) as file:
                for batch in self._read_file(file, shard.name, member="", depth=0):
                    self.account.bytes += _searched_size(batch)
                    yield batch
                    # Parquet is not read from front to back, so its reader reports the progress itself.
                    if self.account.format != Format.PARQUET and (file.seekable() or shard.is_remote):
                        self._advance_to(file.tell() - self._piece.start)
        except READ_ERRORS as error:
            self.account.add_fault("", None, describe(error))
        if shard.has_changed() and not self.account.unread:
            self.account.add_fault("", None, "changed while it was being read; scan again when it is at rest")
        self._advance_to(self._total_bytes)

    def _read_file(self, file: IO[bytes], name: str, member: str, depth: int) -> Iterator[Batch]:
        """Read the shard itself or a member that lies `depth` archives deep, and put any failure in the account."""
        opened = None
        try:
            opened = identify(file, name, self.reading.allowance)
            yield from self._read_opened(opened, file, member, depth)
            fault = opened.stream.fault
        except READ_ERRORS as error:
            # A stream that ended early is the cause of whatever its reader then stumbled over.
            fault = opened.stream.fault if opened and opened.stream.fault else describe(error)
        except MemoryError:
            fault = "does not fit in memory; use fewer workers, or split its largest documents"
        if fault:
            # A member of an archive that was refused merely seems to be cut short.
            self.account.add_fault(member, None, self.reading.allowance.refusal or fault)

    def _read_opened(self, opened: Opened, file: IO[bytes], member: str, depth: int) -> Iterator[Batch]:
        if not self.account.format:
            self.account.format = opened.format.value
        if opened.format in _FORMATS_WITHOUT_TEXT:
            self.account.explain_no_text(_FORMATS_WITHOUT_TEXT[opened.format])
            return
        module = formats.module_for(opened.format)
        is_random_access = not member and not opened.codecs and not opened.is_transcoded and file.seekable()
        span = None if member else self._piece.span
        if span and not (is_random_access and module.SPLITS):
            # The shard was divided by its name and size alone. Its content cannot be, so the first piece reads it all.
            if not self._piece.is_first:
                self._total_bytes = 0
                return
            self._total_bytes = self._piece.shard.size or 0
            span = None
        if opened.encoding is None and (member or self._piece.is_first):
            self.account.add_fault(member, None, encoding.UNKNOWN_ENCODING)  # What is ASCII in it is still searched.
        source = Source(
            stream=opened.stream,
            name=opened.name,
            reading=self.reading,
            member=member,
            file=file if is_random_access else None,
            path=self._piece.shard.location if is_random_access and not self._piece.shard.is_remote else "",
            span=span,
            bom_bytes=len(codecs.BOM_UTF8) if opened.has_bom else 0,
            report_progress=functools.partial(self._advance_to_fraction, member),
            read_member=functools.partial(self._read_member, archive=member, depth=depth + 1),
        )
        yield from module.read(source)

    def _read_member(self, file: IO[bytes], name: str, *, archive: str, depth: int) -> Iterator[Batch]:
        if depth > limits.MAX_NESTING_DEPTH:
            raise UnreadableError(f"nests archives more than {limits.MAX_NESTING_DEPTH} deep; unpack it")
        if not is_housekeeping(PurePosixPath(name)):
            member = f"{archive}{MEMBER_SEPARATOR}{name}" if archive else name
            yield from self._read_file(file, name, member, depth)
        self.reading.spend(0)  # If the member used up the allowance, this ends the whole archive.

    def _advance_to_fraction(self, member: str, fraction: float) -> None:
        if not member:  # How far a member has come says nothing of the archive.
            self._advance_to(int(fraction * self._total_bytes))

    def _advance_to(self, done_bytes: int) -> None:
        done_bytes = min(done_bytes, self._total_bytes)
        if done_bytes > self._reported_bytes:
            self._report(done_bytes - self._reported_bytes)
            self._reported_bytes = done_bytes


def _searched_size(batch: Batch) -> int:
    """Return a batch's size in bytes. A later stretch of a long text counts the characters of its core instead."""
    core_start, core_end = batch.core
    if core_start == 0 and batch.offset == 0:
        return int((batch.ends - batch.starts).sum())
    return core_end - core_start
