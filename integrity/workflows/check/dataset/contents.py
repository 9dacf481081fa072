"""A repository in memory: its configurations, their rows, and the views of them that several checks share."""

import functools
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from integrity.benchmark.fields import Fields, value_at
from integrity.benchmark.item import Benchmark, Item
from integrity.benchmark.selection.card import Card
from integrity.benchmark.selection.split_names import SplitKind, kind_of
from integrity.benchmark.values import as_text
from integrity.records.stated_format import StatedFormat
from integrity.similar.near_duplicates import Pair, clusters
from integrity.workflows.check.dataset.card import read_croissant
from integrity.workflows.check.dataset.media import Medium
from integrity.workflows.check.gate import Config

EXCERPT_CHARACTERS = 200
"""How much of a record's text a finding shows as its evidence."""

_WITHHELD_ANSWERS = ("", "-1")  # Hugging Face's data sets write -1 for a label that is withheld.
# Models are tested on the splits of the first of these kinds that a configuration has.
_KINDS_TESTED_ON = (SplitKind.TEST, SplitKind.VALIDATION, SplitKind.DEV, SplitKind.UNKNOWN)

Identity = tuple[str, ...]


class Row(NamedTuple):
    """One record of a split, with the item that was read from it."""

    subset: str
    split: str
    file: str
    number: int
    """The record's position in its file, from 0."""
    item: Item
    record: dict[str, Any]
    fields: Fields
    """The columns from which the item's parts were read."""
    media: tuple[Medium, ...]

    @property
    def id(self) -> str | None:
        """The record's own id, if its file has ids."""
        return as_text(value_at(self.record, self.fields.id)).strip() if self.fields.id else None

    @property
    def position(self) -> tuple[str, int]:
        """A value that is equal for one record, though its file is in several configurations."""
        return self.file, self.number

    @property
    def media_keys(self) -> list[str]:
        return [medium.key for medium in self.media]

    @property
    def asks_something(self) -> bool:
        return bool(self.item.question.strip() or self.media)

    @property
    def place(self) -> str:
        return f"{self.file} row {self.number}"

    @property
    def question_with_choices(self) -> str:
        return "\n".join([self.item.question, *self.item.further_prompts, *sorted(self.item.choices)])

    @property
    def excerpt(self) -> str:
        return self.question_with_choices[:EXCERPT_CHARACTERS]

    @property
    def identity(self) -> Identity:
        """A value that is equal for the same item, however it is spaced, its question cased, or its choices ordered."""
        item = self.item
        prompts = (prompt.casefold() for prompt in (item.question, *item.further_prompts))
        parts = (item.context, *prompts, *sorted(item.choices), *self.media_keys)
        return tuple(" ".join(part.split()) for part in parts)

    @property
    def has_answer(self) -> bool:
        return self.item.answer.strip() not in _WITHHELD_ANSWERS


@dataclass(frozen=True)
class Dataset:
    """One configuration of a repository, which most checks look at by itself."""

    subset: str
    is_default: bool
    is_declared: bool
    """Whether the card's `configs` list it."""
    is_for_training: bool
    """Whether it only holds training data for the other configurations, as MMLU's auxiliary_train does."""
    card: Card
    config: Config
    files: dict[str, list[Path]]
    stated: StatedFormat
    splits: dict[str, Benchmark]
    rows: list[Row]
    """The rows of all splits."""

    @functools.cached_property
    def test_rows(self) -> list[Row]:
        """The rows that models are tested on."""
        return [row for row in self.rows if row.split in self.test_splits]

    @functools.cached_property
    def test_splits(self) -> set[str]:
        """The test splits, or else the validation splits, or else those that are not for training, or else all."""
        for kind in _KINDS_TESTED_ON:
            if splits := {split for split in self.splits if kind_of(split) is kind}:
                return splits
        return set() if self.is_for_training else set(self.splits)

    @functools.cached_property
    def other_rows(self) -> list[Row]:
        """The rows that models are not tested on, and so may be trained on."""
        return [row for row in self.rows if row.split not in self.test_splits]

    @functools.cached_property
    def repeated_items(self) -> list[list[Row]]:
        """The rows of each item that stands more than once, in the same split or in different ones."""
        # Only hashes are kept of the items that stand once, since their identities would be a second copy of the data.
        first_row_by_hash: dict[int, Row] = {}
        rows_by_identity: dict[Identity, list[Row]] = {}
        for row in self.rows:
            identity = row.identity
            first_row = first_row_by_hash.setdefault(hash(identity), row)
            if first_row is not row and row.asks_something:
                rows_by_identity.setdefault(identity, [first_row]).append(row)
        return list(rows_by_identity.values())

    @functools.cached_property
    def distinct_rows(self) -> list[Row]:
        """The rows without the later copies of an item in a split."""
        later_copies = set()
        for rows in self.repeated_items:
            first_rows: dict[str, Row] = {}
            later_copies |= {id(row) for row in rows if first_rows.setdefault(row.split, row) is not row}
        return [row for row in self.rows if id(row) not in later_copies]

    @functools.cached_property
    def alike_clusters(self) -> list[list[Pair]]:
        """Clusters of near-duplicates, as pairs of positions in `distinct_rows`.

        Items on different passages or media are never alike.
        """
        rows = self.distinct_rows
        settings = [zlib.crc32("".join([row.item.context, *row.media_keys]).encode(errors="replace")) for row in rows]
        return clusters([row.question_with_choices for row in rows], self.config.thresholds.similarity, settings)


@dataclass(frozen=True)
class Repository:
    """Everything that the checks look at."""

    folder: Path
    name: str
    card: Card
    config: Config
    datasets: list[Dataset]
    """The configurations that are checked."""
    has_several: bool
    """Whether there are several configurations, even if only one is checked."""
    unread: list[str]
    """The files that may hold records, but are in no split."""
    warnings: list[str]

    @property
    def is_declared(self) -> bool:
        """Whether the card's `configs` give the layout."""
        return all(dataset.is_declared for dataset in self.datasets)

    @functools.cached_property
    def croissant(self) -> dict[str, Any]:
        return read_croissant(self.folder)

    @functools.cached_property
    def test_rows(self) -> list[Row]:
        """The test rows of all configurations, with each file once."""
        first_subsets: dict[str, str] = {}
        rows = (row for dataset in self.datasets for row in dataset.test_rows)
        return [row for row in rows if first_subsets.setdefault(row.file, row.subset) == row.subset]

    @functools.cached_property
    def test_files(self) -> set[str]:
        """The files that are meant for testing. Those of a lone train split are only tested on for want of others."""
        rows = (row for dataset in self.datasets for row in dataset.test_rows)
        return {row.file for row in rows if row.split not in self._training_splits}

    @functools.cached_property
    def rows_trained_on(self) -> list[Row]:
        """The rows that may give a test item away."""
        if not self.test_files:
            return []
        return [
            row
            for dataset in self.datasets
            for row in dataset.rows
            if row.split not in dataset.test_splits or row.split in self._training_splits
        ]

    def is_exposed_by(self, test_row: Row, other: Row) -> bool:
        """Say whether it matters that one of `rows_trained_on` holds what a test row holds.

        In another configuration only the train split does. A configuration that gathers all files, test files too,
        calls them train for want of a name, and is no leak.
        """
        if test_row.split in self._training_splits:
            return False
        if test_row.subset == other.subset:
            return True
        return other.split in self._training_splits and other.file not in self.test_files

    @functools.cached_property
    def _training_splits(self) -> set[str]:
        return {split for dataset in self.datasets for split in dataset.splits if kind_of(split) is SplitKind.TRAIN}
