"""The statistics of `probe`. Each is a function of scores alone, and every test is one-sided."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special, stats

from integrity.stats.estimate import POWER, Values

_TIE_NATS = 1e-3  # Equal texts differ by less than this, when they are scored in different places of a batch.
_HELD_OUT_DRAWS = 9999
_DRAWS_AT_ONCE = 1000  # to bound the memory
_LEAST_P = 1e-300  # A sum of exact probabilities can underflow, and no p value is zero.


class Strongest(NamedTuple):
    """A p value that has paid for several tries, and the position of the try with the strongest result."""

    p: float
    best: int


def order_p(scores: Sequence[Any]) -> Strongest:
    """Test whether the published orders outscore the others, with Bonferroni's correction for the formats.

    `scores` has a table for each item or shard, with a row for each format and a column for each order. The published
    order is the first. If it was drawn as the others were, its rank is that of a column picked at random, so the sum
    of the ranks has an exact distribution.
    """
    ranks = [orders_beaten(table) for table in scores]
    p_values = [_rank_sum_p([table[row] for table in ranks]) for row in range(len(ranks[0]))]
    return Strongest(min(1.0, min(p_values) * len(p_values)), int(np.argmin(p_values)))


def orders_beaten(table: Any) -> Values:
    """Count, for each format and order, the other orders that it outscores."""
    scores = np.asarray(table, np.float64)
    return np.asarray(np.sum(scores[:, :, None] > scores[:, None, :] + _TIE_NATS, axis=2))


def _rank_sum_p(ranks: Sequence[Values]) -> float:
    distribution = np.ones(1)
    for unit in ranks:
        distribution = np.convolve(distribution, np.bincount(unit) / len(unit))
    observed = sum(int(unit[0]) for unit in ranks)
    return max(_LEAST_P, float(distribution[observed:].sum()))


def order_detectable(orders: Sequence[int], alpha: float) -> float | None:
    """Give the share of units that must always rank their published order first for `POWER`, or None if all is too few.

    `orders` is the number of orders of each unit. This uses the normal approximation.
    """
    counts = np.asarray(orders, np.float64)
    if -np.log(counts).sum() > math.log(alpha):
        return None
    return _least_share(float((counts - 1).sum() / 2), math.sqrt(((counts**2 - 1) / 12).sum()), alpha) or 1.0


def held_out_p(benchmark: Any, held_out: Any) -> Strongest:
    """Test whether the benchmark's items score higher than the held-out ones on any measure.

    Each table has a row for an item and a column for a measure. The statistic is the greatest of the measures' rank
    sums, and its distribution comes from dealing the items out anew, which pays for their number (Westfall and Young).
    """
    ranks = stats.rankdata(np.concatenate([benchmark, held_out]), axis=0)
    ranks -= ranks.mean(axis=0)
    is_benchmark = (np.arange(len(ranks)) < len(benchmark)).astype(np.float64)
    observed = is_benchmark @ ranks
    rng = np.random.default_rng(0)
    as_great = 0
    for first in range(0, _HELD_OUT_DRAWS, _DRAWS_AT_ONCE):
        draws = min(_DRAWS_AT_ONCE, _HELD_OUT_DRAWS - first)
        dealt = rng.permuted(np.tile(is_benchmark, (draws, 1)), axis=1)
        as_great += int(np.sum((dealt @ ranks).max(axis=1) >= observed.max()))
    return Strongest((1 + as_great) / (1 + _HELD_OUT_DRAWS), int(observed.argmax()))


def held_out_detectable(items: int, held_out_items: int, alpha: float) -> float | None:
    """Give the share of the items that must outscore all held-out ones for `POWER`, by the normal approximation."""
    pairs = items * held_out_items
    spread = math.sqrt(pairs * (items + held_out_items + 1) / 12)
    return _least_share(pairs / 2, spread, alpha)


def _least_share(greatest_shift: float, spread: float, alpha: float) -> float | None:
    """Find the least whole percentage of known units that moves a rank sum far enough. Only the others still vary."""
    for percentage in range(1, 101):
        share = percentage / 100
        needed = spread * (special.ndtri(POWER) * math.sqrt(1 - share) - special.ndtri(alpha))
        if share * greatest_shift >= needed:
            return share
    return None


def recitation_p_by_reference(only_model: int, only_reference: int) -> float:
    """Give the sign test's p, from the numbers of items that one of the two recites and the other does not."""
    return max(_LEAST_P, float(stats.binom.sf(only_model - 1, only_model + only_reference, 0.5)))


def recitation_p_beyond_share(recited: int, items: int, share: float) -> float:
    """Give the p of the binomial test that more than this share of such items are recited."""
    return max(_LEAST_P, float(stats.binom.sf(recited - 1, items, share)))


def recitation_p_by_held_out(recited: int, items: int, held_out_recited: int, held_out_items: int) -> float:
    """Give the p of Fisher's exact test that more of the benchmark's items are recited than of the held-out ones."""
    p = stats.hypergeom.sf(recited - 1, items + held_out_items, recited + held_out_recited, items)
    return max(_LEAST_P, float(p))
