"""A kernel is compiled again when something that it depends on changes, and only then."""

import os
import subprocess
import sys
import types
from collections import namedtuple

import pytest

from integrity.native import arguments, dependencies

SETTINGS = """
LIMIT = 3
UNUSED = 1
"""
KERNEL = '''
from typing import NamedTuple
import numpy as np
from integrity.native.jit import hot, step

TABLE = np.arange(2000)
PAIR = (np.float32(0.1), 2)

class Span(NamedTuple):
    start: int
    end: int = 9

@hot
def innermost(number):
    return number * 7 + settings.LIMIT

@step
def inner(number, shift=4):
    """Adds."""
    return innermost(number) + TABLE[shift] + PAIR[0] + Span(1).end

@step
def not_called(number):
    return number + 100

def outer(number):
    # A comment.
    return max(np.int64(inner(number)), 0)
'''


def digest_after(old="", new=""):
    assert old in SETTINGS + KERNEL
    settings = types.ModuleType("settings")
    exec(SETTINGS.replace(old, new), vars(settings))
    namespace = {"__name__": "sample", "settings": settings}
    exec(KERNEL.replace(old, new), namespace)
    return dependencies.digest(namespace["outer"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("LIMIT = 3", "LIMIT = 4"),
        ("LIMIT = 3", "LIMIT = 3.0"),
        ("number * 7", "number * 8"),
        ("number * 7", "number + 7"),
        ("@hot", "@step"),
        ("shift=4", "shift=5"),
        ("np.arange(2000)", "np.arange(2000) + (np.arange(2000) == 1000)"),
        ("np.arange(2000)", "np.arange(2000, dtype=np.uint64)"),
        ("np.float32(0.1)", "np.float64(0.1)"),
        ("end: int = 9", "end: int = 8"),
        ("start: int\n    end: int = 9", "end: int\n    start: int = 9"),
        ("max(", "min("),
        ("np.int64(", "np.int32("),
    ],
)
def test_a_change_of_the_code_or_of_a_constant_changes_the_digest(old, new):
    assert digest_after(old, new) != digest_after()


@pytest.mark.parametrize(
    ("old", "new"), [("UNUSED = 1", "UNUSED = 2"), ("+ 100", "+ 101"), ("Adds.", "Sums."), ("# A comment.", "#\n\n")]
)
def test_other_changes_leave_it_alone(old, new):
    assert digest_after(old, new) == digest_after()


def test_a_closure_and_the_fields_of_an_argument_are_part_of_a_kernels_name():
    def name(offset, fields):
        kinds = []
        arguments.flatten((namedtuple("Pair", fields)(1, 2),), [], kinds)
        return dependencies.file_name(lambda pair: pair.first + offset, kinds)

    assert name(0, "first second") == name(0, "first second")
    assert len({name(0, "first second"), name(1, "first second"), name(0, "second first")}) == 3


def test_every_kernel_has_the_same_digest_in_every_process():
    program = """
import integrity.match.matcher, integrity.overlap_rules.counter, integrity.saved_index.fingerprints
import integrity.saved_index.postings, integrity.saved_index.probes, integrity.similar.near_duplicates
from integrity.native import dependencies, first_run
print(*sorted(f"{kernel.__name__}:{dependencies.digest(kernel)}" for kernel in first_run.not_loaded))
"""
    first, second = (
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed}).split()
        for seed in "12"
    )
    assert first == second
    assert len(first) > 20
