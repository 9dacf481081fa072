"""Reduces an audit to what a comparison needs. Items and documents are known by hashes of their content."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from corpora_adapters.account import MEMBER_SEPARATOR
from integrity.audit import tables
from integrity.audit.leaks import leaking_matches
from integrity.audit.manifest import AuditManifest
from integrity.audit.verdicts import Verdict

_KEY_BYTES = 8  # of an item's keys, and of the `document_key` of matches.parquet
_DOCUMENT_COLUMNS = ["item", "shard", "row", "document_key"]
_TEXT_COLUMNS = ["question", "context", "choices", "answer", "further_prompts", "record"]


class ItemState(msgspec.Struct, frozen=True, omit_defaults=True):
    """One item of an audit, and where it was found."""

    benchmark: str
    id: str
    verdict: Verdict
    content_key: str  # of its prompt, its answer and any further prompts
    prompt_key: str  # of its question, its passage and its choices
    record_key: str  # of the benchmark's record, whichever fields were read from it
    is_overruled: bool = False
    documents: int = 0  # that hold a match of its verdict
    # The keys of documents, one after the other, since an item may stand in millions. A copy repeats its key.
    leaking_keys: bytes = b""
    matched_keys: bytes = b""  # also of those whose matches are suspect or cleared
    has_unkeyed_documents: bool = False  # as in format 1, or behind an index without its text
    leaking_files: list[int] = []  # positions in `Snapshot.files`

    @property
    def is_leak(self) -> bool:
        return self.verdict is Verdict.CONTAMINATED


class FileState(msgspec.Struct, frozen=True, array_like=True):
    """What stays the same of a corpus's file when its folder is moved."""

    name: str  # without its folder
    size: int | None
    documents: int


class Snapshot(msgspec.Struct, frozen=True):
    """An audit without any text. known-leaks.json holds that of a scan's baseline."""

    manifest: AuditManifest
    items: list[ItemState]  # in the order of items.parquet
    files: list[FileState]


def take_snapshot(folder: Path, manifest: AuditManifest) -> Snapshot:
    """Read an audit's tables, with their verdicts as any review has left them."""
    results = tables.read(folder, "items", ["benchmark", "id", "verdict", "documents"]).to_pylist()
    leaks = {item for item, result in enumerate(results) if result["verdict"] == Verdict.CONTAMINATED}
    leaking = _Documents(leaking_matches(folder, manifest, leaks, _DOCUMENT_COLUMNS))
    batches = tables.batches(folder, "matches", _DOCUMENT_COLUMNS)
    matched = _Documents(match for batch in batches for match in batch.to_pylist())

    files = _files_by_shard(folder)
    positions = {shard: position for position, shard in enumerate(files)}
    overruled = {overrule.item for overrule in manifest.overrules}
    texts = (row for batch in tables.batches(folder, "benchmark", _TEXT_COLUMNS) for row in batch.to_pylist())
    items = [
        ItemState(
            benchmark=result["benchmark"],
            id=result["id"],
            verdict=Verdict(result["verdict"]),
            content_key=_key_of([*_prompt_of(its_texts), its_texts["answer"], *its_texts["further_prompts"]]),
            prompt_key=_key_of(_prompt_of(its_texts)),
            record_key=_key_of([its_texts["record"]]),
            is_overruled=item in overruled,
            documents=result["documents"],
            leaking_keys=bytes(leaking.keys.get(item, b"")),
            matched_keys=bytes(matched.keys.get(item, b"")),
            has_unkeyed_documents=item in leaking.items_with_unkeyed,
            leaking_files=sorted(positions[shard] for shard in leaking.shards.get(item, ()) if shard in positions),
        )
        for item, (result, its_texts) in enumerate(zip(results, texts, strict=True))
    ]
    return Snapshot(manifest, items, list(files.values()))


def file_name(shard: str) -> str:
    """Return the name of a match's file, without its folder. That of an archive stands for its members."""
    return shard.partition(MEMBER_SEPARATOR)[0].rpartition("/")[2]


def unpacked(keys: bytes) -> list[str]:
    """Return the keys of some documents as matches.parquet spells them."""
    return [keys[start : start + _KEY_BYTES].hex() for start in range(0, len(keys), _KEY_BYTES)]


class _Documents:
    """The documents of some matches, by item. The matches in one document must come in a row."""

    def __init__(self, matches: Iterable[Mapping[str, Any]]) -> None:
        self.keys: defaultdict[int, bytearray] = defaultdict(bytearray)
        self.shards: defaultdict[int, set[str]] = defaultdict(set)
        self.items_with_unkeyed: set[int] = set()
        last_documents: dict[int, tuple[str, int, str | None]] = {}
        for match in matches:
            item, shard, key = match["item"], match["shard"], match["document_key"]
            if last_documents.get(item) == (shard, match["row"], key):
                continue
            last_documents[item] = (shard, match["row"], key)
            self.shards[item].add(shard.partition(MEMBER_SEPARATOR)[0])
            if key:
                self.keys[item] += bytes.fromhex(key)
            else:
                self.items_with_unkeyed.add(item)


def _files_by_shard(folder: Path) -> dict[str, FileState]:
    """Describe each file of an audit's corpus."""
    rows = tables.read(folder, "shards", ["shard", "size", "documents"]).to_pylist()
    return {row["shard"]: FileState(file_name(row["shard"]), row["size"], row["documents"]) for row in rows}


def _prompt_of(texts: Mapping[str, Any]) -> list[str]:
    return [texts["question"], texts["context"], *sorted(texts["choices"])]


def _key_of(texts: Iterable[str | None]) -> str:
    """Hash some texts, whatever white space they have. The keys are stored, so this must not change."""
    joined = "\n".join(" ".join((text or "").split()) for text in texts)
    return hashlib.sha256(joined.encode()).digest()[:_KEY_BYTES].hex()
