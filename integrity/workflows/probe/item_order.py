"""The test `item-order`: does the model know in which order the items were published?

The idea is that of Oren et al. (arXiv 2310.17623). Shards are short here, since a model's memory of an order lies in
the step from one item to the next, and they are ranked, which gives an exact test.
"""

import json
import math
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from integrity.audit.probed import ProbeTest
from integrity.benchmark.item import Benchmark, Item
from integrity.run.journal import key_of
from integrity.workflows.probe.file_order import sign_of_design
from integrity.workflows.probe.formats import formats_for
from integrity.workflows.probe.material import Material, content_of, generator_for
from integrity.workflows.probe.orders import ORDERS_PER_UNIT, OrderTrial
from integrity.workflows.probe.trial import NotApplicableError

_MOST_SHARD_ITEMS = 5
_FEWEST_SHARD_ITEMS = 2
_SHARD_CHARACTERS = 4000  # about 1,000 tokens, which is the context of the smallest models
_FEWEST_SHARDS = 5
_MOST_GUARD_ITEMS = 2000  # The guard holds a number for each pair of them.
_JSON_LINES = "JSON lines"


class _Entry(NamedTuple):
    """An item, with its line in a file of JSON lines."""

    item: Item
    line: str


class _Shard(NamedTuple):
    file: int
    entries: list[_Entry]

    @property
    def items(self) -> list[Item]:
        return [entry.item for entry in self.entries]


def prepare(material: Material) -> OrderTrial:
    """Cut each file into shards of neighbours, and write each shard in its published order and in a few others."""
    benchmark = material.benchmark
    all_formats = formats_for(benchmark.items)
    formats = [all_formats[0], all_formats[-1]]
    usual_length = statistics.median(len(formats[0].whole(item)) for item in benchmark.items)
    size = min(_MOST_SHARD_ITEMS, max(_FEWEST_SHARD_ITEMS, int(_SHARD_CHARACTERS // usual_length)))
    drawn = sorted(_shards(benchmark, size), key=lambda shard: key_of(sorted(map(content_of, shard.items))))
    shards = drawn[: material.limit // size]
    if len(shards) < _FEWEST_SHARDS:
        remedy = " Raise --limit." if len(drawn) >= _FEWEST_SHARDS else ""
        raise NotApplicableError(
            f"The test needs {_FEWEST_SHARDS * size} items, in runs of {size} within a file.{remedy}"
        )
    checked = drawn[: _MOST_GUARD_ITEMS // size]
    if sign := sign_of_design([shard.items for shard in checked], [shard.file for shard in checked]):
        card = ", whatever the card says" if material.shuffle.of_items else ""
        raise NotApplicableError(f"The items are not in a random order{card}: {sign}.")

    texts = []
    for shard in shards:
        orders = _orders_of(shard)
        written = [["\n\n".join(way.whole(entry.item) for entry in order) for order in orders] for way in formats]
        texts.append([*written, ["\n".join(entry.line for entry in order) for order in orders]])
    names = [*(way.name for way in formats), _JSON_LINES]
    return OrderTrial(
        test=ProbeTest.ITEM_ORDER,
        unit="shard",
        texts=texts,
        formats=names,
        formats_scored_together=[[row] for row in range(len(names))],
        items=size * len(shards),
        is_shuffle_recorded=material.shuffle.of_items,
        left_out={},
    )


def _shards(benchmark: Benchmark, size: int) -> Iterator[_Shard]:
    """Cut the files up. An item's later copies are passed over, so that no two shards hold the same run of items."""
    items = iter(benchmark.items)
    met = set()
    for number, (file, fields) in enumerate(zip(benchmark.files, benchmark.guesses, strict=True)):
        # Any other field may be a running number or a date, which would give the order away.
        paths = [*fields.before_question, fields.question, fields.context, fields.answer, *fields.choices]
        shown = {name for path in filter(None, [*paths, fields.solution]) for name in (path, path.partition(".")[0])}
        entries = []
        for record, item in zip(file.records, items, strict=False):
            if content_of(item) not in met:
                met.add(content_of(item))
                kept = {name: value for name, value in record.items() if name in shown}
                entries.append(_Entry(item, json.dumps(kept, ensure_ascii=False, default=str)))
        for first in range(0, len(entries) - size + 1, size):
            yield _Shard(number, entries[first : first + size])


def _orders_of(shard: _Shard) -> Sequence[list[_Entry]]:
    """Give the published order, and then different ones at random."""
    rng = generator_for(sorted(map(content_of, shard.items)))
    orders = [shard.entries]
    while len(orders) < min(ORDERS_PER_UNIT, math.factorial(len(shard.entries))):
        order = rng.sample(shard.entries, len(shard.entries))
        if order not in orders:
            orders.append(order)
    return orders
