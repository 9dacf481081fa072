"""Makes one score of the several samples of an item.

The reducers are `mean`, `max`, `min`, `median`, `mode`, `at_least_K` (1 if K samples pass), `pass@K` (the chance that
one of K samples passes) and `pass^K` (the chance that all K do).
"""

import math
import re
import statistics
from collections.abc import Callable

import numpy as np

from integrity.errors import InputError
from integrity.scores.system import System, statistics_of_scores
from integrity.stats.estimate import Values
from integrity.stats.resampling import plain_mean

_PLAIN_REDUCERS: dict[str, Callable[[list[float]], float]] = {
    "mean": statistics.fmean,
    "max": max,
    "min": min,
    "median": statistics.median,
    "mode": statistics.mode,  # Of equally common scores it takes the first, as Inspect does.
}
_COUNTING_REDUCER = re.compile(r"(?P<kind>pass@|pass\^|at_least_)(?P<k>[1-9]\d*)")


def is_reducer(name: str) -> bool:
    """Say whether `reduce_rows` knows a reducer of this name."""
    return name in _PLAIN_REDUCERS or bool(_COUNTING_REDUCER.fullmatch(name))


def samples_needed(reducer: str) -> int:
    """Return how many scored samples of an item a reducer needs."""
    counting = _COUNTING_REDUCER.fullmatch(reducer)
    return int(counting["k"]) if counting and counting["kind"] != "at_least_" else 1


def reduce_rows(system: System, rows: Values, item_of_row: Values) -> Values:
    """Return the statistics of each item. `rows` are rows with a score, and `item_of_row` numbers their items."""
    rows_per_item = np.bincount(item_of_row)
    if system.reducer == "mean":
        sums = np.zeros((len(rows_per_item), system.statistics.shape[1]))
        np.add.at(sums, item_of_row, system.statistics[rows])
        means: Values = sums / rows_per_item[:, None]
        return means
    if system.function is not plain_mean:
        raise InputError(
            f"{system.source}: {system.reducer} needs samples that pass or fail. Choose another metric with --metric."
        )
    rows_of_items = np.split(rows[np.argsort(item_of_row, kind="stable")], np.cumsum(rows_per_item)[:-1])
    return statistics_of_scores(
        _reduce_item(system, system.ids[item_rows[0]], system.statistics[item_rows, 0].tolist())
        for item_rows in rows_of_items
    )


def _reduce_item(system: System, item_id: str, scores: list[float]) -> float:
    counting = _COUNTING_REDUCER.fullmatch(system.reducer)
    if counting is None:
        return _PLAIN_REDUCERS[system.reducer](scores)
    k, samples, passing = int(counting["k"]), len(scores), sum(score >= 1 for score in scores)
    if counting["kind"] == "at_least_":
        return float(passing >= k)
    if samples < k:
        raise InputError(
            f"{system.source}: {system.reducer} needs {k} scored samples of each item, and {system.name} has "
            f"{samples} of item {item_id}. Ask for --metric pass@{samples}, or draw more samples."
        )
    if counting["kind"] == "pass^":
        return math.comb(passing, k) / math.comb(samples, k)
    # The unbiased estimate of Chen and others (2021), equation 1.
    return 1 - math.comb(samples - passing, k) / math.comb(samples, k)
