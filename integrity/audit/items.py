"""The items as they were scanned."""

from itertools import groupby
from typing import Any

from integrity.audit import tables
from integrity.audit.folder import Audit
from integrity.benchmark.item import Item


def stored_benchmarks(audit: Audit) -> list[list[Item]]:
    rows = tables.read(
        audit.path, "benchmark", ["benchmark", "id", "question", "answer", "choices", "context", "label"]
    ).to_pylist()
    return [
        [
            Item(row["id"], row["question"], row["answer"], tuple(row["choices"]), row["context"], row["label"])
            for row in own
        ]
        for _, own in groupby(rows, lambda row: row["benchmark"])
    ]


def evidence_of(audit: Audit, item: int) -> dict[str, Any]:
    """One item's verdict, its texts and its best matches."""
    texts = tables.read(audit.path, "benchmark", ["question", "choices", "answer", "context"])
    matches = [row for row in tables.read(audit.path, "excerpts").to_pylist() if row["item"] == item]
    return {**audit.items.slice(item, 1).to_pylist()[0], **texts.slice(item, 1).to_pylist()[0], "matches": matches}
