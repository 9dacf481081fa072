"""`integrity.agreement`."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from integrity.errors import InputError
from integrity.stats import agreement as coefficients
from integrity.workflows.agreement import effects
from integrity.workflows.agreement.ratings import Rating, read

_SKEWED = 0.8  # the share of the commonest label


@dataclass(frozen=True)
class Agreement:
    """Also the JSON of `integrity agreement`. What cannot be computed is NaN, and null in JSON."""

    level: str
    outputs: int
    """The pairs of item and system that have two ratings or more."""
    alpha: float
    alpha_interval: tuple[float, float]
    kappa: float
    kappa_kind: str
    """cohen or fleiss."""
    raw_agreement: float
    ac1: float
    raters: tuple[effects.Rater, ...]
    pairs: tuple[effects.Preference, ...]
    warnings: tuple[str, ...]


def agreement(ratings: "str | os.PathLike[str]", *, level: str | None = None, rating: str | None = None) -> Agreement:
    """Measure how far raters agree, in a table of item, system, rater and rating. `rating` names that column."""
    path = Path(ratings).expanduser()
    rows, level, blank = read(path, rating, level)
    by_output: dict[tuple[str, str], list[Rating]] = {}
    for row in rows:
        by_output.setdefault((row.item, row.system), []).append(row)
    shared = [own for _, own in sorted(by_output.items()) if len(own) > 1]
    if not shared:
        raise InputError(f"{path}: nothing was rated by two raters. Have a second one rate some of the same outputs.")
    paired = [row for own in shared for row in own]
    units = np.repeat(np.arange(len(shared)), list(map(len, shared)))
    scale, codes = np.unique(
        [str(row.value) if level == "nominal" else row.value for row in paired], return_inverse=True
    )
    alpha, low, high = coefficients.krippendorff(units, codes, scale, level, np.array([own[0].item for own in shared]))
    two = len({row.rater for row in paired}) == 2
    first = np.array([row.rater == paired[0].rater for row in paired])
    raters = effects.raters(rows, shared, level)
    pairs = () if level == "nominal" else effects.preferences(by_output)
    warnings = [f"Rows without a rating were left out: {blank}."] if blank else []
    if single := len(by_output) - len(shared):
        warnings.append(f"Outputs with one rating play no part in agreement: {single} of {len(by_output)}.")
    if (most := coefficients.shares(units, codes).max()) >= _SKEWED:
        warnings.append(f"One label makes up {most:.0%} of the ratings, which lowers alpha and kappa. Report AC1 too.")
    return Agreement(
        level,
        len(shared),
        alpha,
        (low, high),
        coefficients.cohen(units, codes, first) if two else coefficients.fleiss(units, codes),
        "cohen" if two else "fleiss",
        coefficients.raw(units, codes),
        coefficients.gwet(units, codes),
        raters,
        pairs,
        (*warnings, *_flaws_of_design(list(by_output), raters, pairs)),
    )


def _flaws_of_design(
    outputs: list[tuple[str, str]], raters: tuple[effects.Rater, ...], pairs: tuple[effects.Preference, ...]
) -> Iterator[str]:
    items = len({item for item, _ in outputs})
    for system, count in Counter(system for _, system in outputs).items():
        if count < items:
            yield f"{system} was rated on {count} of the {items} items. Rate every system on the same items."
    for pair in pairs:
        if pair.items and not pair.raters:
            yield f"Nobody rated both {pair.a} and {pair.b} on one item, so their gap may be the raters' own."
    for rater in raters:
        if rater.order_p < 0.05:
            yield f"The ratings of {rater.name} {'rise' if rater.order_effect > 0 else 'fall'} with their order."
