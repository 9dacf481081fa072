"""A step's translation is kept for other processes, and is only used again for the same types."""

from collections import namedtuple

import numpy as np
import pytest

from integrity.native import cache, self_test
from integrity.native.compiler import linking
from integrity.native.jit import kernel, step

Pair = namedtuple("Pair", "first second")


@step
def first_of(pair):
    return pair.first


@step
def clamped_first(pair):
    return max(first_of(pair), 0)


@pytest.fixture(autouse=True)
def translated_names(tmp_path, monkeypatch):
    """The functions that have been translated, with an empty cache to begin with."""
    self_test.check_calling_convention()
    monkeypatch.setattr(cache, "folder", lambda module: tmp_path)
    names = []
    translate = linking.translate
    monkeypatch.setattr(linking, "translate", lambda *given: names.append(given[0].__name__) or translate(*given))
    linking._translated.cache_clear()
    return names


def test_another_kernel_takes_its_steps_from_the_cache_and_mends_a_damaged_one(translated_names, tmp_path):
    assert kernel(lambda pair: clamped_first(pair))(Pair(3, 4)) == 3
    assert translated_names == ["<lambda>", "clamped_first", "first_of"]

    linking._translated.cache_clear()  # as in a new process
    [innermost] = tmp_path.glob("first_of-*.step")
    innermost.write_bytes(innermost.read_bytes()[1:])
    assert kernel(lambda pair: clamped_first(pair) + 1)(Pair(-3, 4)) == 1
    assert translated_names[3:] == ["<lambda>", "first_of"]


def test_a_named_tuple_whose_fields_have_changed_gets_new_code(monkeypatch):
    compiled = kernel(lambda pair: clamped_first(pair))
    assert compiled(Pair(first=3, second=4)) == 3
    monkeypatch.setitem(globals(), "Pair", namedtuple("Pair", "second first"))
    assert compiled(Pair(first=3, second=4)) == 3


def test_a_step_on_a_class_that_other_processes_cannot_name_is_not_kept(tmp_path):
    local_class = namedtuple("Local", "second first")

    @step
    def wrapped(values):
        return local_class(0, values[0])

    assert kernel(lambda values: clamped_first(wrapped(values)))(np.array([5])) == 5
    assert not list(tmp_path.glob("*.step"))
