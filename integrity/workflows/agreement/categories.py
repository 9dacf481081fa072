"""What an error analysis says: how often each system fails in each way, and which ways each reduces."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from integrity.stats.estimate import Values, mean
from integrity.stats.multiple import adjust
from integrity.workflows.agreement.ratings import Rating
from integrity.workflows.sample.key import Key


@dataclass(frozen=True)
class Reduction:
    category: str
    a: str
    b: str
    rate_a: float
    """The estimated share of all items that `a` fails in this way."""
    rate_b: float
    interval: tuple[float, float]
    """Of `rate_a` less `rate_b`."""
    p: float
    reduced_by: str | None
    """The system that fails less in this way, if that is significant."""

    def sentence(self) -> str:
        (low, better), (high, worse) = sorted(((self.rate_a, self.a), (self.rate_b, self.b)))
        return (
            f"{better} reduces {self.category!r} against {worse}: {low:.1%} of items for {high:.1%} (p = {self.p:.2g})."
        )


@dataclass(frozen=True)
class Category:
    name: str
    rates: dict[str, float]


def _weighted(outputs: Mapping[tuple[str, str], Sequence[Rating]], key: Key) -> dict[str, dict[str, Values]]:
    """By category and system, a value for each item whose mean is the rate (Horvitz and Thompson's estimator).

    Raters who disagree split a failure between their categories. The rated rows of a stratum stand for all of it, or
    if none is rated, the system's others do.
    """
    rated = [row for row in key.rows.values() if (row.item, row.system) in outputs]
    failures: dict[tuple[str, str], float] = defaultdict(float)
    for row in key.rows.values():
        failures[row.system, row.stratum] += row.weight
    counts = Counter((row.system, row.stratum) for row in rated)
    places = {item: at for at, item in enumerate(dict.fromkeys(row.item for row in rated))}
    unrated = {system for system, _ in failures} - {system for system, _ in counts}
    systems = [system for system in key.systems if system not in unrated]
    values: dict[str, dict[str, Values]] = defaultdict(lambda: {system: np.zeros(key.items) for system in systems})
    for system in systems:
        strata = [cell for cell in failures if cell[0] == system]
        reached = sum(failures[cell] for cell in strata if counts[cell])
        for row in (row for row in rated if row.system == system):
            cell, ratings = (system, row.stratum), outputs[row.item, system]
            weight = failures[cell] / counts[cell] * sum(failures[own] for own in strata) / reached
            for rating in ratings:
                name = rating.value if isinstance(rating.value, str) else f"{rating.value:g}"
                values[name][system][places[row.item]] += weight / len(ratings)
    return dict(sorted(values.items()))


def analyse(
    outputs: Mapping[tuple[str, str], Sequence[Rating]], key: Key
) -> tuple[tuple[Category, ...], tuple[Reduction, ...]]:
    values = _weighted(outputs, key)
    rates = {name: {system: float(own.mean()) for system, own in by.items()} for name, by in values.items()}
    gaps = {(name, a, b): mean(by[a] - by[b]) for name, by in values.items() for a, b in combinations(by, 2)}
    reductions = (
        Reduction(
            name,
            a,
            b,
            rates[name][a],
            rates[name][b],
            gap.interval(0.05),
            p,
            (a if gap.value < 0 else b) if p < 0.05 else None,
        )
        for ((name, a, b), gap), p in zip(gaps.items(), adjust([own.p for own in gaps.values()], "holm"), strict=True)
    )
    return tuple(Category(name, own) for name, own in rates.items()), tuple(reductions)
