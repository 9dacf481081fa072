"""Reads the shuffle that a data set's card records: `shuffled: {seed: 123, orders: [items, options]}`."""

import os
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from integrity.benchmark.fields import values_at
from integrity.benchmark.item import Benchmark
from integrity.benchmark.selection.card import Card, read_card
from integrity.benchmark.values import as_text
from integrity.errors import InputError

_MOST_FOLDERS_SEARCHED = 3  # as for SUBSET/SPLIT/part-0.parquet, whose card is beside SUBSET


class Shuffle(NamedTuple):
    """Which orders were drawn at random. The default stands for a data set that records none."""

    of_items: bool = False
    of_options: bool = False
    options_left: frozenset[str] = frozenset()
    """The ids of the items whose options were not shuffled."""


class _Declaration(msgspec.Struct):
    seed: int | str
    orders: list[Literal["items", "options"]]
    options_left: list[str | int] | None = None


def declared_shuffle(benchmark: Benchmark) -> Shuffle:
    """Read the nearest card in or above the benchmark's folder."""
    card = _card_of(benchmark)
    if not isinstance(card.metadata.get("shuffled"), dict):  # A bare `shuffled: true` does not say what was.
        return Shuffle()
    try:
        declared = msgspec.convert(card.metadata["shuffled"], _Declaration)
    except msgspec.ValidationError as error:
        raise InputError(
            f"{card.path}: `shuffled` is not understood ({error}). "
            "Write it as {seed: 123, orders: [items, options], options_left: [IDS]}, or remove it."
        ) from None
    left = frozenset(map(str, declared.options_left or ()))
    return Shuffle("items" in declared.orders, "options" in declared.orders, left | _ids_of(left, benchmark, card))


def _ids_of(names: frozenset[str], benchmark: Benchmark, card: Card) -> set[str]:
    """Give the ids of the items that the card names by their records' own ids, or as FILE:ROW."""
    ids = set()
    items = iter(benchmark.items)
    for file, fields in zip(benchmark.files, benchmark.guesses, strict=True):
        file_name = Path(os.path.relpath(file.path or ".", card.path.parent if card.path else ".")).as_posix()
        for position, own_id in zip(file.positions, values_at(file.records, fields.id), strict=True):
            item = next(items)
            if f"{file_name}:{position}" in names or as_text(own_id).strip() in names:
                ids.add(item.id)
    return ids


def _card_of(benchmark: Benchmark) -> Card:
    if benchmark.path is None or not Path(benchmark.path).exists():
        return Card()
    path = Path(benchmark.path).absolute()
    folders = [path, *path.parents] if path.is_dir() else list(path.parents)
    for folder in folders[:_MOST_FOLDERS_SEARCHED]:
        try:
            card = read_card(folder)
        except (InputError, OSError):  # What lies around the benchmark may be anything.
            break
        if card.path:
            return card
    return Card()
