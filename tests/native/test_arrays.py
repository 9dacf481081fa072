"""Our own code for indexing and slicing does what numpy does."""

import itertools

import numpy as np
import pytest

from integrity.native.jit import U64, kernel

LENGTH = 4
PACKED_RECORD = np.dtype([("small", np.uint8), ("large", np.int64)])


def copy_element(values, source, target):
    values[target] = values[source]


def describe_slices(values, start, stop, seen):
    for row, part in enumerate((values[start:stop], values[start:], values[:stop], values[start:][:stop])):
        seen[row, 0] = len(part)
        seen[row, 1] = part.size
        for element in part:
            seen[row, 2] = 100 * seen[row, 2] + element
        seen[row, 3] = part[-1] if len(part) else 0


@pytest.mark.parametrize("dtype", [np.bool_, np.uint8, np.int32, np.float64, PACKED_RECORD])
def test_an_element_is_counted_from_either_end_and_checked(dtype):
    compiled = kernel(copy_element)
    for source, target in itertools.product(range(-LENGTH - 1, LENGTH + 1), repeat=2):
        expected = np.arange(LENGTH).astype(dtype)
        actual = expected.copy()
        if -LENGTH <= source < LENGTH and -LENGTH <= target < LENGTH:
            copy_element(expected, source, target)
            compiled(actual, source, target)
            assert actual.tolist() == expected.tolist()
        else:
            with pytest.raises(IndexError):
                compiled(actual, source, target)


def test_an_unsigned_index_does_not_count_from_the_end():
    compiled = kernel(lambda values, index: values[U64(index)])
    assert compiled(np.arange(5, 9), 3) == 8
    with pytest.raises(IndexError):
        compiled(np.arange(5, 9), -1)


def test_a_slice_is_cut_to_the_array():
    compiled = kernel(describe_slices)
    values = np.arange(11, 11 + LENGTH, dtype=np.int32)
    for start, stop in itertools.product([-(2**62), *range(-LENGTH - 1, LENGTH + 2), 2**62], repeat=2):
        expected, actual = np.zeros((2, 4, 4), np.int64)
        describe_slices(values, start, stop, expected)
        compiled(values, start, stop, actual)
        assert actual.tolist() == expected.tolist()
