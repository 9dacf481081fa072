"""Draws the random orders of records and of options. Records that are the same item get the same ones."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

from integrity.workflows.perturb.unsafe import UnsafeError
from integrity.workflows.release.data_files import DataFile, Position
from integrity.workflows.release.options import NOT_READ_BACK, OptionMover, has_key_zero

Groups = Mapping[Position, tuple[Position, ...]]

_COUNTERPART_LEFT = "the options of the same item in another file must stay"


class ShuffledOptions(NamedTuple):
    """What became of the records that have options."""

    changes: dict[Position, dict[str, Any]]
    """The new columns of each record that was shuffled. A drawn order may be the old one, and change nothing."""
    left: dict[Position, str]
    """Why each of the others was left."""


def shuffled_records(positions: Sequence[Position], parallel: Groups, starts: set[Position], seed: int) -> list[int]:
    """Return the numbers of one file's records in their new order.

    Where a parallel split is cut into files at other rows, no record moves across such a cut.
    """
    sort_keys = {}
    cuts_passed = 0
    for position in positions:
        group = parallel.get(position, (position,))
        cuts_passed += not starts.isdisjoint(group)
        sort_keys[position[1]] = (cuts_passed, _generator(seed, "items", group[0]).random())
    return sorted(sort_keys, key=sort_keys.__getitem__)


def shuffle_options(files: Mapping[str, DataFile], kept: set[Position], same: Groups, seed: int) -> ShuffledOptions:
    """Give each item's options an order that is drawn evenly from all orders, as the tests of `probe` assume."""
    counts_from_zero = any(map(has_key_zero, files.values()))
    movers = {name: OptionMover(file, counts_from_zero=counts_from_zero) for name, file in files.items()}
    left: dict[Position, str] = {}
    changes: dict[Position, dict[str, Any]] = {}
    for name, mover in movers.items():
        orders = {}
        for number, item in mover.items.items():
            position = (name, number)
            if position not in kept:
                continue
            try:
                mover.refuse_unsafe(number)
            except UnsafeError as reason:
                left[position] = str(reason)
                continue
            generator = _generator(seed, "options", same.get(position, (position,))[0])
            orders[number] = generator.sample(range(len(item.choices)), len(item.choices))
        changed = mover.changes_for(orders) if orders else {}
        changes |= {(name, number): columns for number, columns in changed.items()}
        left |= {(name, number): NOT_READ_BACK for number in orders if number not in changed}

    for position in list(left):
        for counterpart in same.get(position, ()):
            if changes.pop(counterpart, None) is not None:
                left[counterpart] = _COUNTERPART_LEFT
    return ShuffledOptions(changes, left)


def _generator(seed: int, purpose: str, position: Position) -> Random:
    """Seed by a record's place and never by its text, so that the public seed says nothing of a held-back item."""
    name, number = position
    return Random(f"{seed}/{purpose}/{name}/{number}".encode(errors="replace"))
