"""Every machine operation compiles for arm64, to vector code that needs no helper. perf/arm64.py does whole kernels."""

import re

import llvmlite.binding as llvm
import numpy as np
import pytest

from integrity.native import compiler, processor, symbols
from integrity.native.machine import hash_eight
from tests.native.test_machine import run_operations, run_row, run_word_operations

BYTES, MARKS, CELLS, FILTER, WORDS, WEIGHTS = (np.zeros(1, dtype) for dtype in ("u1", "u2", "i4", "u4", "u8", "f4"))


def hash_words(folded, edges, hashes):
    return hash_eight(folded, 0, edges, 0, hashes, 0)


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (run_operations, (BYTES, BYTES, WORDS)),
        (run_word_operations, (WORDS, MARKS, WEIGHTS, FILTER, CELLS, WORDS)),
        (run_row, (CELLS, CELLS, CELLS, BYTES, 0, 0, 0)),
        (hash_words, (BYTES, CELLS, WORDS)),
    ],
)
def test_the_operations_become_neon_instructions(monkeypatch, function, arguments):
    # These functions call no step. This process would remember one that it translated for arm64.
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    monkeypatch.setattr(processor, "host", lambda: processor.Processor("aarch64-unknown-linux-gnu", "generic", "+neon"))
    _, module = compiler.optimised_module(function, arguments)
    assembly = processor.target_machine().emit_assembly(module.clone())
    on_whole_vectors = re.findall(r"(?m)^\t\w+\tv\d+\.\d+[bhsd],", assembly)
    on_single_lanes = re.findall(r"(?m)^\t.*\bv\d+\.[bhsd]\[", assembly)
    assert len(on_whole_vectors) > len(on_single_lanes)
    assert symbols.undefined_symbols(processor.target_machine().emit_object(module)) == []
