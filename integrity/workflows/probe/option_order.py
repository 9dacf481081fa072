"""The test `option-order`: does the model know in which order each item's options were published?

The idea is that of Ni et al. (arXiv 2409.01790). They flag single items, and here the ranks are summed over the items.
"""

import itertools
from collections import Counter
from collections.abc import Iterator

from integrity.audit.probed import ProbeTest
from integrity.benchmark.item import Item
from integrity.benchmark.options import with_options_apart
from integrity.workflows.perturb.cross_references import refuse_cross_references
from integrity.workflows.perturb.unsafe import UnsafeError
from integrity.workflows.probe.declared import Shuffle
from integrity.workflows.probe.formats import formats_for
from integrity.workflows.probe.material import Material, content_of, generator_for
from integrity.workflows.probe.option_patterns import Patterns, counts_statements, sign_of_design
from integrity.workflows.probe.orders import ORDERS_PER_UNIT, OrderTrial
from integrity.workflows.probe.trial import NotApplicableError

_FEWEST_ITEMS = 10
_MOST_ORDERS_DRAWN = 200  # Of four options, one order in 5,000 is then never drawn.


def prepare(material: Material) -> OrderTrial:
    """Write each item that can be used in its published order and in a few others."""
    offered = [item for item in map(with_options_apart, material.items) if len(item.choices) >= 2]
    if not offered:
        raise NotApplicableError("The items have no options.")
    shuffle = material.shuffle
    distinct = {content_of(item): item for item in map(with_options_apart, material.benchmark.items)}.values()
    items_with_options = Counter(frozenset(item.choices) for item in distinct)
    left_out = Counter({"it has no options": len(material.items) - len(offered)})
    orders_by_item = {}
    for item in offered:
        reason = _reason_to_leave_out(item, shuffle, is_shared=items_with_options[frozenset(item.choices)] > 1)
        orders = [] if reason else _orders_of(item, is_shuffled=shuffle.of_options)
        if len(orders) > 1:
            orders_by_item[item] = orders
        else:
            left_out[reason or "its options are sorted, or follow the question"] += 1
    left_out = +left_out  # without the reasons that no item has

    items = list(orders_by_item)
    if len(items) < _FEWEST_ITEMS:
        raise NotApplicableError(
            f"The test needs {_FEWEST_ITEMS} items whose options may be in a random order, and has {len(items)}."
            + (" Raise --limit." if len(material.all_items) > material.limit else ""),
            left_out,
        )
    if sign := sign_of_design(items):
        card = ", whatever the card says" if shuffle.of_options else ""
        raise NotApplicableError(f"The options are not in a random order{card}: {sign}.", left_out)
    formats = formats_for(items)
    texts = [
        [[way.asked(item, [item.choices[option] for option in order]) for order in orders] for way in formats]
        for item, orders in orders_by_item.items()
    ]
    return OrderTrial(
        test=ProbeTest.OPTION_ORDER,
        unit="item",
        texts=texts,
        formats=[way.name for way in formats],
        formats_scored_together=[
            [row for row, way in enumerate(formats) if way.is_headed == is_headed] for is_headed in (True, False)
        ],
        items=len(items),
        is_shuffle_recorded=shuffle.of_options,
        left_out=left_out,
    )


def _reason_to_leave_out(item: Item, shuffle: Shuffle, *, is_shared: bool) -> str | None:
    if len(set(item.choices)) < len(item.choices):
        return "two of its options are the same"
    # The items of a data set with several files have the file's name before their ids.
    if {item.id, item.id.partition("/")[2]} & shuffle.options_left:
        return "the card says that its options were not shuffled"
    try:
        refuse_cross_references(item)
    except UnsafeError:
        return "it may refer to an option by its place"
    if shuffle.of_options:
        return None
    if is_shared or counts_statements(item):
        return "its options are a stock set, with a customary order"
    return None


def _orders_of(item: Item, *, is_shuffled: bool) -> list[tuple[int, ...]]:
    """Give the published order, and then others that a model which never saw the item has no cause to like less."""
    published = tuple(range(len(item.choices)))
    others = (order for order in _random_orders(item) if order != published)
    if not is_shuffled:
        patterns = Patterns(item)
        published_patterns = patterns.of(published)
        others = (order for order in others if patterns.of(order) == published_patterns)
    return [published, *itertools.islice(others, ORDERS_PER_UNIT - 1)]


def _random_orders(item: Item) -> Iterator[tuple[int, ...]]:
    rng = generator_for(content_of(item))
    drawn = set()
    for _ in range(_MOST_ORDERS_DRAWN):
        order = tuple(rng.sample(range(len(item.choices)), len(item.choices)))
        if order not in drawn:
            drawn.add(order)
            yield order
