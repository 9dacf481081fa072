"""A benchmark and its items, whatever file they came from."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from integrity.benchmark.fields import Fields


class Item(NamedTuple):
    """One test item, in parts. A part that the item lacks is empty."""

    id: str
    question: str
    """The item's own text that the model is given, without a system prompt or few-shot examples.

    Of a conversation it is the first user turn, and of a summary task the article. A blank stays as it is written.
    """
    answer: str = ""
    """The right choice's text, or the main accepted answer, which may be a whole solution."""
    choices: tuple[str, ...] = ()
    context: str = ""
    """A passage, or the first text of a pair."""
    label: str = ""
    """The right choice's letter."""
    subject: str = ""
    further_prompts: tuple[str, ...] = ()
    """Later user turns, and other wordings of the prompt. Each can leak alone."""
    other_answers: tuple[str, ...] = ()
    """Other accepted answers and spellings, the likeliest first."""
    solution: str = ""
    """A worked solution, patch, reference code, summary or translation. If `answer` is one, this is the same text.

    It is never a short factual answer or sentence, which any page may state.
    """
    further_solutions: tuple[str, ...] = ()
    """Other whole solutions or reference outputs. Each can leak alone."""
    unused: tuple[tuple[str, str], ...] = ()
    """The name and the text of every long, varying field that got no role."""
    is_pair: bool = False
    """Whether `context` and `question` are two texts of equal standing, so that the item needs both."""
    is_reversible: bool = False
    """Whether `answer` may as well be the prompt and `question` the reply, as in a translation pair."""


@dataclass(frozen=True)
class BenchmarkFile:
    """One file of a benchmark. In a loaded benchmark, `records`, `rows` and `positions` have one entry an item."""

    path: str | None
    stem: str
    records: list[dict[str, Any]]
    """Where a published record holds several items, each has a flat record of its own here."""
    rows: list[int]
    """Where each record stands in the file, as an editor or a spreadsheet numbers it. Errors name these."""
    positions: list[int]
    """The position of each published record among the file's, from 0. The items of one record share it."""
    header: bool = True
    """False for a table whose columns have numbers, not names."""
    separator: str | None = None
    """What stands between the cells of a table."""
    canaries: tuple[str, ...] = ()
    class_names: Mapping[str, tuple[str, ...]] = dataclasses.field(default_factory=dict)
    """The names of the classes of each column of class numbers, where the file's schema gives them."""
    has_grouped_items: bool = False
    """Whether the published records hold lists of items, so that `records` are not as they were published."""

    @property
    def where(self) -> str:
        """How an error or a warning names the file."""
        return self.path or "the benchmark"

    def keeping(self, kept: Sequence[int]) -> "BenchmarkFile":
        """Return the file with only the records at these indices. Each keeps its row and its position."""
        return dataclasses.replace(
            self,
            records=[self.records[index] for index in kept],
            rows=[self.rows[index] for index in kept],
            positions=[self.positions[index] for index in kept],
        )


@dataclass(frozen=True)
class Origin:
    """Where a benchmark that was given by name came from."""

    benchmark: str
    """Its id in the catalogue."""
    task: str
    """The name that it was asked for by, which may be that of one of lm-eval's tasks."""
    repository: str
    revision: str
    """The commit at which every file was read."""

    @property
    def pinned_name(self) -> str:
        """The name that gives the same items on any machine."""
        return f"{self.task}@{self.revision}"


@dataclass(frozen=True)
class Benchmark:
    """A benchmark's items, and how they were read."""

    name: str
    path: str | None
    items: list[Item]
    files: list[BenchmarkFile]
    guesses: list[Fields]
    """The fields from which each file's items were read."""
    fields: Mapping[str, str]
    """The column or columns from which each role was read, in words."""
    sha256: str
    """A hash of the items as scanned, so that it does not depend on the file's format."""
    canaries: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    unused_fields: tuple[str, ...] = ()
    """The long, varying text fields that got no role. They are searched all the same, as `Item.unused`."""
    guessed_keys: tuple[str, ...] = ()
    """The files whose answers are numbers that could count the choices from 0 or from 1."""
    origin: Origin | None = None

    @property
    def rows(self) -> list[int]:
        """For each item, the position of its published record in its file, from 0."""
        return [position for file in self.files for position in file.positions]

    @property
    def records(self) -> list[dict[str, Any]]:
        """For each item, the record that holds it and no other item."""
        return [record for file in self.files for record in file.records]
