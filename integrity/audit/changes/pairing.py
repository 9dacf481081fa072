"""Finds the items of a later audit among those of an earlier one, by their content."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence

from integrity.audit.changes.snapshot import ItemState

_SAME_ITEM: tuple[Callable[[ItemState], Hashable], ...] = (
    # Of an item's duplicates, a review may have cleared only one, so those with one verdict are paired first.
    lambda item: (item.benchmark, item.content_key, item.verdict),
    lambda item: (item.benchmark, item.content_key),
    # Its benchmark has another name.
    lambda item: (item.content_key, item.verdict),
    lambda item: item.content_key,
    # Other fields were read from its record.
    lambda item: item.record_key,
    # Its answer was corrected. The id must agree, since different items can have one prompt.
    lambda item: (item.benchmark, item.id, item.prompt_key),
)
"""The ways in which two items can be the same one, the surest first."""


def pair_items(old: Sequence[ItemState], new: Sequence[ItemState]) -> dict[int, int]:
    """Map the position of each new item that the old audit has to its position there. No item is in two pairs."""
    pairs: dict[int, int] = {}
    for identity_of in _SAME_ITEM:
        taken = set(pairs.values())
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for position, item in enumerate(old):
            if position not in taken:
                waiting[identity_of(item)].append(position)
        for position, item in enumerate(new):
            if position not in pairs and (candidates := waiting.get(identity_of(item))):
                pairs[position] = candidates.popleft()
    return pairs
