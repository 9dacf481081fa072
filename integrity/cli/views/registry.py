"""The registry's entries, for the terminal."""

from collections.abc import Iterator, Sequence
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from integrity.cli.views.grid import grid
from integrity.formatting import count, inert

_COLUMNS_BY_KIND = {
    "models": ("organisation", "training_cutoff", "release_date", "training_data"),
    "benchmarks": ("first_public", "material_public_since", "derived_from"),
    "corpora": ("release_date", "hf_id", "hosted_index"),
    "moving_aliases": ("known_targets",),
    "catalogue": ("repository", "subsets", "split", "question"),
}


def listing(entries_by_kind: dict[str, list[dict[str, Any]]], searched_text: str) -> Iterator[RenderableType]:
    """Show a table for each kind of entry that a search found."""
    if not any(entries_by_kind.values()):
        yield Text(inert(f"No entry's name holds {searched_text!r}."))
    for kind, entries in entries_by_kind.items():
        if entries:
            columns = _COLUMNS_BY_KIND[kind]
            rows = ([entry["id"], *(_cell(column, entry[column]) for column in columns)] for entry in entries)
            yield grid([kind, *columns], rows)
            yield Text()


def _cell(column: str, value: str | Sequence[str]) -> str:
    if column == "subsets" and len(value) > 1:
        return count(len(value), "subset")
    return value if isinstance(value, str) else ", ".join(value)


def import_summary(imported: dict[str, Any]) -> Iterator[Text]:
    """Say how many models an import added, and how to use them."""
    added = f"Added {count(len(imported['added']), 'model')} to {imported['path']}."
    yield Text(inert(f"{added} Use it with --registry, or name it in INTEGRITY_REGISTRY."))
