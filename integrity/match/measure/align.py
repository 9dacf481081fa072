"""The kernel that aligns one part of an item with a window of a document.

It is an edit distance over the item's tokens that may also jump anywhere in the window, as in CDER (Leusch, Ueffing
and Ney, 2006). Jumps absorb interruptions and reordered sentences. Text outside the aligned tokens is free, so the
document's length never enters.

Row r of the table stands for part[r - 1], and column c for window[c - 1]. The loops over a row have no branches, so
that they compile to vector instructions.
"""

from typing import NamedTuple

import numpy as np

from integrity.match import policy
from integrity.match.measure.ceiling import CeilingTable, may_weigh, new_ceiling_table
from integrity.match.measure.gaps import insertion_cost, jump_cost
from integrity.match.measure.typos import FIRST_NON_ASCII, is_joined, is_typo
from integrity.native.jit import U64, Array, Record, hot, step
from integrity.native.machine import count_ones, least_before, load8, trailing_zeros
from integrity.text.tokens import NUMBER, USED, WORD

# The first four say what became of an item's token, and the others are moves only. Of two that cost the same, the
# lower wins.
SAME, MISTYPED, RENUMBERED, MISSING, _JOINED, _SPLIT, _DROPPED, _INSERTED, _JUMPED = range(9)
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
_MOVES = 16  # a cell holds its cost times this, plus its move, so one minimum picks both
_COLUMNS = 1 << 13  # packs a column in with a cell in the same way
_NEVER = 1 << 60
_TAKEN = 255  # in place of the kind of a token that another part has been aligned with
_MISTYPED_LOSS_PERCENT = 100 - policy.MISTYPED_PERCENT
_RENUMBERED_LOSS_PERCENT = 100 - policy.RENUMBERED_PERCENT
_VECTOR = 8  # cells that are handled at once
_COPY_REACH_TOKENS = 64  # how far from the expected place an exact copy is looked for, which spares filling the table


class AlignmentTable(NamedTuple):
    """The working memory of `align`, and in `aligned` its result."""

    aligned: Array  # one ALIGNED_TOKEN for each token of the part
    costs: Array  # the last three rows
    moves: Array  # of every cell
    best_columns: Array  # of each row
    # The window's tokens, column by column:
    hashes: Array
    kinds: Array
    sizes: Array
    letters: Array
    insertions: Array  # the cost of inserting all tokens up to the column
    # For the current row:
    cheapest_before: Array  # the cheapest cell to the left, less its `insertions`
    may_be_typo: Array
    ceiling: CeilingTable


def new_alignment_table() -> AlignmentTable:
    rows, columns = policy.LONGEST_ALIGNED_TOKENS + 1, policy.WIDEST_WINDOW_TOKENS + 1
    return AlignmentTable(
        aligned=np.empty(rows - 1, ALIGNED_TOKEN),
        costs=np.empty((3, columns), np.int64),
        moves=np.empty(rows * columns, np.uint8),
        best_columns=np.empty(rows, np.int64),
        hashes=np.empty(columns, np.uint64),
        kinds=np.empty(columns, np.int32),
        sizes=np.empty(columns, np.int32),
        letters=np.empty(columns, np.int32),
        insertions=np.empty(columns + _VECTOR, np.int64),
        cheapest_before=np.empty(columns + _VECTOR, np.int64),
        may_be_typo=np.empty(columns + _VECTOR, np.uint8),
        ceiling=new_ceiling_table(),
    )


@hot
def _scaled_loss(weight: int, percent: int) -> int:
    """What losing that much of a weight adds to a cell."""
    return weight * _COST_SCALE * percent // 100 * _MOVES


@step
def _lay_out(window: Array, expected_start: int, table: AlignmentTable) -> None:
    """Copy the window into columns, and fill in the row before the part's first token."""
    table.sizes[0] = table.insertions[0] = 0
    for column in range(1, len(window) + 1):
        token = window[column - 1]
        table.hashes[column] = token.hash
        table.kinds[column] = _TAKEN if token.flags & USED else token.kind
        table.sizes[column] = token.size
        table.letters[column] = token.letters
        table.insertions[column] = table.insertions[column - 1] + (insertion_cost(token) * _COST_SCALE + 1) * _MOVES
    for column in range(len(window) + 1):
        table.costs[0, column] = abs(column - expected_start) * _MOVES


@hot
def _match_or_drop(token: Record, above: Array, cells: Array, width: int, table: AlignmentTable) -> None:
    """Fill a row with the plain moves: the token is the same, is another one, or is dropped."""
    kinds, hashes, token_hash = table.kinds, table.hashes, token.hash
    lost = _scaled_loss(token.weight, 100)
    against_number = lost + MISSING
    if token.kind == NUMBER:
        against_number = _scaled_loss(token.weight, _RENUMBERED_LOSS_PERCENT) + RENUMBERED
    cells[0] = above[0] + lost + _DROPPED
    for signed_column in range(1, width):
        column = U64(signed_column)
        changed = against_number if kinds[column] == NUMBER else lost + MISSING
        diagonal = SAME if (hashes[column] == token_hash) & (kinds[column] != _TAKEN) else changed
        cells[column] = min(above[U64(signed_column - 1)] + diagonal, above[column] + lost + _DROPPED)


@hot
def _mark_possible_typos(token: Record, previous_size: int, slack: int, width: int, table: AlignmentTable) -> None:
    """Mark the cells that may be a typo, or a word joined or split. Sizes and sets of letters rule out nearly all.

    Everything is cast back to 32 bits, which doubles the cells in a vector.
    """
    kinds, sizes, letters, marks = table.kinds, table.sizes, table.letters, table.may_be_typo
    size, item_letters = np.int32(token.size), np.int32(token.letters)
    joined_size = np.int32(previous_size + token.size)
    smallest, largest = np.int32(size - slack), np.int32(size + slack)
    for signed_column in range(1, width):
        column = U64(signed_column)
        other_size, other_letters = sizes[column], letters[column]
        differing = np.int32(item_letters ^ other_letters)
        all_but_one = np.int32(differing & np.int32(differing - 1))
        at_most_two = np.int32(all_but_one & np.int32(all_but_one - 1)) == 0
        is_long_or_swapped = (max(size, other_size) >= policy.SHORTEST_MISTYPED_BYTES) | (differing == 0)
        typo = at_most_two & (other_size >= smallest) & (other_size <= largest) & is_long_or_swapped
        joined = (other_size == joined_size) & (np.int32(item_letters & differing) == 0)
        halves_size = np.int32(sizes[U64(signed_column - 1)] + other_size)
        split = (halves_size == size) & (np.int32(other_letters & differing) == 0)
        marks[column] = (kinds[column] <= NUMBER) & (typo | joined | split)
    marks[0] = 0
    for offset in range(_VECTOR):
        marks[width + offset] = 0


@hot
def _match_as_typo(
    item_text: Array, part: Array, row: int, document_text: Array, window: Array, column: int, costs: Array
) -> None:
    """Lower a marked cell, if its two tokens are indeed one word."""
    token, other = part[row - 1], window[column - 1]
    if token.hash == other.hash:
        return
    cell, loss = costs[row % 3, column], _scaled_loss(token.weight, _MISTYPED_LOSS_PERCENT)
    has_like_letters = token.kind == WORD and count_ones(U64(token.letters ^ other.letters)) <= 2
    if has_like_letters and is_typo(item_text, token, document_text, other):
        cell = min(cell, costs[(row - 1) % 3, column - 1] + loss + MISTYPED)
    if row > 1 and is_joined(document_text, other, item_text, part[row - 2], token):
        loss_of_both = _scaled_loss(token.weight + part[row - 2].weight, _MISTYPED_LOSS_PERCENT)
        cell = min(cell, costs[(row - 2) % 3, column - 1] + loss_of_both + _JOINED)
    if column > 1 and is_joined(item_text, token, document_text, window[column - 2], other):
        cell = min(cell, costs[(row - 1) % 3, column - 2] + loss + _SPLIT)
    costs[row % 3, column] = cell


@hot
def _insert_or_jump(cells: Array, width: int, jump: int, moves: Array, table: AlignmentTable) -> int:
    """Add the moves along a row, and part its cells into costs and moves. Returns its cheapest column."""
    insertions, cheapest_before = table.insertions, table.cheapest_before
    least = running_least = _NEVER
    for column in range(width):
        cost = cells[U64(column)] & -_MOVES
        least = min(least, cost * _COLUMNS + column)
        cheapest_before[U64(column)] = cost - insertions[U64(column)]
    for column in range(0, width, _VECTOR):
        running_least = least_before(cheapest_before, column, running_least)
    best_column = least & (_COLUMNS - 1)
    landing = least // _COLUMNS + jump + _JUMPED
    for column in range(width):
        inserted = cheapest_before[U64(column)] + insertions[U64(column)] + _INSERTED
        cells[U64(column)] = min(min(cells[U64(column)], inserted), landing + abs(column - best_column) * _MOVES)
    for column in range(width):
        cell = cells[U64(column)]
        moves[U64(column)] = cell & (_MOVES - 1)
        cells[U64(column)] = cell & -_MOVES
    return best_column


@step
def _fill(item_text: Array, part: Array, document_text: Array, window: Array, table: AlignmentTable) -> None:
    width = len(window) + 1
    for row in range(1, len(part) + 1):
        token, cells = part[row - 1], table.costs[row % 3]
        _match_or_drop(token, table.costs[(row - 1) % 3], cells, width, table)
        if token.kind <= NUMBER:
            slack = policy.NON_ASCII_TYPO_BYTES if item_text[token.start] >= FIRST_NON_ASCII else 1
            _mark_possible_typos(token, part[row - 2].size if row > 1 else 0, slack, width, table)
            for first_column in range(0, width, _VECTOR):
                marks = load8(table.may_be_typo, first_column)
                while marks:
                    column = first_column + trailing_zeros(marks) // 8
                    _match_as_typo(item_text, part, row, document_text, window, column, table.costs)
                    marks &= marks - U64(1)
        jump = _scaled_loss(jump_cost(part[row]), 100) if row < len(part) else _NEVER
        table.best_columns[row] = _insert_or_jump(cells, width, jump, table.moves[row * width :], table)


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
        elif move == _INSERTED:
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
def _is_copy_at(part: Array, window: Array, start: int) -> bool:
    if start < 0 or start + len(part) > len(window):
        return False
    for place in range(len(part)):
        other = window[start + place]
        if other.hash != part[place].hash or other.flags & USED or part[place].weight <= 0:
            return False
    return True


@step
def align_as_copy(part: Array, window: Array, expected_start: int, table: AlignmentTable) -> bool:
    """Align the part with an exact copy near the expected place, and say whether the table would have done the same.

    Any other path loses some weight, which is dearer than the distance, unless it skips tokens that cost nothing.
    """
    for attempt in range(2 * _COPY_REACH_TOKENS):
        distance = (attempt + 1) // 2
        start = expected_start - distance if attempt % 2 else expected_start + distance
        if not _is_copy_at(part, window, start):
            continue
        for token in window[max(expected_start - distance, 0) : max(expected_start + distance + len(part), 0)]:
            if distance and insertion_cost(token) <= 0:
                return False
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
        if not may_weigh(item_text, part, document_text, window, least_weight, table.ceiling):
            return 0.0
        align_by_table(item_text, part, document_text, window, expected_start, table)
    return _weight_found(part, table)


@step
def align_by_table(
    item_text: Array, part: Array, document_text: Array, window: Array, expected_start: int, table: AlignmentTable
) -> None:
    """Fill in `table.aligned` as `align` does, without its short cuts."""
    _lay_out(window, expected_start, table)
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
