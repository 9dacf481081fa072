"""Chooses, from an audit, the matches that a cleaned copy must not hold."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from integrity.audit import sources, tables
from integrity.audit.folder import Audit, manifest_of
from integrity.audit.leaks import leaking_matches
from integrity.audit.parts import Part
from integrity.audit.verdicts import Verdict
from integrity.errors import InputError
from integrity.formatting import did_you_mean

_LISTED_COLUMNS = ["benchmark", "id", "start", "end", "score"]

LeaksByRow = dict[int, list[dict[str, Any]]]
"""The matches in one shard. Each has the `benchmark`, `id`, `start`, `end` and `score` that the manifest lists."""


@dataclass(frozen=True)
class Leaks:
    """The matches that are to go, and the documents that hold them."""

    benchmarks: list[str]
    items: set[int]  # Their positions in items.parquet.
    by_shard: dict[str, LeaksByRow]
    counts: sources.DocumentCounts


def benchmarks_named(audit: Audit, names: str | Sequence[str] | None) -> list[str]:
    """Return those of the audit's benchmarks that are named, or all of them for None."""
    entries = manifest_of(audit).benchmarks
    known = [entry.name for entry in entries]
    if names is None:
        return known
    listed = f"Its benchmarks are {', '.join(known)}."
    if not names:  # A script's empty list would otherwise give a copy with every leak still in it.
        raise InputError(f"{audit.path}: no benchmark was named. Name one, or leave the option out. {listed}")
    by_name = {entry.former_name: entry.name for entry in entries if entry.former_name} | {name: name for name in known}
    wanted = [names] if isinstance(names, str) else list(names)
    for name in wanted:
        if name not in by_name:
            sentences = [f"{audit.path}: has no benchmark {name!r}.", did_you_mean(str(name), known), listed]
            raise InputError(" ".join(filter(None, sentences)))
    chosen = {by_name[name] for name in wanted}
    return [name for name in known if name in chosen]


def find_leaks(audit: Audit, benchmarks: list[str], *, include_suspect: bool) -> Leaks:
    """Gather the matches of these benchmarks that are to go."""
    items = _items_to_remove(audit, benchmarks, include_suspect=include_suspect)
    by_shard: dict[str, LeaksByRow] = defaultdict(lambda: defaultdict(list))
    columns = ["shard", "row", *_LISTED_COLUMNS]
    for match in leaking_matches(audit.path, manifest_of(audit), items, columns, include_suspect=include_suspect):
        by_shard[match["shard"]][match["row"]].append({name: match[name] for name in _LISTED_COLUMNS})
    counts = count_leaking_documents(audit, benchmarks, include_suspect=include_suspect)
    return Leaks(benchmarks, items, dict(by_shard), counts)


def count_leaking_documents(audit: Audit, benchmarks: list[str], *, include_suspect: bool) -> sources.DocumentCounts:
    """Count the documents that `find_leaks` would give, without holding their matches."""
    items = _items_to_remove(audit, benchmarks, include_suspect=include_suspect)
    return sources.count_documents(
        audit.path,
        manifest_of(audit),
        lambda: leaking_matches(
            audit.path, manifest_of(audit), items, sources.COLUMNS, include_suspect=include_suspect
        ),
    )


def has_lone_solutions(audit: Audit, benchmarks: Collection[str]) -> bool:
    """Tell whether the solution of any item of these benchmarks stands somewhere without its question."""
    return any(
        match["part"] == Part.SOLUTION and match["benchmark"] in benchmarks
        for batch in tables.batches(audit.path, "matches", ["benchmark", "part"])
        for match in batch.to_pylist()
    )


def _items_to_remove(audit: Audit, benchmarks: Collection[str], *, include_suspect: bool) -> set[int]:
    unwanted = (Verdict.CONTAMINATED, Verdict.SUSPECT) if include_suspect else (Verdict.CONTAMINATED,)
    items = audit.items.select(["benchmark", "verdict"]).to_pylist()
    return {row for row, item in enumerate(items) if item["verdict"] in unwanted and item["benchmark"] in benchmarks}
