"""The kernel that finds the views with which each passage overlaps most."""

from typing import Any, NamedTuple

import numpy as np

from integrity.native.jit import U64, Array, hot, kernel

_BLOCK = 32  # The overlaps are searched in blocks, most of which one vector comparison rules out.


class Rows(NamedTuple):
    """A sparse matrix. Row `r` has `values[starts[r] : starts[r + 1]]`, in the `columns` at the same positions."""

    starts: Array
    columns: Array
    values: Array


class ViewWeights(NamedTuple):
    """The weight of each term in each view. Terms that many views have are held densely, which is much faster."""

    dense_rows: Array  # for each term, its row of `dense`, or -1
    dense: Array  # the rows, one after the other
    rare: Rows
    problems: Array  # for each view, a number that it shares with the other views of its item


def rows_of(matrix: Any) -> Rows:
    """Convert one of scipy's matrices in CSR form."""
    return Rows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data.astype(np.float32))


def best_views(passages: Any, weights: ViewWeights, count: int) -> tuple[Array, Array]:
    """Return for each row of a sparse matrix the best view of each of its best items, in order, and the overlaps.

    Where fewer than `count` items overlap with a passage, the last overlaps are 0.
    """
    views = np.zeros(passages.shape[0] * count, np.int64)
    overlaps = np.zeros(len(views), np.float32)
    sums = np.zeros(len(weights.problems) + _BLOCK, np.float32)
    _rank_views(rows_of(passages), weights, count, sums, views, overlaps)
    return views.reshape(-1, count), overlaps.reshape(-1, count)


@kernel
def _rank_views(passages: Rows, weights: ViewWeights, count: int, sums: Array, views: Array, overlaps: Array) -> None:
    for passage in range(len(passages.starts) - 1):
        for view in range(len(sums)):
            sums[U64(view)] = 0
        for at in range(passages.starts[passage], passages.starts[passage + 1]):
            _add_term(weights, passages.columns[at], passages.values[at], sums)

        its_views = views[passage * count : (passage + 1) * count]
        its_overlaps = overlaps[passage * count : (passage + 1) * count]
        for first in range(0, len(weights.problems), _BLOCK):
            if _any_above(sums[first : first + _BLOCK], its_overlaps[count - 1]):
                for view in range(first, first + _BLOCK):
                    if sums[view] > its_overlaps[count - 1]:
                        _insert(view, sums[view], weights.problems, its_views, its_overlaps)


@hot
def _add_term(weights: ViewWeights, term: int, value: float, sums: Array) -> None:
    row, view_count = weights.dense_rows[term], len(weights.problems)
    if row >= 0:
        dense = weights.dense[row * view_count : (row + 1) * view_count]
        for view in range(view_count):
            sums[U64(view)] += value * dense[U64(view)]
    else:
        rare = weights.rare
        for at in range(rare.starts[term], rare.starts[term + 1]):
            sums[rare.columns[U64(at)]] += value * rare.values[U64(at)]


@hot
def _any_above(block: Array, least: float) -> bool:
    found = False
    for at in range(_BLOCK):
        found |= block[U64(at)] > least
    return found


@hot
def _insert(view: int, overlap: float, problems: Array, views: Array, overlaps: Array) -> None:
    """Put a view among the best, in the place of the last one or of a worse view of its own item."""
    place = len(views) - 1
    for at in range(len(views)):
        if overlaps[at] > 0 and problems[views[at]] == problems[view]:
            place = at
    if overlap <= overlaps[place]:
        return
    while place > 0 and overlaps[place - 1] < overlap:
        views[place], overlaps[place] = views[place - 1], overlaps[place - 1]
        place -= 1
    views[place], overlaps[place] = view, overlap
