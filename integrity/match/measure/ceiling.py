"""Says quickly that no alignment of a part with a window finds enough, which spares most near misses the whole table.

It follows the moves of `align`, but asks only how much weight they find, and rounds in the item's favour. A jump leads
from a row's best cell to any other, so no cell is far below the best, and each fits in a byte. The result is never
below what an alignment finds, so it changes no match. `tests/match/test_ceiling.py` holds it to that.
"""

from typing import NamedTuple

import numpy as np

from integrity.match import policy
from integrity.match.measure.gaps import insertion_cost, jump_cost
from integrity.match.measure.likeness import PLANE_BYTES, Columns, list_like_columns
from integrity.match.measure.typos import is_joined, is_typo
from integrity.native.jit import U64, Array, hot, step
from integrity.native.machine import LANES, carry_down, count_ones, raise_to_difference
from integrity.text.token_weights import FULL_WORD
from integrity.text.tokens import NUMBER, USED, WORD

LEAST_TOKENS = 6
"""A shorter part is aligned in about the time that its ceiling takes."""

_LARGEST_BYTE = 255
_BEST = _LARGEST_BYTE - FULL_WORD  # what a row's best cell holds, which leaves room for the heaviest token
_DOUBLINGS = 6  # insertions are followed in runs of 1, 2, 4 and so on, up to half of LANES


class CeilingTable(NamedTuple):
    """The working memory of `may_find`. The caller fills in the first two for each token of the part."""

    worths: Array  # what finding the token is worth, up to FULL_WORD
    is_gap_free: Array  # whether whatever the document has before the token may cost less than usual
    run_costs: Array  # a plane for each doubling: the cost of inserting that many tokens, up to the column
    rows: Array  # a plane for each of the last two rows


def new_ceiling_table() -> CeilingTable:
    return CeilingTable(
        worths=np.empty(policy.LONGEST_ALIGNED_TOKENS, np.int64),
        is_gap_free=np.empty(policy.LONGEST_ALIGNED_TOKENS, np.bool_),
        # Nothing can be inserted before the first column.
        run_costs=np.full((_DOUBLINGS + 1) * PLANE_BYTES, _LARGEST_BYTE, np.uint8),
        rows=np.zeros(2 * PLANE_BYTES, np.uint8),
    )


@step
def may_weigh(
    item_text: Array,
    part: Array,
    document_text: Array,
    window: Array,
    columns: Columns,
    least_weight: float,
    table: CeilingTable,
) -> bool:
    """Whether an alignment may find that weight, less the cost of its gaps."""
    if len(part) < LEAST_TOKENS or least_weight <= 0:
        return True
    for place in range(len(part)):
        table.worths[place], table.is_gap_free[place] = part[place].weight, False
    return may_find(item_text, part, document_text, window, columns, 0, least_weight, table)


@step
def may_find(
    item_text: Array,
    part: Array,
    document_text: Array,
    window: Array,
    columns: Columns,
    renumbered_percent: int,
    least_worth: float,
    table: CeilingTable,
) -> bool:
    """Whether an alignment may find that much worth, less the cost of its gaps."""
    width, rows = len(window), table.rows
    doublings, long_run_cost = _lay_out_run_costs(window, table.run_costs)
    found = 0
    still_possible = 0  # that, and all that the later tokens are worth
    for worth in table.worths[: len(part)]:
        still_possible += worth
    excess = _LARGEST_BYTE  # by how much the cells of the row above are too high; the first row has none above it
    for place in range(len(part)):
        above, here = LANES + place % 2 * PLANE_BYTES, LANES + (place + 1) % 2 * PLANE_BYTES
        floor = _BEST  # what a jump gives any cell
        if place and not table.is_gap_free[place]:
            floor = max(_BEST - min(jump_cost(part[place]), long_run_cost), 0)
            _insert(rows, above, width, doublings, table.run_costs)
        for column in range(0, width + 1, LANES):
            carry_down(rows, above + column - 1, rows, here + column, excess, floor)

        worth, best = table.worths[place], _BEST
        for column in columns.like[: list_like_columns(item_text, part, place, width, columns)]:
            gain, before = _gain_at(item_text, part, place, document_text, window, column, worth, rows, above)
            best = max(best, _raise_cell(rows, here + column, max(before - excess, floor) + gain))
        if part[place].kind == NUMBER and renumbered_percent:
            gain = _percent_of(worth, renumbered_percent)
            for column in columns.numbers[: columns.number_count[0]]:
                before = rows[U64(above + column - 1)] + 0
                best = max(best, _raise_cell(rows, here + column, max(before - excess, floor) + gain))

        excess = best - _BEST
        found += excess
        if found >= least_worth:
            return True
        still_possible -= worth - excess
        if still_possible + 1 < least_worth:  # the 1 is for the rounding of floats
            return False
    return True


@hot
def _percent_of(worth: int, percent: int) -> int:
    return (worth * percent + 99) // 100


@hot
def _raise_cell(rows: Array, cell: int, value: int) -> int:
    rows[U64(cell)] = max(rows[U64(cell)] + 0, value)
    return value


@hot
def _gain_at(
    item_text: Array,
    part: Array,
    place: int,
    document_text: Array,
    window: Array,
    column: int,
    worth: int,
    rows: Array,
    above: int,
) -> tuple[int, int]:
    """What part[place] gains at a column, and the best cell of the row above from which it does so.

    Two tokens that are run together gain one after the other, at the same column.
    """
    token, other = part[U64(place)], window[U64(column - 1)]
    diagonal = rows[U64(above + column - 1)] + 0
    if other.flags & USED:
        return 0, 0
    if token.hash == other.hash:
        return worth, diagonal
    before = -1
    has_like_letters = token.kind == WORD and count_ones(U64(token.letters ^ other.letters)) <= 2
    if has_like_letters and is_typo(item_text, token, document_text, other):
        before = diagonal
    if place + 1 < len(part) and is_joined(document_text, other, item_text, token, part[U64(place + 1)]):
        before = diagonal
    if place > 0 and is_joined(document_text, other, item_text, part[U64(place - 1)], token):
        before = max(before, rows[U64(above + column)] + 0)
    if column > 1 and is_joined(item_text, token, document_text, window[U64(column - 2)], other):
        before = max(before, rows[U64(above + column - 2)] + 0)
    return (_percent_of(worth, policy.MISTYPED_PERCENT), before) if before >= 0 else (0, 0)


@hot
def _insert(rows: Array, row: int, width: int, doublings: int, run_costs: Array) -> None:
    """Let each cell of a row be reached from those to its left, over fewer than 2 ** doublings tokens."""
    for doubling in range(doublings):
        run, costs = 1 << doubling, LANES + doubling * PLANE_BYTES
        # From right to left, so that no vector waits for the one that was just written.
        for column in range(width // LANES * LANES, -1, -LANES):
            raise_to_difference(rows, row + column, rows, row + column - run, run_costs, costs + column)


@step
def _lay_out_run_costs(window: Array, run_costs: Array) -> tuple[int, int]:
    """Double the runs until a jump is cheaper. Returns how often, and the least cost of a run of that length."""
    for place in range(len(window)):
        run_costs[U64(LANES + place + 1)] = insertion_cost(window[U64(place)])
    doublings = least_cost = 0
    while doublings < _DOUBLINGS and least_cost < policy.JUMP_COST:
        first = LANES + doublings * PLANE_BYTES + 1
        halves, earlier_halves = run_costs[first:], run_costs[first - (1 << doublings) :]
        wholes, least = run_costs[first + PLANE_BYTES :], np.uint8(_LARGEST_BYTE)
        for place in range(len(window)):
            # Everything is cast back to a byte, so that the loop compiles to vectors of bytes.
            cost = np.uint8(min(np.uint16(halves[U64(place)] + earlier_halves[U64(place)]), np.uint16(_LARGEST_BYTE)))
            wholes[U64(place)] = cost
            least = min(least, cost)
        doublings, least_cost = doublings + 1, int(least) + 0
    return doublings, least_cost
