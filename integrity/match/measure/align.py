"""The kernel that aligns one part of an item with a window of a document.

It is an edit distance over the item's tokens that may also jump anywhere in the window, as in CDER (Leusch, Ueffing
and Ney, 2006). Jumps absorb interruptions and reordered sentences. Text outside the aligned tokens is free, so the
document's length never enters.

Row r of the table stands for part[r - 1], and column c for window[c - 1]. Most cells pair two tokens that have
nothing in common, so a row is filled by vectors as if all did, and then the few others are lowered.
"""

from typing import NamedTuple

import numpy as np

from integrity.match import policy
from integrity.match.measure.ceiling import CeilingTable, may_weigh, new_ceiling_table
from integrity.match.measure.gaps import insertion_cost, jump_cost
from integrity.match.measure.likeness import Columns, lay_out_columns, list_like_columns, new_columns
from integrity.match.measure.typos import is_joined, is_typo
from integrity.native.jit import U64, Array, hot, step
from integrity.native.machine import INSERTION_MOVE, MOVES, count_ones, settle_cells, step_down
from integrity.text.tokens import NUMBER, USED, WORD

# The first four say what became of an item's token, and the others are moves only. Of two that cost the same, the
# lower wins.
SAME, MISTYPED, RENUMBERED, MISSING, _JOINED, _SPLIT, _DROPPED = range(INSERTION_MOVE)
_JUMPED = INSERTION_MOVE + 1
FOUND_PERCENT = (100, policy.MISTYPED_PERCENT, 0, 0)  # of a token's weight, by its fate
JUMP = -1  # in place of the number of skipped tokens

ALIGNED_TOKEN = np.dtype(
    [
        ("start", np.int32),  # the window's tokens that stand for it
        ("end", np.int32),
        ("gap_cost", np.int32),  # of what the document has before it
        ("skipped", np.int32),  # how many tokens that is, or JUMP
        ("fate", np.uint8),
    ],
    align=True,
)

_COST_SCALE = 1 << 14  # so that the distance from the expected place, which is added unscaled, only breaks ties
_COLUMNS = 1 << 13  # packs a column in with a cost
_NEVER = 1 << 30  # A jump keeps every cell close to its row's cheapest, so 32 bits are enough.
_MISTYPED_LOSS_PERCENT = 100 - policy.MISTYPED_PERCENT
_RENUMBERED_LOSS_PERCENT = 100 - policy.RENUMBERED_PERCENT
_VECTOR = 16  # cells that are handled at once
_ROW_CELLS = policy.WIDEST_WINDOW_TOKENS + 3 * _VECTOR
_COPY_REACH_TOKENS = 64  # how far from the expected place an exact copy is looked for, which spares filling the table


class AlignmentTable(NamedTuple):
    """The working memory of `align`, and in `aligned` its result."""

    aligned: Array  # one ALIGNED_TOKEN for each token of the part
    costs: Array  # the last three rows, each less its cheapest cell
    moves: Array  # of every cell
    best_columns: Array  # of each row
    insertions: Array  # the cost of inserting the tokens up to the column, from the start of its vector
    columns: Columns
    ceiling: CeilingTable


def new_alignment_table() -> AlignmentTable:
    rows = policy.LONGEST_ALIGNED_TOKENS + 1
    return AlignmentTable(
        aligned=np.empty(rows - 1, ALIGNED_TOKEN),
        costs=np.full(3 * _ROW_CELLS, _NEVER, np.int32),
        moves=np.empty(rows * _ROW_CELLS, np.uint8),
        best_columns=np.empty(rows, np.int64),
        insertions=np.zeros(_ROW_CELLS, np.int32),
        columns=new_columns(),
        ceiling=new_ceiling_table(),
    )


@hot
def _scaled_loss(weight: int, percent: int) -> int:
    """What losing that much of a weight adds to a cell."""
    return weight * _COST_SCALE * percent // 100 * MOVES


@hot
def _first_cell(row: int) -> int:
    """Where column 0 of a row stands in `costs`. The cell before it always holds _NEVER."""
    return row % 3 * _ROW_CELLS + _VECTOR


@step
def _fill_first_row(window: Array, expected_start: int, table: AlignmentTable) -> None:
    """Fill in the row before the part's first token, and the cost of insertions."""
    nearest = table.best_columns[0] = min(max(expected_start, 0), len(window))
    inserted = 0
    for column in range(1, len(window) + 1):
        inserted = inserted if column % _VECTOR else 0
        inserted += (insertion_cost(window[U64(column - 1)]) * _COST_SCALE + 1) * MOVES
        table.insertions[U64(column)] = inserted
    for column in range(len(window) + 1):
        table.costs[U64(_first_cell(0) + column)] = abs(column - nearest) * MOVES


@hot
def _cell_by_likeness(
    item_text: Array,
    part: Array,
    row: int,
    document_text: Array,
    window: Array,
    column: int,
    costs: Array,
    rise_above: int,
) -> int:
    """What a cell comes to if its two tokens are one word, or else _NEVER.

    `rise_above` is what the cheapest cell of the row above costs more than that of the row before.
    """
    token, other = part[U64(row - 1)], window[U64(column - 1)]
    above = _first_cell(row - 1) + column
    if other.flags & USED:
        return _NEVER
    if token.hash == other.hash:
        return int(costs[U64(above - 1)] + SAME)
    if token.kind > NUMBER or other.kind > NUMBER:
        return _NEVER
    cell, loss = _NEVER, _scaled_loss(token.weight, _MISTYPED_LOSS_PERCENT)
    has_like_letters = token.kind == WORD and count_ones(U64(token.letters ^ other.letters)) <= 2
    if has_like_letters and is_typo(item_text, token, document_text, other):
        cell = costs[above - 1] + loss + MISTYPED
    if row > 1 and is_joined(document_text, other, item_text, part[U64(row - 2)], token):
        loss_of_both = _scaled_loss(token.weight + part[row - 2].weight, _MISTYPED_LOSS_PERCENT)
        cell = min(cell, costs[_first_cell(row - 2) + column - 1] - rise_above + loss_of_both + _JOINED)
    if column > 1 and is_joined(item_text, token, document_text, window[U64(column - 2)], other):
        cell = min(cell, costs[above - 2] + loss + _SPLIT)
    return cell


@hot
def _lower_cell(costs: Array, first_cell: int, column: int, cell: int) -> int:
    """Lower a cell, and return its cost packed with its column, so that a minimum picks the first of the cheapest."""
    costs[U64(first_cell + column)] = min(costs[U64(first_cell + column)] + 0, cell)
    return (cell & -MOVES) * _COLUMNS + column


@step
def _fill(item_text: Array, part: Array, document_text: Array, window: Array, table: AlignmentTable) -> None:
    costs, columns, width, rise = table.costs, table.columns, len(window) + 1, 0
    for row in range(1, len(part) + 1):
        token, above, here = part[row - 1], _first_cell(row - 1), _first_cell(row)
        lost = _scaled_loss(token.weight, 100)
        for column in range(0, width, _VECTOR):
            step_down(costs, above + column - 1, costs, here + column, lost + MISSING, lost + _DROPPED)
        best = lost * _COLUMNS + table.best_columns[row - 1]

        if token.kind == NUMBER:
            renumbered = _scaled_loss(token.weight, _RENUMBERED_LOSS_PERCENT) + RENUMBERED
            for column in columns.numbers[: columns.number_count[0]]:
                best = min(best, _lower_cell(costs, here, column, costs[U64(above + column - 1)] + renumbered))
        for column in columns.like[: list_like_columns(item_text, part, row - 1, len(window), columns)]:
            cell = _cell_by_likeness(item_text, part, row, document_text, window, column, costs, rise)
            best = min(best, _lower_cell(costs, here, column, cell))

        rise, best_column = best // _COLUMNS, best % _COLUMNS
        table.best_columns[row] = best_column
        landing = rise + _scaled_loss(jump_cost(part[row]), 100) + _JUMPED if row < len(part) else _NEVER
        carried = _NEVER
        for column in range(0, width, _VECTOR):
            carried = settle_cells(
                costs,
                here + column,
                table.insertions,
                column,
                table.moves,
                row * width + column,
                carried,
                rise,
                landing,
                column - best_column,
            )


@hot
def _fate_of(move: int) -> int:
    if move == _DROPPED:
        return MISSING
    return MISTYPED if move >= _JOINED else move


@step
def _trace_back(part: Array, window: Array, table: AlignmentTable) -> None:
    """Follow the moves from the cheapest cell of the last row to the first row."""
    aligned = table.aligned
    for place in range(len(part)):
        aligned[place].gap_cost = aligned[place].skipped = 0
    row = len(part)
    column = table.best_columns[row] if row else 0
    while row:
        move = table.moves[row * (len(window) + 1) + column]
        if move == _JUMPED:
            aligned[row].gap_cost += jump_cost(part[row])
            aligned[row].skipped = JUMP
            column = table.best_columns[row]
        elif move == INSERTION_MOVE:
            column -= 1
            aligned[row].gap_cost += insertion_cost(window[column])
            aligned[row].skipped += 1
        else:
            end = column
            if move != _DROPPED:
                column -= 2 if move == _SPLIT else 1
            for _ in range(2 if move == _JOINED else 1):
                row -= 1
                aligned[row].start, aligned[row].end, aligned[row].fate = column, end, _fate_of(move)


@hot
def _copied_tokens(part: Array, window: Array, start: int) -> int:
    """How many of the part's first tokens stand in the window from `start` on."""
    if start < 0 or start + len(part) > len(window):
        return 0
    for place in range(len(part)):
        other = window[U64(start + place)]
        if other.hash != part[U64(place)].hash or other.flags & USED:
            return place
    return len(part)


@step
def align_as_copy(part: Array, window: Array, expected_start: int, table: AlignmentTable) -> bool:
    """Align the part with an exact copy near the expected place, and say whether the table would have done the same.

    Any other path loses some weight, which is dearer than the distance, unless it skips tokens that cost nothing.
    """
    for token in part:
        if token.weight <= 0:
            return False
    for attempt in range(2 * _COPY_REACH_TOKENS):
        distance = (attempt + 1) // 2
        start = expected_start - distance if attempt % 2 else expected_start + distance
        copied = _copied_tokens(part, window, start)
        if copied < len(part):
            if copied:
                for token in window[start + 1 : start + copied + 1]:
                    if insertion_cost(token) <= 0:  # A nearer copy may go on past it.
                        return False
            continue
        for place in range(len(part)):
            entry = table.aligned[place]
            entry.start, entry.end, entry.fate = start + place, start + place + 1, SAME
            entry.gap_cost = entry.skipped = 0
        return True
    return False


@step
def align(
    item_text: Array,
    part: Array,
    document_text: Array,
    window: Array,
    expected_start: int,
    least_weight: float,
    table: AlignmentTable,
) -> float:
    """Write to `table.aligned` what became of each token of the part, and return the weight found less its gaps' cost.

    Where that is sure to be under `least_weight`, it may instead write nothing and return 0. Both texts are folded.
    """
    if not align_as_copy(part, window, expected_start, table):
        lay_out_columns(document_text, window, table.columns)
        if not may_weigh(item_text, part, document_text, window, table.columns, least_weight, table.ceiling):
            return 0.0
        align_by_table(item_text, part, document_text, window, expected_start, table)
    return _weight_found(part, table)


@step
def align_by_table(
    item_text: Array, part: Array, document_text: Array, window: Array, expected_start: int, table: AlignmentTable
) -> None:
    """Fill in `table.aligned` as `align` does, without its short cuts. The window's columns must be laid out."""
    _fill_first_row(window, expected_start, table)
    _fill(item_text, part, document_text, window, table)
    _trace_back(part, window, table)


@step
def _weight_found(part: Array, table: AlignmentTable) -> float:
    """The weight that the last alignment of the part found, less the cost of its gaps."""
    weight = 0.0
    for place in range(len(part)):
        entry = table.aligned[place]
        weight += part[place].weight * FOUND_PERCENT[entry.fate] / 100 - entry.gap_cost
    return weight
