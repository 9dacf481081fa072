"""The rule that every reader's result passes through: it must reproduce the figures that its log states.

A reader describes how its harness scores a run: the rows, their reducer, the subjects and their average. If that
description does not give the log's own figure, the log was misread or changed, and no test is run on it.
"""

import math
from decimal import Decimal

import numpy as np

from integrity.errors import InputError
from integrity.scores.reducers import reduce_rows
from integrity.scores.system import ReadOptions, StatedFigure, System
from integrity.stats.estimate import Values

_RELATIVE_TOLERANCE = 1e-5  # A harness may have summed in single precision.
# No harness rounds more coarsely than to a tenth of a percent, so a stated 0.9 stands for 0.900.
_FEWEST_DECIMALS = 3
_SIGNIFICANT_DIGITS = 12  # Further digits are the noise of a division, as in 66.67 / 100.


class FigureMismatchError(InputError):
    """A complete log states a figure that its items do not give."""


def check_stated_figures(system: System, options: ReadOptions) -> None:
    """Stop if a complete log's rows do not give its figures. It is a warning if the caller asked for another figure."""
    for stated in system.stated:
        if system.cut_short and stated.subject is None:
            continue
        ours = figure_of(system, stated.subject)
        if math.isnan(ours) or agrees(ours, stated.value):
            continue
        difference = _describe_difference(system, stated, ours)
        is_average = bool(system.subjects) and stated.subject is None
        if options.unscored or (is_average and options.average):
            system.warnings.append(difference)
            continue
        remedy = "Choose another metric with --metric, or export `id` and `score` as a table."
        if is_average:
            remedy = "Choose how to average its subjects with --average macro or --average micro."
        raise FigureMismatchError(
            f"{difference} The harness computed its figure in another way, or the log was changed afterwards. {remedy}"
        )


def figure_of(system: System, subject: str | None = None) -> float:
    """Return the score of the whole system or of one subject, by the system's own reducer and way of averaging."""
    is_scored = ~np.isnan(system.statistics).any(axis=1)
    if subject is not None:
        return _score_of_rows(system, np.flatnonzero(is_scored & (np.array(system.subjects) == subject)))
    if system.average == "micro" or not system.subjects or not is_scored.any():
        return _score_of_rows(system, np.flatnonzero(is_scored))
    subjects = np.array(system.subjects)
    names = np.unique(subjects[is_scored]).tolist()
    scores = [_score_of_rows(system, np.flatnonzero(is_scored & (subjects == name))) for name in names]
    return float(np.average(scores, weights=[system.subject_weights.get(name, 1.0) for name in names]))


def agrees(ours: float, stated: float) -> bool:
    """Say whether our figure is the stated one, allowing for the decimals to which that was rounded."""
    decimals = -int(Decimal(f"{stated:.{_SIGNIFICANT_DIGITS}g}").as_tuple().exponent)
    rounding = 0.5 * 10.0 ** -max(decimals, _FEWEST_DECIMALS)
    if abs(stated) > 1 and decimals > 0:  # It is no share, and may be a percentage with one decimal.
        rounding = 0.5 * 10.0**-decimals
    return abs(ours - stated) <= rounding + _RELATIVE_TOLERANCE * abs(stated)


def _score_of_rows(system: System, rows: Values) -> float:
    if not len(rows):
        return math.nan
    item_numbers: dict[str, int] = {}
    item_of_row = np.array([item_numbers.setdefault(system.ids[row], len(item_numbers)) for row in rows])
    return float(system.function(reduce_rows(system, rows, item_of_row).sum(axis=0)))


def _describe_difference(system: System, stated: StatedFigure, ours: float) -> str:
    of_subject = f" for {stated.subject}" if stated.subject else ""
    ways = []
    if system.reducer != "mean":
        ways.append(f"the reducer {system.reducer}")
    if system.subjects and stated.subject is None:
        ways.append(f"a {system.average} average")
    by_ways = f" by {' and '.join(ways)}" if ways else ""
    return (
        f"{system.source}: states {system.metric} = {stated.value:.6g}{of_subject}, "
        f"but its items give {ours:.6g}{by_ways}."
    )
