"""The items as they were scanned."""

from itertools import groupby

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
