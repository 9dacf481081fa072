"""Steps for the masks that the operations of `machine` return."""

from integrity.native.kernel_types import U64, Array, Hash
from integrity.native.machine import LANES, count_ones, trailing_zeros
from integrity.native.steps import hot

_LANES_PER_ROUND = 4


@hot
def first_lanes(count: int) -> Hash:
    """The mask of that many lanes, or of all if there are fewer. `count` is at least 1."""
    return U64(2**LANES - 1) >> U64(LANES - min(count, LANES))


@hot
def append_lanes(mask: Hash, base: int, factor: int, target: Array, count: int) -> int:
    """Append base + factor * lane to target[:count] for each lane of the mask, and return the new count.

    A few elements after those are overwritten, since writing some in vain is faster than a branch for each.
    """
    new_count = count + count_ones(mask)
    while True:
        for offset in range(_LANES_PER_ROUND):
            target[U64(count + offset)] = base + factor * trailing_zeros(mask)
            mask &= mask - U64(1)  # clears the lowest bit
        count += _LANES_PER_ROUND
        if not mask:
            return new_count
