"""What a kernel can take and return, and the guards around loading and calling one."""

import ctypes
import logging
import math
from typing import NamedTuple

import llvmlite.binding as llvm
import numpy as np
import pytest

from integrity.native import arguments, cache, first_run, loader, machine, processor, self_test, symbols
from integrity.native.errors import KernelError
from integrity.native.jit import bound, kernel, step


class Forwards(NamedTuple):
    first: int
    second: int


class Backwards(NamedTuple):
    second: int
    first: int


def scale(values, factor):
    values[0] *= factor


def first_of(pair):
    return pair.first


def clear_and_log(values):
    for index in range(1, len(values)):  # LLVM makes this loop a call of memset
        values[index] = 0
    values[0] = math.log(values[0])


@pytest.fixture
def untested_process():
    """As if this process had not yet run the self-test."""
    self_test.check_calling_convention.cache_clear()
    yield
    self_test.check_calling_convention.cache_clear()


@pytest.mark.parametrize("factor", [0.75, np.float32(0.75), bound(0.75)])
def test_a_float_arrives_as_a_float(factor):
    values = np.array([2.0])
    kernel(scale)(values, factor)
    assert values.tolist() == [1.5]


@pytest.mark.parametrize("unfit", ["3", None, [3], np.arange(4)[::2]])
def test_an_argument_that_cannot_be_passed_is_refused(unfit):
    with pytest.raises(TypeError, match="kernels take"):
        kernel(scale)(np.array([2.0]), unfit)


def test_a_float_result_is_refused():
    with pytest.raises(TypeError, match="returns float64"):
        kernel(lambda number: number / 2)(3)


def test_named_tuples_of_the_same_types_do_not_share_code():
    compiled = kernel(first_of)
    assert compiled(Forwards(first=1, second=2)) == compiled(Backwards(first=1, second=2)) == 1


def test_a_step_takes_keywords_and_defaults_and_each_type_of_argument():
    @step
    def scaled(number, factor=2, offset=0):
        return number * factor + offset

    def add_up(number):
        return int(scaled(number) + scaled(number, offset=100) + scaled(factor=0.5, number=number))

    assert kernel(add_up)(4) == 8 + 108 + 2


def test_a_bounds_check_that_fails_in_a_step_fails_the_kernel():
    @step
    def tenth(data):
        return data[9]

    with pytest.raises(IndexError):
        kernel(lambda data: tenth(data))(np.zeros(9, np.uint8))


def test_reading_out_of_bounds_fails_in_the_build_that_the_tests_use():
    def load_at_four(data):
        return machine.load8(data, 4)

    with pytest.raises(IndexError):
        kernel(load_at_four)(np.zeros(10, np.uint8))


def test_a_kernel_that_needs_numbas_runtime_is_refused():
    def shout(number):
        print(number)

    with pytest.raises(KernelError, match="only numba's runtime has"):
        kernel(shout)(1)


def test_calls_of_the_c_library_are_resolved():
    values = np.full(1000, math.e)
    kernel(clear_and_log)(values)
    assert values.tolist() == [pytest.approx(1)] + [0] * 999


def object_code_for(triple):
    """Code that needs memset, which only the code generator knows, and a function that no library has."""
    processor.host()  # initialises LLVM
    module = llvm.parse_assembly(
        """
        declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
        declare void @absent_from_every_library()
        define void @clear(ptr %data, i64 %size) {
          call void @llvm.memset.p0.i64(ptr %data, i8 1, i64 %size, i1 false)
          call void @absent_from_every_library()
          ret void
        }
        """
    )
    architecture = llvm.get_process_triple().split("-")[0]
    return llvm.Target.from_triple(f"{architecture}-{triple}").create_target_machine().emit_object(module)


@pytest.mark.parametrize("triple", ["unknown-linux-gnu", "apple-darwin"])
def test_the_guard_sees_what_intrinsics_become_and_refuses_an_unknown_symbol(triple):
    object_code = object_code_for(triple)
    assert symbols.undefined_symbols(object_code) == ["absent_from_every_library", "memset"]
    with pytest.raises(KernelError, match="clear calls absent_from_every_library"):
        symbols.resolve("clear", object_code)


def test_no_kernel_runs_when_the_self_test_gets_wrong_values(untested_process, monkeypatch):
    monkeypatch.setattr(ctypes, "c_double", ctypes.c_float)  # floats are now passed in another way than numba expects
    monkeypatch.setattr(self_test, "_compiled_echo", loader.native_function(self_test._echo, lambda: None))
    values = np.array([2])
    for _ in range(2):
        with pytest.raises(KernelError, match=r"self-test .* failed .* Install eval-integrity again"):
            kernel(scale)(values, 3)
    assert values.tolist() == [2]


def test_another_number_of_parameters_is_refused_before_any_call(monkeypatch):
    def flatten_with_one_more(values, scalars, kinds):
        arguments.flatten(values, scalars, kinds)
        scalars.append(0)

    def negate(number):
        return -number

    self_test.check_calling_convention()
    monkeypatch.setattr(loader, "flatten", flatten_with_one_more)
    with pytest.raises(KernelError, match="to take 3 values instead of 4"):
        kernel(negate)(1)


def test_compiling_is_announced_once_and_loading_is_not(tmp_path, monkeypatch, caplog):
    self_test.check_calling_convention()
    monkeypatch.setattr(cache, "folder", lambda module: tmp_path)
    caplog.set_level(logging.INFO, logger=first_run.logger.name)
    for expected_notices in (1, 0):  # with a cold cache, and then with a warm one
        first_run._announce.cache_clear()
        caplog.clear()
        kernel(first_of)(Forwards(first=1, second=2))
        kernel(first_of)(Backwards(first=1, second=2))
        assert caplog.text.count("Compiling") == expected_notices
