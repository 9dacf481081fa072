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
    def items(self) -> list[Item]:
        """A random sample of the benchmark's distinct items, in their published order."""
        return _sample(self.benchmark.items, self.limit)

    @functools.cached_property
    def held_out_items(self) -> list[Item]:
        """The same of the held-out items, without those that the benchmark has too."""
        published = set(map(content_of, self.benchmark.items))
        candidates = self.held_out.items if self.held_out else []
        return _sample([item for item in candidates if content_of(item) not in published], self.limit)


def content_of(item: Item) -> tuple[str, ...]:
    """Give what an item asks, whatever its id, its spacing and the order of its options."""
    return tuple(" ".join(text.split()) for text in (item.context, item.question, *sorted(item.choices)))


def generator_for(*content: object) -> random.Random:
    """Seed a generator by content alone, so that a text gets the same draws in every run and its calls are reused."""
    return random.Random(key_of(*content))


def _sample(items: Sequence[Item], limit: int) -> list[Item]:
    """Take each item once, since a copy is no further evidence. A greater limit keeps the items of a smaller one."""
    distinct: dict[tuple[str, ...], Item] = {}
    for item in items:
        if item.question.strip():
            distinct.setdefault(content_of(item), item)
    drawn = set(sorted(distinct, key=key_of)[:limit])
    return [item for content, item in distinct.items() if content in drawn]
