"""Works out what an index already holds, and what is left to read."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from corpora_adapters.discover import Listing
from corpora_adapters.shards import STDIN, Piece, Shard, pieces
from integrity.errors import InputError
from integrity.files import check_claimable
from integrity.indexes import manifest, segments, settings, sources
from integrity.indexes.manifest import Left, Manifest, StoredPiece
from integrity.run.journal import key_of
from integrity.run.where import Where
from integrity.workflows import corpus
from integrity.workflows.index.job import Bundle
from integrity.workflows.listener import Listener
from integrity.workflows.reading import MEMORY

_BUNDLE_BYTES, _BUNDLE_PIECES = 1 << 22, 4096


@dataclass(frozen=True)
class Request:
    corpora: Sequence[str]
    memory: Any  # or else the documents themselves
    output: Path
    text_fields: tuple[str, ...]
    where: Where


@dataclass(frozen=True)
class Plan:
    draft: Manifest  # without its shards, and with only the segments that are kept
    shards: list[tuple[Shard, list[StoredPiece | str]]]  # each piece as stored, or the key under which it will be
    bundles: list[Bundle]


def make_plan(request: Request, listener: Listener) -> Plan:
    folder = request.output
    check_claimable(folder, "an index", is_own=manifest.is_index(folder))
    earlier = _earlier(request)
    named = [_absolute(own) for own in request.corpora] or [MEMORY] * (request.memory is not None)
    corpora, numbered = list(earlier.corpora), dict(sources.at_hand(folder, earlier))
    corpora = [numbered.get(number, own) for number, own in enumerate(corpora)]
    for argument, typed in zip(named, request.corpora or named, strict=True):
        corpora += [argument] * (argument not in corpora)
        numbered[corpora.index(argument)] = typed
    if not corpora:
        raise InputError("give the corpus to index: files, folders, globs or URLs.")
    listing = corpus.listed(sorted(own for own in numbered.items() if own[1] != MEMORY), folder)
    listing.shards += [Shard(MEMORY, MEMORY, None, "", number) for number, own in numbered.items() if own == MEMORY]
    if not listing.shards and not earlier.shards:
        raise corpus.no_documents([(own.name, own.reason) for own in listing.skipped], corpora)
    corpus.check_shareable(listing.shards, request.where)
    corpus.check_text_fields(listing.shards, earlier.settings.text_fields)

    sound, lost = _sound_segments(
        folder, earlier, listener, thorough=not request.where.part and not request.where.merge
    )
    shards, todo = _compared(earlier, listing, set(numbered), lost)
    draft = Manifest(
        settings=earlier.settings,
        folder=os.path.abspath(folder),
        corpora=corpora,
        left=[own for own in earlier.left if own.corpus not in numbered] + [Left(*own[:4]) for own in listing.skipped],
        warnings=listing.warnings,
        segments=sound,
    )
    return Plan(draft, shards, list(_bundled(todo)))


def _earlier(request: Request) -> Manifest:
    wanted = settings.current(request.text_fields)
    if not manifest.is_index(request.output):
        return Manifest(settings=wanted)
    earlier = manifest.load(request.output, wanted)
    if not earlier.finished:
        return Manifest(settings=wanted)
    if request.text_fields and request.text_fields != earlier.settings.text_fields:
        raise InputError(
            f"{request.output}: is an index of other settings: its --text-field is "
            f"{', '.join(earlier.settings.text_fields) or 'not set'}. "
            "Leave the flag out, or choose another folder with -o."
        )
    return earlier


def _absolute(argument: str) -> str:
    """A URL's query may be a secret."""
    if "://" in argument:
        return argument.split("?")[0] if argument.lower().startswith("http") else argument
    return argument if argument == STDIN else os.path.abspath(os.path.expanduser(argument))


def _sound_segments(
    folder: Path, earlier: Manifest, listener: Listener, *, thorough: bool
) -> tuple[list[manifest.Segment], set[str]]:
    """And the keys of the pieces that the damaged ones held."""
    sound, lost = [], set()
    for segment in earlier.segments:
        try:
            opened = segments.Opened(folder, segment)
            opened.verify() if thorough else None
            sound.append(segment)
        except InputError as error:
            listener.warn(f"{str(error).partition('). ')[0]}), so that part is built again.")
            lost.update(segment.pieces)
    return sound, lost


def _compared(
    earlier: Manifest, listing: Listing, listed: set[int], lost: set[str]
) -> tuple[list[tuple[Shard, list[StoredPiece | str]]], list[tuple[str, Piece]]]:
    """A corpus that is not at hand stays as it is. Of one that is, files that have gone are dropped."""
    shards: list[tuple[Shard, list[StoredPiece | str]]] = []
    for own in (own for own in earlier.shards if own.shard.corpus not in listed):
        if any(piece.key in lost for piece in own.pieces):
            raise InputError(
                f"{own.shard.name}: its part of the index is damaged, and it is not at hand. Name its corpus."
            )
        shards.append((own.shard, list(own.pieces)))
    before, todo = {(own.shard.corpus, own.shard.relative): own for own in earlier.shards}, []
    for shard in listing.shards:
        stored = before.get((shard.corpus, shard.relative))
        kept = stored.pieces if stored and sources.is_unchanged(stored, shard) else []
        usable = {own.span: own for own in kept if own.key not in lost and not own.coverage.unread}
        parts: list[StoredPiece | str] = []
        for piece in [Piece(shard, own.span) for own in kept] or pieces(shard):
            # What has no identity is read anew each time that the index is finished, or if it is a stream, always.
            nonce = os.urandom(8) if corpus.is_local_only(shard) else earlier.checksum
            key = key_of(earlier.settings, shard.location.split("?")[0], shard.identity, piece.span, nonce)
            parts.append(usable.get(piece.span, key))
            todo += [(key, piece)] * (piece.span not in usable)
        name = stored.shard.name if stored and kept else shard.name
        shards.append((replace(shard, name=name, location=shard.name if shard.is_remote else shard.location), parts))
    return sorted(shards, key=lambda own: own[0].corpus), todo


def _bundled(todo: Sequence[tuple[str, Piece]]) -> Iterator[Bundle]:
    bundle: list[tuple[str, Piece]] = []
    size = 0
    for at, (key, piece) in enumerate(todo, 1):
        bundle.append((key, piece))
        size += _BUNDLE_BYTES if piece.shard.size is None else piece.size
        following = todo[at][1] if at < len(todo) else None
        if (
            not following
            or following.shard.size is None
            or size + following.size > _BUNDLE_BYTES
            or len(bundle) == _BUNDLE_PIECES
        ):
            yield Bundle(key_of([key for key, _ in bundle]), bundle)
            bundle, size = [], 0
