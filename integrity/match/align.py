"""The kernel that aligns one part of an item with a window of a document.

It is an edit distance over the item's tokens that may also jump anywhere in the window, as in CDER (Leusch, Ueffing
and Ney, 2006). Jumps absorb interruptions and reordered sentences. Text outside the aligned tokens is free, so the
document's length never enters.
"""

from typing import NamedTuple

import numpy as np

from integrity.match.jit import U64, Array, Record, hot, step
from integrity.match.machine import count_ones
from integrity.match.tokens import MARKUP, NUMBER, SENTENCE, SYMBOL, USED, WORD

LONGEST = 1200  # tokens of one part that are aligned
WIDEST = 6000  # tokens of one window

# What became of an item's token; the private ones are moves only.
SAME, MISTYPED, RENUMBERED, MISSING, _REPLACED, _JOINED, _SPLIT, _INSERTED, _JUMPED = range(9)
KEPT = (100, 80, 0, 0)  # percent of a token's weight that counts as found, by what became of it
JUMP, SENTENCE_JUMP = 150, 50
INSERTED_WORD, INSERTED_SYMBOL = 30, 4
_SCALE = 1 << 14  # costs are scaled so that distance from the expected place only breaks ties

STEP = np.dtype(
    [
        ("at", np.int32),  # the document's token, where one was found
        ("end", np.int32),
        ("gap", np.int32),  # the cost of what the document has before it
        ("skipped", np.int32),  # the tokens inserted there; -1 for a jump
        ("fate", np.uint8),
    ],
    align=True,
)


class Board(NamedTuple):
    """Working memory of `align`, and in `steps` its result."""

    costs: Array
    moves: Array
    best: Array
    steps: Array


def new_board() -> Board:
    return Board(
        np.empty((3, WIDEST + 1), np.int64),
        np.empty((LONGEST + 1) * (WIDEST + 1), np.uint8),
        np.empty(LONGEST + 1, np.int64),
        np.empty(LONGEST, STEP),
    )


@step
def _is_typo(ours: Array, a: Record, theirs: Array, b: Record) -> bool:
    """One letter changed, added, dropped or swapped with its neighbour."""
    shorter, longer = min(a.size, b.size), max(a.size, b.size)
    head = tail = 0
    while head < shorter and ours[a.start + head] == theirs[b.start + head]:
        head += 1
    while head + tail < shorter and ours[a.start + a.size - 1 - tail] == theirs[b.start + b.size - 1 - tail]:
        tail += 1
    changed = longer - head - tail
    if ours[a.start] >= 128:
        return bool(longer >= 8 and changed <= 4)
    if changed == 2 and shorter == longer:
        x, y = a.start + head, b.start + head
        return bool(ours[x] == theirs[y + 1] and ours[x + 1] == theirs[y])
    return bool(longer >= 4 and changed <= 1)


@step
def _is_joined(text: Array, whole: Record, other: Array, first: Record, second: Record) -> bool:
    """Whether one word is two others run together: "Janets", "80000", a word hyphenated at a line's end."""
    for offset in range(first.size):
        if text[whole.start + offset] != other[first.start + offset]:
            return False
    for offset in range(second.size):
        if text[whole.start + first.size + offset] != other[second.start + offset]:
            return False
    return True


@hot
def insertion(token: Record) -> int:
    if token.flags & MARKUP:
        return 0
    return INSERTED_SYMBOL if token.kind == SYMBOL else min(INSERTED_WORD, int(token.weight))


@hot
def _jump(part: Array, before: int) -> int:
    return SENTENCE_JUMP if part[before].flags & SENTENCE else JUMP


@step
def _fill(ours: Array, part: Array, theirs: Array, window: Array, expected: int, board: Board) -> None:
    width = len(window) + 1
    for j in range(width):
        board.costs[0, j] = abs(j - expected)
    for i in range(1, len(part) + 1):
        a = part[i - 1]
        row, above, two_above = board.costs[i % 3], board.costs[(i - 1) % 3], board.costs[(i + 1) % 3]
        moves = board.moves[i * width :]
        lost = a.weight * _SCALE
        row[0], moves[0] = above[0] + lost, MISSING
        best = 0
        for j in range(1, width):
            b = window[U64(j - 1)]
            diagonal = above[U64(j - 1)]
            cost, move = diagonal + lost, _REPLACED
            if not b.flags & USED:
                if a.hash == b.hash:
                    cost, move = diagonal, SAME
                elif a.kind <= NUMBER and b.kind <= NUMBER:
                    if a.kind == NUMBER and b.kind == NUMBER:
                        cost, move = diagonal + lost // 4, RENUMBERED
                    elif (
                        count_ones(U64(a.letters ^ b.letters)) <= 2 and a.kind == WORD and _is_typo(ours, a, theirs, b)
                    ):
                        cost, move = diagonal + lost // 5, MISTYPED
                    if i > 1 and not a.letters & ~b.letters and part[i - 2].size + a.size == b.size:
                        joined = two_above[j - 1] + (lost + part[i - 2].weight * _SCALE) // 5
                        if joined < cost and _is_joined(theirs, b, ours, part[i - 2], a):
                            cost, move = joined, _JOINED
                    if not b.letters & ~a.letters and j > 1 and b.size < a.size:
                        split = above[j - 2] + lost // 5
                        if (
                            window[j - 2].size + b.size == a.size
                            and split < cost
                            and _is_joined(ours, a, theirs, window[j - 2], b)
                        ):
                            cost, move = split, _SPLIT
            if above[U64(j)] + lost < cost:
                cost, move = above[U64(j)] + lost, MISSING
            skipping = row[U64(j - 1)] + insertion(b) * _SCALE + 1
            if skipping < cost:
                cost, move = skipping, _INSERTED
            row[U64(j)], moves[U64(j)] = cost, move
            if cost < row[U64(best)]:
                best = j
        board.best[i] = best
        if i < len(part):
            landing = row[best] + _jump(part, i) * _SCALE
            for j in range(width):
                cost = landing + abs(j - best)
                if cost < row[U64(j)]:
                    row[U64(j)], moves[U64(j)] = cost, _JUMPED


@step
def align(ours: Array, part: Array, theirs: Array, window: Array, expected: int, board: Board) -> None:
    """Write to board.steps what became of each token of the part. `ours` and `theirs` are the folded texts."""
    _fill(ours, part, theirs, window, expected, board)
    steps = board.steps
    i = len(part)
    for k in range(i):
        steps[k].gap = steps[k].skipped = 0
    j = board.best[i] if i else 0
    while i:
        move = board.moves[i * (len(window) + 1) + j]
        if move == _JUMPED:
            steps[i].gap, steps[i].skipped = steps[i].gap + _jump(part, i), -1
            j = board.best[i]
        elif move == _INSERTED:
            j -= 1
            steps[i].gap += insertion(window[j])
            steps[i].skipped += 1
        else:
            end = j
            if move == _SPLIT:
                j -= 2
            elif move != MISSING:
                j -= 1
            fate = MISSING if move == _REPLACED else MISTYPED if move >= _JOINED else move
            for _ in range(2 if move == _JOINED else 1):
                i -= 1
                steps[i].at, steps[i].end, steps[i].fate = j, end, fate
