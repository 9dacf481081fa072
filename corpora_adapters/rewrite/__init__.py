"""Writes a shard again, in its own format, encoding and codecs: without some documents, or with added fields."""

import contextlib
from collections.abc import Iterator
from functools import partial
from typing import IO

from corpora_adapters.account import ReadAccount
from corpora_adapters.errors import UnreadableError
from corpora_adapters.formats import Format
from corpora_adapters.identify import Opened, identify
from corpora_adapters.rewrite import tagged_text, textual
from corpora_adapters.rewrite.edits import Edits, Replacements
from corpora_adapters.rewrite.tags import Tags
from corpora_adapters.shards import Shard
from corpora_adapters.source import Reading, Source

__all__ = ["REWRITABLE_FORMATS", "TAGGABLE_FORMATS", "Edits", "Replacements", "add_tags", "rewrite"]

_COLUMNAR_FORMATS = (Format.PARQUET, Format.ARROW)
_SINGLE_DOCUMENT_FORMATS = (Format.TEXT, Format.NOTEBOOK)
REWRITABLE_FORMATS = (*textual.EDITORS, *_COLUMNAR_FORMATS)
TAGGABLE_FORMATS = (*tagged_text.TAGGERS, *_COLUMNAR_FORMATS)


def rewrite(shard: Shard, edits: Edits, target: IO[bytes]) -> bool:
    """Write the edited shard to `target`. Returns False if the file was a single document, and that was dropped."""
    with _copying(shard, edits.fields, target) as (source, opened, compressed_target):
        if opened.format in _COLUMNAR_FORMATS:
            from corpora_adapters.rewrite import columnar

            edit = partial(columnar.edited_batches, source=source, edits=edits)
            columnar.write(source, opened.format, compressed_target, edit)
            return True
        is_anything_left = textual.write(textual.EDITORS[opened.format](source, edits), opened, compressed_target)
        return is_anything_left or opened.format not in _SINGLE_DOCUMENT_FORMATS


def add_tags(shard: Shard, tags: Tags, target: IO[bytes]) -> None:
    """Write all of a shard to `target`, with a tag's fields added to each document."""
    with _copying(shard, (), target) as (source, opened, compressed_target):
        if opened.format in _COLUMNAR_FORMATS:
            from corpora_adapters.rewrite import columnar
            from corpora_adapters.rewrite.tagged_columns import tagged_batches, tagged_schema

            edit, edit_schema = partial(tagged_batches, tags=tags), partial(tagged_schema, tags=tags)
            columnar.write(source, opened.format, compressed_target, edit, edit_schema)
        else:
            textual.write(tagged_text.TAGGERS[opened.format](source, tags), opened, compressed_target)


@contextlib.contextmanager
def _copying(shard: Shard, fields: tuple[str, ...], target: IO[bytes]) -> Iterator[tuple[Source, Opened, IO[bytes]]]:
    """Open a shard, wrap `target` in the shard's codecs, and check at the end that the shard was read without fault."""
    with shard.open() as file, contextlib.ExitStack() as writers:
        opened = identify(file, shard.name)
        for codec in opened.codecs:
            target = writers.enter_context(codec.writer(target))
        source = Source(
            stream=opened.stream,
            name=opened.name,
            reading=Reading(ReadAccount(), fields),
            file=file if not opened.codecs and file.seekable() else None,
        )
        yield source, opened, target
        if opened.stream.fault or source.account.unread:
            raise UnreadableError(opened.stream.fault or source.account.faults[0].reason)
