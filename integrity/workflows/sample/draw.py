"""Stratified draws."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from integrity.errors import InputError


def stratified(strata: Sequence[str], size: int, rng: np.random.Generator) -> dict[int, float]:
    """The places drawn, each with the number that it stands for. Strata get their share, and at least one each."""
    members = defaultdict(list)
    for at, stratum in enumerate(strata):
        members[stratum].append(at)
    if len(members) > size:
        raise InputError(
            f"--by makes {len(members):,} strata, more than --size {size}. Raise it, or use a coarser column."
        )
    sizes = np.array([len(own) for own in members.values()])
    shares = np.ones(len(sizes), np.int64)
    for _ in range(min(size, len(strata)) - len(sizes)):
        shares[np.argmax(np.where(shares < sizes, sizes / (shares + 0.5), 0))] += 1  # Sainte-Laguë
    return {
        int(at): len(own) / int(share)
        for own, share in zip(members.values(), shares, strict=True)
        for at in rng.choice(own, share, replace=False)
    }
