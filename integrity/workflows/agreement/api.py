"""`integrity.agreement`."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from integrity.errors import InputError
from integrity.stats import agreement as coefficients
from integrity.workflows.agreement import effects
from integrity.workflows.agreement.categories import Category, Reduction, analyse
from integrity.workflows.agreement.ratings import Rating, read
from integrity.workflows.arguments import sources
from integrity.workflows.sample.key import ERRORS

_SKEWED = 0.8  # the share of the commonest label


class UnratedError(InputError):
    """No output has two ratings."""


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
    categories: tuple[Category, ...]
    """Of an error analysis, like `reductions`."""
    reductions: tuple[Reduction, ...]
    scheme: str | None
    """How the sheets were sampled."""
    warnings: tuple[str, ...]


def agreement(
    *ratings: Any, level: str | None = None, rating: str | None = None, key: "str | os.PathLike[str] | None" = None
) -> Agreement:
    """Measure how far raters agree, in tables of item, system, rater and rating, or in the filled sheets of `sample`.

    Each of `ratings` is a path, a table or a list of dicts. The other arguments are the flags of `integrity agreement`.
    """
    given = [source for entry in ratings for source in sources(entry)]
    rows, level, blank, scheme = read(given, rating, level and level.lower(), Path(key).expanduser() if key else None)
    by_output: dict[tuple[str, str], list[Rating]] = {}
    for row in rows:
        by_output.setdefault((row.item, row.system), []).append(row)
    shared = [own for _, own in sorted(by_output.items()) if len(own) > 1]
    if not shared:
        named = ", ".join(str(own) for own in given if isinstance(own, str | os.PathLike)) or "the ratings"
        raise UnratedError(
            f"{named}: nothing was rated by two raters. Have a second one rate the same outputs, and give both sheets."
        )
    paired = [row for own in shared for row in own]
    units = np.repeat(np.arange(len(shared)), list(map(len, shared)))
    scale, codes = np.unique(
        [str(row.value) if level == "nominal" else row.value for row in paired], return_inverse=True
    )
    alpha, low, high = coefficients.krippendorff(units, codes, scale, level, np.array([own[0].item for own in shared]))
    two = len({row.rater for row in paired}) == 2
    first = np.array([row.rater == paired[0].rater for row in paired])
    raters = effects.raters(rows, shared, level)
    errors = scheme if scheme and scheme.purpose == ERRORS else None
    pairs = () if level == "nominal" or errors else effects.preferences(by_output)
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
        *(analyse(by_output, errors) if errors else ((), ())),
        scheme.scheme if scheme else None,
        (*warnings, *_flaws_of_design([] if errors else list(by_output), raters, pairs)),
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
