"""Finds the tokens of a window that may stand for a token of an item, 64 columns at a time.

Each *plane* has one byte for each column, and column c stands for window[c - 1]. A byte is only a digest, so a column
that is found here may still prove to be another word. None that an alignment would accept is left out.
"""

from typing import NamedTuple

import numpy as np

from integrity.match import policy
from integrity.match.measure.typos import FIRST_NON_ASCII
from integrity.native.jit import U64, Array, Record, hot, step
from integrity.native.machine import K1, LANES, bytes_between, equal_bytes
from integrity.native.masks import append_lanes, first_lanes
from integrity.text.tokens import MARKUP, NUMBER, SYMBOL, USED

PLANE_BYTES = LANES + policy.WIDEST_WINDOW_TOKENS + 2 * LANES
"""The length of a plane, with room for the vectors that reach past either end."""

_PLANE_COUNT = 7
# Where column 0 of each plane stands. A token's *shape* is its size and its set of letters, which two words keep when
# they are run together. Its head and its tail are two bytes each, and a typo leaves one of them whole.
_HASH, _SHAPE, _SHAPE_WITH_PREVIOUS, _HEAD, _TAIL, _SIZE, _IS_MARKUP = range(
    LANES, _PLANE_COUNT * PLANE_BYTES, PLANE_BYTES
)
_LARGEST_BYTE = 255


class Columns(NamedTuple):
    """The window that `lay_out_columns` was last given."""

    planes: Array
    numbers: Array  # the columns of the numbers that no other part has taken
    number_count: Array  # one element
    like: Array  # what `list_like_columns` lists


def new_columns() -> Columns:
    return Columns(
        planes=np.zeros(_PLANE_COUNT * PLANE_BYTES, np.uint8),
        numbers=np.empty(PLANE_BYTES, np.int64),
        number_count=np.zeros(1, np.int64),
        like=np.empty(PLANE_BYTES, np.int64),
    )


@hot
def _digest(value: int) -> int:
    return int(U64(value) * U64(K1) >> U64(56))


@hot
def _hash_byte(token: Record) -> int:
    return int(token.hash >> U64(56))


@hot
def _shape(token: Record) -> int:
    return _digest(token.size << 32 | token.letters)


@hot
def _joined_shape(first: Record, second: Record) -> int:
    return _digest((first.size + second.size) << 32 | first.letters | second.letters)


@hot
def _two_bytes(text: Array, start: int) -> int:
    return _digest(text[U64(start)] << 8 | text[U64(start + 1)])


@hot
def _tail(text: Array, token: Record) -> int:
    return _two_bytes(text, token.start + max(token.size - 2, 0))


@step
def lay_out_columns(text: Array, window: Array, columns: Columns) -> None:
    planes, number_count = columns.planes, 0
    for place in range(len(window)):
        token, column = window[U64(place)], place + 1
        planes[U64(_HASH + column)] = _hash_byte(token)
        planes[U64(_SHAPE + column)] = _shape(token)
        planes[U64(_SHAPE_WITH_PREVIOUS + column)] = _joined_shape(window[U64(max(place - 1, 0))], token)
        planes[U64(_HEAD + column)] = _two_bytes(text, token.start)
        planes[U64(_TAIL + column)] = _tail(text, token)
        planes[U64(_SIZE + column)] = min(token.size, _LARGEST_BYTE)
        planes[U64(_IS_MARKUP + column)] = token.flags & MARKUP != 0
        columns.numbers[U64(number_count)] = column
        number_count += (token.kind == NUMBER) & (token.flags & USED == 0)  # this is faster than a branch
    columns.number_count[0] = number_count


@step
def list_like_columns(text: Array, part: Array, place: int, width: int, columns: Columns) -> int:
    """List the columns that may be part[place], and return how many there are.

    They may be the token itself, a typo of it, its second half, or it run together with a neighbour.
    """
    token, planes, count = part[U64(place)], columns.planes, 0
    previous, following = part[U64(max(place - 1, 0))], part[U64(min(place + 1, len(part) - 1))]
    shape, with_previous, with_next = _shape(token), _joined_shape(previous, token), _joined_shape(token, following)
    head, tail = _two_bytes(text, token.start), _tail(text, token)
    slack = policy.NON_ASCII_TYPO_BYTES if text[U64(token.start)] >= FIRST_NON_ASCII else 1
    smallest, largest = min(max(token.size - slack, 0), _LARGEST_BYTE), min(token.size + slack, _LARGEST_BYTE)
    for column in range(1, width + 1, LANES):
        if token.kind > NUMBER:
            like = equal_bytes(planes, _HASH + column, _hash_byte(token))
        else:
            shares_an_end = equal_bytes(planes, _HEAD + column, head) | equal_bytes(planes, _TAIL + column, tail)
            like = shares_an_end & bytes_between(planes, _SIZE + column, smallest, largest)
            like |= equal_bytes(planes, _SHAPE + column, shape) | equal_bytes(planes, _SHAPE + column, with_previous)
            like |= equal_bytes(planes, _SHAPE_WITH_PREVIOUS + column, shape)
        if token.kind != SYMBOL and following.kind <= NUMBER:
            like |= equal_bytes(planes, _SHAPE + column, with_next)
        count = append_lanes(like & first_lanes(width - column + 1), column, 1, columns.like, count)
    return count


@hot
def may_follow(previous: Record, token: Record, width: int, columns: Columns) -> bool:
    """Whether the window may have the token straight after the previous one, or after markup, which is free to skip."""
    planes, found = columns.planes, U64(0)
    for column in range(1, width + 1, LANES):
        is_led = equal_bytes(planes, _HASH + column - 1, _hash_byte(previous))
        is_led |= equal_bytes(planes, _IS_MARKUP + column - 1, 1)
        found |= is_led & equal_bytes(planes, _HASH + column, _hash_byte(token)) & first_lanes(width - column + 1)
    return bool(found)
