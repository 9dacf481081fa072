"""The items that a probe uses."""

import functools
import random
from collections.abc import Sequence
from dataclasses import dataclass, field

from integrity.benchmark.item import Benchmark, Item
from integrity.run.journal import key_of
from integrity.workflows.probe.declared import Shuffle

DEFAULT_LIMIT_ITEMS = 1000


@dataclass(frozen=True)
class Material:
    """A benchmark, the items that are held against it, and how many of each may be used."""

    benchmark: Benchmark
    held_out: Benchmark | None = None
    limit: int = DEFAULT_LIMIT_ITEMS
    shuffle: Shuffle = field(default_factory=Shuffle)

    @functools.cached_property
    def all_items(self) -> list[Item]:
        """The benchmark's distinct items, whatever the limit."""
        return _distinct(self.benchmark.items)

    @functools.cached_property
    def items(self) -> list[Item]:
        """A random sample of the benchmark's distinct items, in their published order."""
        return _sample(self.all_items, self.limit)

    @functools.cached_property
    def held_out_items(self) -> list[Item]:
        """The same of the held-out items, without those that the benchmark has too."""
        published = set(map(content_of, self.benchmark.items))
        candidates = self.held_out.items if self.held_out else []
        return _sample([item for item in _distinct(candidates) if content_of(item) not in published], self.limit)

    @functools.cached_property
    def published_held_out_items(self) -> int:
        """The number of held-out items that the benchmark has too."""
        published = set(map(content_of, self.benchmark.items))
        return sum(content_of(item) in published for item in self.held_out.items) if self.held_out else 0


def content_of(item: Item) -> tuple[str, ...]:
    """Give what an item asks, whatever its id, its spacing and the order of its options."""
    return tuple(" ".join(text.split()) for text in (item.context, item.question, *sorted(item.choices)))


def generator_for(*content: object) -> random.Random:
    """Seed a generator by content alone, so that a text gets the same draws in every run and its calls are reused."""
    return random.Random(key_of(*content))


def _distinct(items: Sequence[Item]) -> list[Item]:
    """Take each item once, since a copy is no further evidence."""
    distinct: dict[tuple[str, ...], Item] = {}
    for item in items:
        if item.question.strip():
            distinct.setdefault(content_of(item), item)
    return list(distinct.values())


def _sample(items: Sequence[Item], limit: int) -> list[Item]:
    """Draw from distinct items. A greater limit keeps the items of a smaller one."""
    drawn = set(sorted(map(content_of, items), key=key_of)[:limit])
    return [item for item in items if content_of(item) in drawn]
