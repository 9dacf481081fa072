"""The vector code of each machine operation, against the Python body that specifies it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from integrity.native import machine
from integrity.native.jit import kernel

TELLING_BYTES = b'aZ09<#@\x1b ](\\&%>\x80\xff`{@[\\\\"ntrei\n\xe0\xed\xf0\xf4\xa0\xc1\xc3'


def run_operations(source, target, results):
    results[0] = machine.copy_lowered(source, 0, target, 0)
    results[1] = machine.word_mask(source, 1)
    results[2] = machine.load8(source, 3)
    results[3] = machine.trailing_zeros(results[1]) + 100 * machine.count_ones(results[1])
    machine.copy16(source, 5, target, 64)
    results[4] = machine.copy_unescaped(source, 2, target, 80)
    results[5] = machine.string_stops(source, 0)
    results[6] = machine.utf8_faults(source, 0)
    results[7] = machine.high_bytes(source, 4)
    machine.store8(target, 150, results[2])
    results[8] = machine.equal_bytes(source, 1, np.int64(source[7]))
    results[9] = machine.bytes_between(source, 2, min(source[5], source[6]), max(source[5], source[6]))
    results[10] = machine.describe_word(source, 6)
    machine.carry_down(source, 3, target, 160, np.int64(source[0]), np.int64(source[1]))
    machine.raise_to_difference(target, 170, source, 1, source, 9)


def run_word_operations(words, marks, weights, bloom, numbers, results):
    results[0] = machine.equal_marks(marks, 1, marks[9] + 0)
    results[1] = machine.among_five(words, 20, words, 1)
    results[2] = machine.probe_grams(words, 1, bloom, 0)
    results[3] = machine.probe_words(words, 2, bloom, 0)
    results[4] = 4 * machine.sum_of_chosen(weights, 1, words[0] & np.uint64(0xFFFF))
    machine.copy_eight_plus(numbers, 1, numbers, 10, 64)


def run_row(above, insertions, cells, moves, carried, landing, distance):
    machine.step_down(above, 1, cells, 1, 1603, 1606)
    return machine.settle_cells(cells, 1, insertions, 2, moves, 1, carried, 800, landing, distance)


compiled_operations = kernel(run_operations)
compiled_word_operations = kernel(run_word_operations)
compiled_row = kernel(run_row)


def outputs_of(operations, data):
    target = np.zeros(240, np.uint8)
    results = np.zeros(11, np.uint64)
    operations(np.array(data, np.uint8), target, results)
    return target.tolist(), results.tolist()


@settings(max_examples=500)
@given(st.lists(st.sampled_from(TELLING_BYTES), min_size=80, max_size=80))
def test_machine_operations_do_what_their_bodies_say(data):
    assert outputs_of(compiled_operations, data) == outputs_of(run_operations, data)


@pytest.mark.parametrize("seed", range(20))
def test_operations_on_words_do_what_their_bodies_say(seed):
    outputs = []
    for run in (compiled_word_operations, run_word_operations):
        rng = np.random.default_rng(seed)
        words = rng.choice(rng.integers(0, 2**64, 9, np.uint64), 40)
        marks = rng.choice(np.array([7, 0x0700, 0x8007, 0xFFFF], np.uint16), 66)
        weights = rng.integers(0, 400, 18).astype(np.float32) / 4
        bloom = np.bitwise_or(*rng.integers(0, 2**32, (2, 2 << seed % 5), np.uint32))
        numbers, results = np.arange(20, dtype=np.int32), np.zeros(5, np.uint64)
        run(words, marks, weights, bloom, numbers, results)
        outputs.append((numbers.tolist(), results.tolist()))
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize("seed", range(20))
def test_operations_on_a_row_of_an_alignment_do_what_their_bodies_say(seed):
    outputs = []
    for run in (compiled_row, run_row):
        rng = np.random.default_rng(seed)
        above = rng.integers(0, 200, 19, np.int32) * machine.MOVES
        insertions = rng.integers(1, 40, 19).cumsum(dtype=np.int32) * machine.MOVES
        cells, moves = np.zeros(18, np.int32), np.zeros(18, np.uint8)
        carried, landing = (rng.integers(50, 300, 2) * machine.MOVES).tolist()
        last = run(above, insertions, cells, moves, carried, landing + 8, int(rng.integers(-20, 5)))
        outputs.append((last, cells.tolist(), moves.tolist()))
    assert outputs[0] == outputs[1]
