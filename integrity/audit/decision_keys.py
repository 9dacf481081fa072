"""The keys by which a decision finds its item and its documents again. Users' files hold them, so none may change."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from corpora_adapters.account import MEMBER_SEPARATOR
from integrity.audit import tables
from integrity.audit.manifest import digest

_KEY_DIGITS = 16


def item_keys(folder: Path) -> list[str]:
    """Return the key of each item of an audit."""
    rows = tables.read(folder, "benchmark", ["question", "context", "answer", "choices"]).to_pylist()
    return [item_key(row) for row in rows]


def item_key(row: Mapping[str, Any]) -> str:
    """Hash the texts in a row of benchmark.parquet. Neither its id, its place nor its white space has any bearing."""
    texts = [row["question"], row["context"], row["answer"], *row["choices"]]
    # As bytes, since the `repr` of a string depends on the version of Unicode that Python knows.
    return digest([b" ".join((text or "").encode().split()) for text in texts])[:_KEY_DIGITS]


class DocumentKeys:
    """The keys of the documents that hold an audit's matches."""

    def __init__(self, folder: Path) -> None:
        shards = tables.read(folder, "shards", ["shard", "relative", "size"]).to_pylist()
        self._files = {shard["shard"]: (shard["relative"] or shard["shard"], shard["size"]) for shard in shards}

    def of(self, match: Mapping[str, Any]) -> str:
        """Return the hash of the document's text or, where the audit has none, that of its place."""
        return match["document_key"] or self.of_place(match)

    def of_place(self, match: Mapping[str, Any]) -> str:
        """Hash a document's row and its file's name and size. Format 1, and an index without its text, have no more."""
        shard = match["shard"]
        while shard not in self._files and MEMBER_SEPARATOR in shard:
            shard = shard.rpartition(MEMBER_SEPARATOR)[0]
        name, size = self._files.get(shard, (shard, None))
        member = match["shard"].removeprefix(shard)
        return digest(((name + member).encode(), size, match["row"]))[:_KEY_DIGITS]


def seen_documents(folder: Path) -> dict[int, list[str]]:
    """Return, for each item that has matches, the sorted keys of the documents that hold them."""
    keys = DocumentKeys(folder)
    documents: defaultdict[int, set[str]] = defaultdict(set)
    for batch in tables.batches(folder, "matches", ["item", "shard", "row", "document_key"]):
        for match in batch.to_pylist():
            documents[match["item"]].add(keys.of(match))
    return {item: sorted(its_documents) for item, its_documents in documents.items()}
