"""Every machine operation compiles to vector code for each kind of processor. perf/arm64.py does whole kernels."""

import re

import llvmlite.binding as llvm
import numba
import numpy as np
import pytest

from integrity.native import compiler, processor, symbols
from integrity.native.machine import hash_eight
from tests.native.test_machine import run_operations, run_row, run_word_operations

BYTES, MARKS, CELLS, FILTER, WORDS, WEIGHTS = (np.zeros(1, dtype) for dtype in ("u1", "u2", "i4", "u4", "u8", "f4"))


def hash_words(folded, edges, hashes):
    return hash_eight(folded, 0, edges, 0, hashes, 0)


each_operation = pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (run_operations, (BYTES, BYTES, WORDS)),
        (run_word_operations, (WORDS, MARKS, WEIGHTS, FILTER, CELLS, WORDS)),
        (run_row, (CELLS, CELLS, CELLS, BYTES, 0, 0, 0)),
        (hash_words, (BYTES, CELLS, WORDS)),
    ],
)


def assembly_for(monkeypatch, target, function, arguments):
    # These functions call no step. One that was translated for another processor would be remembered for other tests.
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    monkeypatch.setattr(processor, "host", lambda: target)
    _, module = compiler.optimised_module(function, arguments)
    assert symbols.undefined_symbols(processor.target_machine().emit_object(module.clone())) == []
    return processor.target_machine().emit_assembly(module)


@each_operation
def test_the_operations_become_neon_instructions(monkeypatch, function, arguments):
    target = processor.Processor("aarch64-unknown-linux-gnu", "generic", "+neon")
    assembly = assembly_for(monkeypatch, target, function, arguments)
    on_whole_vectors = re.findall(r"(?m)^\t\w+\tv\d+\.\d+[bhsd],", assembly)
    on_single_lanes = re.findall(r"(?m)^\t.*\bv\d+\.[bhsd]\[", assembly)
    assert len(on_whole_vectors) > len(on_single_lanes)


@each_operation
@pytest.mark.parametrize(
    ("name", "features", "register"), [("haswell", "+avx2", "%ymm"), ("znver4", "+avx512vbmi,+avx512vbmi2", "%zmm")]
)
def test_no_vector_is_built_byte_by_byte_on_x86(monkeypatch, function, arguments, name, features, register):
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 0)  # Users' build has no such branches between the loads.
    target = processor.Processor("x86_64-unknown-linux-gnu", name, features)
    assembly = assembly_for(monkeypatch, target, function, arguments)
    assert register in assembly
    assert "vpinsrb" not in assembly
