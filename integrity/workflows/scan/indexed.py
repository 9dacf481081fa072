"""A saved index in the place of a corpus: which documents to read back, or what it says without them."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corpora_adapters.discover import Listing, Skipped
from corpora_adapters.shards import Piece
from integrity.audit.manifest import IndexEntry
from integrity.errors import InputError
from integrity.indexes import manifest, sources
from integrity.indexes.manifest import Manifest, StoredPiece
from integrity.workflows import corpus

if TYPE_CHECKING:
    from integrity.match.matcher import Needles
    from integrity.match.probes import Probes

NONE = "none"
_VERIFIED = 1 << 24  # entries: a smaller index is checked whole, and of a larger one the blocks that are read
_THREADS = 8  # a look-up mostly waits for the disk


@dataclass(frozen=True)
class Stored:
    """A piece of a corpus, as an index has it."""

    piece: StoredPiece
    at_hand: bool


@dataclass(frozen=True)
class SavedIndex:
    folder: Path
    manifest: Manifest
    entry: IndexEntry
    pieces: list[tuple[Piece, Stored]]
    skipped: list[Skipped]


def open_index(
    argument: str, number: int, read_back: Sequence[str], output: Path, exclude: Callable[[Path], str]
) -> SavedIndex:
    """`number` is its place among the corpora of the scan."""
    from integrity.indexes import settings

    folder = Path(argument).expanduser()
    saved = manifest.load(folder, settings.current())
    if not saved.finished:
        raise InputError(
            f"{folder}: the index is not finished. Run the same `integrity index` command again to resume it."
        )
    if read_back:
        places = [] if list(read_back) == [NONE] else list(enumerate(read_back))
    else:
        places = list(sources.at_hand(folder, saved))
    listing = corpus.listed(places, output, exclude) if places else Listing()
    listing.skipped = [own for own in listing.skipped if own.status == "excluded"]
    left_out = {os.path.abspath(own.name) for own in listing.skipped} - {os.path.abspath(folder)}
    found = sources.paired(saved.shards, listing.shards)
    remedy = f"Run `integrity index -o {argument}` to bring it up to date, or give --read-back none to use it as it is."
    if read_back and places and not any(found):
        raise InputError(f"--read-back {read_back[0]}: holds none of the files that {folder} is an index of.")
    if added := sorted({own.name for own in listing.shards} - {own.name for own in found if own}):
        raise InputError(
            f"{folder}: the index is stale: it lacks {added[0]}{' and others' * bool(added[1:])}. {remedy}"
        )
    pieces, skipped = [], [Skipped(own.name, number, own.status, own.reason) for own in saved.left]
    for stored, now in zip(saved.shards, found, strict=True):
        if now and now.identity and not sources.is_unchanged(stored, now):
            raise InputError(f"{folder}: the index is stale: {now.name} has changed since it was indexed. {remedy}")
        if stored.shard.location in left_out:
            skipped.append(Skipped(stored.shard.name, number, "excluded", "it is the benchmark file itself"))
            continue
        now = now if now and now.identity else None
        shard = replace(
            now or replace(stored.shard, identity=""),
            name=stored.shard.name,
            relative=stored.shard.relative,
            corpus=number,
        )
        pieces += [(Piece(shard, own.span), Stored(own, now is not None)) for own in stored.pieces]
    had = {own.at_hand for _, own in pieces}
    guarantee = saved.settings.gram + saved.settings.window - 1
    entry = IndexEntry(
        argument,
        saved.settings.method,
        guarantee,
        saved.checksum,
        "some" if len(had) > 1 else "all" if True in had else NONE,
    )
    return SavedIndex(folder, saved, entry, pieces, skipped)


@dataclass(frozen=True)
class Answers:
    """By a piece's key."""

    candidates: dict[str, dict[str, list[int]]]  # the rows of each member
    matches: dict[str, list[tuple[str, int, Any]]]  # member, row and a MATCH


def probes_of(needles: "Needles") -> "Probes":
    from integrity.match.probes import Probes

    return Probes(needles)


def look_up(indexes: Sequence[SavedIndex], probes: "Probes", meanwhile: Callable[[], bool]) -> Answers:
    """The kernels release the interpreter, so `meanwhile` is called for as long as it says that it has work."""
    import numpy as np

    from integrity.indexes.segments import Opened
    from integrity.match import postings

    postings.warm_up()
    at_hand = {stored.piece.key: stored.at_hand for index in indexes for _, stored in index.pieces}
    candidates: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    matches: dict[str, list[tuple[str, int, Any]]] = defaultdict(list)
    portions = np.array_split(probes.keys, _THREADS)
    firsts = np.cumsum([0, *map(len, portions)])
    with ThreadPoolExecutor(_THREADS) as threads:
        for index in indexes:
            is_small = sum(own.entries for own in index.manifest.segments) <= _VERIFIED
            for segment in index.manifest.segments:
                opened = Opened(index.folder, segment)
                opened.verify() if is_small else None
                pending = [threads.submit(opened.look_up, own) for own in portions]
                while not all(own.done() for own in pending) and meanwhile():
                    pass
                hits = probes.hits(
                    np.concatenate(
                        [own.result() + np.array([first, 0]) for own, first in zip(pending, firsts, strict=False)]
                    )
                )
                for key, member, row in opened.places(probes.candidates(hits)):
                    if at_hand.get(key):
                        candidates[key][member].add(row)
                if any(at_hand.get(key) is False for key in segment.pieces):
                    found = probes.matches(hits)
                    for (key, member, row), match in zip(opened.places(found["document"]), found, strict=True):
                        if at_hand.get(key) is False:
                            matches[key].append((member, row, match))
    return Answers(
        {key: {member: sorted(rows) for member, rows in own.items()} for key, own in candidates.items()}, dict(matches)
    )


def notes(index: SavedIndex) -> Iterator[str]:
    """What a reader of the audit must know."""
    entry = index.entry
    yield (
        f"{entry.name} is an index: it finds every copy that keeps {entry.guarantee} words in a row, and can miss "
        "others that a scan of the text would find."
    )
    if entry.read_back != "all":
        yield (
            f"{'Some of the' if entry.read_back == 'some' else 'The'} text behind {entry.name} was not read back, "
            "so matches "
            "in it rest on fingerprints alone, without excerpts or answers. --read-back says where the corpus is."
        )
    yield from index.manifest.warnings
