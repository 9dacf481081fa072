"""Puts systems' scores on one scale. Percentages beside fractions would make every difference huge and significant."""

import math
from collections.abc import Sequence

import numpy as np

from integrity.comparison.remarks import Remarks
from integrity.errors import InputError
from integrity.scores.system import System
from integrity.stats.estimate import UNBOUNDED, Bounds, Values
from integrity.stats.resampling import plain_mean

_HIGHEST_RATING = 10  # Scores that stay at or below this may be ratings, such as 1 to 5, and not percentages.
_TOPS_OF_RATINGS = (5, 7, 10)  # Scores that reach one of these exactly, and never pass it, are taken for ratings.


def could_be_percentages(lowest: float, highest: float) -> bool:
    """Tell whether scores with this range look like percentages."""
    return lowest >= 0 and _HIGHEST_RATING < highest <= 100


def possible_scores(scores: Values) -> Bounds:
    """Return the ends of the scale that these scores are on: shares, ratings, percentages, or just their sign."""
    finite = scores[np.isfinite(scores)]
    if not len(finite):
        return UNBOUNDED
    lowest, highest = float(finite.min()), float(finite.max())
    if lowest < 0:
        if highest <= 0:  # Such as log-likelihoods.
            return -math.inf, 0.0
        return (-1.0, 1.0) if lowest >= -1 and highest <= 1 else UNBOUNDED
    if highest <= 1:
        return 0.0, 1.0
    if could_be_percentages(lowest, highest):
        return 0.0, 100.0
    if highest in _TOPS_OF_RATINGS:
        return min(1.0, math.floor(lowest)), highest
    return 0.0, math.inf


def to_one_scale(systems: Sequence[System], remarks: Remarks) -> None:
    """Turn percentages that stand beside fractions into fractions, in place, and refuse different kinds of score."""
    if len({(system.function, system.statistics.shape[1]) for system in systems}) > 1:
        metrics = ", ".join(sorted({system.metric for system in systems}))
        raise InputError(
            f"the systems have different kinds of score, or different classes ({metrics}). Choose one with --metric."
        )
    if systems[0].function is not plain_mean:
        return
    highest_scores = [float(np.nanmax(system.statistics[:, 0], initial=0)) for system in systems]
    in_fractions = [system for system, highest in zip(systems, highest_scores, strict=True) if 0 < highest <= 1]
    for system, highest in zip(systems, highest_scores, strict=True):
        others = [other for other in in_fractions if not _share_a_column(system, other)]
        if highest <= 1 or not others:
            continue
        mismatch = f"{system.name}: its scores go up to {highest:g} and those of {others[0].name} only to 1"
        if could_be_percentages(np.nanmin(system.statistics[:, 0]), highest):
            system.statistics[:, 0] /= 100
            remarks.warnings.append(f"{mismatch}, so they were read as percentages.")
        else:
            remarks.warnings.append(f"{mismatch}. Check that the scales are the same.")


def _share_a_column(a: System, b: System) -> bool:
    """Tell whether both come from the one score column of a long table, where a low scorer is only a low scorer.

    Systems that are columns of a wide table have the same source too, but they also share one list of ids.
    """
    return a.source == b.source and a.ids is not b.ids
